"""Scoring the IPIP-50."""

from collections.abc import Mapping

TRAITS = {
    "E": "Extraversion",
    "N": "Neuroticism",
    "A": "Agreeableness",
    "C": "Conscientiousness",
    "O": "Openness",
}
ITEMS = tuple(f"{trait}{number}" for trait in TRAITS for number in range(1, 11))
_REVERSED = {"E": (2, 4, 6, 8, 10), "N": (2, 4), "A": (1, 3, 5, 7), "C": (2, 4, 6, 8), "O": (2, 4, 6)}


def trait_scores(ratings: Mapping[str, float]) -> dict[str, float]:
    """Scores from 10 to 50, for each trait whose ten items are all rated."""
    return {
        trait: sum(
            6 - ratings[f"{trait}{item}"] if item in reverse else ratings[f"{trait}{item}"] for item in range(1, 11)
        )
        for trait, reverse in _REVERSED.items()
        if all(f"{trait}{item}" in ratings for item in range(1, 11))
    }
