"""Herrmann, Thöni and Gächter (2008): who punishes whom in a public goods game."""
