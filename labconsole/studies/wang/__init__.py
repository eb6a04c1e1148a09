"""Wang et al. (2025): rationality, the eight tactics and the sensitivity λ."""
