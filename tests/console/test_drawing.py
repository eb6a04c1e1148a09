"""Charts, sentences and Markdown, as lines of text."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labconsole.report.leads import average
from labconsole.results.cell import cell_results
from labconsole.runs.run import Run
from labconsole.stats.sample import Sample
from labconsole.text import money
from labconsole.views.axes import Axis
from labconsole.views.bar_charts import Bar, Series, bars, binned, histograms
from labconsole.views.line_charts import Curve, curves
from labconsole.views.markdown import rendered
from labconsole.views.sentences import standing


def plain(lines):
    return [line.plain for line in lines]


@given(st.integers(30, 200), st.sampled_from([(0, 100), (0, 20), (180, 300), (11, 20), (0, 150)]), st.booleans())
def test_every_tick_stands_under_the_bar_of_its_value(width, ends, whole):
    axis = Axis(*ends, money)
    *_, rule, labels = plain(histograms([Series("model", Sample.of(()))], axis, whole).draw(width, 6))
    ticks = [mark.start() for mark in re.finditer("┬", rule)]
    assert len(ticks) == len(labels.split()) >= 2
    for column, label in zip(ticks, re.finditer(r"\S+", labels), strict=True):
        lines = plain(histograms([Series("model", Sample.of([float(label[0][1:])]))], axis, whole).draw(width, 6))
        assert lines[-3][column] == "█"
        assert label.start() <= column < label.end()
        assert max(map(len, lines)) <= width


def test_an_empty_bar_is_empty_and_a_small_one_shows():
    rows = [Bar(name, share, f"{share:.0%}", "") for name, share in (("a", 0), ("b", 0.001), ("c", 0.999), ("d", 1))]
    assert plain(bars([("", rows)]).draw(17, 4)) == [
        "a ░░░░░░░░░░ 0%",
        "b █░░░░░░░░░ 0%",
        "c █████████░ 100%",
        "d ██████████ 100%",
    ]


@given(st.lists(st.floats(0.5, 1), min_size=2, max_size=25), st.integers(30, 120), st.integers(8, 40))
def test_a_curve_has_no_gap_and_fills_its_room(values, width, height):
    curve = Curve("model", list(enumerate(values, 1)), "thick")
    lines = plain(
        curves([curve], Axis(1, len(values), "{:g}".format), Axis(0.5, 1, "{:.2f}".format)).draw(width, height)
    )
    assert len(lines) == height
    assert all(any(line[column] != " " for line in lines[:-3]) for column in range(5, width))


def test_a_standing_counts_ties_apart_and_never_rounds_up():
    people = Sample.of([0] * 550 + [50] * 300 + [60] * 149 + [100])
    assert standing(50, people) == "more than 55% of 1,000 people, and the same as 30%"
    assert standing(100, people) == "more than 99% of 1,000 people"
    assert standing(0, people) == "less than 45% of 1,000 people, and the same as 55%"


@pytest.mark.parametrize(
    ("game", "ending"),
    [("public-goods", "and people $9.63 in round 3."), ("ultimatum", "and people $44.26 in a game of one round.")],
)
def test_a_sentence_says_which_of_the_peoples_play_it_has(cli, database, game, ending):
    cli("run", game, "--model", "fixed:10", "-n", "2")
    assert average(cell_results(Run(database, 1))[0]).endswith(f"averaged $10.00 over 2 plays, {ending}")


def test_markdown_is_rendered():
    lines = rendered(
        "## Plan\n- be **kind**, then _wait_ for a long time\n\n| me | you |\n|---|--:|\n| 4 | 7 | 9 |", 30
    )
    assert plain(lines) == [
        "Plan",
        "• be kind, then wait for a ",
        "  long time",
        "",
        "me │ you │  ",
        "───┼─────┼──",
        "4  │ 7   │ 9",
    ]
    assert [(lines[1].plain[span.start : span.end], span.style) for span in lines[1].spans] == [
        ("kind", "bold"),
        ("wait", "italic"),
    ]


@pytest.mark.parametrize(
    "written",
    [
        "[[Pull]] [Push](now) ![x](y) <b>hi</b> </think> <!-- no --> &amp; \\[5\\] [/INST] [red]",
        "[Pull]: Push",
        "0.5*100 + 0.5*20 = 60, and 2*3*4, and (1/2)*$700 + (1/2)*$300, points_a_b",
        "> 50",
        "- 20 dollars",
        '```json\n# **{"A": 1}**\n```',
    ],
)
def test_what_could_be_the_answer_stays_as_it_was_written(written):
    assert "\n".join(plain(rendered(written, 200))) == written


_PIECES = [
    "[[",
    "]]",
    "[",
    "]",
    "<",
    ">",
    "(",
    ")",
    "{",
    "}",
    "*",
    "**",
    "_",
    "`",
    "```",
    "|",
    "---",
    "# ",
    "- ",
    "1. ",
]


@given(
    st.lists(st.sampled_from([*_PIECES, "\n", "\n", " ", "Pull", "$40", "\\", "界"]), max_size=40), st.integers(12, 60)
)
def test_no_bracket_letter_or_digit_is_ever_hidden(pieces, width):
    written = "".join(pieces)
    lines = rendered(written, width)
    kept = r"[^\W_]|[\[\]<>(){}$\\]"
    assert sorted(re.findall(kept, "".join(plain(lines)))) == sorted(re.findall(kept, written))
    assert all(len(line.plain.rstrip()) <= width for line in lines)


@given(st.integers(30, 200))
def test_amounts_that_end_in_five_keep_their_own_bar(width):
    choices = Sample.of([25, *[40] * 4, 45, *[50] * 3, *[55] * 6, *[60] * 4, 65])
    heading, *_ = plain(histograms([Series("model", choices)], Axis(0, 100, money)).draw(width, 8))
    assert heading.endswith("tallest 30%")


@given(st.lists(st.integers(0, 40), min_size=1), st.sampled_from([11, 21]))
def test_bars_lean_neither_way(steps, bins):
    values, axis = [2.5 * step for step in steps], Axis(0, 100, money)
    mirrored = binned(Sample.of([100 - value for value in values]), axis, bins)
    assert binned(Sample.of(values), axis, bins) == pytest.approx(mirrored[::-1])
    assert sum(mirrored) == pytest.approx(1)


@given(st.integers(6, 50), st.sampled_from([(0, 1), (0.6, 1), (0.3, 1), (0, 150)]))
def test_the_ticks_beside_a_curve_are_evenly_spaced(height, ends):
    lines = plain(curves([Curve("model", [], "thick")], Axis(1, 5, str), Axis(*ends, "{:g}".format)).draw(60, height))
    rows = [index for index, line in enumerate(lines) if "┤" in line]
    gaps = [below - above for above, below in pairwise(rows)]
    assert max(gaps) <= 1.25 * min(gaps)
