"""What there is to choose from, with whether each choice is ready."""

from collections.abc import Mapping
from datetime import date
from itertools import takewhile

from labconsole import text
from labconsole.design.catalog import Catalog
from labconsole.design.choice import Choice
from labconsole.design.plan import Plan
from labconsole.design.rehearsal import rehearse
from labconsole.design.roster import Roster
from labconsole.errors import UserError
from labconsole.games.registry import all_strategies, strategies_for
from labconsole.games.spaces import Prose
from labconsole.models.endpoint import Endpoint, on_this_machine
from labconsole.models.prices import per_million
from labconsole.players.automata import SIMULATED

RETIRED = "retired"


def _state(endpoint: Endpoint) -> str:
    if missing := endpoint.missing():
        return f"needs {' and '.join(missing)}"
    return "ready if its server is running" if not endpoint.local and on_this_machine(endpoint.url()) else "ready"


def download_warning(endpoint: Endpoint) -> str:
    return f"downloads {endpoint.download_size or 'its weights'} on first use"


def _model_choice(catalog: Catalog, spec: str) -> Choice:
    roster = Roster(catalog)
    try:
        endpoint = roster.endpoints[roster.subject(f"{spec}any" if spec.endswith(":") else spec).label]
    except UserError as error:
        return Choice(spec, str(error), "broken")
    if spec.endswith(":"):
        where = "a GGUF file or a Hub repository" if endpoint.local else f"any model of {endpoint.title or spec[:-1]}"
        return Choice(spec, where, _state(endpoint))
    successor = f"; use {endpoint.successor}" if endpoint.successor else ""
    if endpoint.has_ended(date.today()):
        instead = f"; ANOTHER MODEL, {endpoint.answered_by}, answers" if endpoint.answered_by else successor
        return Choice(spec, f"ended on {endpoint.ends}{instead}", RETIRED)
    about, rates = endpoint.title, per_million(endpoint)
    if endpoint.will_download:
        about += f"; {download_warning(endpoint)}"
    if rates and any(rates):
        about += f", {text.rates(rates)} per million tokens"
    return Choice(spec, f"ends on {endpoint.ends}{successor}. {about}" if endpoint.ends else about, _state(endpoint))


def model_menu(catalog: Catalog, simulated: bool = True, served: Mapping[str, list[str]] | None = None) -> list[Choice]:
    """What is ready comes first, with the models that the user has `served` by each provider."""
    own = [
        f"{provider}:{name}"
        for provider, names in (served or {}).items()
        if provider in catalog.providers
        for name in names
    ]
    choices = [_model_choice(catalog, name) for name in (*own, *catalog.models)]
    choices += [
        Choice(name, f"simulated, not a language model: {about}", "ready")
        for name, about in SIMULATED.items()
        if simulated
    ]
    choices += [_model_choice(catalog, f"{name}:") for name in catalog.providers]
    return sorted(
        choices,
        key=lambda c: (c.state == RETIRED, c.value not in own, c.state != "ready", not c.state.endswith("running")),
    )


def strategy_menu(plan: Plan | None) -> list[Choice]:
    """The strategies that can fill the partner's seat in the plan's first cell."""
    strategies = list(all_strategies().values())
    if plan:
        cell = plan.cells[0]
        for rehearsed in takewhile(lambda each: each.question.round <= 2, rehearse(plan, cell)):
            asked = rehearsed.question
            if asked.seat != cell.seat and asked.purpose == "decision" and not isinstance(asked.space, Prose):
                fitting = strategies_for(rehearsed.turn)
                strategies = [strategy for strategy in strategies if strategy.name in fitting]
    return [Choice(f"{each.name}:" if each.argument else each.name, each.summary) for each in strategies]
