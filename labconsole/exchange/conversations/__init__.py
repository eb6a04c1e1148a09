"""Conversations held elsewhere, and the product's own JSON Lines, for `import`. `importing.py` is the way in."""
