"""A person's scores and records, in words."""

from labconsole.results.scoreboard import Score, Scoreboard
from labconsole.stats.compare import ALPHA
from labconsole.text import cents, count


def in_brief(score: Score) -> str:
    if score.theirs is None:
        return f"earned {cents(score.yours)}"
    return f"{score.verdict} {cents(score.yours)} to {cents(score.theirs)}"


def record_against(board: Scoreboard, opponent: str) -> str:
    tally = board.against.get(opponent)
    return ", ".join(f"{number} {verdict}" for verdict, number in tally.items()) if tally else ""


def guessing(board: Scoreboard) -> str:
    right, made, p = sum(board.guesses), len(board.guesses), board.p_of_luck
    if p is None:
        return ""
    said = f"{right} right of {count(made, 'guess', 'guesses')}, where chance gives {made / 2:g}"
    if p >= ALPHA:
        return f"{said}. That could still be luck."
    return f"{said}. That is {'better' if right > made / 2 else 'worse'} than luck (p = {p:.2g})."
