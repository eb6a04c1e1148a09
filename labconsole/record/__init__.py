"""What a run is made of: its plan, its events, and what they add up to."""
