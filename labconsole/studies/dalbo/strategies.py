"""The strategies of one cell's subjects, and of the people beside them."""

from collections import defaultdict
from dataclasses import asdict

from labconsole.games.matrix_players import EXPERIENCED
from labconsole.games.spaces import Move, Options
from labconsole.results.cell import CellResult
from labconsole.results.dynamics import is_repeated
from labconsole.runs.record import Record
from labconsole.stats.mixture import REPLICATES, Mixture
from labconsole.studies.dalbo.estimation import Match, first_matches, mixture_of
from labconsole.text import listed

POOR_FIT = 0.25
"""A slip this likely is halfway to the toss of a coin."""


def is_dilemma(result: CellResult) -> bool:
    return result.cell.declared.has("dilemma")


def has_strategies(result: CellResult) -> bool:
    return is_dilemma(result) and is_repeated(result)


def matches_in(result: CellResult, record: Record, seat: str) -> list[Match]:
    """Each as far as its history is known, and its moves are the player's own."""
    space = result.cell.declared.decisions[0].space
    assert isinstance(space, Options)
    push = space.values[0]
    own: dict[int, dict[int, Move]] = defaultdict(dict)
    met: dict[tuple[int, int], bool] = {}
    for move in record.moves:
        if move.seat != seat:
            met[move.match, move.own_round] = move.value == push
        elif not move.stand_in:
            own[move.match][move.own_round] = move
    found = []
    for match, moves in own.items():
        history: list[tuple[bool, bool]] = []
        while (number := len(history) + 1) in moves and (number == 1 or (match, number - 1) in met):
            # The partner's last move bears on nothing, so it may be unknown.
            history.append((moves[number].value == push, met.get((match, number), True)))
        found.append(tuple(history))
    return found


def why_not(result: CellResult) -> str:
    """Why a dilemma's cell has no estimate, or nothing."""
    if result.fork_round > 1:
        return "A fork's branches repeat one beginning, so their strategies are not estimated."
    moves = [move for subject in result.subjects for move in subject.record.moves]
    if moves and all(move.seat == result.cell.seat for move in moves):
        return "Strategies need the partner's moves, which a table gives in a `partner_value` column."
    return ""


def mixture(result: CellResult, replicates: int = REPLICATES) -> Mixture | None:
    if not is_dilemma(result) or why_not(result):
        return None
    return mixture_of((matches_in(result, each.record, each.seat) for each in result.subjects), replicates)


def peoples(result: CellResult) -> dict[str, Mixture]:
    """By a label: those with as many matches behind them, and the experienced."""
    tables, horizon = result.reference.tables, result.outcomes.horizon
    known, found = tables.mixtures if tables else {}, {}
    if horizon.first_match == 1 and first_matches(horizon.matches) in known:
        label = "match 1" if horizon.matches == 1 else f"matches 1 to {horizon.matches}"
        found[label] = known[first_matches(horizon.matches)]
    if EXPERIENCED in known:
        found["late matches"] = known[EXPERIENCED]
    return found


def doubts(found: Mixture) -> list[str]:
    said = [f"This play cannot tell {listed(group)} apart; only their total is estimated." for group in found.tied]
    if found.slip > POOR_FIT:
        said.append(f"None of the six fits well: {found.slip:.0%} of moves are slips, where a coin would give 50%.")
    return said


def cell_fields(result: CellResult) -> dict[str, object]:
    if not is_dilemma(result):
        return {}
    found = mixture(result)
    if found is None:
        return {"strategies": None, "strategy_estimate": None}
    humans = {label: asdict(theirs) for label, theirs in peoples(result).items()}
    return {"strategies": found.shares, "strategy_estimate": asdict(found) | {"notes": doubts(found), "humans": humans}}


def sentences(results: list[CellResult]) -> list[str]:
    """For the methods."""
    if not any(is_dilemma(result) and not why_not(result) for result in results):
        return []
    return [
        "Strategies in the dilemma were estimated by maximum likelihood, as in Dal Bó and Fréchette (2011), with "
        f"percentile intervals from {REPLICATES} bootstrap samples of the subjects."
    ]
