"""oTree's exports: one app with a row for each round, or all apps with a row for each participant."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from labconsole.errors import UserError
from labconsole.exchange.tables.selection import Selection, quoted
from labconsole.sheets.numerals import truth
from labconsole.sheets.sheet import Exclusion, Row, Sheet, gathered, normal_name, short_name, squashed
from labconsole.text import one_line

_WIDE = re.compile(r"(\w+)\.(\d{1,4})\.((?:player|group|subsession)\..+)", re.I)  # public_goods.3.player.contribution
_ROUND = "subsession.round_number"
_NOT_PLAYED = (
    ("participant.visited", False, "a participant who never came"),
    ("participant._is_bot", True, "a test bot"),
    ("session.is_demo", True, "a demo session"),
)
Rounds = dict[int, dict[str, int]]
"""For each round, the column of each field."""


def tidy(sheet: Sheet, selection: Selection, value_names: Sequence[str]) -> None:
    apps: dict[str, Rounds] = defaultdict(lambda: defaultdict(dict))
    for column, title in enumerate(sheet.titles):
        if match := _WIDE.fullmatch(title):
            apps[match[1]][int(match[2])][match[3]] = column
    if apps:
        _narrow(sheet, apps, selection, value_names)
    for name, word, cause in _NOT_PLAYED:
        sheet.exclusions += [_marked(place, word, cause) for place, each in enumerate(sheet.header) if each == name]


def _marked(column: int, word: bool, cause: str) -> Exclusion:
    return Exclusion(column, lambda cell: truth(cell) is word, cause)


def _narrow(sheet: Sheet, apps: dict[str, Rounds], selection: Selection, value_names: Sequence[str]) -> None:
    """To the app that holds the choices, unless the user named the column of a single round."""
    typed = selection.value_column
    if typed and (typed.isdecimal() or normal_name(typed) in sheet.header):
        column = sheet.find(typed)
        match = None if column is None else _WIDE.fullmatch(sheet.titles[column])
        if match and len(apps[match[1]]) > 1:
            sheet.notes.append(
                f"Warning: only round {match[2]} is read, and it counts as each subject's first decision. "
                f"For every round, use --column value={quoted(f'{match[1]}.{match[3]}')}."
            )
        return
    fields = {f"{app}.{name}": app for app, rounds in apps.items() for own in rounds.values() for name in own}
    if typed:
        holding = {app for name, app in fields.items() if f".{name.lower()}".endswith(f".{normal_name(typed)}")}
    else:
        holding = {app for name, app in fields.items() if short_name(name.lower()) in map(squashed, value_names)}
    # With no app or several, all stay side by side, so that the message about the value lists their fields.
    _lengthen(sheet, {app: apps[app] for app in holding} if len(holding) == 1 else apps)


def _lengthen(sheet: Sheet, apps: dict[str, Rounds]) -> None:
    """A row for each participant and round. Other apps keep their first round, as a survey's answers."""
    wide = [_WIDE.fullmatch(title) for title in sheet.titles]
    fixed = [column for column, m in enumerate(wide) if not m or (m[1] not in apps and int(m[2]) == 1)]
    fields = {(app, name): None for app, rounds in apps.items() for own in rounds.values() for name in own}
    varying = [(app, name) for app, name in fields if name.lower() != _ROUND]
    numbers = sorted({number for rounds in apps.values() for number in rounds})
    places = {n: [apps[app].get(n, {}).get(name) for app, name in varying] for n in numbers}

    def rows() -> Iterator[Row]:
        for row, cells in sheet.rows:
            for number, columns in places.items():
                own = ["" if column is None else cells[column] for column in columns]
                if any(own):  # Another session may have had more rounds, or other apps.
                    yield row, [*(cells[column] for column in fixed), str(number), *own]

    sheet.rows = gathered(sheet.path, rows())
    sheet.rename([*(sheet.titles[column] for column in fixed), _ROUND, *(f"{app}.{name}" for app, name in varying)])
    sheet.captions, sheet.labels = {}, {}
    sheet.notes.append(f"Read the app `{one_line(', '.join(apps), 60)}` of oTree's export of all apps.")


def refuse_shared_value(sheet: Sheet, value: int) -> None:
    """A group's field stands in the row of each member, though only one of them chose it."""
    app, scope, _ = sheet.header[value].rpartition("group.")
    member = sheet.column(f"{app}player.id_in_group") if scope and app[-1:] in ("", ".") else None
    if member is not None and len({cells[member] for _, cells in sheet.rows if cells[value]}) > 1:
        raise UserError(
            f"In {sheet.path}, `{sheet.title(value)}` belongs to the group, so it would count once for each member. "
            f"Keep the member who chose it, as in --where {quoted(sheet.title(member))}=1."
        )
