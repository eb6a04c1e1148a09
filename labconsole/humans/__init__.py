"""The human baselines: reading them, registering more, and rebuilding them from the raw files."""
