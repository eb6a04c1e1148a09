"""Choosing a model or a partner, which can take a second step."""

import os
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.choice import Choice
from labconsole.design.menus import model_menu, strategy_menu
from labconsole.design.plan import Cell, Plan
from labconsole.design.roster import Roster
from labconsole.design.servers import (
    Server,
    base_url_of,
    key_variable,
    looks_like_an_address,
    provider_name,
    remember_server,
)
from labconsole.errors import UserError
from labconsole.games.registry import all_strategies
from labconsole.models.endpoint import Endpoint
from labconsole.models.keys import checked_key
from labconsole.tui.keys import change_key, keep_key, supply_keys
from labconsole.tui.page import Page

ANOTHER_SERVER = "another server:"
_MOST_REMEMBERED = 30
"""Of one server's models. Its own row lists them all."""
_AGAIN = "Press Esc, and paste its address again to give another key."


async def choose_models(
    page: Page,
    title: str,
    current: str = "",
    several: bool = False,
    own: list[str] | None = None,
    also: Sequence[Choice] = (),
) -> list[str]:
    """`own` are a run's models; with them, the choice is among language models only."""
    console = page.console
    choices = [Choice(label, "used in this run") for label in own or ()]
    choices += model_menu(console.catalog, own is None, console.memory.served)
    choices.insert(1, Choice(ANOTHER_SERVER, "any OpenAI-compatible address; or just paste it above"))
    if several:  # They can enter a tournament.
        choices += [Choice(each.value, f"a strategy: {each.detail}") for each in strategy_menu(None)]
    flagged = console.server.base_url and own is None
    at_the_flag = [Choice(model, f"at {console.server.base_url}") for model in console.models] if flagged else []
    unready = next((index for index, choice in enumerate(choices) if choice.state.startswith("needs")), len(choices))
    listed = [*at_the_flag, *choices[:unready], *also, *choices[unready:]]
    picked = await page.pick_several(title, listed, current, typed=True, several=several)
    known = {choice.value for choice in choices if choice.value.rstrip(":") not in all_strategies()}
    known -= {choice.value for choice in at_the_flag}
    elsewhere = all((spec in known and not spec.startswith("sim:")) or looks_like_an_address(spec) for spec in picked)
    elsewhere = elsewhere or any(choice.value in picked for choice in also)
    completed = [spec for spec in [await _completed(page, spec) for spec in picked] if spec]
    if completed and elsewhere and console.server.base_url:
        console.server = Server(**console.server.waits)
    return completed


async def choose_subjects(page: Page, current: str, several: bool) -> list[str]:
    """The choice holds for what is started next, and is remembered."""
    console = page.console
    if models := await choose_models(page, "Model", current, several):
        console.changes.models = models
        if not console.server.base_url:
            console.memory.models = models
            console.memory.save()
    return models


async def key_for_the_models(page: Page, models: list[str]) -> None:
    console = page.console
    roster = Roster(console.catalog, console.server)
    for model in models:
        roster.subject(model)
    typed = await change_key(page, roster.endpoints)
    if typed is None or typed[0].key_env:
        return
    endpoint, variable = typed  # It needed no key until now.
    if console.server.base_url:
        console.server = replace(console.server, key_env=variable)
    elif endpoint.provider:
        remember_server(endpoint.provider, endpoint.base_url, variable)
        console.catalog = Catalog()
    else:
        raise UserError(f'To use that key, add key_env = "{variable}" to the preset of {endpoint.name}.')


async def choose_opponent(page: Page, plan: Plan, cell: Cell) -> str | None:
    """For a person: a model, or anything else that can play the seat opposite them."""
    others = []
    if len(cell.players) > 1:
        as_partner = structs.replace(plan, cells=[structs.replace(cell, seat=cell.your_seat)])
        others = [Choice(each.value, f"a strategy: {each.detail}") for each in strategy_menu(as_partner)]
        others += [Choice("humans", "draws from the human data")] if cell.humans else []
    return next(iter(await choose_models(page, "Opponent", also=others)), None)


async def choose_partner(page: Page, plan: Plan | None, current: str, person: bool = True) -> str | None:
    choices = [Choice("me", "you, at this keyboard")] if person else []
    choices.append(Choice("humans", "draws from the human data"))
    if plan and "prior_role" in plan.cells[0].conditions:
        choices.append(Choice("none", "no partner: only the model's choice is asked"))
    choices += [
        *strategy_menu(plan),
        Choice("same", "another copy of the same model"),
        *model_menu(page.console.catalog, False, page.console.memory.served),
    ]
    if current and all(choice.value != current for choice in choices):
        choices.insert(0, Choice(current, "the present choice"))
    about = (
        "In a group, type A+B+C to give each seat its own player." if plan and len(plan.cells[0].players) > 2 else ""
    )
    return await _completed(page, await page.pick("Partner", choices, current, typed=True, about=about))


async def _completed(page: Page, spec: str | None) -> str | None:
    """A provider needs a model's name, and some strategies an argument."""
    if spec and (spec == ANOTHER_SERVER or looks_like_an_address(spec)):
        return await _new_server(page, spec)
    if not spec or not spec.endswith(":"):
        return spec
    name = spec[:-1]
    if strategy := all_strategies().get(name):
        rest = await page.ask(name, f"{strategy.summary.capitalize()}. Such as {strategy.argument}")
    elif name == "local":
        rest = await page.ask("Local model", "The path of a .gguf file, or a Hub repository as OWNER/NAME.")
    else:
        roster = Roster(page.console.catalog)
        endpoint = roster.endpoints[roster.subject(f"{spec}any").label]
        rest = (await _from_server(page, endpoint))[0] if await supply_keys(page, [endpoint]) else None
    if rest and not strategy:
        _remember(page, name, [rest])
    return spec + rest if rest else None


async def _new_server(page: Page, address: str) -> str | None:
    console = page.console
    if address == ANOTHER_SERVER:
        about = "Such as http://localhost:8000/v1"
        address = await page.ask("Server address", about, console.server.base_url, base_url_of) or ""
    if not address:
        return None
    url = base_url_of(address)
    name = provider_name(console.catalog, url)
    variable = console.catalog.providers.get(name, {}).get("key_env", "")
    about = "Paste its key, or the name of an environment variable that holds it. "
    about += "Leave it empty to keep the one that it has." if variable else "Leave it empty if it needs none."
    key = await page.ask(f"API key for {url}", about, accept=lambda key: key and checked_key(key), masked=True)
    if key is None:
        return None
    if key in os.environ:
        variable = key
    elif key:
        variable = key_variable(name)
        await keep_key(page, variable, key)
    model, listed = await _from_server(page, Endpoint(name=url, base_url=url, key_env=variable))
    if not model:
        return None
    remember_server(name, url, variable)
    console.catalog = Catalog()
    _remember(page, name, [model, *listed[:_MOST_REMEMBERED]])
    return f"{name}:{model}"


def _remember(page: Page, provider: str, models: list[str]) -> None:
    memory = page.console.memory
    memory.served[provider] = list(dict.fromkeys([*models, *memory.served.get(provider, [])]))[:_MOST_REMEMBERED]
    memory.save()


async def _from_server(page: Page, endpoint: Endpoint) -> tuple[str | None, list[str]]:
    """The model that was chosen, and all that the server listed."""
    names: list[str] = []

    async def listed() -> list[Choice]:
        from labconsole.models.advice import key_remedy
        from labconsole.models.listing import list_models

        try:
            names.extend(await list_models(endpoint))
        except UserError as error:
            raise UserError(str(error).replace(key_remedy(endpoint), _AGAIN)) from None
        return [Choice(name) for name in names]

    about = "Asking the server for its models…"
    return await page.pick(endpoint.title or endpoint.url(), [], about=about, typed=True, more=listed), names
