"""Rewinds a subject to a round and makes a new run of what follows. The parent is only read."""

from dataclasses import dataclass

from msgspec import structs

from labconsole import seeds
from labconsole.design.briefing import Briefing
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import refuse_unapplied
from labconsole.design.expand import DEFAULT_CONCURRENCY, MOST_DECISIONS, check_caps
from labconsole.design.families import with_retirement
from labconsole.design.plan import Cell, Fork, Plan, Player
from labconsole.design.rehearsal import check_playable
from labconsole.design.roster import Roster, Server
from labconsole.design.schema import Design, located
from labconsole.engine.interventions import checked_message
from labconsole.errors import UserError
from labconsole.games.procedure import RecordedTurn
from labconsole.games.spaces import Prose
from labconsole.players.reading.typed import read_typed
from labconsole.runs import events as ev
from labconsole.runs.readings import readings
from labconsole.runs.run import PREFIX, Run
from labconsole.text import number, one_line


@dataclass(frozen=True)
class Branching:
    cell: int
    subject: int
    round: int
    n: int = 1
    partner_move: str = ""
    message: str = ""
    speaker: str = "partner"
    model: str = ""
    partner: str = ""
    control: bool = False
    """Also sample the unchanged continuation, as a cell of its own."""
    seed: int | None = None
    concurrency: int | None = None
    max_cost: float | None = None
    max_tokens: int | None = None


def fork(parent: Run, wish: Branching, catalog: Catalog, server: Server | None = None) -> Run:
    origin = parent.cell(wish.cell)
    if parent.record(wish.cell, wish.subject) is None:
        raise UserError(f"Cell {wish.cell} of run {parent.id} has no subject {wish.subject}.")
    events = parent.events(wish.cell, wish.subject)
    prefix = _prefix(events, origin, wish)
    roster = Roster(catalog, server)
    plain = _cell(parent, origin, events, roster, wish.partner)
    changed, changed_prefix = _changed(parent, plain, prefix, roster, wish)
    arms = [(plain, prefix)] * (wish.control and bool(changed.changes)) + [(changed, changed_prefix)]
    cells = [
        structs.replace(
            cell,
            number=index,
            target=wish.n,
            baseline=1 if index > 1 else None,
            key=f"{origin.key} fork {wish.subject} {wish.round} {cell.variant}",
        )
        for index, (cell, _) in enumerate(arms, 1)
    ]
    run = Run.create(parent.database, _plan(parent, cells, events, catalog, roster, wish))
    for cell, (_, shared) in zip(cells, arms, strict=True):
        for event in shared:
            parent.database.append(run.id, cell.number, PREFIX, event)
    parent.database.flush()
    return run


def _plan(
    parent: Run, cells: list[Cell], events: list[ev.Event], catalog: Catalog, roster: Roster, wish: Branching
) -> Plan:
    known = parent.plan.endpoints | roster.endpoints
    labels = [player.label for cell in cells for player in cell.players.values() if player.kind == "model"]
    if missing := [label for label in labels if label not in known]:
        raise UserError(f"{missing[0]} is an imported model that cannot be called. Name one with --model.")
    if wish.n * cells[0].rounds > MOST_DECISIONS:
        raise UserError(f"That is more than the limit of {MOST_DECISIONS:,} decisions. Lower -n.")
    endpoints = {
        label: structs.replace(with_retirement(catalog, known[label]), **roster.server.waits)
        for label in (*labels, parent.plan.judge)
        if label
    }
    for endpoint in endpoints.values():
        endpoint.require_ready()
    game = parent.plan.games[cells[0].game]
    recorded = parent.plan.recorded
    if parent.plan.origin == "import":
        recorded = _recorded(events, cells[0].seat)
        system = next(event.system for event in events if isinstance(event, ev.Prompt))
        game = structs.replace(game, wording=game.wording | {"system": system or ""})
    limits = [endpoint.concurrency or DEFAULT_CONCURRENCY for endpoint in endpoints.values()]
    change = cells[-1].variant if cells[-1].changes else "unchanged"
    plan = Plan(
        title=f"Fork of run {parent.id}, subject {wish.subject}, round {wish.round}: {change}",
        origin="fork",
        seed=seeds.fresh_seed() if wish.seed is None else wish.seed,
        cells=cells,
        games={cells[0].game: game},
        personas=parent.plan.personas,
        endpoints=endpoints,
        design=Design(attempts=parent.plan.design.attempts, max_cost=wish.max_cost, max_total_tokens=wish.max_tokens),
        judge=parent.plan.judge,
        concurrency=wish.concurrency or min(limits, default=DEFAULT_CONCURRENCY),
        fork=Fork(parent.id, wish.cell, wish.subject, wish.round, parent.plan.world(wish.subject)),
        recorded=recorded,
    )
    check_caps(plan)
    refuse_unapplied(plan)
    if recorded is None:
        check_playable(plan, {})
    return plan


def last_round(events: list[ev.Event], cell: Cell) -> int:
    """The latest round that a fork can begin at."""
    decided = [
        r.answer
        for r in readings(events)
        if r.answer.purpose == "decision" and r.answer.problem is None and not r.withdrawn
    ]
    if cell.conditions.get("dialogue") == "single" or cell.conditions.get("architecture") == "single":
        return 1
    done, seats = 0, {seat for seat, player in cell.players.items() if player.kind != "recorded"}
    while {answer.seat for answer in decided if answer.round == done + 1} >= seats:
        done += 1
    return min(done + 1, cell.rounds)


def _prefix(events: list[ev.Event], cell: Cell, wish: Branching) -> list[ev.Event]:
    latest = last_round(events, cell)
    if not 1 <= wish.round <= latest:
        raise UserError(
            f"Subject {wish.subject} can be forked at round{f's 1 to {latest}' if latest > 1 else ' 1 only'}, "
            f"not at {wish.round}."
        )
    # From round 1 on another model, even the greeting and the strategy are that model's own.
    before = 0 if wish.round == 1 and wish.model else wish.round
    kept: list[ev.Event] = []
    for event in events:
        rejected = isinstance(event, ev.Answer) and event.problem and event.attempt and event.purpose != "check"
        if isinstance(event, ev.Prompt | ev.Answer | ev.Settled | ev.Intervention) and not rejected:
            edit = isinstance(event, ev.Intervention) and event.action == "edit-strategy" and before > 0
            if event.round < before or edit:
                kept.append(structs.replace(event, inherited=True))
    return kept


def _cell(parent: Run, origin: Cell, events: list[ev.Event], roster: Roster, partner: str) -> Cell:
    """The origin's cell, with a stand-in for any person, who cannot play thirty branches."""
    players, conditions = dict(origin.players), dict(origin.conditions)
    others = [seat for seat in players if seat != origin.seat]
    if partner and (not others or parent.plan.origin == "import"):
        raise UserError("There is no partner's seat to fill here, so --partner cannot be used.")
    for seat in others:
        made = [
            r.value
            for r in readings(events)
            if r.counts and not r.hidden and r.answer.seat == seat and r.answer.purpose == "decision"
        ]
        if partner:
            players[seat] = players[origin.seat] if partner == "same" else roster.other(partner)
        elif players[seat].kind == "person":
            listed = ",".join(move if isinstance(move, str) else number(move / origin.stake) for move in made)
            players[seat] = Player("simulated", f"sequence:{listed}" if made else "random")
    if players != origin.players:
        conditions["partner"] = "+".join(dict.fromkeys(players[seat].label for seat in others))
    return structs.replace(origin, players=players, conditions=conditions, changes={})


def _changed(
    parent: Run, cell: Cell, prefix: list[ev.Event], roster: Roster, wish: Branching
) -> tuple[Cell, list[ev.Event]]:
    players, conditions, changes = dict(cell.players), dict(cell.conditions), {}
    verbatim = parent.plan.origin == "import" or parent.plan.recorded is not None
    if verbatim and (wish.partner_move or wish.message):
        raise UserError("An imported conversation is replayed word for word, so only its model can change.")
    if wish.model:
        known = wish.model in parent.plan.endpoints and not roster.server.base_url
        player = players[cell.seat] = Player("model", wish.model) if known else roster.subject(wish.model)
        changes["model"] = player.label
        if player.label in roster.endpoints:
            endpoint = roster.endpoints[player.label]
            if player.label != cell.model or endpoint.constraint == "none":
                conditions["decoding"] = endpoint.decoding
    if wish.partner_move:
        prefix, changes["partner_move"] = _with_move(prefix, cell, wish)
    if wish.message:
        text = Briefing(parent.plan, cell, cell.seat).fill(
            f"message_{wish.speaker}", message=checked_message(wish.message)
        )
        step = 1 + max((event.step for event in prefix if isinstance(event, ev.Answer)), default=-1)
        prefix = [*prefix, ev.Intervention("message", cell.seat, step, wish.round, text, wish.speaker, designed=True)]
        changes["message"] = one_line(wish.message, 40)
    return structs.replace(cell, players=players, conditions=conditions, changes=changes), prefix


def _with_move(prefix: list[ev.Event], cell: Cell, wish: Branching) -> tuple[list[ev.Event], str]:
    if len(cell.players) == 1:
        raise UserError(f"{cell.game} has no partner here, so there is no partner's move to change.")
    moves = [
        r.answer
        for r in readings(prefix)
        if r.counts
        and r.answer.seat != cell.seat
        and r.answer.round == wish.round - 1
        and r.answer.purpose == "decision"
    ]
    if not moves:
        raise UserError("--partner-move changes the round before --round, so it needs --round 2 or later.")
    replaced = {}
    for move in moves:
        with located("The partner's move"):
            value = read_typed(wish.partner_move, move.space)
        replaced[id(move)] = structs.replace(
            move,
            player="fork",
            source="rule",
            value=value,
            text=move.space.say(value),
            inferred=False,
            reasoning="",
            call=None,
        )
    step = moves[0].step
    if all(replaced[id(move)].value == move.value for move in moves):
        return prefix, moves[0].space.show(value)
    # Whatever followed from the old move, in that round, is played again.
    kept = [
        replaced.get(id(event), event)
        for event in prefix
        if not (event.round >= wish.round - 1 if isinstance(event, ev.Settled) else getattr(event, "step", -1) > step)
    ]
    return kept, moves[0].space.show(value)


def _recorded(events: list[ev.Event], seat: str) -> list[RecordedTurn]:
    answered = {r.answer.step: r for r in readings(events) if r.answer.seat == seat}
    turns = []
    for prompt in (event for event in events if isinstance(event, ev.Prompt) and event.step in answered):
        reading = answered[prompt.step]
        answer = reading.answer
        value = None if isinstance(answer.space, Prose) else reading.value
        turns.append(RecordedTurn(prompt.text, answer.round, answer.purpose, answer.space, answer.given, value))
    return turns
