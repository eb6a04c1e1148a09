"""Plays a plan: matches, scheduling, forks and reviews."""
