"""Formulas over arrays. They know no game and do no I/O."""
