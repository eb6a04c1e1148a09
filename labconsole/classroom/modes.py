"""The ways in which a class can play a game."""

from typing import Literal

Mode = Literal["alone", "model", "classmate", "blind"]
MODES: dict[Mode, str] = {
    "alone": "everyone answers, beside the model and any published humans",
    "model": "everyone plays against the model",
    "classmate": "everyone plays a classmate",
    "blind": "everyone plays a classmate or the model, and guesses which",
}


def is_timed(mode: Mode) -> bool:
    """Only where somebody is waiting for somebody else."""
    return mode in ("classmate", "blind")
