"""The public API for writing a game: everything that a rules file imports. See docs/games.md."""

from labconsole.games.declaration import Decision, Declaration, Horizon, Outcome, Play
from labconsole.games.definition import Rules
from labconsole.games.spaces import Amount, Move, Options, Prose
from labconsole.games.table import Money, Parameters, Question, Rounds, Script, Settle, Table, Tell

__all__ = [
    "Amount",
    "Decision",
    "Declaration",
    "Horizon",
    "Money",
    "Move",
    "Options",
    "Outcome",
    "Parameters",
    "Play",
    "Prose",
    "Question",
    "Rounds",
    "Rules",
    "Script",
    "Settle",
    "Table",
    "Tell",
]
