"""The subject being followed, on its budget lines."""

import math
from statistics import correlation

from labconsole import text
from labconsole.stats import ccei
from labconsole.studies.wang.rationality import arrays, ccei_path, random_choosers, scores_ccei, worst_rounds
from labconsole.views.axes import Axis
from labconsole.views.ink import ink_of
from labconsole.views.line_charts import Curve, Stroke, budget_line, curves
from labconsole.views.panel import Panel
from labconsole.views.scene import Scene
from labconsole.views.sentences import spelled_out, standing

MEANING = "The score is the critical cost efficiency index (CCEI). At 1, one set of preferences explains every choice."
_CLEAR = 0.5
"""The least correlation, of points with the ratio of returns, that is put into words."""
_ENOUGH_ROUNDS = 8


def _lead(scene: Scene, path: list[float]) -> str:
    if len(path) < 2:
        return "Consistency shows from the second choice on."
    people, after = scene.result.human_table(f"round {len(path)}"), f"After {len(path)} rounds"
    who = spelled_out(scene.subject_name) if scene.you else "this subject"
    if people is None:
        return f"{after}, {who} scored {path[-1]:.3f} for consistency."
    compared = standing(path[-1], people, "more consistent", "less consistent")
    return f"{after}, {who} {'were' if who == 'you' else 'was'} {compared}."


def rolling_ccei(scene: Scene) -> Panel | None:
    result, record = scene.result, scene.record
    if not scores_ccei(result):
        return None
    total = result.cell.horizon.rounds or 1
    path = ccei_path(record) if record else []
    humans = [sample.mean or 0 for t in range(1, total + 1) if (sample := result.human_table(f"round {t}"))]
    random = random_choosers(total).mean(axis=0).tolist()
    now = len(path)

    def curve(name: str, values: list[float], stroke: Stroke) -> Curve:
        points = list(enumerate(values, 1))
        if not now:
            return Curve(name, points, stroke, "")
        figure = text.fixed(values[now - 1] if len(values) >= now else None, 3)
        return Curve(name, points, stroke, figure if values is path else f"mean {figure}")

    series = [curve(scene.subject_name, path, "thick"), curve("random", random, "dotted")]
    if humans:
        series.insert(1, curve("people", humans, "thin"))
    low = min(0.9, int(min([*path, *humans, *random]) * 10) / 10)
    chart = curves(series, Axis(1, max(total, 2), "{:g}".format), Axis(low, 1, "{:.2f}".format))
    details = ["The people's and the random choosers' curves are their means after as many rounds."]
    if record and len(path) > 1 and (cycle := worst_rounds(record)):
        violations = ccei.garp_violations(*ccei.from_points(*([side] for side in arrays(record))))[0]
        details.append(
            f"{text.count(violations, 'GARP violation')}: pairs of choices that contradict each other, directly or "
            f"through others. The worst cycle is rounds {'→'.join(map(str, cycle))}."
        )
    title = f"Consistency after round {now}" if now else "Consistency"
    return Panel(title, _lead(scene, path), chart, [], MEANING, details)


def responding(returns: list[list[float]], held: list[list[float]], first: str) -> str:
    if len(held) < _ENOUGH_ROUNDS:
        return "Each point is one round's choice."
    ratios, points = [math.log(a / b) for a, b in returns], [own for own, _ in held]
    together = correlation(ratios, points) if len(set(ratios)) > 1 and len(set(points)) > 1 else 0
    if abs(together) < _CLEAR:
        return "The split shows no clear response to what a point pays."
    return f"{text.capitalised(first)} gets {'more' if together > 0 else 'fewer'} points when it pays better."


def choices(scene: Scene) -> Panel | None:
    result, record = scene.result, scene.record
    if not scores_ccei(result) or record is None or not record.moves:
        return None
    points, (first, second) = result.cell.parameters["points"], result.cell.parameters["keys"]
    returns, held = arrays(record)
    bundles = [(r[0] * p[0], r[1] * p[1]) for r, p in zip(returns, held, strict=True)]
    ends, axis = (returns[-1][0] * points, returns[-1][1] * points), Axis(0, points * result.cell.stake, text.money)
    chart = budget_line(ends, bundles[:-1], bundles[-1], "●", axis, ink_of(scene.subject_name))
    slope = ccei.responsiveness(returns, held)
    note = f"Dollars for {first} across, and for {second} up. The line and ● are the last round's."
    details = [f"Response to returns: {text.fixed(slope, 2)}, where 0 is none."]
    return Panel("Choices", responding(returns, held, first), chart, [], note, details)
