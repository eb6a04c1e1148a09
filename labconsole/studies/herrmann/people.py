"""Herrmann, Thöni and Gächter's people, with punishment and without."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from labconsole.humans.baselines import Baseline, round_table
from labconsole.stats.sample import Sample

_WHO = "students in 16 cities"
_CREDIT = ("Herrmann, Thöni and Gächter (2008), Science 319; doi:10.5061/dryad.87301", "CC0, as others report it")
_GAME = {"endowment": 20, "players": 4, "return_rate": 0.4}
_POINTS = {"point_cost": 1, "point_harm": 3, "most_points": 10}
_WITHOUT_PUNISHMENT = 1076


def _punishing(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each member whom a person could punish."""
    each = (rows.assign(points=rows[f"punish{k}"], gap=rows[f"other{k}"] - rows.contribution) for k in (1, 2, 3))
    return pd.concat(each)


def baselines(raw: Path) -> Iterator[tuple[str, Baseline]]:
    rows = pd.read_csv(raw / "herrmann2008/punishment.csv")
    points = _punishing(rows)
    values = {round_table(number): own.contribution for number, own in rows.groupby("round")}
    values["mean 1-10"] = rows.groupby("subject").contribution.mean()
    values |= {
        f"punish round {number}": own.groupby("subject").points.mean() for number, own in points.groupby("round")
    }
    values["punish mean 1-10"] = points.groupby("subject").points.mean()
    values["punish_less"] = points[points.gap < 0].groupby("subject").points.mean()
    values["punish_more"] = points[points.gap >= 0].groupby("subject").points.mean()
    values |= {f"gap {gap}": own.points for gap, own in points.groupby("gap")}
    tables = {name: Sample.of(own.round(9)).table() for name, own in values.items()}
    cities = rows.groupby("city").contribution.mean()
    caveats = [
        "Most of them met punishment after ten rounds without it, and their cities' mean contributions range from "
        f"{cities.min():.1f} to {cities.max():.1f}. They played in groups, which a test against them ignores."
    ]
    parameters = {"punishment": "on"} | _GAME | _POINTS
    yield "public-goods-punishment", Baseline(_WHO, *_CREDIT, parameters, tables, caveats, rounds=10)

    control = pd.read_csv(raw / "herrmann2008/no_punishment_round_means.csv")
    means = {f"round {number}": mean for number, mean in zip(control["round"], control.mean_contribution, strict=True)}
    means["mean 1-10"] = round(float(control.mean_contribution.mean()), 6)
    caveats = ["Without punishment only their means by round are at hand, so nothing is tested against them."]
    parameters = {"punishment": "off"} | _GAME
    without = Baseline(_WHO, *_CREDIT, parameters, {}, caveats, means=means, rounds=10, people=_WITHOUT_PUNISHMENT)
    yield "public-goods-punishment/without-punishment", without
