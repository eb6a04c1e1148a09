"""Sreedhar and Chilton (2024): written strategies, their judge and the rubric."""
