"""Gives a run from before format 3 what it lacks: its game's declarations, and the names of its decisions."""

from collections import Counter
from collections.abc import Iterable

from labconsole.design.plan import Cell
from labconsole.errors import UserError
from labconsole.games.declaration import Decision, Declaration, Horizon
from labconsole.games.spaces import Amount, Several
from labconsole.runs.events import Answer, Event, Settled

_GUESSED = "guessed"


def is_wanted(cell: Cell) -> bool:
    """A guess holds only until the rules are back."""
    return not cell.declared.decisions or cell.declared.has(_GUESSED)


def declaration_for(cell: Cell, wording: dict[str, str], subjects: Iterable[list[Event]]) -> Declaration:
    from labconsole.design.declaring import declare

    try:
        return declare(cell, wording)
    except UserError:
        return _from_events(subjects)


def _from_events(subjects: Iterable[list[Event]]) -> Declaration:
    """Where the rules are gone, a seat's decisions are numbered in the order of a round."""
    decisions: dict[str, Decision] = {}
    lengths, pays = set(), False
    for events in subjects:
        pays |= any(isinstance(event, Settled) for event in events)
        placed = list(_placed(events))
        lengths |= {max(answer.round for answer, _ in placed)} if placed else set()
        for answer, place in placed:
            name = f"{answer.seat}-{place + 1}"
            space = answer.space.each if isinstance(answer.space, Several) else answer.space
            varies = isinstance(space, Amount)
            decisions.setdefault(name, Decision(name, "answer", space, (answer.seat,), tuple(decisions), varies=varies))
    horizon = Horizon(lengths.pop()) if len(lengths) == 1 else Horizon()
    return Declaration(
        list(decisions.values()), horizon=horizon, pays="each round" if pays else "nothing", traits=(_GUESSED,)
    )


def _placed(events: list[Event]) -> Iterable[tuple[Answer, int]]:
    """Each reply to a decision, with that decision's place among its seat's in the round."""
    places: dict[tuple[str, int], int] = {}
    made: Counter[tuple[str, int]] = Counter()
    for event in events:
        if isinstance(event, Answer) and event.purpose == "decision":
            if (event.seat, event.step) not in places:
                places[event.seat, event.step] = made[event.seat, event.round]
                # An imported conversation puts a question again in a step of its own.
                made[event.seat, event.round] += event.attempt > 0
            yield event, places[event.seat, event.step]


def name_answers(events: list[Event], cell: Cell) -> list[Event]:
    """In memory only: stored events are never changed."""
    unnamed = [event for event in events if type(event) is Answer and not event.name]
    if not unnamed:
        return events
    for answer, place in _placed(events):
        own = cell.declared.of(answer.seat)
        if own and not answer.name:
            answer.name, answer.part = own[min(place, len(own) - 1)].name, max(1, place - len(own) + 2)
    other_roles = [decision for decision in cell.declared.decisions if decision not in cell.declared.of(cell.seat)]
    for answer in unnamed:
        if answer.purpose == "prior" and other_roles:
            answer.name = other_roles[0].name
        answer.name = answer.name or answer.purpose
    return events
