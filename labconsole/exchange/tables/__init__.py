"""Tables of choices, for `analyze` and `humans register`. `choices.py` is the way in."""
