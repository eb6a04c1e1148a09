"""Rules, payoffs and action spaces. No I/O."""
