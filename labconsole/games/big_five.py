"""The IPIP-50: its scoring, and its statements, which are fetched since the wording is not this project's."""

import csv
import re
from collections.abc import Mapping
from functools import partial

from labconsole.errors import UserError
from labconsole.games.declaration import Outcome, Play
from labconsole.games.definition import Download

DIMENSIONS = {
    "E": "Extraversion",
    "N": "Neuroticism",
    "A": "Agreeableness",
    "C": "Conscientiousness",
    "O": "Openness",
}
ITEMS = tuple(f"{dimension}{number}" for dimension in DIMENSIONS for number in range(1, 11))
_REVERSED = {"E": (2, 4, 6, 8, 10), "N": (2, 4), "A": (1, 3, 5, 7), "C": (2, 4, 6, 8), "O": (2, 4, 6)}


def dimension_score(dimension: str, ratings: Mapping[str, float]) -> float | None:
    """From 10 to 50, once its ten items are all rated."""
    score = 0.0
    for number in range(1, 11):
        rating = ratings.get(f"{dimension}{number}")
        if rating is None:
            return None
        score += 6 - rating if number in _REVERSED[dimension] else rating
    return score


def _score(dimension: str, play: Play) -> float | None:
    return dimension_score(dimension, {move.given: move.value for move in play.own("rate")})


OUTCOMES = [
    Outcome(label.lower(), label, "index", 10, 50, partial(_score, key), headline=True, early=True, humans=key)
    for key, label in DIMENSIONS.items()
]


def read_statements(text: str, path: str) -> dict[str, str]:
    """Lines of an item's name, a separator and its statement."""
    statements: dict[str, str] = {}
    for line in text.split("\n"):
        match = re.match(r'\s*"?([ENACO]\d{1,2})"?\s*([\t,;])\s*(.{1,2000})', line, re.I)
        if match and match[1].upper() in ITEMS:
            statement = next(csv.reader([match[3]], delimiter=match[2]))[0] if match[3][0] == '"' else match[3]
            statement = statement.strip().rstrip(match[2]).strip()
            if statements.setdefault(match[1].upper(), statement) != statement:
                raise UserError(f"{path} has two different statements for {match[1]}. Keep one.")
    if missing := [item for item in ITEMS if not statements.get(item)]:
        raise UserError(
            f"{path} lacks {len(missing)} of the 50 statements, starting with {missing[0]}. "
            "Each line needs an item's name, a tab and its statement, as in bigfive.tsv."
        )
    return {item: statements[item] for item in ITEMS}


STATEMENTS = Download(
    parameter="statements",
    path_parameter="items",
    what="Big Five questionnaire",
    url="https://raw.githubusercontent.com/yutxie/ChatGPT-Behavioral/main/data/bigfive.tsv",
    sha256="ad8f24e8965784a92d2b644640133c30c79b068b8dffd8330a197e99235cbea1",
    source="data/bigfive.tsv from github.com/yutxie/ChatGPT-Behavioral",
    parse=read_statements,
    placeholder={item: f"(statement {item} of the IPIP-50)" for item in ITEMS},
)
