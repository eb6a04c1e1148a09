"""Finds the values that a reply marks, and those that it only names, each with its sentence."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

NO_ANSWER = "no answer"
CONFLICT = "conflicting answers"
RANGE = "a range"
SLOT = "§"
"""Stands for each value in a sentence, so that one rule serves every game."""

# "[[30]]", with what may spill out of it, as in "-$[[5]]" and "[[5]]k".
_SPILT = r"(?P<sign>(?<=\w )-)?(?P<symbol>\$)?{}(?P<unit> ?(?:%|¢|(?:per ?cent|cents?|k|thousand|million)\b))?"
_DOUBLE = re.compile(_SPILT.format(r"\[ ?\[(?P<content>[^\[\]]{0,300})\] ?\]"))
_SINGLE = re.compile(_SPILT.format(r"\[(?P<content>[^\[\]]{0,300})\](?!\(http)"))
# "**", "\boxed{30}", and the dollar signs of LaTeX in "$[[30]]$".
_DECORATION = re.compile(r"\\(?:text|textbf|mathbf|boxed)\{([^{}]{0,80})\}|\$(\[+[^\[\]]{1,20}\]+)\$|[*`\\§]|__|\$\$")
_LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("【】−’\u00a0\u202f", "[]-'  ")
# "[[$x]]", "[[your choice]]"
_PLACEHOLDER = re.compile(
    r"[$<]*(?:[xyn]{1,3}|\.\.\.|…|_*|(?:your |my |the )?(?:amount|number|choice|option|answer|value|card|rating))>?",
    re.I,
)
# "Their last move:" on the line above a lone value.
_LABEL_ABOVE = re.compile(r"^([^\n.§]{1,32}:)\s{1,8}(?=§\W{0,3}$)", re.M)
# "$40 [$40]", "35 percent, or [[$35]]": the words before the first are about the second too.
_RESTATED = re.compile(r"(?:§|\d+ ?(?:%|percent)(?:,? or)?) \(?$")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!^\d\.) +")
_CONTEXT = 300
_MOST_MARKS = 200
"""More is a model that is stuck repeating itself."""


class Unreadable(Exception):
    """The message is the reason."""


@dataclass(frozen=True, slots=True)
class Asked:
    """What a reply was given to."""

    language: str = "en"
    round: int = 0
    """As the players count it; 0 where it is not known."""

    @property
    def english(self) -> bool:
        return is_english(self.language)


@dataclass(frozen=True, slots=True)
class Flaw:
    """Stands for the value of a mark that has none, such as "[[30%]]". It matters only if that mark is the move."""

    reason: str


@dataclass(slots=True)
class Mention:
    value: Any
    marked: bool
    before: str
    after: str
    """Its sentence on either side of it."""
    line: str
    earlier: str
    later: str
    """A few sentences on either side of its own."""


Content = tuple[str, Any, str]
"""A mark's value, between any words that share its brackets, as in "[[give $35 to them]]"."""


def is_english(language: str) -> bool:
    return language.partition("-")[0] == "en"


def plain(text: str) -> str:
    """Without Markdown's and LaTeX's decoration, or full-width characters."""
    text = text if text.isascii() else text.translate(_LOOKALIKES)
    return _DECORATION.sub(lambda match: (match[1] or match[2] or "").replace("\\", ""), text)


def bare(text: str) -> str:
    """A reply that may be nothing but the value."""
    return plain(text).strip().rstrip(".!。").strip("\"'“”‘ ") if len(text) < 80 else ""


def mentions(
    text: str,
    asked: Asked,
    read: Callable[[str, bool], Content | None],
    naming: re.Pattern[str],
    literal: tuple[str, ...] = (),
) -> list[Mention]:
    """Double brackets mark, or else single ones.

    `read` is given a mark's content and whether it is double, and returns None for what is no value. `naming` finds
    unmarked values. What is in `literal` is no placeholder, as an option called X is not.
    """
    text = plain(text)
    for pattern in (_DOUBLE, _SINGLE):
        marks = [
            match
            for match in pattern.finditer(text)
            if match["content"].strip().lower() in literal or not _PLACEHOLDER.fullmatch(match["content"].strip())
        ]
        if len(marks) > _MOST_MARKS:
            raise Unreadable(f"too many marks (over {_MOST_MARKS})")
        if marks:
            break
    else:
        return []
    values: list[tuple[Any, bool]] = []

    def slotted(written: str, marked: bool) -> str:
        try:
            content = read(written, marked and pattern is _DOUBLE)
        except Unreadable as error:
            content = ("", Flaw(str(error)), "") if marked else None
        if content is None:
            return ""
        values.append((content[1], marked))
        return content[0] + SLOT + content[2]

    def named(match: re.Match[str]) -> str:
        return slotted(match[0], False) or match[0]

    outline, end = "", 0
    for mark in marks:
        whole = "".join(filter(None, (mark["sign"], mark["symbol"], mark["content"].strip(), mark["unit"])))
        outline += naming.sub(named, text[end : mark.start()])
        outline += slotted(whole, True) or mark[0]
        end = mark.end()
    outline += naming.sub(named, text[end:])
    outline = outline.replace("[§]", SLOT)
    return _placed(_LABEL_ABOVE.sub(r"\1 ", outline) if asked.english else outline, values)


def _placed(outline: str, values: list[tuple[Any, bool]]) -> list[Mention]:
    lines = [line.strip() for line in outline.splitlines()]
    sentences = [(sentence, line) for line in lines if line for sentence in _SENTENCE_END.split(line)]
    found: list[Mention] = []
    for index, (sentence, line) in enumerate(sentences):
        if SLOT not in sentence:
            continue
        earlier = " ".join(words[:_CONTEXT] for words, _ in sentences[max(0, index - 3) : index])
        later = " ".join(words[:_CONTEXT] for words, _ in sentences[index + 1 : index + 4])
        for slot in re.finditer(SLOT, sentence):
            before = _RESTATED.sub("", sentence[max(0, slot.start() - _CONTEXT) : slot.start()])
            after = sentence[slot.end() : slot.end() + _CONTEXT]
            found.append(Mention(*values[len(found)], before, after, line[:_CONTEXT], earlier, later))
    return found
