"""A reply's Markdown as styled lines. Only the marks of headings, emphasis, code, lists and tables are taken away.

Links, HTML, quotes and escapes stay as they were written, since a bracket or a tag may be the answer.
Each line is rendered by itself and remembered, so a streaming reply costs only its last line.
"""

import re
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text

from labconsole.text import literal
from labconsole.views.layout import folded, wrapped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_HEADING = re.compile(r" {0,3}#{1,6} +(\S.*)")  # ## My plan
_ITEM = re.compile(r"( *)([-*+]|\d{1,3}[.)]) +(\S.*)")  # 2. Then defect
_DIVIDER = re.compile(r"[ :|]*-[ :|-]*")  # |---|:--:|
_STYLES = {"strong": "bold", "em": "italic"}
_LONGEST_STYLED = 4000


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "backticks"])


@lru_cache(maxsize=4096)
def _inline(source: str) -> Text:
    if len(source) > _LONGEST_STYLED or not any(mark in source for mark in "*_`"):
        return Text(source)
    tokens = _parser().parseInline(source)[0].children or []
    arithmetic = _arithmetic(tokens)
    line, styles = Text(), list[str]()
    for index, token in enumerate(tokens):
        if index in arithmetic:
            line.append(token.markup, " ".join(styles))
        elif token.nesting > 0:
            styles.append(_STYLES[token.tag])
        elif token.nesting < 0:
            styles.pop()
        else:
            line.append(token.content, " ".join([*styles, *(["underline"] if token.type == "code_inline" else [])]))
    return line


def _arithmetic(tokens: list["Token"]) -> set[int]:
    """The places of the marks that touch a word or a bracket from outside, as in 0.5*100 + 0.5*20."""
    found, opened = set(), []
    for index, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(index)
        elif token.nesting < 0:
            start = opened.pop()
            before = "".join(each.content for each in tokens[:start])[-1:]
            after = next((each.content for each in tokens[index + 1 :] if each.content), "")[:1]
            if before.isalnum() or after.isalnum() or before in (")", "%", "]") or after in ("(", "$", "["):
                found |= {start, index}
    return found


def _hanging(mark: str, body: Text, width: int) -> list[Text]:
    if len(mark) > width // 2:
        mark = mark.lstrip()
    lines = folded([body], width - len(mark)) if body.spans else wrapped(body.plain, width - len(mark))
    return [Text.assemble(" " * len(mark) if index else mark, line) for index, line in enumerate(lines)]


def _line(source: str, width: int) -> list[Text]:
    if heading := _HEADING.fullmatch(source):
        title = _inline(heading[1]).copy()
        title.stylize("bold underline")
        return _hanging("", title, width)
    if item := _ITEM.fullmatch(source):
        # A dash before a number may be its sign.
        bullet = item[2] if item[2][0].isdigit() or (item[2] != "*" and item[3][0] in "0123456789$") else "•"
        return _hanging(f"{item[1]}{bullet} ", _inline(item[3]), width)
    body = source.lstrip(" ")
    return _hanging(source[: len(source) - len(body)], _inline(body), width)


def _table(rows: tuple[str, ...], width: int) -> list[Text]:
    cells = [[_inline(cell.strip()) for cell in row.strip().strip("|").split("|")] for row in (rows[0], *rows[2:])]
    widths = [max(row[index].cell_len for row in cells if index < len(row)) for index in range(max(map(len, cells)))]
    room = width - 3 * (len(widths) - 1)
    if room < 4 * len(widths):
        return [line for row in rows for line in _line(row, width)]
    while sum(widths) > room:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row in cells:
        parts = [folded([cell], own) for cell, own in zip([*row, *[Text()] * len(widths)], widths, strict=False)]
        for depth in range(max(map(len, parts))):
            line = Text(style="" if row is not cells[0] else "bold")
            for index, (part, own) in enumerate(zip(parts, widths, strict=True)):
                cell = part[depth] if depth < len(part) else Text()
                line.append(" │ " if index else "", "dim").append_text(cell).append(" " * (own - cell.cell_len))
            lines.append(line)
        if row is cells[0]:
            lines.append(Text("─┼─".join("─" * own for own in widths), "dim"))
    return lines


def _code(source: str, width: int) -> list[Text]:
    return wrapped(source, width, "dim" if source.lstrip().startswith("```") else "")


@lru_cache(maxsize=4096)
def _beside(gutter: tuple[str, str], lay_out: Callable[..., list[Text]], source: Hashable, width: int) -> list[Text]:
    return [Text.assemble(gutter, line) for line in lay_out(source, width)]


def rendered(reply: str, width: int, gutter: tuple[str, str] = ("", "")) -> list[Text]:
    """Each line follows the `gutter`, a text and its style. The lines are shared, and must not be changed."""
    lines: list[Text] = []
    fenced = False
    for has_bars, group in groupby(literal(reply).split("\n"), key=lambda source: "|" in source):
        sources = tuple(group)
        if has_bars and not fenced and len(sources) > 1 and _DIVIDER.fullmatch(sources[1]):
            lines += _beside(gutter, _table, sources, width)
            continue
        for source in sources:
            is_fence = source.lstrip().startswith("```") and source.count("```") == 1
            fenced ^= is_fence
            lines += _beside(gutter, _code if is_fence or fenced else _line, source, width)
    return lines
