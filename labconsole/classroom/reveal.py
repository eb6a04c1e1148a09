"""The results that are on show: of one activity, or of two side by side."""

import time

from labconsole.report.reveals import deck_of
from labconsole.report.vote import NOT_BEGUN, TITLE, vote_slide
from labconsole.results.activities import Treatment, number_of, treatments
from labconsole.results.attendance import Place, counted_places
from labconsole.results.cell import CellResult
from labconsole.runs.activities import SavedActivity
from labconsole.runs.run import Run
from labconsole.views.slides.slide import Slide

_LEAST_SECONDS = 0.5
_IDLE_FOR_EACH_SECOND_OF_WORK = 30


class Reveal:
    def __init__(self, run: Run, activities: list[SavedActivity]) -> None:
        """The first activity is the one that students are told their own result of."""
        self._run, self.activities = run, activities
        self.questions = activities[0].assignment.questions
        self.page = 0
        self.version = 0
        self.treatments: list[Treatment] = []
        self.deck: list[list[Slide]] = []
        self.places: dict[str, Place] = {}
        """By nickname."""
        self._built_at, self._due = -1, 0.0
        self.is_a_vote = bool(activities[0].match_run)
        if self.is_a_vote:
            self.deck = [[vote_slide(run.database, activities[0].match_run) or NOT_BEGUN]]
        self.keep_up()

    @property
    def number(self) -> int:
        return self.activities[0].number

    def keep_up(self) -> None:
        """The model, or students at their own pace, may still be playing."""
        started = time.monotonic()
        if self._built_at == self._run.version or started < self._due or self.is_a_vote:
            return
        numbers = {activity.number for activity in self.activities}
        cells = [cell for cell in self._run.plan.cells if number_of(cell) in numbers]
        self.treatments = treatments([CellResult(self._run, cell, live=True) for cell in cells])
        self.deck = deck_of(self.treatments)
        self.places = {name: own[self.number] for name, own in counted_places(self._run).items() if self.number in own}
        self._built_at, self.version = self._run.version, self.version + 1
        self._due = started + max(_LEAST_SECONDS, _IDLE_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - started))

    @property
    def titles(self) -> dict[int, str]:
        """By the activity's number."""
        return {self.number: TITLE} if self.is_a_vote else {each.number: each.game_title for each in self.treatments}

    @property
    def tabs(self) -> list[str]:
        return [*(page[0].tab for page in self.deck), *(["Discuss"] if self.questions else [])]

    @property
    def discussing(self) -> bool:
        return bool(self.questions) and self.page >= len(self.deck)

    @property
    def slides(self) -> list[Slide]:
        """Of the page on show. The questions are discussed over the first."""
        return self.deck[self.page if self.page < len(self.deck) else 0] if self.deck else []

    def turn(self, pages: int) -> None:
        self.page = (self.page + pages) % max(1, len(self.tabs))
