"""Choosing a model or a partner, which can take a second step."""

from labconsole.design.menus import Choice, model_menu, strategy_menu
from labconsole.design.plan import Plan
from labconsole.design.roster import Roster, Server
from labconsole.games.registry import all_strategies
from labconsole.tui.dialogs import Picker
from labconsole.tui.page import Page

ANOTHER_SERVER = "another server:"


async def choose_models(
    page: Page, title: str, current: str = "", several: bool = False, own: list[str] | None = None
) -> list[str]:
    """`own` are a run's models; with them, the choice is among language models only."""
    console = page.console
    choices = [Choice(label, "used in this run") for label in own or ()]
    choices += model_menu(console.catalog, simulated=own is None)
    choices.append(Choice(ANOTHER_SERVER, "any OpenAI-compatible address"))
    if several:  # They can enter a tournament.
        choices += [Choice(each.value, f"a strategy: {each.detail}") for each in strategy_menu(None)]
    picked = await console.push_screen_wait(Picker(title, choices, current, typed=True, several=several)) or []
    known = {choice.value for choice in choices if choice.value.rstrip(":") not in all_strategies()}
    if picked and all(spec in known and not spec.startswith(("sim:", ANOTHER_SERVER)) for spec in picked):
        console.server = Server(**console.server.waits) if console.server.base_url else console.server
    completed = [await _completed(page, spec) for spec in picked]
    return [spec for spec in completed if spec]


async def choose_partner(page: Page, plan: Plan | None, current: str, person: bool = True) -> str | None:
    choices = [Choice("me", "you, at this keyboard")] if person else []
    choices.append(Choice("humans", "draws from the human data"))
    if plan and "prior_role" in plan.cells[0].conditions:
        choices.append(Choice("none", "no partner: only the model's choice is asked"))
    choices += [
        *strategy_menu(plan),
        Choice("same", "another copy of the same model"),
        *model_menu(page.console.catalog, False),
    ]
    if current and all(choice.value != current for choice in choices):
        choices.insert(0, Choice(current, "the present choice"))
    about = (
        "In a group, type A+B+C to give each seat its own player." if plan and len(plan.cells[0].players) > 2 else ""
    )
    return await _completed(page, await page.pick("Partner", choices, current, typed=True, about=about))


async def _completed(page: Page, spec: str | None) -> str | None:
    """A provider needs a model's name, and some strategies an argument."""
    if not spec or not spec.endswith(":"):
        return spec
    console, name = page.console, spec[:-1]
    if spec == ANOTHER_SERVER:
        url = await page.ask("Server address", "Such as http://localhost:8000/v1", console.server.base_url, Server)
        about = "The environment variable that holds its key. Leave it empty to send no key."
        variable = await page.ask("Key", about, accept=lambda typed: Server(key_env=typed)) if url else None
        if not url or variable is None:
            return None
        server = Server(url, variable, **console.server.waits)
        model = await _from_server(page, Roster(console.catalog, server), "any")
        console.server = server if model else console.server
        return model
    if strategy := all_strategies().get(name):
        rest = await page.ask(name, f"{strategy.summary.capitalize()}. Such as {strategy.argument}")
    elif name == "local":
        rest = await page.ask("Local model", "The path of a .gguf file, or a Hub repository as OWNER/NAME.")
    else:
        rest = await _from_server(page, Roster(console.catalog), f"{spec}any")
    return spec + rest if rest else None


async def _from_server(page: Page, roster: Roster, spec: str) -> str | None:
    endpoint = roster.endpoints[roster.subject(spec).label]

    async def listed() -> list[Choice]:
        from labconsole.models.listing import list_models

        return [Choice(name) for name in await list_models(endpoint)]

    return await page.pick(
        endpoint.title or endpoint.url(), [], about="Asking the server for its models…", typed=True, more=listed
    )
