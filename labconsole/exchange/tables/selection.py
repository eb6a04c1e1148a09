"""What the user asks of a table: `--column ROLE=NAME` and `--where NAME=VALUE`."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from labconsole.errors import UserError
from labconsole.sheets.sheet import normal_name
from labconsole.text import one_line

NONE = "none"
"""In place of a column's name, it says that no column has the role."""
SCALES = {"percent": 100, "share": 1}
"""Roles for a value that is a part of the most that can be chosen, each with its whole."""
KEPT = "kept"
"""The role for what is left of the most that can be chosen."""
VALUE_ROLES = ("value", *SCALES, KEPT)
_OTHER_NAMES = {"id": "subject", "period": "round"}


@dataclass
class Selection:
    columns: dict[str, list[str]] = field(default_factory=dict)
    """By role."""
    where: dict[str, list[str]] = field(default_factory=dict)
    """By column, the values that keep a row."""

    @classmethod
    def from_flags(cls, columns: Iterable[str], where: Iterable[str]) -> "Selection":
        return cls._of_pairs(
            [_pair(each, "--column", "ROLE=NAME", "value=offer") for each in columns],
            [_pair(each, "--where", "NAME=VALUE", "role=first") for each in where],
        )

    @classmethod
    def from_mappings(cls, columns: Mapping[str, object], where: Mapping[str, object]) -> "Selection":
        if not isinstance(columns, Mapping) or not isinstance(where, Mapping):
            raise UserError('Give `columns` and `where` as dicts, like columns={"value": "offer"}.')
        return cls._of_pairs(_pairs(columns, NONE), _pairs(where, ""))

    @classmethod
    def _of_pairs(cls, columns: list[tuple[str, str]], where: list[tuple[str, str]]) -> "Selection":
        made = cls()
        for typed, name in columns:
            role = _OTHER_NAMES.get(normal_name(typed), normal_name(typed))
            if not name:
                raise UserError(f"--column {one_line(typed, 40)}= names no column. Give its header, number or `none`.")
            if name not in made.columns.setdefault(role, []):
                made.columns[role].append(name)
        for name, value in where:
            made.where.setdefault(name, []).append(value)
        return made

    @property
    def value_column(self) -> str:
        return next((self.columns[role][0] for role in VALUE_ROLES if role in self.columns), "")

    def take(self, word: str) -> str:
        """For a `--where` that chooses a part of the file, and is then done with."""
        names = [name for name in self.where if name.lower() == word]
        values = [value for name in names for value in self.where.pop(name)]
        if len(values) > 1:
            raise UserError(f"Only one {word} can be read at a time. Give --where {word}=NAME once.")
        return next(iter(values), "")


def _pair(assignment: str, flag: str, form: str, example: str) -> tuple[str, str]:
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise UserError(f"'{one_line(assignment, 60)}' is not {form}. Write it like {flag} {example}.")
    return key, value


def _pairs(given: Mapping[str, object], for_none: str) -> list[tuple[str, str]]:
    pairs = []
    for key, values in given.items():
        listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        if not listed:
            raise UserError(f"`{key}` has an empty list. Give it a value, or leave it out.")
        pairs += [(str(key).strip(), for_none if value is None else str(value).strip()) for value in listed]
    return pairs


def quoted(word: str) -> str:
    """As it would be typed after a flag."""
    return shlex.quote(one_line(word, 60))
