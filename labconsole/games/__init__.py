"""Scripts, action spaces, what games declare, and a module for each game. No I/O."""

DEFAULT_GAME = "prisoners-dilemma"
