"""Qualtrics' exports: the two or three rows of their header, and the responses that are no participant's."""

from labconsole.exchange.numerals import rough_number, truth
from labconsole.exchange.sheet import Exclusion, Sheet, squashed

_BESIDE_THE_ID = {"startdate", "enddate", "status", "finished", "recordeddate"}
_OLD_NAMES = [f"v{number}" for number in range(1, 11)]
_STATUSES = (("preview", 1, "a survey preview"), ("test", 2, "a test response"), ("spam", 8, "marked as spam"))
"""Each with its bit in the numeric form, where 9 is a preview that is marked as spam."""


def begins_at(cells: list[str]) -> bool:
    names = [squashed(cell) for cell in cells[:100]]
    return names[:10] == _OLD_NAMES or ("responseid" in names and bool(_BESIDE_THE_ID & set(names)))


def tidy(sheet: Sheet) -> None:
    _take_captions(sheet)
    for status in sheet.usual(["status"])[:1]:
        for word, bit, cause in _STATUSES:
            sheet.exclusions.append(_by_status(status, word, bit, cause))
    for channel in sheet.usual(["distributionchannel"])[:1]:
        sheet.exclusions.append(Exclusion(channel, lambda cell: cell.lower() == "preview", "a survey preview"))
        sheet.exclusions.append(Exclusion(channel, lambda cell: cell.lower() == "test", "a test response"))
    for finished in sheet.usual(["finished"])[:1]:
        sheet.exclusions.append(Exclusion(finished, lambda cell: truth(cell) is False, "an unfinished response"))


def _take_captions(sheet: Sheet) -> None:
    """Under the names come the questions, and in a text file the `ImportId`s."""
    sheet.rows[:2] = [row for row in sheet.rows[:2] if not any("importid" in cell.lower() for cell in row[1])]
    first = sheet.rows[0][1] if sheet.rows else []
    if not first or any(cell.upper().startswith("R_") or rough_number(cell) is not None for cell in first):
        return  # It is a response: somebody has removed the questions.
    sheet.captions = dict(enumerate(sheet.rows.pop(0)[1]))
    if sheet.header[:10] == _OLD_NAMES:  # The legacy export names its own columns in the second row.
        sheet.rename([*first[:10], *sheet.titles[10:]])


def _by_status(column: int, word: str, bit: int, cause: str) -> Exclusion:
    def applies(status: str) -> bool:
        code = rough_number(status)
        return word in status.lower() if code is None else bool(int(code) & bit)

    return Exclusion(column, applies, cause)
