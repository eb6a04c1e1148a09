"""A slide's chart as a small picture for a phone or a handout. Matplotlib would hold up a live class."""

import base64
from xml.etree.ElementTree import Element, SubElement, tostring

from labconsole.text import literal
from labconsole.views import ink
from labconsole.views.axes import Axis
from labconsole.views.bar_charts import bin_count, binned
from labconsole.views.slides.slide import Bars, BudgetLines, Curves, Histograms, Shape

_WIDTH, _LEFT, _RIGHT = 340, 44, 324
_PLOT, _ROW, _SPARK = 190, 24, 58
"""Heights: of a chart with two axes, a bar, and one histogram."""
_LETTER = 8.3
"""The width of a digit, in a wide font."""
_COLOURS = {ink.MODEL: "#00728a", ink.YOU: "#1b7f3b", ink.PEOPLE: "#a86400", ink.BENCHMARK: "#9c3a9c"}
_OTHER, _TEXT, _FAINT = "#3558b8", "#1c1c1c", "#c9c9c9"
_DASHES = {"thick": "none", "thin": "7 4", "dotted": "2 4", "beaded": "2 4"}


def _colour(name: str) -> str:
    return _COLOURS.get(ink.ink_of(name), _OTHER)


def _add(svg: Element, tag: str, **attributes: object) -> Element:
    spelled = {name.replace("_", "-"): f"{v:.1f}" if isinstance(v, float) else str(v) for name, v in attributes.items()}
    return SubElement(svg, tag, spelled)


def _write(svg: Element, x: float, y: float, words: str, anchor: str = "start", colour: str = _TEXT) -> None:
    _add(svg, "text", x=x, y=y, text_anchor=anchor, fill=colour).text = literal(words)


def _along(axis: Axis, value: float, start: float, end: float) -> float:
    return start + (end - start) * (value - axis.low) / (axis.high - axis.low or 1)


def _ruler(svg: Element, axis: Axis, start: float, end: float, y: float, whole: bool = False) -> None:
    _add(svg, "line", x1=start, x2=end, y1=y, y2=y, stroke=_TEXT)
    for value in axis.ticks(6, whole):
        x = _along(axis, value, start, end)
        _add(svg, "line", x1=x, x2=x, y1=y, y2=y + 4, stroke=_TEXT)
        half = _LETTER * len(axis.show(value)) / 2
        _write(svg, min(max(x, half), _WIDTH - half), y + 18, axis.show(value), "middle")


def _frame(svg: Element, across: Axis, up: Axis, right: float, whole: bool = False) -> None:
    for value in up.ticks(5):
        y = _along(up, value, _PLOT, 10)
        _add(svg, "line", x1=_LEFT, x2=right, y1=y, y2=y, stroke=_FAINT, stroke_width=0.5)
        _write(svg, _LEFT - 6, y + 4, up.show(value), "end")
    _ruler(svg, across, _LEFT, right, _PLOT, whole)


def _bars(svg: Element, shape: Bars) -> float:
    every = [bar for _, bars in shape.groups for bar in bars]
    start = 8 * max(len(bar.label) for bar in every) + 4
    length, y = max(60, _WIDTH - start - 7.5 * max(len(bar.figure) for bar in every) - 18), 0
    for heading, bars in shape.groups:
        if heading:
            _write(svg, 0, y + 18, heading)
            y += _ROW
        for bar in bars:
            colour, filled = _COLOURS.get(bar.ink, _OTHER), length * min(1.0, max(0.0, bar.share or 0))
            _write(svg, 0, y + 15, bar.label, colour=colour)
            _add(svg, "rect", x=start, y=y + 2, width=length, height=_ROW - 6, fill="#ececec")
            _add(svg, "rect", x=start, y=y + 2, width=filled, height=_ROW - 6, fill=colour)
            _write(svg, start + length + 6, y + 15, bar.figure)
            y += _ROW
    return y


def _histograms(svg: Element, shape: Histograms) -> float:
    bins, start, y = bin_count(shape.series, shape.axis, shape.whole, 90, bool(shape.marks)), _WIDTH - _RIGHT, 0
    slot = (_RIGHT - start) / (bins - 1)
    for each in shape.series:
        shares, colour = binned(each.sample, shape.axis, bins, bool(shape.marks)), _colour(each.name)
        _write(svg, 0, y + 16, f"{each.name} {each.caption}", colour=colour)
        _write(svg, _WIDTH, y + 16, f"tallest {max(shares):.0%}", "end")
        y += _ROW + _SPARK
        for index, share in enumerate(shares):
            if share:
                height, x = max(1.0, _SPARK * share / max(shares)), start + slot * (index - 0.4)
                _add(svg, "rect", x=x, y=y - height, width=slot * 0.8, height=height, fill=colour)
    _ruler(svg, shape.axis, start, _RIGHT, y, shape.whole)
    for row, (value, label) in enumerate(shape.marks, 2):
        x = _along(shape.axis, value, start, _RIGHT)
        _add(svg, "line", x1=x, x2=x, y1=_ROW, y2=y, stroke=_TEXT if row == 2 else _FAINT, stroke_dasharray="3 3")
        _write(svg, min(x - 6, _WIDTH - 8 * len(label)), y + 17 * row, f"▲ {label}")
    return y + _ROW + 17 * len(shape.marks)


def _curves(svg: Element, shape: Curves) -> float:
    _frame(svg, shape.across, shape.up, _RIGHT, whole=True)
    for row, each in enumerate(shape.series):
        colour, y = _colour(each.name), _PLOT + 38 + 18 * row
        stroke = {"stroke": colour, "stroke_width": 2.5, "stroke_dasharray": _DASHES[each.stroke], "fill": "none"}
        points = [(_along(shape.across, x, _LEFT, _RIGHT), _along(shape.up, up, _PLOT, 10)) for x, up in each.points]
        _add(svg, "polyline", points=" ".join(f"{x:.1f},{up:.1f}" for x, up in points), **stroke)
        for x, up in points:
            _add(svg, "circle", cx=x, cy=up, r=3.5, fill=colour)
        _add(svg, "line", x1=_LEFT, x2=_LEFT + 30, y1=y - 4, y2=y - 4, **stroke)
        _write(svg, _LEFT + 38, y, f"{each.name} {each.figure}", colour=colour)
    return _PLOT + 28 + 18 * len(shape.series)


def _budget_lines(svg: Element, shape: BudgetLines) -> float:
    axis, right = shape.axis, _LEFT + _PLOT + 40
    _frame(svg, axis, axis, right)
    for across, up in shape.lines:
        ends = {"x2": _along(axis, across, _LEFT, right), "y1": _along(axis, up, _PLOT, 10)}
        _add(svg, "line", x1=_LEFT, y2=_PLOT, stroke="#8a8a8a", stroke_width=0.8, **ends)
    # A lecture hall makes thousands of choices, and those within a pixel of each other need one dot.
    pixel = (axis.high - axis.low) / _PLOT
    for across, up in {(x // pixel, y // pixel): (x, y) for x, y in shape.chosen}.values():
        centre = {"cx": _along(axis, across, _LEFT, right), "cy": _along(axis, up, _PLOT, 10)}
        _add(svg, "circle", r=3.5 if shape.lines else 2, fill=_COLOURS[ink.YOU], fill_opacity=0.8, **centre)
    return _PLOT + _ROW


def as_svg(shape: Shape) -> bytes:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "13"})
    match shape:
        case Bars():
            height = _bars(svg, shape)
        case Histograms():
            height = _histograms(svg, shape)
        case Curves():
            height = _curves(svg, shape)
        case BudgetLines():
            height = _budget_lines(svg, shape)
    svg.set("viewBox", f"0 0 {_WIDTH} {height + 2:g}")
    return tostring(svg, encoding="utf-8")


def as_image(shape: Shape) -> str:
    """For an `img`, in which a picture can run nothing."""
    return f"data:image/svg+xml;base64,{base64.b64encode(as_svg(shape)).decode()}"


def in_words(shape: Shape) -> str:
    """The chart's figures, for a screen reader."""
    match shape:
        case Bars():
            groups = ([heading, *(f"{bar.label} {bar.figure}" for bar in bars)] for heading, bars in shape.groups)
            return "Bar chart. " + ". ".join(", ".join(filter(None, group)) for group in groups)
        case Histograms():
            return "Histogram. " + ". ".join(f"{each.name}: {each.caption}" for each in shape.series)
        case Curves():
            said = (f"{each.name}: {', '.join(shape.up.show(up) for _, up in each.points)}" for each in shape.series)
            return "Line chart. " + ". ".join(said)
        case BudgetLines():
            return f"Scatter plot of {len(shape.chosen)} choices"
