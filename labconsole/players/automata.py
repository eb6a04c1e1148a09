"""Every player that answers at once: strategies, human draws and simulated subjects."""

from dataclasses import dataclass
from difflib import get_close_matches

from labconsole.errors import UserError, nearest
from labconsole.games.people import HumanData
from labconsole.games.registry import all_strategies, benchmarks, play_strategy
from labconsole.games.spaces import Prose, Value
from labconsole.games.strategies import ALIASES
from labconsole.games.turn import Turn

HUMANS = "humans"
SIMULATED = {
    "sim:random": "chooses uniformly at random",
    "sim:selfish": "maximises its own expected payoff",
    "sim:balanced": "weighs its own and the other's payoff equally; averse to risk",
}
DEFAULT_NOISE = 0.05
"""A standard deviation, as a share of the range."""
_OWN_WEIGHT = {"sim:selfish": 1.0, "sim:balanced": 0.5}


@dataclass(frozen=True)
class Automaton:
    label: str

    def choose(self, turn: Turn) -> Value:
        if isinstance(turn.question.space, Prose):
            return ""
        if self.label == HUMANS:
            return _play_humans(turn)
        if self.label.startswith("sim:"):
            return _play_simulated(*parse_simulated(self.label), turn)
        return play_strategy(self.label, turn)


def _humans(game: str) -> HumanData:
    from labconsole.humans.baselines import bundled_baseline  # It needs NumPy, which the first frame does not.

    found = bundled_baseline(game)
    assert found
    return found


def _play_humans(turn: Turn) -> Value:
    human = benchmarks(turn).human
    if human is None:
        raise UserError("There are no human choices to draw from for this game and these payoffs.")
    return human(turn, _humans)


def _play_simulated(name: str, noise: float, turn: Turn) -> Value:
    if name not in _OWN_WEIGHT:
        return turn.question.space.draw(turn.rng())
    best = benchmarks(turn).best
    if best is None:
        raise UserError(f"{name} needs payoffs to maximise, and this question has none. Use sim:random.")
    return best(turn, _OWN_WEIGHT[name], noise, _humans)


def parse_simulated(spec: str) -> tuple[str, float]:
    name, noise = ":".join(spec.split(":")[:2]), ":".join(spec.split(":")[2:])
    try:
        level = float(noise or DEFAULT_NOISE)
    except ValueError:
        level = -1
    if not 0 <= level <= 1:
        raise UserError(f"The noise in {spec} must be a number from 0 to 1, as in {name}:0.1.")
    return name, level


def automaton_name(spec: str) -> str | None:
    """The spec in its standard spelling, or None if it names no automaton."""
    name, colon, argument = spec.strip().lower().partition(":")
    name = name.replace("_", "-").replace(" ", "-")
    name = ALIASES.get(name, name)
    if name == "sim":
        simulated = parse_simulated(f"sim:{argument}")[0]
        if simulated not in SIMULATED:
            raise UserError(f"There is no simulated subject '{spec}'. {nearest(simulated, SIMULATED)}")
    elif name not in all_strategies() and (name, colon) != (HUMANS, ""):
        # Otherwise a slip of the finger would be sent to a server as a model's name.
        if close := get_close_matches(name, [*all_strategies(), HUMANS], n=1, cutoff=0.86):
            raise UserError(f"There is no strategy '{name}'. Did you mean '{close[0]}'?")
        return None
    return f"{name}{colon}{argument}"
