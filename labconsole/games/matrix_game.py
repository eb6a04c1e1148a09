"""A game of two seats, given by a table of payoffs."""

import re
from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType, structs

from labconsole.games.formulas import formula
from labconsole.games.table import Parameters, Rounds
from labconsole.text import count

SEATS = ("player-1", "player-2")
_LARGEST = 1e9
Payoff = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]
Written = tuple[tuple[Payoff | str | list, ...], ...]
"""An entry is a number, or a formula over the preset's own parameters."""
Payoffs = tuple[tuple[float, ...], ...]
Names = Annotated[tuple[str, ...], Meta(min_length=2, max_length=50)]


class Matrix(Parameters):
    options: Names
    payoffs: Written
    """A player's own payoff: the row is its option, the column the other player's."""
    rounds: Rounds
    partner_payoffs: Written | None = None
    """The second player's own table, where the game is not symmetric."""
    partner_options: Names | UnsetType = UNSET
    matches: Annotated[int, Meta(ge=1, le=100)] | UnsetType = UNSET
    """Partners that the subject meets, one after another."""

    def __post_init__(self) -> None:
        first, second = (options_of(self, seat) for seat in SEATS)
        for key, names in (("options", first), ("partner_options", second)):
            plain = all(re.fullmatch(r"\w[\w -]{0,28}\w|\w", name) for name in names)
            if not plain or len({name.lower() for name in names}) < len(names):
                raise ValueError(f"`{key}` must be different names made of letters and digits, whatever their case")
        self.payoffs = self._worked_out("payoffs", self.payoffs, first, second)
        if self.partner_payoffs is not None:
            self.partner_payoffs = self._worked_out("partner_payoffs", self.partner_payoffs, second, first)
        elif len(first) != len(second):
            raise ValueError("the seats have different options, so the second needs its own `partner_payoffs`")

    def _worked_out(self, key: str, table: Written, rows: tuple[str, ...], columns: tuple[str, ...]) -> Payoffs:
        if len(table) != len(rows):
            raise ValueError(f"`{key}` has {count(len(table), 'row')}, and needs one for each of {', '.join(rows)}")
        for index, (name, row) in enumerate(zip(rows, table, strict=True), 1):
            if len(row) != len(columns):
                raise ValueError(
                    f"row {index} ({name}) of `{key}` has {count(len(row), 'payoff')}, and needs {len(columns)}: "
                    f"one against each of {', '.join(columns)}"
                )
            if any(isinstance(entry, list) for entry in row):
                raise ValueError(
                    f"row {index} ({name}) of `{key}` has pairs. Give only the player's own payoffs, and the other's "
                    "in `partner_payoffs` if they differ"
                )
        own = {name: value for name, value in structs.asdict(self).items() if name not in Matrix.__struct_fields__}
        return tuple(tuple(_number(entry, own) for entry in row) for row in table)


def _number(entry: Any, parameters: dict[str, Any]) -> float:
    return formula(entry).number(parameters) if isinstance(entry, str) else entry


def other_seat(seat: str) -> str:
    return SEATS[1 - SEATS.index(seat)]


def options_of(p: Matrix, seat: str) -> tuple[str, ...]:
    return p.options if seat == SEATS[0] or p.partner_options is UNSET else p.partner_options


def matches_of(p: Matrix) -> int:
    return 1 if p.matches is UNSET else p.matches


def table_of(p: Any, seat: str) -> Payoffs:
    """The seat's own."""
    return p.payoffs if seat == SEATS[0] else p.partner_payoffs or p.payoffs


def case(p: Matrix, seat: str, own: int, other: int) -> dict[str, Any]:
    """One pair of options, by their places, as the seat sees it."""
    partner = other_seat(seat)
    return {
        "own": options_of(p, seat)[own],
        "other": options_of(p, partner)[other],
        "earned": table_of(p, seat)[own][other],
        "other_earned": table_of(p, partner)[other][own],
    }


def cases(p: Matrix, seat: str) -> list[dict[str, Any]]:
    rows, columns = (range(len(options_of(p, each))) for each in (seat, other_seat(seat)))
    return [case(p, seat, own, other) for own in rows for other in columns]


def is_dilemma(p: Matrix) -> bool:
    """The second option always pays a player more, yet both gain if both take the first."""
    if len(p.options) != 2 or options_of(p, SEATS[1]) != p.options:
        return False
    return all(own[1][0] > own[0][0] > own[1][1] > own[0][1] for own in (table_of(p, seat) for seat in SEATS))
