"""How options and money are shown to one subject. The script, the strategies and the data never see it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from labconsole import seeds

FIXED, REVERSED, RANDOM = "fixed", "reversed", "random"
DOLLARS = "dollars"
MONEY_SIGNS = {DOLLARS: "$", "euros": "€", "pounds": "£"}

_LETTERS = "GHJKLMPQRSVWZ"
"""None is a word, a grade, the x of the format, or the C and D of the textbook's dilemma."""
_DOLLAR = re.compile(r"\b[Dd]ollar(?=s?\b)")  # "this many dollars"


class InOrder(Sequence[Any]):
    """Listed in the order shown, and indexed in the game's own: `options[0]` is always the one that cooperates."""

    def __init__(self, items: Iterable[Any], places: Iterable[int]) -> None:
        self._items, self._places = tuple(items), tuple(places)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return (self._items[place] for place in self._places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __str__(self) -> str:
        return str(tuple(self))


@dataclass(frozen=True)
class Presentation:
    order: str = FIXED
    letters: dict[str, str] = field(default_factory=dict)
    """By the game's name for an option."""
    world: tuple[int, int] = (0, 0)

    @property
    def is_plain(self) -> bool:
        return self.order == FIXED and not self.letters

    def places(self, count: int) -> list[int]:
        """Of the game's options, in the order shown. A subject meets the same one in every round."""
        places = list(range(count))
        if self.order == REVERSED:
            places.reverse()
        elif self.order == RANDOM:
            seeds.generator(*self.world, "option order", count).shuffle(places)
        return places

    def name(self, option: str) -> str:
        return self.letters.get(option, option)

    def listed(self, items: Sequence[Any]) -> Sequence[Any]:
        return items if self.order == FIXED else InOrder(items, self.places(len(items)))

    def named(self, options: Sequence[str]) -> Sequence[str]:
        return self.listed(tuple(map(self.name, options)))


def drawn_letters(options: Sequence[str], world: tuple[int, int]) -> dict[str, str]:
    pool = list(_LETTERS) if len(options) <= len(_LETTERS) else list(map("".join, product(_LETTERS, repeat=2)))
    return dict(zip(options, seeds.generator(*world, "labels").sample(pool, len(options)), strict=True))


def from_dollars(text: str, unit: str) -> str:
    """The sums stay as they are."""
    if unit == DOLLARS:
        return text
    return _DOLLAR.sub(unit.removesuffix("s"), text.replace("$", MONEY_SIGNS[unit]))


def to_dollars(reply: str, unit: str) -> str:
    """So that the reader treats a reply in any unit alike."""
    if unit == DOLLARS:
        return reply
    sign = MONEY_SIGNS[unit]
    reply = re.sub(rf"(?<=\d) ?{sign}(?!\d)", " dollars", reply)  # "40 €"
    return re.sub(rf"(?i)\b{unit.removesuffix('s')}(?=s?\b)", "dollar", reply.replace(sign, "$"))
