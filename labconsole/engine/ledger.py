"""What a match has already asked and been told, so that replaying its script repeats no request."""

from collections import Counter
from collections.abc import Iterable

from labconsole.runs import events as ev

Key = tuple[str, int]
"""A seat and a step."""


class Ledger:
    def __init__(self, events: Iterable[ev.Event]) -> None:
        self.prompted: set[Key] = set()
        self.answers: dict[Key, ev.Answer] = {}
        self.attempts: Counter[Key] = Counter()
        self.failures: dict[Key, list[list[str]]] = {}
        """For each attempt that has failed, the problem with its reply and with the answer to any follow-up."""
        self.clarifying: dict[Key, list[str]] = {}
        """The attempt so far, while its follow-up is not yet answered."""
        self.settled = 0
        self.last_step = -1
        self.taken_over: set[str] = set()
        self.spoken_to: set[str] = set()
        """The seats that owe a player an answer to their talk."""
        self.judged: set[str] = set()
        self.flagged = False
        for event in events:
            self.note(event)

    def note(self, event: ev.Event) -> None:
        if type(event) is ev.Prompt:
            self.prompted.add((event.seat, event.step))
        elif type(event) is ev.Answer:
            key = (event.seat, event.step)
            self.attempts[key] = event.attempt
            self.last_step = max(self.last_step, event.step)
            so_far = self.clarifying.pop(key, [])
            # An unreadable answer to a comprehension question is a wrong one, and is not asked again.
            if event.problem is None or event.purpose == "check":
                self.answers[key] = event
            elif event.follow_up:
                self.clarifying[key] = [event.problem]
            else:
                self.failures.setdefault(key, []).append([*so_far, event.problem])
        elif type(event) is ev.Settled:
            self.settled += 1
        elif type(event) is ev.Intervention:
            self.answers.pop((event.seat, event.step), None)
            self.failures.pop((event.seat, event.step), None)
            self.clarifying.pop((event.seat, event.step), None)
            if event.action == "take-over" and not event.inherited:
                self.taken_over.add(event.seat)
            elif event.action == "ask-again":  # A new seed, even if the reply was abandoned halfway.
                self.attempts[event.seat, event.step] += 1
            elif event.action == "hand-back":
                self.taken_over.discard(event.seat)
            elif event.action == "talk":
                self.spoken_to.add(event.seat)
        elif type(event) is ev.Chat:
            self.spoken_to.discard(event.seat)
        elif type(event) is ev.Decoy:
            self.attempts[event.seat, event.step] += 1
        elif type(event) is ev.Judged:
            self.judged.add(event.seat)
        elif type(event) is ev.Note:
            self.flagged |= event.topic == "truncation"
