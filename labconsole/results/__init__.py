"""Measures of a run, as summaries and tables."""
