"""The class's vote on one of the teacher's moves."""

from collections import Counter
from dataclasses import dataclass, field

from labconsole.classroom.student import Student
from labconsole.games.spaces import Options, Space, Value
from labconsole.players.person import typed_move
from labconsole.text import count, number
from labconsole.views.move import Input


@dataclass(eq=False)
class Poll:
    number: int
    question: str
    offered: Input
    votes: dict[Student, Value] = field(default_factory=dict)

    @property
    def space(self) -> Space:
        return self.offered.space

    def vote(self, student: Student, typed: str) -> None:
        """A second vote replaces the first."""
        self.votes[student] = typed_move(self.space, typed)

    @property
    def _counted(self) -> list[Value]:
        return [value for student, value in self.votes.items() if not student.removed]

    @property
    def choice(self) -> Value:
        """The option with the most votes, or the median amount. None for a tie, which the teacher breaks."""
        votes = self._counted
        if not votes:
            return None
        if not isinstance(self.space, Options):
            return sorted(votes)[(len(votes) - 1) // 2]
        (first, most), *others = Counter(votes).most_common(2)
        return None if others and others[0][1] == most else first

    @property
    def typed_choice(self) -> str:
        choice = self.choice
        if isinstance(choice, str):
            return choice
        return number(choice[0] if isinstance(choice, list) else choice)

    @property
    def tally(self) -> str:
        votes, show = self._counted, self.space.show
        if not votes:
            return "no votes yet"
        if isinstance(self.space, Options):
            return " · ".join(f"{show(value)} {votes.count(value)}" for value in self.space.values)
        return f"{count(len(votes), 'vote')} from {show(min(votes))} to {show(max(votes))}, median {show(self.choice)}"
