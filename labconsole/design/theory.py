"""Works out a game's theoretical benchmarks for one cell."""

from labconsole.design.schema import Game, Settings
from labconsole.errors import UserError, nearest
from labconsole.games.declaration import Declaration, Prediction
from labconsole.games.formulas import formula


def predictions(game: Game, parameters: Settings, declared: Declaration) -> list[Prediction]:
    """At a stake of 1, as results are."""
    found, names = [], ["first", "mean", "last", "payoff", *(outcome.name for outcome in declared.outcomes)]
    for theory in game.theory or []:
        if theory.outcome not in names and not declared.has("unscored"):
            raise UserError(f"the game has no outcome '{theory.outcome}'. {nearest(theory.outcome, names)}")
        if formula(theory.when).number(parameters):
            found.append(Prediction(theory.outcome, formula(theory.value).number(parameters), theory.label))
    return found
