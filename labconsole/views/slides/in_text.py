"""Slides in a terminal."""

from collections.abc import Sequence

from rich.text import Text

from labconsole.text import literal
from labconsole.views.bar_charts import bars, histograms
from labconsole.views.ink import YOU
from labconsole.views.line_charts import budget_lines, curves
from labconsole.views.paging import NARROWEST, Box, Page
from labconsole.views.panel import Chart, Panel
from labconsole.views.slides.slide import Bars, BudgetLines, Curves, Histograms, Shape, Slide


def _chart(shape: Shape, among: Sequence[Slide]) -> Chart:
    match shape:
        case Bars():
            return bars(shape.groups)
        case Histograms():
            beside = [each for slide in among if isinstance(slide.shape, Histograms) for each in slide.shape.series]
            return histograms(shape.series, shape.axis, shape.whole, shape.marks, beside)
        case Curves():
            return curves(shape.series, shape.across, shape.up)
        case BudgetLines():
            return budget_lines(shape.lines, shape.chosen, shape.axis, YOU)


def _panel(slide: Slide, among: Sequence[Slide]) -> Panel:
    lines = [Text(literal(line)) for line in slide.lines]
    chart = _chart(slide.shape, among) if slide.shape else None
    return Panel(slide.title, slide.lead, chart, lines, slide.note, slide.details)


def side_by_side(slides: Sequence[Slide], width: int, height: int, detailed: bool = False) -> list[Text]:
    """They fill the room. Those that would be too narrow go underneath."""
    across = max(1, min(len(slides), width // NARROWEST))
    boxes = [Box(slide.tab, _panel(slide, slides), width // across, detailed) for slide in slides]
    if across == len(boxes):  # Charts that are compared have one size and one place.
        above, below = max(len(box.above) for box in boxes), max(len(box.below) for box in boxes)
        for box in boxes:
            box.above += [Text()] * (above - len(box.above))
            box.below += [Text()] * (below - len(box.below))
    return Page([boxes[column::across] for column in range(across)], height).lines()
