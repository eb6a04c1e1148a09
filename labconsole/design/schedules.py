"""What a subject's partners bring in each round, as far as that is known beforehand."""

from labconsole.design.plan import Cell, Player
from labconsole.errors import UserError
from labconsole.games.declaration import Decision, Declaration, in_round
from labconsole.games.registry import play_strategy, strategies_for
from labconsole.games.spaces import Prose
from labconsole.games.strategies import for_decision
from labconsole.games.table import Question, Table
from labconsole.games.turn import Turn


def partner_schedules(cell: Cell, declared: Declaration, table: Table) -> dict[str, list[str]]:
    """The subject meets its partners only through their moves, unless they talk or one narrator plays them all."""
    partners = (player for seat, player in cell.players.items() if seat != cell.seat)
    talking = cell.conditions.get("chat") and any(player.kind != "simulated" for player in partners)
    if talking or declared.has("narrated"):
        return {}
    schedules = {"partner": [""], "partner_personality": [str(cell.conditions.get("partner_personality"))]}
    for decision in declared.decisions:
        seats = [seat for seat in cell.players if seat != cell.seat and decision in declared.of(seat)]
        by_seat = [
            _moves(cell.players[seat], Question(seat, 1, decision.name, decision.space), decision, table)
            for seat in seats
        ]
        rounds = range(max(map(len, by_seat), default=1))
        schedules[f"partner:{decision.name}"] = [
            " + ".join(in_round(own, index) for own in by_seat) for index in rounds
        ]
    return schedules


def _moves(player: Player, question: Question, decision: Decision, table: Table) -> list[str]:
    """By round: the move, or else the rule that gives it, or else the player's name."""
    if player.kind == "simulated" and isinstance(decision.space, Prose):
        return [""]
    name, _, argument = player.label.partition(":")
    strategy = strategies_for(Turn(question, table, [], ())).get(name) if player.kind == "simulated" else None
    if strategy is None:
        return [player.label]

    def move(spec: str) -> str:
        # What a responder may choose can depend on what it responds to.
        if decision.after or decision.varies:
            return spec
        return str(play_strategy(spec, Turn(question, table, [], ())))

    try:
        if strategy.opens_like:
            return [move(strategy.opens_like), strategy.then or name, name]
        if strategy.unconditional and argument:
            return [move(f"fixed:{each.strip()}") for each in for_decision(argument, decision.name).split(",")]
        if strategy.unconditional:
            return [move(name)]
    except UserError:  # The rehearsal reports it, with its remedy.
        pass
    return [player.label]
