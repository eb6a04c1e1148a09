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
from labconsole.games.spaces import Amount, Value
from labconsole.games.table import IN_DOLLARS, numbered_seats
from labconsole.games.turn import Turn
from labconsole.text import cents, money
from labconsole.text import number as plain_number

_DEFINITION = ("payoff", "label", "define", "announce", "outcomes", "require", "anchor")
_MOST_LISTED = 19
"""Of the others' choices, in a round's feedback."""


def script(table: Table) -> Script:
    game, space = Payoffs(table), space_of(table, "")
    for number in table.rounds():
        choices = yield [Question(seat, number, "number", space_of(table, seat)) for seat in table.seats]
        if not game.scored:
            return None
        scopes = game.scopes([choice / game.scale for choice in choices])
        earned = [scope["payoff"] * table.stake for scope in scopes]
        public = {name: label for name, label in table.p.announce.items() if name not in game.per_seat}
        crowd = f"among {len(game.crowd)} people from the published data: " if game.crowd else ""
        note = crowd + _announcement(table, scopes[0], public)
        yield Settle(number, dict(zip(table.seats, earned, strict=True)), note)
        for index, (seat, scope) in enumerate(zip(table.seats, scopes, strict=True)):
            own, others = choices[index], choices[:index] + choices[index + 1 :]
            defined = {name: _staked(table, name, scope[name]) for name in table.p.define}
            shown = {name: _shown(table, name, scope[name]) for name in table.p.announce}
            shown |= {"own": space.show(own), "others": _listed(space, others)}
            facts = {"round": number, "own": own, "others": others, "earned": earned[index], "shown": shown}
            yield Tell(seat, {**defined, **facts, "announcement": _announcement(table, scope, table.p.announce)})
    return None


def _listed(space: Amount, others: list[float]) -> str:
    if len(others) <= _MOST_LISTED:
        return ", ".join(map(space.show, others))
    return f"between {space.show(min(others))} and {space.show(max(others))}"


def _preview(turn: Turn, value: Value) -> str:
    """Against the others' last round, which every seat was told; before that, against the same number."""
    players = len(turn.table.seats)
    if players - 1 > _MOST_LISTED:  # It would work out everyone's payoff at each key that anyone presses.
        return ""
    game, others = Payoffs(turn.table), turn.others(last_round_only=True)
    if players == 1:
        return "" if game.needs_others else f"You earn {cents(game.of(value / game.scale, []) * turn.table.stake)}"
    they = "the other" if players == 2 else "the others"
    supposed = f"If {they} chose as last round" if others else f"If {they} chose the same"
    scopes = game.scopes([choice / game.scale for choice in (value, *(others or [value] * (players - 1)))])
    own, *theirs = (scope["payoff"] * turn.table.stake for scope in scopes)
    each = "they get" if players == 2 else "they average"
    return f"{supposed}, you get {cents(own)} · {each} {cents(sum(theirs) / len(theirs))}"


def _is_money(table: Table, name: str) -> bool:
    return name in getattr(table.p, IN_DOLLARS, ())


def _staked(table: Table, name: str, value: float | list[float]) -> float | list[float]:
    stake = table.stake if _is_money(table, name) else 1
    return [each * stake for each in value] if isinstance(value, list) else value * stake


def _shown(table: Table, name: str, value: float | list[float]) -> str:
    staked, show = _staked(table, name, value), money if _is_money(table, name) else plain_number
    values = sorted(set(staked)) if isinstance(staked, list) else [staked]
    return " and ".join(show(round(each, 2)) for each in values) or "none"


def _announcement(table: Table, scope: Scope, labels: dict[str, str]) -> str:
    return ", ".join(f"{label} {_shown(table, name, scope[name])}" for name, label in labels.items())


def _rounds_of(game: Payoffs, play: Play) -> list[Scope]:
    rounds: dict[int, dict[str, float]] = defaultdict(dict)
    for move in play.moves:
        rounds[move.round][move.seat] = move.value / game.scale
    whole = (chosen for chosen in rounds.values() if play.seat in chosen and len(chosen) == game.p.players)
    return [game.scope(tuple(chosen.values()), list(chosen).index(play.seat)) for chosen in whole]


def _score(game: Payoffs, scored: Scored, play: Play) -> float | None:
    values = [formula(scored.value).number(scope) for scope in _rounds_of(game, play)]
    return round(fmean(values) * (game.scale if scored.kind == "amount" else 1), 9) if values else None


def _outcome(table: Table, game: Payoffs, name: str, scored: Scored) -> Outcome:
    repeats, score = table.p.rounds > 1 or table.conditions.get("continuation"), partial(_score, game, scored)
    label = f"{scored.label}, mean over rounds" if repeats else scored.label
    if scored.kind in ("share", "yes-or-no"):
        return Outcome(name, label, "share", 0, 1, score, yes_or_no=scored.kind == "yes-or-no" and not repeats)
    low = game.space.low if scored.low is None else scored.low
    high = game.space.high if scored.high is None else scored.high
    if scored.kind == "number":
        return Outcome(name, label, "amount", low, high, score)
    return Outcome(name, label, "amount", low * game.scale, high * game.scale, score, money=game.space.money)


def declare(table: Table) -> Declaration:
    p, game = table.p, Payoffs(table)
    used = {name for source in game.sources for name in formula(source).names}
    return Declaration(
        [Decision("number", p.label, space_of(table, table.subject_seat))],
        [_outcome(table, game, name, scored) for name, scored in p.outcomes.items() if game.scored],
        Horizon(p.rounds),
        pays="each round" if game.scored else "nothing",
        traits=("treatments",) if game.scored else ("unscored",),
        bulky=_DEFINITION[1:],
        paying=tuple(name for name in game.parameters if name in used and name not in NumberGame.__struct_fields__),
    )


def _facts(p: NumberGame, seat: str) -> dict[str, object]:
    """For the usual wording, which states the formulas themselves."""
    used = {name for source in (*p.define.values(), p.payoff) for name in formula(source).names}
    staked = (*money_in(p), *getattr(p, IN_DOLLARS, ()))
    given = ((name, value) for name, value in structs.asdict(p).items() if name in used)
    return {
        "constants": [{"name": name, "value": value, "staked": name in staked} for name, value in given],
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
    preview=_preview,
    players={"number": PLAYERS},
    identity=_DEFINITION,
    incidental=lambda p: _DEFINITION[1:],
    has_money=lambda parameters: True,
    money_in=money_in,
    check=check,
)
