"""Holding a design against what is known of its models: what is refused, and what is only warned of."""

from datetime import date

from labconsole.design.plan import Cell, Plan
from labconsole.errors import UserError
from labconsole.models.endpoint import Endpoint
from labconsole.models.settings import SAMPLING, chosen_sampling, sampling_for, sampling_sent, unapplied


def refuse_unapplied(plan: Plan) -> None:
    """What is varied must really vary. A setting that is the same throughout runs as it can, with a caution."""
    cells_of: dict[str, list[Cell]] = {}
    for cell in plan.cells:
        for label in plan.seated_models(cell):
            cells_of.setdefault(label, []).append(cell)
    for label, cells in cells_of.items():
        endpoint = plan.endpoints[label]
        varied = _varied(endpoint, cells)
        for cell in cells:
            _refuse_in(cell, label, endpoint, varied)


def _varied(endpoint: Endpoint, cells: list[Cell]) -> set[str]:
    """The settings that differ between cells, as they are asked for or as they run."""
    pairs = [(cell.conditions, sampling_for(endpoint, cell.conditions)) for cell in cells]
    return {key for key in SAMPLING if len({(asked.get(key), run.get(key)) for asked, run in pairs}) > 1}


def _refuse_in(cell: Cell, label: str, endpoint: Endpoint, varied: set[str]) -> None:
    chosen, run = chosen_sampling(cell.conditions), sampling_for(endpoint, cell.conditions)
    always_refused = endpoint.ignores if endpoint.refuses is None else endpoint.refuses
    for key, fact in unapplied(endpoint, chosen).items():
        # Such as an effort that the model lacks: nobody knows what it would run as.
        has_no_substitute = run.get(key) == chosen.get(key)
        if key in chosen and (key in varied or key in always_refused or has_no_substitute):
            change = f"Set {key}=default" if fact.startswith("ignores") else "Use a value that it takes"
            advice = f"{change}, or choose another model. {endpoint.retirement(endpoint.name, date.today())}"
            raise UserError(f"{label} {fact}, so the data would be mislabelled. {advice}".rstrip())


def cautions(plan: Plan) -> list[str]:
    found = [endpoint.retirement(endpoint.name, date.today()) for endpoint in plan.endpoints.values()]
    found += [
        f"The seed in the preset of {label} is not sent: each request has its own."
        for label, endpoint in plan.endpoints.items()
        if "seed" in endpoint.extra
    ]
    for cell in plan.cells:
        if cell.declared.has("tells") and not plan.games[cell.game].wording["feedback"]:
            found.append(f"{cell.game} has no `feedback` template, so its seats are not told what happened.")
        chosen = chosen_sampling(cell.conditions)
        for label, endpoint in plan.seated_models(cell).items():
            sampling = sampling_for(endpoint, cell.conditions)
            found += [
                f"{label} {fact}, so the design's {key}={chosen[key]} is not sent."
                for key, fact in unapplied(endpoint, chosen).items()
                if key in chosen
            ]
            found += [
                f"{label} {fact}, though its preset sends that." for fact in unapplied(endpoint, sampling).values()
            ]
            found += [
                f"It is not confirmed that {label} applies {key}."
                for key in sampling_sent(endpoint, sampling)
                if key in endpoint.unconfirmed
            ]
    return list(dict.fromkeys(filter(None, found)))
