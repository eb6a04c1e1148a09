"""The people of the games in which each picks a number: Nagel's, Arad and Rubinstein's, and Goeree and Holt's."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import pandas as pd

from labconsole.humans.baselines import FIRST, Baseline

_PUBLISHED = "published figures"
_NAGEL = ("Nagel (1995), AER 85(5)", _PUBLISHED)
_ARAD = ("Arad and Rubinstein (2012), AER 102(7)", _PUBLISHED)
_GOEREE = ("Goeree and Holt (2001), AER 91(5); through github.com/jrwright/bogota", "MIT in its metadata")
_NAGELS_MEANS = {"2/3": 36.73, "1/2": 27.05}
_CLAIMS = {"low": 180, "high": 300, "players": 2}
_EFFORTS = {"low": 110, "high": 170, "players": 2}
_LOW_PENALTY = "Their low penalty is 5 in accounts of the paper, and 2 in the source of these counts."
_UNCHECKED = "These counts were not checked against the paper's means."
_GOEREES_GAMES: dict[str, tuple[str, dict[str, float], list[str]]] = {
    "travellers_dilemma_high": ("travellers-dilemma/penalty-180", {"penalty": 180, **_CLAIMS}, []),
    "travellers_dilemma_low": ("travellers-dilemma/penalty-5", {"penalty": 5, **_CLAIMS}, [_LOW_PENALTY]),
    "minimum_effort_low_cost": ("minimum-effort/cost-0.1", {"cost": 0.1, **_EFFORTS}, [_UNCHECKED]),
    "minimum_effort_high_cost": ("minimum-effort/cost-0.9", {"cost": 0.9, **_EFFORTS}, [_UNCHECKED]),
}


def baselines(raw: Path) -> Iterator[tuple[str, Baseline]]:
    yield from _beauty_contests(raw)
    yield _money_request(raw)
    for game, rows in pd.read_csv(raw / "goeree2001/number_games.csv").groupby("game"):
        name, parameters, caveats = _GOEREES_GAMES[str(game)]
        table = list(zip(rows.choice, rows["count"], strict=True))
        caveats = ["They played once.", *caveats]
        yield name, Baseline("laboratory subjects", *_GOEREE, parameters, {FIRST: table}, caveats)


def _beauty_contests(raw: Path) -> Iterator[tuple[str, Baseline]]:
    sessions = pd.read_csv(raw / "nagel1995/session_rounds.csv")
    for p, rows in pd.read_csv(raw / "nagel1995/round1_counts.csv").groupby("p"):
        later = sessions[(sessions.p == p) & (sessions["round"] > 1)].groupby("round")["mean"].mean()
        caveats = [
            "Her groups had 15 to 18. Round 1 is model-read from her figure "
            f"(her own mean is {_NAGELS_MEANS[str(p)]}); later rounds are session means."
        ]
        parameters = {"p": float(Fraction(str(p))), "low": 0, "high": 100, "unit": ""}
        table = list(zip(rows.guess, rows["count"], strict=True))
        means = {f"round {number}": round(mean, 6) for number, mean in later.items()}
        made = Baseline("of Nagel's laboratory subjects", *_NAGEL, parameters, {FIRST: table}, caveats, means=means)
        yield f"beauty-contest/p-{str(p).replace('/', '-')}", made


def _money_request(raw: Path) -> tuple[str, Baseline]:
    """Of all the counts that round to the published percentages, those whose mean is nearest to theirs."""
    rows = pd.read_csv(raw / "arad2012/frequencies.csv")
    people, mean = int(rows.n[0]), (rows.request @ rows.percent) / rows.percent.sum()
    possible = [[n for n in range(people + 1) if round(100 * n / people) == percent] for percent in rows.percent]
    whole = (counts for counts in itertools.product(*possible) if sum(counts) == people)
    counts = min(whole, key=lambda counts: abs(rows.request @ counts / people - mean))
    table = [(request, count) for request, count in zip(rows.request, counts, strict=True) if count]
    caveats = ["They played once. Only whole percentages are published, so a count may be off by one person."]
    parameters = {"low": 11, "high": 20, "bonus": 20, "players": 2}
    return "money-request", Baseline("students", *_ARAD, parameters, {FIRST: table}, caveats)
