"""Dal Bó and Fréchette's people, as one baseline for each of their six treatments."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from labconsole.games.matrix_players import EXPERIENCED
from labconsole.humans.baselines import Baseline, round_table
from labconsole.stats.mixture import Mixture
from labconsole.stats.sample import Sample
from labconsole.studies.dalbo.estimation import Match, first_matches, mixture_of

_CREDIT = ("Dal Bó and Fréchette (2011), AER 101(1)", "CC BY 4.0")
_CAVEATS = ["The people are from the same match and round. A session shared one length, so few reach later rounds."]
MOST_EARLY_MATCHES = 20


def _players(rows: pd.DataFrame) -> list[list[Match]]:
    played: dict[int, dict[int, list[tuple[bool, bool]]]] = {}
    for row in rows.sort_values(["subject", "match", "round"]).to_dict("records"):
        moves = played.setdefault(row["subject"], {}).setdefault(row["match"], [])
        moves.append((bool(row["coop"]), bool(row["other_coop"])))
    return [[tuple(moves) for moves in matches.values()] for matches in played.values()]


def _rounded(mixture: Mixture | None) -> Mixture:
    assert mixture
    shares = {name: round(share, 4) for name, share in mixture.shares.items()}
    return replace(mixture, shares=shares, slip=round(mixture.slip, 4))


def baselines(raw: Path) -> Iterator[tuple[str, Baseline]]:
    late = pd.read_csv(raw / "dalbo2011/late_matches.csv")
    for (chance, reward), rows in pd.read_csv(raw / "dalbo2011/choices.csv").groupby(["delta", "r"]):
        by_round = rows.groupby(["match", "round"]).coop
        tables = {round_table(number, match): Sample.of(moves).table() for (match, number), moves in by_round}
        players = _players(rows)
        mixtures = {EXPERIENCED: _rounded(mixture_of(_players(late[(late.delta == chance) & (late.r == reward)])))}
        for matches in range(1, MOST_EARLY_MATCHES + 1):
            mixtures[first_matches(matches)] = _rounded(mixture_of((own[:matches] for own in players), 0))
        parameters = {"reward": int(reward), "continuation": float(chance), "partner_payoffs": None}
        made = Baseline("laboratory subjects", *_CREDIT, parameters, tables, _CAVEATS, mixtures=mixtures)
        yield f"indefinite-dilemma/continuation-{chance:g}-reward-{reward}", made
