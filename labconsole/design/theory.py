"""Works out a game's theoretical benchmarks for one cell."""

from labconsole.design.schema import Game, Settings
from labconsole.games.declaration import Prediction
from labconsole.games.formulas import formula


def predictions(game: Game, parameters: Settings) -> list[Prediction]:
    """At a stake of 1, as results are."""
    found = []
    for theory in game.theory or []:
        if formula(theory.when).number(parameters):
            found.append(Prediction(theory.outcome, formula(theory.value).number(parameters), theory.label))
    return found
