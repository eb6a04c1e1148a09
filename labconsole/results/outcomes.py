"""Which outcomes a cell has, from what its game declared."""

from collections.abc import Sequence

from msgspec import structs

from labconsole.design.plan import Cell
from labconsole.games.declaration import Decision, Horizon, Outcome
from labconsole.games.spaces import Amount, Options
from labconsole.results import measure as m
from labconsole.results.measure import Measure
from labconsole.runs.record import Record


class Outcomes:
    def __init__(self, cell: Cell, records: Sequence[Record], has_payoffs: bool, from_a_table: bool) -> None:
        declared = cell.declared
        self.horizon = _horizon(cell, records, from_a_table)
        widened = [_as_scored(outcome, records) for outcome in declared.outcomes]
        self.own = {outcome.name: m.of_outcome(outcome, cell.stake) for outcome in widened}
        self.out_of_bounds = [own.name for own, stated in zip(widened, declared.outcomes, strict=True) if own != stated]
        self.headline = [self.own[outcome.name] for outcome in declared.outcomes if outcome.headline]
        seats = (cell.seat, *cell.subject_seats)
        made = {d.name: d for seat in seats for d in declared.of(seat) if m.is_numeric(d)}
        self.decisions: dict[str, Measure] = {}
        """Each over every round, the main one first. A survey's rounds are items, so it has none."""
        if not declared.has("survey"):
            in_parts = {name for record in records for name in record.in_parts}
            self.decisions = {
                name: m.of_decision(_as_asked(decision, records), cell.stake, name in in_parts)
                for name, decision in made.items()
            }
        # A total covers the whole match, whichever of its rounds a table has rows for.
        paid_over = _horizon(cell, records, from_a_table=False)
        self.payoff = m.of_payoff(paid_over, declared.pays == "each round", cell.stake) if has_payoffs else None

    @property
    def main(self) -> Measure | None:
        return next(iter(self.decisions.values()), None)

    @property
    def by_round(self) -> list[Measure]:
        """The decisions that are worth showing round by round."""
        simple = (Amount, Options)
        return [each for each in self.decisions.values() if each.decision and isinstance(each.decision.space, simple)]

    def named(self, name: str) -> Measure | None:
        if name in self.own:
            return self.own[name]
        if name == m.PAYOFF:
            return self.payoff
        selector = (name, m.MEAN) if name in self.decisions else m.parse_selector(name)
        if selector is None:
            return None
        whole = self.decisions.get(selector[0]) if selector[0] else self.main
        return m.over_rounds(whole, name, selector[1], self.horizon, whole is self.main) if whole else None

    def all(self) -> list[Measure]:
        names = [measure.name for measure in self.headline]
        names += [m.FIRST_DECISION, m.MEAN, m.LAST] if self.horizon.repeats else [m.FIRST_DECISION]
        names += [*list(self.decisions)[1:], *self.own, m.PAYOFF]
        return [measure for name in dict.fromkeys(names) if (measure := self.named(name))]

    def usual(self, from_round: int = 1) -> list[Measure]:
        """What is compared unless the user chooses. A fork begins at the first round that it samples anew."""
        if self.headline:
            return self.headline
        names = [m.FIRST_DECISION, m.MEAN] if from_round == 1 else [f"round:{from_round}", f"mean:{from_round}-"]
        found = [measure for name in names if (measure := self.named(name))]
        if len(found) == 2 and found[1].first_round == found[1].last_round:
            del found[1]
        return found or self.all()[:1] or [m.NOTHING]


def _horizon(cell: Cell, records: Sequence[Record], from_a_table: bool) -> Horizon:
    """The declared one, unless that would mislabel the rounds that the data has."""
    rounds = cell.horizon.rounds
    played = [{move.match for move in record.moves} for record in records if record.moves] if from_a_table else []
    if any(matches != {1} for matches in played):
        firsts = {min(matches) for matches in played}
        most = max(cell.horizon.matches, *map(len, played))
        first = min(firsts) if len(firsts) == 1 else 0
        return structs.replace(cell.horizon, rounds=None, matches=most, first_match=first)
    longest = max((record.moves[-1].round for record in records if record.moves), default=0)
    if rounds and longest and from_a_table:
        return Horizon(longest)
    return Horizon() if rounds and longest > rounds else cell.horizon


def _as_asked(decision: Decision, records: Sequence[Record]) -> Decision:
    if not decision.varies or not isinstance(decision.space, Amount):
        return decision
    ranges = [record.ranges[decision.name] for record in records if decision.name in record.ranges]
    # A table has no questions, so its own values count too.
    values = [move.value for record in records for move in record.moves if move.name == decision.name]
    lows, highs = zip(*ranges or [(decision.space.low, decision.space.high)], strict=True)
    low, high = min([*lows, *values]), max([*highs, *values])
    return structs.replace(decision, space=structs.replace(decision.space, low=low, high=max(high, low + 1e-6)))


def _as_scored(outcome: Outcome, records: Sequence[Record]) -> Outcome:
    """A score outside the declared range still counts, since leaving it out would bias the mean."""
    scores = {own[outcome.name] for record in records for own in record.scores.values() if outcome.name in own}
    return structs.replace(
        outcome,
        low=min([outcome.low, *scores]),
        high=max([outcome.high, *scores]),
        yes_or_no=outcome.yes_or_no and scores <= {0, 1},
    )
