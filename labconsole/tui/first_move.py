"""A person's first move, which they can make while the model is still loading or saying hello."""

from itertools import takewhile

from labconsole.design.plan import Cell, Plan
from labconsole.design.rehearsal import MODEL_ONLY, rehearse
from labconsole.players.person import typed_move
from labconsole.tui.desk import Asked
from labconsole.views.seat_view import paragraphs_of


class FirstMove:
    def __init__(self, plan: Plan, cell: Cell) -> None:
        self.asked: Asked | None = None
        """Set only where the question depends on nothing that another seat does, and until it is really put."""
        self.prompt = self.made = ""
        independent = takewhile(lambda each: not each.turn.moves, rehearse(plan, cell))
        for each in (each for each in independent if each.question.purpose not in MODEL_ONLY):
            if each.question.purpose != "decision":
                break
            if each.question.seat == cell.your_seat:
                self.asked, self.prompt = Asked(each.turn, paragraphs_of(each.text)[-1], self._keep), each.text
                break

    def _keep(self, typed: str) -> None:
        assert self.asked
        typed_move(self.asked.turn.question.space, typed)
        self.made = typed

    def in_place_of(self, real: Asked | None) -> Asked | None:
        """What to ask the person now. A move that they have made is played as soon as it is due."""
        if real is None:
            return None if self.made else self.asked
        made = self.made if self.asked and self.asked.key == real.key else ""
        self.asked, self.made = None, ""
        if made:
            real.submit(made)
        return None if made else real

    @property
    def shown(self) -> str:
        space = self.asked.turn.question.space if self.asked else None
        return space.show(space.read_typed(self.made)) if space and self.made else ""
