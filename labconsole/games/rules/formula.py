"""Any number of seats pick a number at once, and a formula pays them. Presets define games on it without Python."""

from collections import defaultdict
from functools import partial
from statistics import fmean

from msgspec import structs

from labconsole.games.formulas import formula
from labconsole.games.number_checks import check
from labconsole.games.number_game import NumberGame, Payoffs, Scope, Scored, money_in, space_of
from labconsole.games.number_players import PLAYERS
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Outcome,
    Play,
    Question,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.table import IN_DOLLARS, numbered_seats
from labconsole.text import number as plain_number

_DEFINITION = ("payoff", "label", "define", "announce", "outcomes", "require", "anchor")


def script(table: Table) -> Script:
    game, space = Payoffs(table), space_of(table, "")
    for number in table.rounds():
        choices = yield [Question(seat, number, "number", space_of(table, seat)) for seat in table.seats]
        if not game.scored:
            return None
        scopes = game.scopes([choice / game.scale for choice in choices])
        earned = [scope["payoff"] * table.stake for scope in scopes]
        announced = {name: _shown(table, scopes[0][name]) for name in table.p.announce}
        note = ", ".join(f"{label} {announced[name]}" for name, label in table.p.announce.items())
        yield Settle(number, dict(zip(table.seats, earned, strict=True)), note)
        for index, seat in enumerate(table.seats):
            others = choices[:index] + choices[index + 1 :]
            facts = {"round": number, "own": choices[index], "others": others, "earned": earned[index]}
            shown = {"own": space.show(choices[index]), "others": ", ".join(map(space.show, others)), **announced}
            defined = {name: scopes[index][name] for name in table.p.define}
            yield Tell(seat, {**defined, **facts, "shown": shown, "announcement": note})
    return None


def _shown(table: Table, value: float | list[float]) -> str:
    """In the units of a choice."""
    space, values = space_of(table, ""), sorted(set(value)) if isinstance(value, list) else [value]
    show = space.show if space.money else plain_number
    return " and ".join(show(round(each * space.scale, 2)) for each in values) or "none"


def _rounds_of(game: Payoffs, play: Play) -> list[Scope]:
    others = defaultdict(list)
    for move in play.others("number"):
        others[move.round].append(move.value / game.scale)
    whole = (move for move in play.own("number") if len(others[move.round]) == game.p.players - 1)
    return [game.scopes([move.value / game.scale, *others[move.round]], 1)[0] for move in whole]


def _score(game: Payoffs, scored: Scored, play: Play) -> float | None:
    values = [formula(scored.value).number(scope) for scope in _rounds_of(game, play)]
    return round(fmean(values) * (game.scale if scored.kind == "amount" else 1), 9) if values else None


def _outcome(table: Table, game: Payoffs, name: str, scored: Scored) -> Outcome:
    repeats, score = table.p.rounds > 1 or table.conditions.get("continuation"), partial(_score, game, scored)
    label = f"{scored.label}, mean over rounds" if repeats else scored.label
    if scored.kind != "amount":
        return Outcome(name, label, "share", 0, 1, score, yes_or_no=scored.kind == "yes-or-no" and not repeats)
    low = game.space.low if scored.low is None else scored.low
    high = game.space.high if scored.high is None else scored.high
    return Outcome(name, label, "amount", low * game.scale, high * game.scale, score, money=game.space.money)


def declare(table: Table) -> Declaration:
    p, game = table.p, Payoffs(table)
    return Declaration(
        [Decision("number", p.label, space_of(table, table.subject_seat))],
        [_outcome(table, game, name, scored) for name, scored in p.outcomes.items() if game.scored],
        Horizon(p.rounds),
        pays="each round" if game.scored else "nothing",
        traits=("treatments",) if game.scored else ("unscored",),
        bulky=_DEFINITION[1:],
    )


def _facts(p: NumberGame, seat: str) -> dict[str, object]:
    """For the usual wording, which states the formulas themselves."""
    used = {name for source in (*p.define.values(), p.payoff) for name in formula(source).names}
    money = (*money_in(p), *getattr(p, IN_DOLLARS, ()))
    given = ((name, value) for name, value in structs.asdict(p).items() if name in used)
    return {
        "constants": [{"name": name, "value": value, "staked": name in money} for name, value in given],
        "formulas": [f"{name} = {source}" for name, source in p.define.items()],
        "uses_everyone": "everyone" in used,
    }


RULES = Rules(
    script,
    NumberGame,
    lambda p: numbered_seats(p.players),
    traits=frozenset({"amount", "nothing-private"}),
    facts=_facts,
    declare=declare,
    players={"number": PLAYERS},
    identity=_DEFINITION,
    incidental=lambda p: _DEFINITION[1:],
    has_money=lambda parameters: True,
    money_in=money_in,
    check=check,
)
