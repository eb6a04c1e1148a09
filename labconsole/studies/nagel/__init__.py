"""Nagel (1995): steps of reasoning in the beauty contest."""
