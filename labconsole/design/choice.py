"""One entry of a list to choose from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    value: str
    """One that ends in a colon needs the rest to be typed or picked."""
    detail: str = ""
    state: str = ""
