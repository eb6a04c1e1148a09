"""The teacher's screen. It is made for the projector, so it shows no PIN and nobody's partner."""
