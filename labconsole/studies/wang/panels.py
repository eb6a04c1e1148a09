"""The subject being followed, on its budget lines."""

from rich.text import Text

from labconsole import text
from labconsole.stats import ccei
from labconsole.studies.wang.rationality import arrays, ccei_path, random_choosers, scores_ccei, worst_rounds
from labconsole.views import drawing
from labconsole.views.panel import Panel, Scene


def rolling_ccei(scene: Scene) -> Panel | None:
    result, record = scene.result, scene.record
    if not scores_ccei(result):
        return None
    total = result.cell.horizon.rounds or 1
    path = ccei_path(record) if record else []
    humans = [sample.mean or 0 for t in range(1, total + 1) if (sample := result.human_table(f"round {t}"))]
    random = random_choosers(total).mean(axis=0).tolist()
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
    if not scores_ccei(result) or record is None:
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
