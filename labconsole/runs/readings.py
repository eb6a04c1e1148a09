"""What each reply counts as, once withdrawals and reviews are applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from labconsole.games.spaces import Value
from labconsole.runs.events import Answer, Ended, Event, Intervention, Prompt, Review, Settled


@dataclass(slots=True)
class Reading:
    answer: Answer
    value: Value
    problem: str | None
    review: Review | None = None
    proposal: Review | None = None
    withdrawn: bool = False
    """Taken back by an intervention before the round closed."""
    hidden: bool = False
    """Sealed, while another seat may still be deciding."""
    counts: bool = False
    """The earliest readable reply to its question."""

    @property
    def basis(self) -> str:
        """Who or what made the reading."""
        if self.review and self.review.verdict != "accept":
            return "model-labelled" if self.review.model else f"{self.review.verdict}ed"
        if self.answer.clarified:
            return "clarified"
        if self.answer.inferred:
            return "inferred"
        return "marked" if self.answer.source == "model" else ""


def readings(events: Sequence[Event]) -> list[Reading]:
    found: list[Reading] = []
    settled = sealed_step = 0
    sealed: list[Reading] = []
    for event in events:
        if sealed and _unseals(event, sealed_step):
            for reading in sealed:
                reading.hidden = False
            sealed = []
        if type(event) is Answer:
            found.append(Reading(event, event.value, event.problem, hidden=event.sealed))
            if event.sealed:
                sealed.append(found[-1])
                sealed_step = event.step - event.wave
        elif type(event) is Settled or type(event) is Ended:
            settled = len(found)
        elif type(event) is Intervention:
            for reading in found[settled:]:
                reading.withdrawn |= (reading.answer.seat, reading.answer.step) == (event.seat, event.step)
        elif type(event) is Review:
            _apply(event, found)
    answered = set()
    for reading in found:
        question = (reading.answer.seat, reading.answer.step)
        if reading.problem is None and not reading.withdrawn and question not in answered:
            reading.counts = True
            answered.add(question)
    return found


def _unseals(event: Event, step: int) -> bool:
    """The script has gone on from the step at which it asked."""
    if type(event) is Prompt or type(event) is Answer:
        return event.step - event.wave > step
    return type(event) is Settled or type(event) is Ended


def is_outdated(settled: Settled, found: Sequence[Reading]) -> bool:
    """Whether a review has changed a move that these payoffs came from."""
    changed = [r.answer for r in found if r.review and r.value != r.answer.value and (r.counts or not r.answer.problem)]
    # One answer may hold every round, and one payment may be for any of them.
    return any(answer.round == settled.round or not answer.space.settles_its_round for answer in changed)


def _apply(review: Review, found: list[Reading]) -> None:
    for reading in found:
        answer = reading.answer
        if (answer.seat, answer.step, answer.attempt) != (review.seat, review.step, review.attempt):
            continue
        if review.verdict == "propose":
            reading.proposal = review
            continue
        reading.review = review
        if review.verdict == "accept":
            reading.value, reading.problem = answer.value, answer.problem
        elif review.verdict == "correct":
            reading.value, reading.problem = review.value, None
        else:
            reading.value, reading.problem = None, answer.problem or "rejected on review"
