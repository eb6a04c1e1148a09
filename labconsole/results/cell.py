"""One cell's statistics, each computed when it is first asked for."""

from collections import Counter
from functools import cached_property

from labconsole.design.plan import Cell
from labconsole.games.big_five import TRAITS, trait_scores
from labconsole.humans.baselines import bundled_baseline, published_models
from labconsole.results.measure import Reference, measure_of, reference_of
from labconsole.results.students import first_plays, opening_moves, students_first
from labconsole.runs.record import Record
from labconsole.runs.run import Dataset
from labconsole.stats.sample import Sample
from labconsole.stats.turing import Turing, turing_test, wasserstein

KIND_LABELS = {"simulated": "simulated, not a language model", "person": "a person"}


class CellResult:
    def __init__(
        self,
        data: Dataset,
        cell: Cell,
        include_intervened: bool = False,
        live: bool = False,
        records: list[Record] | None = None,
    ) -> None:
        """`live` also counts the decisions of subjects who are still playing."""
        self.data, self.plan, self.cell = data, data.plan, cell
        self.measure = measure_of(data.plan, cell)
        self.records = list(data.records(cell.number).values()) if records is None else records
        statuses = Counter(record.status for record in self.records)
        self.valid, self.dropped = statuses["complete"], statuses["dropped"]
        wanted = ("complete", "running") if live else ("complete",)
        self.analysed = [r for r in self.records if r.status in wanted and (include_intervened or not r.intervened)]
        self.of_students = data.plan.origin == "class" and cell.kind == "person"
        if self.of_students:
            self.analysed = first_plays(self.analysed, cell.seat)
        self.intervened = sum(record.intervened and record.status == "complete" for record in self.records)
        self.includes_intervened = include_intervened

    @property
    def label(self) -> str:
        return self.plan.label(self.cell)

    @property
    def who(self) -> str:
        """The subject's name, saying so if it is no language model."""
        return self.cell.model + (" (simulated)" if self.cell.kind == "simulated" else "")

    @cached_property
    def problems(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for record in self.records:
            if record.problems:
                total.update(record.problems)
        return total

    @property
    def invalid(self) -> int:
        return self.problems.total()

    @cached_property
    def replies(self) -> int:
        return self.invalid + sum(record.accepted for record in self.records)

    @property
    def invalid_share(self) -> float | None:
        return self.invalid / self.replies if self.replies else None

    @property
    def dropped_by_server(self) -> int:
        return sum(record.dropped_by_server and record.status == "dropped" for record in self.records)

    @property
    def drop_reasons(self) -> Counter[str]:
        return Counter(record.reason for record in self.records if record.status == "dropped")

    @property
    def failed_requests(self) -> int:
        return sum(usage.failed for record in self.records for usage in record.usage.values())

    @property
    def inferred(self) -> int:
        return sum(record.inferred for record in self.records)

    @property
    def truncated(self) -> list[int]:
        return [r.subject for r in self.records if r.notes and any(note.topic == "truncation" for note in r.notes)]

    @cached_property
    def checks(self) -> tuple[int, int]:
        """(right, asked) over the comprehension questions."""
        return sum(sum(r.checks) for r in self.analysed), sum(len(r.checks) for r in self.analysed)

    def value_of(self, record: Record, number: int = 1) -> float | None:
        """The subject's coded decision in a round; in a budget game, its final CCEI."""
        if self.measure.kind == "ccei":
            return record.ccei[-1] if record.status == "complete" and record.ccei else None
        for move in record.moves:
            if move.round == number and move.seat == self.cell.seat:
                return self.measure.code(move.value)
        return None

    def in_round(self, number: int) -> Sample:
        values = (self.value_of(record, number) for record in self.analysed)
        return Sample.of(value for value in values if value is not None)

    @cached_property
    def sample(self) -> Sample:
        if self.of_students and self.measure.kind in ("amount", "option"):
            return Sample.of(map(self.measure.code, students_first(opening_moves(self.cell, self.records))))
        return Sample.of(()) if self.measure.kind == "traits" else self.in_round(1)

    @property
    def fork_round(self) -> int:
        return self.plan.fork.round if self.plan.fork else 1

    @cached_property
    def traits(self) -> dict[str, Sample]:
        if self.measure.kind != "traits":
            return {}
        scores = [trait_scores({move.given: move.value for move in record.moves}) for record in self.analysed]
        return {trait: Sample.of(score[trait] for score in scores if trait in score) for trait in TRAITS}

    @cached_property
    def outcomes(self) -> dict[str, Sample]:
        """What is compared between cells. In a fork that is the first decision that was sampled anew."""
        if self.traits:
            return {TRAITS[trait]: sample for trait, sample in self.traits.items()}
        if self.fork_round == 1 or self.measure.kind == "ccei":
            return {self.measure.name: self.sample}
        return {f"{self.measure.name} in round {self.fork_round}": self.in_round(self.fork_round)}

    @cached_property
    def reference(self) -> Reference:
        return reference_of(self.plan, self.cell)

    def human_table(self, name: str) -> Sample | None:
        return self.reference.tables.sample(name) if self.reference.tables else None

    @property
    def humans(self) -> Sample | None:
        return self.human_table(self.reference.table)

    @property
    def comparable(self) -> bool:
        """A fork's branches all repeat one inherited beginning, which is no sample of anything."""
        return self.humans is not None and self.fork_round == 1

    @cached_property
    def turing(self) -> Turing | None:
        return turing_test(self.sample, self.humans, self.measure.scale) if self.humans and self.comparable else None

    @property
    def distance(self) -> float | None:
        return wasserstein(self.sample, self.humans) if self.humans and self.comparable else None

    @cached_property
    def third_round(self) -> Turing | None:
        """Public goods: round 3 against the humans' round 3."""
        humans = self.human_table("round 3") if self.cell.rules_name == "public-goods" else None
        return turing_test(self.in_round(3), humans, self.measure.scale) if humans and self.fork_round <= 3 else None

    @property
    def as_published(self) -> bool:
        """Whether the game is one of Mei et al.'s, at their parameters."""
        original = bundled_baseline(self.reference.name) if self.reference.name else None
        return original is not None and original.differs_from(self.cell.parameters) is None

    def overlays(self, table: str = "first") -> dict[str, Sample]:
        """The published GPT-4 and GPT-3.5 choices."""
        published = published_models(self.reference.name) if self.as_published else {}
        return {model: sample for model, tables in published.items() if (sample := tables.sample(table))}

    def percentile(self, trait: str) -> float | None:
        """Of the median subject, among the humans."""
        humans, median = self.human_table(trait), self.traits[trait].quantile(0.5)
        return humans.percentile_of(median) if humans and median is not None else None


def cell_results(data: Dataset, include_intervened: bool = False) -> list[CellResult]:
    return [CellResult(data, cell, include_intervened) for cell in data.plan.cells]
