"""Action spaces. Each file holds one space's format, reader, grammar, typed input and random draw."""

from labconsole.games.spaces.allocation import Allocation, Several
from labconsole.games.spaces.amount import Amount
from labconsole.games.spaces.base import Move, Parsed, Value
from labconsole.games.spaces.narration import Narration
from labconsole.games.spaces.options import Options
from labconsole.games.spaces.parsing.marks import Asked
from labconsole.games.spaces.prose import Prose

__all__ = [
    "Allocation",
    "Amount",
    "Asked",
    "Move",
    "Narration",
    "Options",
    "Parsed",
    "Prose",
    "Several",
    "Space",
    "Value",
]

Space = Amount | Options | Allocation | Several | Prose | Narration
