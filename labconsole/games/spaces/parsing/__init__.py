"""Finds the move in a reply, for amounts and options alike. docs/replies.md states the rules in words."""
