"""One subject's events folded into what the statistics need."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from labconsole.design.plan import Cell
from labconsole.games.declaration import same_role
from labconsole.games.spaces import Amount, Move, Options
from labconsole.runs import events as ev
from labconsole.runs.readings import Reading, is_outdated, readings
from labconsole.runs.usage import Usage

Status = Literal["running", "complete", "dropped", "unused"]


class Paid(Struct, array_like=True, gc=False):
    round: int
    payoffs: dict[str, float]
    """Empty once a review has changed a move that they came from."""
    note: str


class Record(Struct, omit_defaults=True, gc=False):
    subject: int
    status: Status = "running"
    reason: str = ""
    moves: list[Move] = []
    paid: list[Paid] = []
    scores: dict[str, dict[str, float]] = {}
    """The game's own outcomes, by the subject's seat."""
    unscored: str = ""
    """Why some of those are missing."""
    in_parts: list[str] = []
    """The decisions that a seat made several times in one round."""
    ranges: dict[str, tuple[float, float]] = {}
    """The widest that was asked, for each decision whose range varies."""
    accepted: int = 0
    """Decisions read from the subject's own replies."""
    inferred: int = 0
    clarified: int = 0
    unclear: int = 0
    """The subject's finished replies to decisions that could not be read."""
    first_unclear: bool = False
    """Whether one of those came before its first decision."""
    reviewed: int = 0
    problems: dict[str, int] = {}
    """The subject's rejected replies, by reason."""
    partner_invalid: int = 0
    checks: list[bool] = []
    intervened: bool = False
    talked: bool = False
    """The person in a seat used the chat line."""
    notes: list[ev.Note] = []
    usage: dict[str, Usage] = {}
    served: list[str] = []
    """Each model's name and fingerprint that the server reported for the subject's seat."""
    hosts: list[str] = []
    dropped_by_server: bool = False
    strategies: dict[str, str] = {}
    judged: dict[str, ev.Judged] = {}
    overrides: dict[str, bool] = {}
    players: dict[str, str] = {}
    """Who first decided in each seat. A stand-in or a forced move is named only where nobody else ever did."""
    cast: ev.Cast | None = None
    listed_first: str = ""
    """Where the order of the options is drawn or reversed, the one that the subject was shown first."""

    @property
    def passed_checks(self) -> bool:
        """Also where none was asked."""
        return all(self.checks)

    @property
    def invalid(self) -> int:
        return sum(self.problems.values())

    def of(self, seat: str) -> list[Move]:
        return [move for move in self.moves if move.seat == seat]

    def paid_by_round(self) -> dict[int, Paid]:
        """A script may settle each stage of a round apart."""
        found: dict[int, Paid] = {}
        for paid in self.paid:
            if earlier := found.get(paid.round):
                seats = earlier.payoffs | paid.payoffs if earlier.payoffs and paid.payoffs else {}
                summed = {seat: round(earlier.payoffs.get(seat, 0) + paid.payoffs.get(seat, 0), 6) for seat in seats}
                paid = Paid(paid.round, summed, paid.note or earlier.note)
            found[paid.round] = paid
        return found

    def earned(self, seat: str) -> float | None:
        """Over a whole match, unless a review has changed a move that was paid for."""
        whole = self.status == "complete" and all(paid.payoffs for paid in self.paid)
        return round(self.total(seat), 6) if whole and any(seat in paid.payoffs for paid in self.paid) else None

    def total(self, seat: str) -> float:
        return sum(paid.payoffs.get(seat, 0) for paid in self.paid)


def fold(subject: int, events: Sequence[ev.Event], cell: Cell) -> Record:
    """Everything but the scores, which need the game's rules."""
    record, seat = Record(subject), cell.seat
    found = readings(events)
    problems: Counter[str] = Counter()
    for reading in found:
        if reading.problem and not reading.answer.inherited and reading.answer.purpose != "check":
            if reading.answer.seat == seat:
                problems[reading.problem.split(" (")[0].split(":")[0]] += 1
            else:
                record.partner_invalid += 1
        _take(record, reading, seat)
    record.problems = dict(problems)
    record.in_parts = sorted({move.name for move in record.moves if move.part > 1})
    record.ranges = _ranges(found, cell)
    for event in events:
        if type(event) is ev.Settled:
            stale = record.reviewed and is_outdated(event, found)
            record.paid.append(Paid(event.round, {} if stale else event.payoffs, event.note))
        elif type(event) is not ev.Prompt:
            _note(record, event, seat)
        if type(event) is ev.Ended:
            record.status, record.reason, record.dropped_by_server = event.status, event.reason, event.by_server
            if record.reviewed:
                _reconsider(record, found, event)
    return record


def _ranges(found: list[Reading], cell: Cell) -> dict[str, tuple[float, float]]:
    ranges = {}
    for decision in cell.declared.decisions:
        if decision.varies:
            own = (r.answer for r in found if r.answer.name == decision.name and same_role(r.answer.seat, cell.seat))
            if spaces := [answer.space for answer in own if isinstance(answer.space, Amount)]:
                ranges[decision.name] = (min(space.low for space in spaces), max(space.high for space in spaces))
    return ranges


def _take(record: Record, reading: Reading, seat: str) -> None:
    answer = reading.answer
    record.reviewed += reading.review is not None
    if answer.purpose == "check":
        record.checks.append(reading.value is not None and abs(reading.value - answer.given) < 0.005)
    own = answer.purpose == "decision" and answer.seat == seat and not answer.inherited
    if own and isinstance(answer.space, Options) and answer.space.order:
        record.listed_first = record.listed_first or answer.space.listed_first
    if own and reading.problem and answer.unclear:
        record.unclear += 1
        record.first_unclear |= not record.accepted
    if not reading.counts or reading.hidden:
        return
    if answer.purpose == "strategy":
        record.strategies[answer.seat] = reading.value
    elif answer.purpose == "decision":
        record.moves += answer.space.moves(answer.move(reading.value))
        named = record.players.get(answer.seat)
        if named in (None, ev.STAND_IN) or (named == ev.FORCED and answer.player != ev.STAND_IN):
            record.players[answer.seat] = answer.player
        record.strategies.update(answer.space.written_strategies(reading.value))
        if own and answer.source != "rule":
            record.accepted += 1
            record.inferred += reading.basis == "inferred"
            record.clarified += reading.basis == "clarified"


def _note(record: Record, event: ev.Event, seat: str) -> None:
    if not event.inherited and (request := ev.request_of(event)):
        model, call = request
        record.usage.setdefault(model, Usage()).count(call)
        served = " ".join(filter(None, (call.served, call.fingerprint)))
        if type(event) is ev.Answer and event.seat == seat:
            for seen, name in ((record.served, served), (record.hosts, call.host)):
                if name and name not in seen:
                    seen.append(name)
    match event:
        case ev.Intervention():
            record.intervened |= not event.designed and not event.inherited
            record.talked |= event.action == "talk"
            if event.action == "edit-strategy":
                record.strategies[event.seat] = event.text
        case ev.Cast():
            record.cast = event
        case ev.Note():
            record.notes.append(event)
        case ev.Judged() if event.fields is not None or event.seat not in record.judged:
            record.judged[event.seat] = event
        case ev.Override(passed=None):
            record.overrides.pop(event.verdict, None)
        case ev.Override(passed=bool(passed)):
            record.overrides[event.verdict] = passed


def _reconsider(record: Record, found: list[Reading], ended: ev.Ended) -> None:
    """A review can complete a dropped subject, or leave a finished one without a decision."""
    made = sum(r.counts and r.answer.purpose == "decision" for r in found)
    if made >= ended.decisions and ended.status == "dropped":
        record.status, record.reason = "complete", ""
    elif made < ended.decisions and ended.status == "complete":
        record.status, record.reason = "dropped", "a reading was rejected on review"
