"""Numbers as tables hold them: with a currency, either decimal mark, or separators between the thousands."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MISSING = {"", "na", "n/a", "nan", "null", "none", ".", "-", "#n/a"}
_TRUE = {"true", "t", "yes", "y", "valid", "ok", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "f", "no", "n", "invalid", "falsch", "faux", "falso"}
_PLAIN = re.compile(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?", re.I | re.A)  # -35.5, 1e3
_COMMA_DECIMAL = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+(e[-+]?\d{1,2})?", re.I | re.A)  # 35,5 or 1.035,5
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.A),  # 1,035.5
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+", re.A),  # 1.035.500
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.A)  # 1,035 or 1.035
_BEYOND_DOUBT = re.compile(r"\d{1,30}(\.\d\d?)?", re.A)  # 35.5, as most are
_UNITS = re.compile(r"[$€£\u00a0\u202f]|usd|dollars?|(?<=\d) (?=\d{3}\b)", re.I)  # In `$1 035`, the $ and the space.


class Skip(Exception):
    """A row that holds no usable observation. The message is the cause."""


class Ambiguous(Exception):
    """A mark that could be a decimal one or separate thousands. The message is the number."""


@dataclass
class Notation:
    decimal_marks: str = ""
    """Those that some number in the file plainly uses."""
    semicolons: bool = False
    """Where they separate the fields, a point may well separate thousands."""

    def learn(self, cells: Iterable[str]) -> None:
        marks = set()
        for word in map(_bare, cells):
            if word.isdigit() or _EITHER.fullmatch(word):
                continue
            if "." in word and _PLAIN.fullmatch(word):
                marks.add(".")
            elif _COMMA_DECIMAL.fullmatch(word) and not _GROUPED[","].fullmatch(word):
                marks.add(",")
        self.decimal_marks = "".join(marks)

    def read(self, cell: str) -> float:
        if _BEYOND_DOUBT.fullmatch(cell):
            return float(cell)
        word = _bare(cell)
        if is_missing(word):
            raise Skip("no value")
        if _EITHER.fullmatch(word):
            word = self._disambiguated(word)
        elif _GROUPED[","].fullmatch(word):
            word = word.replace(",", "")
        elif _COMMA_DECIMAL.fullmatch(word) or _GROUPED["."].fullmatch(word):
            word = word.replace(".", "").replace(",", ".")
        if not _PLAIN.fullmatch(word):
            raise Skip("a percentage" if is_percentage(word) else "not a number")
        return float(word)

    def _disambiguated(self, word: str) -> str:
        mark = word[-4]
        if self.decimal_marks == mark or (mark == "." and not self.decimal_marks and not self.semicolons):
            return word.replace(",", ".")
        if len(self.decimal_marks) == 1:
            return word.replace(mark, "")
        raise Ambiguous(word)


def _bare(cell: str) -> str:
    cell = cell if cell.isascii() else cell.translate(_FULL_WIDTH)
    return cell if cell.isdigit() else _UNITS.sub("", cell).replace("−", "-").strip().lstrip("'")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def rough_number(cell: str) -> float | None:
    """For telling what a column holds, and never for a result: any lone comma is taken as a decimal mark."""
    word = _bare(cell).replace(",", ".")
    return float(word) if _PLAIN.fullmatch(word) else None


def without_percent(cell: str) -> str:
    return cell.removesuffix("%").removesuffix("％").rstrip()


def is_percentage(cell: str) -> bool:
    return without_percent(cell) != cell and rough_number(without_percent(cell)) is not None


def truth(cell: str) -> bool | None:
    """None for a word that is neither a yes nor a no."""
    word = cell.lower()
    if word in _TRUE or word in _FALSE:
        return word in _TRUE
    number = rough_number(word)
    return bool(number) if number in (0, 1) else None


def comparable(cell: str) -> str:
    """The same for the spellings of one value: `Push` and `push`, or `1`, `1.0` and `TRUE`."""
    word = unicodedata.normalize("NFKC", cell).lower()
    word = {"true": "1", "false": "0"}.get(word, word)
    if len(word) > 15 or _GROUPED[","].fullmatch(word):  # A float would round a long identifier; 1,000 is not 1.
        return word
    number = rough_number(word)
    return word if number is None else f"{number + 0.0:.15g}"


def exact(number: object) -> str:
    """A number that a file stored as such, in a form that cannot be taken for thousands."""
    word = str(number).removesuffix(".0")
    return f"{word}e0" if _EITHER.fullmatch(word) else word
