"""What goes around any game's script: its preamble, its presentation, or the replay of a foreign conversation."""

from dataclasses import replace

from msgspec import Struct

from labconsole.games.presentation import Presentation
from labconsole.games.spaces import Amount, Prose, Space, Value
from labconsole.games.table import Purpose, Question, Script, Table

_ANY_AMOUNT = 1e12


def with_preamble(table: Table, game: Script, checks: list[tuple[str, float, bool]], narrated: bool) -> Script:
    """The greeting, the comprehension questions and the written strategies, then the game.

    A check is its wording, its right answer, and whether that is a sum of money.
    """
    if table.on("greeting"):
        yield [Question(seat, 0, "greeting", Prose(2), purpose="greeting") for seat in table.seats]
    step = next(game, [])
    # The other role comes before the questions, which are on the subject's own.
    if isinstance(step, list) and step and step[0].purpose == "prior":
        step = game.send((yield step))
    for wording, right, money in checks:
        space = Amount(_ANY_AMOUNT, scale=table.stake) if money else Amount(_ANY_AMOUNT, unit="")
        yield [Question(table.subject_seat, 0, "check", space, {"check": wording}, right, "check")]
    if table.on("strategy_first") and not narrated:
        yield [Question(seat, 0, "strategy", Prose(6), purpose="strategy") for seat in table.seats]
    while True:
        values = yield step
        try:
            step = game.send(values)
        except StopIteration as end:
            return end.value


def presenting(game: Script, shown: dict[str, Presentation]) -> Script:
    """Each question with its options as its seat is shown them. The script gets the game's own values back."""

    def presented(question: Question) -> Question:
        known = isinstance(question, Question) and question.seat in shown  # Anything else is refused later.
        return replace(question, space=question.space.presented(shown[question.seat])) if known else question

    values = None
    while True:
        try:
            step = game.send(values)
        except StopIteration as end:
            return end.value
        values = yield list(map(presented, step)) if isinstance(step, list) else step


class RecordedTurn(Struct):
    """One user message of an imported conversation, and the move that answered it."""

    prompt: str
    round: int
    purpose: Purpose
    space: Space
    given: Value = None
    value: Value = None


def replay(seat: str, decision: str, turns: list[RecordedTurn]) -> Script:
    """Sends the recorded prompts word for word, for as long as they stay true."""
    for index, turn in enumerate(turns, 1):
        name = decision if turn.purpose == "decision" else "recorded"
        question = Question(seat, turn.round, name, turn.space, {}, turn.given, turn.purpose)
        question.verbatim = turn.prompt
        (value,) = yield [question]
        if turn.purpose == "decision" and value != turn.value and index < len(turns):
            original = "nothing readable" if turn.value is None else turn.space.show(turn.value)
            return (
                f"the replay stopped in round {turn.round}: it chose {turn.space.show(value)} where the "
                f"original chose {original}, and the later prompts state the original's moves"
            )
    return None
