"""Qualtrics' exports: the two or three rows of their header, and the responses that are no participant's."""

from labconsole.sheets.numerals import comparable, truth
from labconsole.sheets.sheet import Exclusion, Sheet, squashed

_OWN_NAMES = {
    *("responseid", "startdate", "enddate", "recordeddate", "status", "finished", "distributionchannel"),
    *("durationinseconds", "ipaddress", "responsetype"),
}
_OLD_NAMES = [f"v{number}" for number in range(1, 11)]
_PREVIEW, _TEST = "a survey preview", "a test response"
_STATUSES = {
    _PREVIEW: {"survey preview", "preview spam", "offline preview", "offline survey preview", "1", "9", "17"},
    _TEST: {"survey test", "2"},
    "marked as spam": {"spam", "imported spam", "8", "12"},
}
"""As an export of text has them, and one of numbers."""


def begins_at(cells: list[str]) -> bool:
    """Other programs have a `response_id` and a `status` too."""
    names = [squashed(cell[:40]) for cell in cells[:100]]
    return names[:10] == _OLD_NAMES or len(_OWN_NAMES & set(names)) >= (2 if "ResponseId" in cells else 3)


def tidy(sheet: Sheet) -> None:
    statuses = sheet.usual(["status"])[:1]
    if not begins_at(sheet.titles) and not any("survey preview" in sheet.distinct(column) for column in statuses):
        return
    _take_captions(sheet)
    for column in sheet.usual(["status"])[:1]:
        sheet.exclusions += [_among(column, words, cause) for cause, words in _STATUSES.items()]
    for column in sheet.usual(["distributionchannel"])[:1]:
        sheet.exclusions += [_among(column, {"preview"}, _PREVIEW), _among(column, {"test"}, _TEST)]
    for column in sheet.usual(["finished"])[:1]:
        sheet.exclusions.append(Exclusion(column, lambda cell: truth(cell) is False, "an unfinished response"))


def _take_captions(sheet: Sheet) -> None:
    """Under the names come the questions, and in a text file the `ImportId`s."""
    ids = [any("importid" in cell.lower() for cell in cells) for _, cells in sheet.rows[:2]]
    sheet.rows[:2] = [row for row, is_ids in zip(sheet.rows[:2], ids, strict=True) if not is_ids]
    first = sheet.rows[0][1] if sheet.rows else []
    if ids == [False, True] or (_OWN_NAMES - {"ipaddress", "finished"}) & set(map(squashed, first)):
        sheet.captions = dict(enumerate(sheet.rows.pop(0)[1]))
        if sheet.header[:10] == _OLD_NAMES:  # The legacy export names its own columns in the second row.
            sheet.rename([*first[:10], *sheet.titles[10:]])


def _among(column: int, words: set[str], cause: str) -> Exclusion:
    return Exclusion(column, lambda cell: comparable(cell) in words, cause)
