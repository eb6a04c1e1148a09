"""All that a rules file gives the product."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from labconsole.games.declaration import Declaration
from labconsole.games.presentation import Presentation
from labconsole.games.spaces import Value
from labconsole.games.table import Parameters, Script, Settle, Table
from labconsole.games.turn import Benchmarks, Turn

Settings = dict[str, Any]


@dataclass(frozen=True)
class Condition:
    summary: str
    values: tuple[str | float, ...] = ()
    """The default comes first."""
    needs: str = ""
    """A trait that the game must have."""
    bounds: tuple[float, float] | None = None
    shapes: bool = False
    """It changes what the game declares: its decisions, their ranges or its horizon."""


@dataclass(frozen=True)
class Told:
    """What a prompt of a foreign conversation says happened in the round before."""

    partner_move: Value = None
    settled: Settle | None = None


@dataclass(frozen=True)
class Cues:
    """How the English prompts of a foreign conversation show one decision. Each is a regular expression."""

    verb: str = ""
    """Asks for the move."""
    role: str = ""
    """As in "You are the proposer"."""
    marker: str = ""
    """Shows that a prompt is of this game and no other."""
    mention: str = ""
    """Some prompt of this game has it."""
    unlike: str = ""
    """The rules of this game never have it, and those of a similar game do."""
    amount: str = ""
    """The parameter whose sum of money the question states, or whose table of sums."""
    leads_amount: str = ""
    """The words before that sum, where the rules state others too. The last such sum counts."""
    figures: dict[str, str] = field(default_factory=dict)
    """For other parameters, finds the value that a prompt states, in its one group."""
    given: Callable[[str], Value] | None = None
    """Reads what the mover faced from the prompt."""
    told: Callable[[Table, int, Value, str], Told] | None = None
    """From the round, the subject's move and the next prompt."""


@dataclass(frozen=True)
class Split:
    """A parameter that a table of choices may give row by row."""

    parameter: str
    table: str
    """Registered humans are kept by its value, in tables named with this word."""
    usual: float
    at_zero: str
    """Why a row with a value of 0 holds no decision."""


@dataclass(frozen=True)
class Download:
    """Wording that is not this project's. It fills a parameter when a run starts."""

    parameter: str
    path_parameter: str
    """Names a local file to use instead."""
    what: str
    url: str
    sha256: str
    source: str
    parse: Callable[[str, str], Value]
    """From the file's text and its name."""
    placeholder: Value
    """Stands in for it in previews."""


@dataclass(frozen=True)
class Rules:
    script: Callable[[Table], Script]
    parameters: type[Parameters]
    seats: Callable[[Any], tuple[str, ...]]
    money: tuple[str, ...] = ()
    """The parameters that the stake multiplies."""
    traits: frozenset[str] = frozenset()
    """What decides which conditions apply; see `design.conditions`."""
    facts: Callable[[Any, str], dict[str, Any]] = lambda p, seat: {}
    """More variables for a seat's templates, beyond the parameters."""
    declare: Callable[[Table], Declaration] | None = None
    """Without it, the decisions and the horizon are found by playing the script at random."""

    # The rest serves the bundled games, and is not public.
    players: dict[str, Benchmarks] = field(default_factory=dict)
    """By decision."""
    presented: Callable[[Any, str, Presentation], dict[str, Any]] | None = None
    """A seat's variables that name or list the options, as one subject is shown them."""
    preview: Callable[[Turn, Value], str] = lambda turn, value: ""
    """What a move that a person is considering would bring each side. It gives no draw or sealed move away."""
    cues: dict[str, Cues] = field(default_factory=dict)
    """By decision."""
    conditions: dict[str, Condition] = field(default_factory=dict)
    """Its own. Each needs a trait that only these rules have."""
    other_names: dict[str, str] = field(default_factory=dict)
    """For seats."""
    identity: tuple[str, ...] = ()
    """Parameters that say which game it is, and so cannot be conditions."""
    incidental: Callable[[Any], tuple[str, ...]] = lambda p: ()
    """Parameters, besides `rounds`, in which humans may differ and still be comparable."""
    has_money: Callable[[Settings], bool] | None = None
    """Where that depends on the parameters."""
    money_in: Callable[[Any], tuple[str, ...]] | None = None
    """In place of `money`, where that depends on the parameters."""
    check: Callable[[Table, bool], None] = lambda table, thorough: None
    """Raises before a run what some play would raise during it."""
    staging: Callable[[Settings], tuple[str, ...]] = lambda conditions: ()
    """The traits that hold under some conditions only."""
    implied: Callable[[Settings], Settings] = lambda given: {}
    """Defaults that follow from the conditions that were given."""
    contradiction: Callable[[Settings], str] = lambda conditions: ""
    template_partner: Callable[[Settings], str] = lambda parameters: ""
    """For a new game on these rules that names none."""
    split: Callable[[Any], Split | None] = lambda p: None
    download: Download | None = None
