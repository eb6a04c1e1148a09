"""Panels about the subject being followed."""

from collections import Counter

from rich.text import Text

from labconsole import text
from labconsole.games.declaration import Decision, is_numbered
from labconsole.games.spaces import Amount, Move, Options
from labconsole.players.person import PERSON
from labconsole.results import branches
from labconsole.runs.record import Record
from labconsole.views.panel import Panel, Scene


def _seat_name(scene: Scene, seat: str) -> str:
    cell = scene.result.cell
    opened_by = scene.record.players.get(seat, PERSON) if scene.record else PERSON
    if seat == scene.you and opened_by == PERSON:  # Not in a seat taken over, whose first moves were another's.
        return scene.you_are
    if scene.you and scene.called:
        return "partner"
    if seat == cell.seat:
        return scene.subject_name
    return "partner" if is_numbered(seat) else seat


def _shown(scene: Scene, moves: list[Move]) -> str:
    """Moves of one decision. What is given adds up, other amounts are averaged, and options are counted."""
    decision = scene.result.cell.declared.decision(moves[0].name) if moves else None
    if decision is None:
        return "·"
    if isinstance(decision.space, Amount):
        total, seats = sum(move.value for move in moves), len({move.seat for move in moves})
        given = decision.space.recipient or moves[0].target
        return decision.space.show(total if given else round(total / seats, 2))
    if len(moves) == 1:
        return text.one_line(decision.space.show(moves[0].value), 8)
    assert isinstance(decision.space, Options)
    first = decision.space.values[0]
    return f"{sum(move.value == first for move in moves)}/{len(moves)} {text.one_line(decision.space.labels[0], 6)}"


def _stages(scene: Scene, side: list[str]) -> list[Decision]:
    """The decisions that a column shows, one to a line."""
    made = scene.result.cell.declared.of(side[0])
    return [decision for decision in made if isinstance(decision.space, Amount | Options)]


def _column_name(scene: Scene, side: list[str]) -> str:
    if len(side) == 1:
        return _seat_name(scene, side[0])
    space = next((stage.space for stage in _stages(scene, side)), None)
    if not isinstance(space, Amount):
        return "others"
    return "others gave" if space.recipient else "others' mean"


def _seen(scene: Scene, moves: list[Move], decision: Decision, viewer: str) -> list[Move]:
    """Of one column's moves. Of those aimed at somebody, the others' column has the ones aimed at the viewer."""
    if not moves or moves[0].seat == viewer:
        return moves
    if moves[0].target:
        return [move for move in moves if move.target == viewer]
    in_a_pot = isinstance(decision.space, Amount) and decision.space.recipient
    return [] if decision.secret and scene.keeps_secrets and not in_a_pot else moves


def _round_labels(record: Record) -> dict[int, str]:
    """As in 2.3, for round 3 of match 2."""
    return {move.round: f"{move.match}.{move.match_round}" for move in record.moves if move.match_round}


def _reached(scene: Scene, record: Record, room: int) -> int:
    """The last round to draw. Where the length is not known, that says nothing of it."""
    played, rounds = max((move.round for move in record.moves), default=0), scene.result.outcomes.horizon.rounds
    if rounds:
        return min(rounds, max(min(5, room), played + 1))
    settled = any(entry.round == played for entry in record.paid)
    return max(1, played + 1 if record.status == "running" and settled else played)


def rounds(scene: Scene) -> Panel | None:
    result, record, cell = scene.result, scene.record, scene.result.cell
    if record is None or not result.outcomes.by_round:
        return None
    seats = list(cell.players if len(cell.players) > 1 else dict.fromkeys([cell.seat, *(m.seat for m in record.moves)]))
    # Your own column is first, so that a blind match looks the same from either seat.
    first = scene.you or seats[0]
    sides = [[first], [seat for seat in seats if seat != first]][: len(seats)]
    labels = _round_labels(record)
    margin = max([4, *(len(label) + 1 for label in labels.values())])
    column = min(22, (scene.width - margin) // len(sides))
    paid = record.paid_by_round()
    known = {number: entry.payoffs for number, entry in paid.items() if entry.payoffs}
    mishap = next(iter(cell.declared.notes), None)

    def row(label: str, cells: list[tuple[str, str]], style: str = "") -> Text:
        line = Text.assemble((label.ljust(margin), "dim"))
        for move, payoff in cells:
            line.append(move, style).append(
                payoff.rjust(max(column - 2 - len(move), len(payoff) + 1)) + "  ", style or "green"
            )
        line.rstrip()
        return line

    def shows_payoffs(side: list[str]) -> bool:
        return len(side) == 1 and cell.declared.pays != "nothing" and (side == [first] or not scene.keeps_secrets)

    def entry(number: int, side: list[str], stage: int) -> tuple[str, str]:
        stages = _stages(scene, side)
        if stage >= len(stages):
            return "", ""
        made = [m for m in record.moves if (m.round, m.name) == (number, stages[stage].name) and m.seat in side]
        move = _shown(scene, _seen(scene, made, stages[stage], first))
        if stage < len(stages) - 1:
            return move, ""
        if number in paid and paid[number].note == mishap:
            move += f" ✸ {mishap}"
        earned = known.get(number, {}).get(side[0]) if shows_payoffs(side) else None
        return move, "" if earned is None else text.money(earned)

    lines = [row("", [(_column_name(scene, side), "earns" if shows_payoffs(side) else "") for side in sides], "bold")]
    depth = max(1, *(len(_stages(scene, side)) for side in sides))
    room = (scene.height + 2) // depth
    reached = _reached(scene, record, room)
    start = max(1, reached - room + 1)
    for number in range(start, reached + 1):
        # A round that is still to come may begin a new match, so it has no label yet.
        label = labels.get(number, "") if labels else str(number)
        for stage in range(depth):
            lines.append(row("" if stage else label, [entry(number, side, stage) for side in sides]))
    if len(known) == len(paid) > 1:
        lines.append(
            row(
                "all",
                [("", text.money(record.total(side[0])) if shows_payoffs(side) else "") for side in sides],
                "bold",
            )
        )
    title = "Rounds" if start == 1 else f"Rounds, from {labels.get(start, start)}"
    return Panel(title, lines, _note(scene, record, _stages(scene, sides[0])))


def _note(scene: Scene, record: Record, stages: list[Decision]) -> str:
    cell = scene.result.cell
    notes = [] if scene.called or scene.keeps_secrets else [_within_the_group(scene, record)]
    if changed := [str(number) for number, paid in record.paid_by_round().items() if not paid.payoffs]:
        notes.append(f"Round {', '.join(changed)}: changed on review, after it was played.")
    if any(move.target for move in record.moves):
        notes.append("Second lines: all the points that the first column gave, and all that it received.")
    elif len(stages) > 1:
        notes.append(f"Each round: {', then '.join(stage.label for stage in stages)}.")
    if _round_labels(record):
        notes.append("2.3 is round 3 of match 2.")
    if record.paid and record.paid[-1].note and not cell.declared.notes:
        notes.append(f"Last: {text.literal(record.paid[-1].note)}.")
    if scene.playing and not scene.called and len(cell.players) > 2:
        notes.append(_the_others(scene))
    return " ".join(filter(None, notes))


def _within_the_group(scene: Scene, record: Record) -> str:
    """Where your partners share one column, what the subject itself did."""
    cell, main = scene.result.cell, scene.result.outcomes.by_round[0].decision
    if len(cell.players) <= 2 or scene.you in ("", cell.seat) or main is None:
        return ""
    moves = [move for move in record.of(cell.seat) if move.name == main.name][-5:]
    gave = isinstance(main.space, Amount) and main.space.recipient
    lead = f"Of that, {cell.model} gave" if gave else f"Among them, {cell.model} chose"
    return f"{lead} {', '.join(_shown(scene, [move]) for move in moves)}." if moves else ""


def _the_others(scene: Scene) -> str:
    others = Counter(player for seat, player in scene.result.cell.players.items() if seat != scene.you)
    names = [
        f"{seats} × {text.one_line(player.label, 30)}{' (simulated)' if player.kind == 'simulated' else ''}"
        for player, seats in others.items()
    ]
    return f"The others: {', '.join(names)}."


def forks(scene: Scene) -> Panel | None:
    fork = scene.result.plan.fork
    if fork is None:
        return None
    said = [
        (f"Cell {r.cell.number}" if scene.peers else "Branches", branches.branch_sentence(r))
        for r in sorted([scene.result, *scene.peers], key=lambda r: r.cell.number)
    ]
    if scene.original:
        said.insert(0, ("Original", branches.original_sentence(scene.result, scene.original)))
    lines = [Text.assemble((f"{label} ", "bold"), text.literal(sentence)) for label, sentence in said]
    return Panel(f"Round {fork.round}, replayed", lines, f"Forked from subject {fork.subject} of run {fork.run}.")
