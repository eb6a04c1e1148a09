"""What a match ends on: the score, how each side played beside real people, and what can come next."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.style import Style
from rich.text import Text

from labconsole.results.scoreboard import Score
from labconsole.text import cents
from labconsole.views.bar_charts import bars
from labconsole.views.ink import KEY
from labconsole.views.layout import wrapped
from labconsole.views.played import Played


@dataclass(frozen=True)
class Offer:
    key: str
    label: str
    possible: bool = True


@dataclass
class Card:
    headline: str
    score: Score | None = None
    played: list[Played] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


def headline(score: Score | None, opponent: str) -> str:
    if score is None:
        return "You have finished."
    if score.theirs is None:
        return f"You earned {cents(score.yours)}."
    if score.verdict == "drawn":
        return f"A draw: you and {opponent} each earned {cents(score.yours)}."
    return f"You {score.verdict}: you earned {cents(score.yours)}, and {opponent} {cents(score.theirs)}."


def _keys(offers: Sequence[Offer], width: int) -> list[Text]:
    lines = [Text()]
    for offer in offers:
        entry = Text.assemble((f" {offer.key} ", KEY if offer.possible else ""), f" {offer.label}")
        entry.stylize(Style(dim=not offer.possible, meta={"key": offer.key}))
        if lines[-1].cell_len + entry.cell_len > width:
            lines.append(Text())
        lines[-1].append_text(entry).append(" " if width < 100 else "   ")
    return lines


def card_lines(card: Card, width: int, height: int) -> list[Text]:
    """It takes no more than `height` if it can help it: first the credits go, and then the gaps."""
    top, keys = wrapped(card.headline, width, "bold"), _keys(card.offers, width)
    remarks = [line for remark in card.remarks for line in wrapped(remark, width)]
    named = [each.people for each in card.played if each.people]
    # The same people may stand beside both roles, once with more said of them.
    people = " ".join(dict.fromkeys(own for own in named if not any(own[:-1] + "," in other for other in named)))
    credit = wrapped(f"People: {people}", width, "dim") if people else []
    chart = bars([(each.what, each.rows) for each in card.played]) if card.played else None
    spare = height - len(top) - len(keys) - len(remarks) - (chart.least if chart else 0)
    credit = credit if spare >= len(credit) else []
    gap = [Text()] if spare - len(credit) >= 3 else []
    drawn = chart.draw(min(width, 120), chart.least) if chart else []
    parts = [part for part in (top, drawn + credit, remarks, keys) if part]
    return [line for index, part in enumerate(parts) for line in (*(gap if index else ()), *part)]
