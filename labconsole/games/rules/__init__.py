"""One module per family of games; each defines RULES."""
