"""Holding a design against what is known of its models: what is refused, and what is only warned of."""

from datetime import date
from typing import Any

from labconsole.design.plan import Plan
from labconsole.errors import UserError
from labconsole.models.endpoint import Endpoint
from labconsole.models.settings import chosen_sampling, sampling_sent, unapplied


def refuse_unapplied(label: str, endpoint: Endpoint, conditions: dict[str, Any], remedy: str = "") -> None:
    """A cell is labelled with its conditions, so each must really run."""
    sampling = chosen_sampling(conditions)
    for key, fact in unapplied(endpoint, sampling).items():
        if key in sampling:
            change = f"Set {key}=default" if fact.startswith("ignores") else "Use a value that it takes"
            remedy = remedy or f"{change}, or choose another model."
            retirement = endpoint.retirement(endpoint.name, date.today())
            raise UserError(f"{label} {fact}, so the data would be mislabelled. {remedy} {retirement}".rstrip())


def cautions(plan: Plan) -> list[str]:
    found = [endpoint.retirement(endpoint.name, date.today()) for endpoint in plan.endpoints.values()]
    found += [
        f"The seed in the preset of {label} is not sent: each request has its own."
        for label, endpoint in plan.endpoints.items()
        if "seed" in endpoint.extra
    ]
    for cell in plan.cells:
        sampling = chosen_sampling(cell.conditions)
        for label, endpoint in plan.seated_models(cell).items():
            found += [
                f"{label} {fact}, though its preset sends that." for fact in unapplied(endpoint, sampling).values()
            ]
            found += [
                f"It is not confirmed that {label} applies {key}."
                for key in sampling_sent(endpoint, sampling)
                if key in endpoint.unconfirmed
            ]
    return list(dict.fromkeys(filter(None, found)))
