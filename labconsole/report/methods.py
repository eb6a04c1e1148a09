"""A methods paragraph, written from what was stored and not from what was planned."""

import time

from labconsole import text
from labconsole.design.conditions import CONDITIONS
from labconsole.design.plan import Cell, spelled
from labconsole.games.declaration import MOST_ROUNDS
from labconsole.games.talk import LONGEST_MESSAGE
from labconsole.models.settings import SAMPLING, sampling_for
from labconsole.results import unclear
from labconsole.results.cell import KIND_LABELS, CellResult
from labconsole.results.provenance import hosts, sampling_sentence, warnings
from labconsole.runs.readings import readings
from labconsole.runs.run import Run
from labconsole.stats.compare import FISHER, WELCH
from labconsole.studies.dalbo import strategies
from labconsole.studies.sreedhar import methods as sreedhar
from labconsole.text import listed

_TOLD_ELSEWHERE = (*SAMPLING, "decoding", "partner", "unclear")


def _subjects(results: list[CellResult]) -> str:
    described = []
    for model in dict.fromkeys(result.cell.model for result in results):
        own = [result for result in results if result.cell.model == model]
        served = list(dict.fromkeys(name for result in own for record in result.records for name in record.served))
        facts = [f"served as {', '.join(served[:5])}"] if served else []
        if len(served) > 5:
            facts.append(f"and {len(served) - 5:,} more")
        if hosted := [host for result in own for host in hosts(result)]:
            facts.append(f"hosted by {listed(hosted)}")
        note = KIND_LABELS.get(own[0].cell.kind) or ", ".join(facts)
        described.append(f"{model} ({note})" if note else model)
    return listed(described)


def _conditions(results: list[CellResult]) -> list[str]:
    """The levels of whatever was varied, and whatever else was not the product's default."""
    cells = [result.cell for result in results]
    varied = list(dict.fromkeys(key for cell in cells for key in cell.changes))
    settings = [cell.parameters | cell.changes | results[0].plan.conditions(cell) for cell in cells]

    def levels(key: str) -> str:
        values = (every[key] for every in settings if key in every)
        return ", ".join(dict.fromkeys(spelled(key, value) for value in values))

    unusual = dict.fromkeys(
        key
        for cell in cells
        for key, value in cell.conditions.items()
        if key not in (*varied, *_TOLD_ELSEWHERE)
        and value is not None
        and (key not in CONDITIONS or (value,) != CONDITIONS[key].values[:1])
    )
    return [
        f"{lead} {listed([f'{key} ({levels(key)})' for key in keys])}."
        for lead, keys in (("We varied", varied), ("Other settings:", unusual))
        if keys
    ]


def _procedure(results: list[CellResult]) -> list[str]:
    cells, sentences = [result.cell for result in results], []
    if any(cell.horizon.continuation is not None for cell in cells):
        sentences.append(
            f"The lengths of matches were drawn from the seed, up to {MOST_ROUNDS:,} rounds, and shown to no player."
        )
    if any(cell.conditions.get("chat") for cell in cells):
        sentences.append(
            f"With chat, the players sent messages of up to {LONGEST_MESSAGE} characters in turn before each round. "
            "Simulated players sent none."
        )
    return sentences


def _sampling(results: list[CellResult]) -> list[str]:
    plan = results[0].plan
    by_model: dict[str, list[Cell]] = {}
    if plan.origin == "import":
        return []
    for result in results:
        for label in plan.seated_models(result.cell):
            by_model.setdefault(label, []).append(result.cell)
    if not by_model:
        return []
    sentences = [
        sampling_sentence(
            label, plan.models[label], [sampling_for(plan.models[label], cell.conditions) for cell in cells]
        )
        for label, cells in by_model.items()
    ]
    models = [result.cell for result in results if plan.seated_models(result.cell)]
    constrained = sum(cell.conditions["decoding"] == "constrained" for cell in models)
    decoding = f"constrained to well-formed answers in {constrained} of {len(models)} cells" if constrained else "free"
    return [*sentences, f"Decoding was {decoding}. Request seeds were derived from the run's seed."]


def _adopted(run: Run, results: list[CellResult]) -> int:
    reviewed = [(result.cell.number, r.subject) for result in results for r in result.records if r.reviewed]
    return sum(reading.basis == "model-labelled" for place in reviewed for reading in readings(run.events(*place)))


def _after_invalid(run: Run, models: list[CellResult]) -> list[str]:
    attempts = listed([str(run.plan.attempts(result.cell)) for result in models])
    again = (
        f"left out of the conversation and the question asked again, in up to {attempts} attempts, "
        "after which the subject was dropped and replaced."
    )
    clarifying = [r for r in models if r.cell.conditions.get("unclear") == "clarify" and r.cell.can_be_clarified]
    if not clarifying:
        return [f"An invalid reply was {again}"]
    lead = "A" if len(clarifying) == len(models) else "With unclear=clarify, a"
    return [
        f"{lead} finished reply that could not be read was followed by one request for the choice alone, and stayed in "
        f"the conversation if that was answered; the two count as one attempt. Any other invalid reply was {again}"
    ]


def _replies(run: Run, results: list[CellResult]) -> list[str]:
    models = [result for result in results if result.cell.kind == "model"]
    if not models:
        return []
    invalid, replies = sum(r.invalid for r in models), sum(r.replies for r in models)
    sentences = [
        (
            f"Of {text.count(replies, 'reply', 'replies')} from the subject's seat, "
            f"{invalid:,} ({text.percent(invalid / (replies or 1), 1)}) were invalid."
        )
    ]
    if not all(result.cell.in_english for result in models):
        sentences.append(
            "In languages other than English, only a choice on a line of its own was read, without the words around it."
        )
    if run.plan.origin != "import":
        sentences += _after_invalid(run, models)
    records = [record for result in results for record in result.records]
    counts = {
        "Invalid replies from other seats": sum(record.partner_invalid for record in records),
        "Subjects dropped": sum(result.dropped for result in results),
        "Of those, dropped because the server would not answer": sum(r.dropped_by_server for r in results),
        "Failed requests, which are not counted as replies": run.total.failed,
        "Readings inferred from the wording": sum(result.inferred for result in results),
        "Decisions given in answer to a follow-up": sum(result.clarified for result in results),
        "Readings reviewed by the researcher": sum(record.reviewed for record in records),
        "Of those, model-labelled readings adopted": _adopted(run, results),
        "Subjects with suspected truncation of the conversation": sum(len(result.truncated) for result in results),
    }
    return sentences + [
        f"{name}: {number:,}." for name, number in counts.items() if number or name == "Subjects dropped"
    ]


def _analysis(results: list[CellResult]) -> list[str]:
    compared = [measure for result in results for measure in result.compared]
    unit = (
        "match where several students played one, and otherwise the " if any(r.tested_by_match for r in results) else ""
    )
    sentences = [
        f"The outcomes compared were {listed(f'{m.what} ({m.when})' if m.when else m.what for m in compared)}. "
        f"The unit of analysis was the {unit}subject."
    ]
    if any(measure.yes_or_no for measure in compared):
        sentences.append(f"Yes-or-no outcomes had Wilson's and Newcombe's intervals and {FISHER}.")
    if not all(measure.yes_or_no for measure in compared):
        sentences.append(f"Means were compared by {WELCH}.")
    return sentences


def methods(run: Run, results: list[CellResult]) -> str:
    plan = run.plan
    if not results:
        return "Nothing was played."
    played = plan.imported.played if plan.imported else None
    day = time.strftime("%Y-%m-%d", time.gmtime(played or run.created))
    seed = "" if plan.imported and not plan.imported.seeded else f" (seed {plan.seed})"
    sizes = sorted(len(result.analysed) for result in results)
    each = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,}"
    verb = "imported conversations of" if plan.origin == "import" else "tested"
    sentences = [
        f"On {day} we {verb} {_subjects(results)} in {listed([r.cell.game for r in results])}, with labconsole "
        f"{plan.version}{seed}. The design had {text.count(len(results), 'cell')}, with {each} "
        f"{'subject' if each == '1' else 'subjects'} analysed in each."
    ]
    if run.status != "complete":
        sentences.append(f"The run is incomplete ({run.status}).")
    if plan.imported:
        sentences += plan.imported.understood
    if fork := plan.fork:
        original = "one subject of another run" if plan.imported else f"subject {fork.subject} of run {fork.run}"
        sentences.append(f"Every subject is a branch of {original}, from round {fork.round}.")
    sentences += _conditions(results)
    if partners := [
        r.cell.conditions["partner"] for r in results if len(r.cell.players) > 1 and "partner" in r.cell.conditions
    ]:
        sentences.append(
            f"Partners: {listed([{'same': 'the same model', 'me': 'a person'}.get(p, p) for p in partners])}."
        )
    if plan.design.tournament:
        sentences.append("It was a tournament: each player met every other, in both orders.")
    sentences += _procedure(results)
    if plan.design.sized_for:
        sentences.append(f"Sample size: {plan.design.sized_for}.")
    sentences += [*_sampling(results), *run.notes, *warnings(results), *_replies(run, results)]
    sentences += filter(None, [unclear.advice(results)])
    if intervened := sum(result.intervened for result in results):
        handling = "included" if results[0].includes_intervened else "left out"
        sentences.append(f"The experimenter intervened in {text.count(intervened, 'subject')}, {handling} here.")
    sentences += [*_analysis(results), *strategies.sentences(results), *sreedhar.sentences(results)]
    if sources := [
        f"{tables.who} ({tables.source})" if tables.registered else tables.source
        for result in results
        if (tables := result.reference.tables)
    ]:
        sentences.append(f"Human data: {'. '.join(dict.fromkeys(sources))}.")
    return " ".join(sentences)
