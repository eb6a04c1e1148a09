"""A run's figures, as images."""

import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib

from labconsole import files
from labconsole.results.cell import CellResult
from labconsole.studies.dalbo import figures as dalbo
from labconsole.studies.herrmann import figures as herrmann
from labconsole.studies.mei import figures as mei
from labconsole.studies.mei import response_figures
from labconsole.studies.wang import figures as wang
from labconsole.views import finding_plots, plots

_STYLE: Any = {
    "text.parse_math": False,  # Dollar signs are money, and model names are not TeX.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "labconsole",
}


@dataclass
class Drawn:
    section: str
    title: str
    caption: str
    image: bytes

    @property
    def stem(self) -> str:
        return re.sub(r"\W+", "-", self.title.lower()).strip("-")


_SOURCES = (
    plots.beside_humans,
    wang.plots,
    dalbo.plots,
    herrmann.plots,
    plots.differences,
    response_figures.treatments,
    mei.plots,
    plots.by_round,
    response_figures.transitions,
    response_figures.luck,
)


def draw(results: list[CellResult], form: str = "svg") -> list[Drawn]:
    drawn = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # A name in a script that the font lacks.
        for plot in (plot for source in (finding_plots.plots, *_SOURCES) for plot in source(results)):
            image = io.BytesIO()
            plot.figure.savefig(image, format=form, dpi=200, facecolor="white")
            drawn.append(Drawn(plot.section, plot.title, plot.caption, image.getvalue()))
    return drawn


def save_figures(results: list[CellResult], folder: Path, form: str) -> list[Path]:
    written = []
    for figure in draw(results, form):
        written.append(folder / f"{figure.stem}.{form}")
        with files.replacing(written[-1]) as draft:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(figure.image)
    return written
