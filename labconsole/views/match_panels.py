"""Panels about the subject being followed."""

from rich.text import Text

from labconsole import text
from labconsole.games.spaces import Move
from labconsole.players.person import PERSON
from labconsole.results import branches
from labconsole.results.resemblance import resemblance
from labconsole.runs.record import Record, budget_path
from labconsole.stats import ccei
from labconsole.studies.sreedhar.verdicts import verdicts
from labconsole.studies.wang.rationality import arrays, worst_rounds
from labconsole.views import drawing
from labconsole.views.panel import Panel, Scene

MARKS = {True: ("✓", "green"), False: ("✗", "red"), None: ("?", "yellow")}


def _seat_name(scene: Scene, seat: str) -> str:
    cell = scene.result.cell
    opened_by = scene.record.players.get(seat, PERSON) if scene.record else PERSON
    if seat == scene.you and opened_by == PERSON:  # Not in a seat taken over, whose first moves were another's.
        return scene.you_are
    if scene.you and scene.called:
        return "partner"
    return scene.subject_name if seat == cell.seat else "partner" if seat.startswith("player") else seat


def _shown(scene: Scene, moves: list[Move]) -> str:
    if not moves:
        return "·"
    if isinstance(moves[0].value, str):
        return text.one_line(moves[0].value.capitalize(), 8)
    total = sum(move.value for move in moves)
    return text.number(total) if scene.result.cell.rules_name in ("bomb", "number") else text.money(total)


def rounds(scene: Scene) -> Panel | None:
    result, record, cell = scene.result, scene.record, scene.result.cell
    if record is None or result.measure.kind not in ("amount", "option"):
        return None
    seats = list(cell.players if len(cell.players) > 1 else dict.fromkeys([cell.seat, *(m.seat for m in record.moves)]))
    # Your own column is first, so that a blind match looks the same from either seat.
    first = scene.you or seats[0]
    sides = [[first], [seat for seat in seats if seat != first]][: len(seats)]
    names = [_seat_name(scene, side[0]) if len(side) == 1 else "others gave" for side in sides]
    column = min(22, (scene.width - 4) // len(sides))
    paid = {entry.round: entry for entry in record.paid}
    known = {entry.round: entry.payoffs for entry in record.paid if entry.payoffs}

    def row(label: str, cells: list[tuple[str, str]], style: str = "") -> Text:
        line = Text.assemble((label.ljust(4), "dim"))
        for move, payoff in cells:
            line.append(move, style).append(
                payoff.rjust(max(column - 2 - len(move), len(payoff) + 1)) + "  ", style or "green"
            )
        line.rstrip()
        return line

    lines = [
        row("", [(name, "earns" if len(side) == 1 else "") for name, side in zip(names, sides, strict=True)], "bold")
    ]
    reached = min(cell.rounds, max(5, max((move.round for move in record.moves), default=0) + 1))
    for number in range(max(1, reached - scene.height - 1), reached + 1):
        cells = []
        for side in sides:
            move = _shown(scene, [m for m in record.moves if m.round == number and m.seat in side])
            earned = text.money(known[number][side[0]]) if number in known and len(side) == 1 else ""
            cells.append((move + " ✸ bomb" * (number in paid and paid[number].note == "bomb"), earned))
        lines.append(row(str(number), cells))
    if len(known) == len(paid) > 1:
        lines.append(
            row("all", [("", text.money(record.total(side[0])) if len(side) == 1 else "") for side in sides], "bold")
        )
    notes = [] if scene.called else [_within_the_group(scene, record), _afterword(scene, record)]
    if changed := [str(number) for number in paid if number not in known]:
        notes.insert(0, f"Round {', '.join(changed)}: changed on review, after it was played.")
    return Panel("Rounds", lines, " ".join(filter(None, notes)))


def _within_the_group(scene: Scene, record: Record) -> str:
    """Where your partners share one column, what the subject itself did."""
    cell = scene.result.cell
    moves = record.of(cell.seat)[-5:] if len(cell.players) > 2 and scene.you not in ("", cell.seat) else []
    return f"Of that, {cell.model} gave {', '.join(_shown(scene, [move]) for move in moves)}." if moves else ""


def _afterword(scene: Scene, record: Record) -> str:
    cell = scene.result.cell
    seat = next((seat for seat in (cell.seat, *cell.players) if cell.players[seat].kind != "person"), cell.seat)
    found = (
        resemblance(scene.result.plan, cell, record, seat)
        if record.status == "complete" and len(cell.players) > 1
        else None
    )
    if found is None:
        return ""
    return f"{cell.players[seat].label} played most like {' or '.join(found[0])} ({found[1]} of {found[2]} moves)."


def rolling_ccei(scene: Scene) -> Panel | None:
    result, record = scene.result, scene.record
    if result.measure.kind != "ccei":
        return None
    total = result.cell.rounds
    path = record.ccei or budget_path(record.moves) if record else []
    humans = [sample.mean or 0 for t in range(1, total + 1) if (sample := result.human_table(f"round {t}"))]
    random = ccei.random_choosers(total).mean(axis=0).tolist()
    low = min(0.9, int(min([*path, *humans, *random]) * 10) / 10)
    series = [
        ("·", drawing.OTHER.style, random),
        ("─", drawing.HUMAN.style, humans),
        ("●", drawing.SUBJECT.style, path),
    ]
    lines = drawing.lines_chart(series, total, low, scene.width, scene.height)
    now = max(len(path), 1)
    names = ("random", "humans", "you" if scene.you else "subject")
    figures = [
        Text.assemble((mark, style), f" {name} {text.fixed(values[now - 1] if len(values) >= now else None, 3)}")
        for (mark, style, values), name in reversed(list(zip(series, names, strict=True)))
    ]
    lines += [Text("  ").join(figures)] if scene.width > 48 else [Text("  ").join(figures[:2]), figures[2]]
    if record and len(path) > 1 and (cycle := worst_rounds(record)):
        violations = ccei.garp_violations(*ccei.from_points(*([side] for side in arrays(record))))[0]
        lines.append(Text(f"{text.count(violations, 'GARP violation')}; worst in rounds {'→'.join(map(str, cycle))}"))
    return Panel(
        f"CCEI after round {len(path)}", lines, "1 means that some utility function explains every choice so far."
    )


def choices(scene: Scene) -> Panel | None:
    result, record = scene.result, scene.record
    if result.measure.kind != "ccei" or record is None:
        return None
    points, (first, second) = result.cell.parameters["points"], result.cell.parameters["keys"]
    returns, held = arrays(record)
    bundles = [(r[0] * p[0], r[1] * p[1]) for r, p in zip(returns, held, strict=True)]
    lines = [(r[0] * points, r[1] * points) for r in returns[-3:]]
    top = points * result.cell.stake
    chart = drawing.budget_chart(lines, bundles, top, min(scene.width - 2, scene.height * 4), scene.height + 1)
    slope = text.fixed(ccei.responsiveness(returns, held), 2)
    note = f"Dollars for {first} across and {second} up, to {text.money(top)}; the last three lines are drawn."
    return Panel("Choices", [*chart, Text(f"Response to returns: {slope} (0 is none)")], note)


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


def rubric(scene: Scene) -> Panel | None:
    cell, record = scene.result.cell, scene.record
    if not cell.in_study or record is None:
        return None
    found = verdicts(cell, record) if record.status == "complete" else {}
    lines = [
        Text.assemble(MARKS[v.passed], f" {name}", " *" * v.basis.startswith("model")) for name, v in found.items()
    ]
    return Panel(
        "Rubric",
        lines or [Text("Judged when the match ends.")],
        "* model-labelled. j shows the evidence." if found else "",
    )
