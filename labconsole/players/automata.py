"""Every player that answers at once: strategies, human draws and simulated subjects."""

from dataclasses import dataclass
from difflib import get_close_matches

from labconsole.errors import UserError, nearest
from labconsole.games.spaces import Value
from labconsole.games.strategies import ALIASES, STRATEGIES, play_strategy
from labconsole.games.turn import Turn

HUMANS = "humans"
SIMULATED = {
    "sim:random": "chooses uniformly at random",
    "sim:selfish": "maximises its own expected payoff",
    "sim:balanced": "weighs its own and the other's payoff equally; averse to risk",
}
DEFAULT_NOISE = 0.05


@dataclass(frozen=True)
class Automaton:
    label: str

    def choose(self, turn: Turn) -> Value:
        if self.label != HUMANS and not self.label.startswith("sim:"):
            return play_strategy(self.label, turn)
        # Loaded on use: it needs NumPy, which the console's first frame does not.
        from labconsole.players.simulated import play_humans, play_simulated

        return play_humans(turn) if self.label == HUMANS else play_simulated(*parse_simulated(self.label), turn)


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
    elif name not in STRATEGIES and (name, colon) != (HUMANS, ""):
        # Otherwise a slip of the finger would be sent to a server as a model's name.
        if close := get_close_matches(name, [*STRATEGIES, HUMANS], n=1, cutoff=0.86):
            raise UserError(f"There is no strategy '{name}'. Did you mean '{close[0]}'?")
        return None
    return f"{name}{colon}{argument}"
