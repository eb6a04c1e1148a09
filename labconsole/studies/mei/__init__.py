"""Mei et al. (2024): a model across the games, its expected payoffs and the weight b."""
