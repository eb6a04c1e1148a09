"""Numbers from arrays. No I/O."""
