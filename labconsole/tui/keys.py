"""Typing an API key. It is masked, and kept until the console ends or, on request, in the system keyring."""

import asyncio
from collections.abc import Iterable

from labconsole.design.choice import Choice
from labconsole.design.servers import key_variable, provider_name
from labconsole.errors import UserError
from labconsole.models import keys
from labconsole.models.endpoint import Endpoint
from labconsole.tui.page import Page

_KEEPING = [
    Choice("until I quit", "it is written nowhere"),
    Choice("in the system keyring", "it is there next time, in the shell too"),
]


async def keep_key(page: Page, variable: str, key: str) -> None:
    keys.hold(variable, key)
    if await page.pick("Keep the key", _KEEPING) == _KEEPING[1].value:
        try:
            await asyncio.to_thread(keys.save, variable)
        except UserError as error:
            page.console.warn(str(error))


async def type_key(page: Page, endpoint: Endpoint) -> str:
    """The variable that now holds it; empty if none was typed."""
    variable = endpoint.key_env or key_variable(provider_name(page.console.catalog, endpoint.url()))
    saved = keys.is_saved(variable)
    about = f"Paste or type the key. It is sent only to {endpoint.url()}."
    if saved:
        about += " Leave it empty to remove the saved one from the keyring."
    title = f"API key for {endpoint.title or endpoint.name}"
    typed = await page.ask(title, about, accept=lambda key: (saved and not key) or keys.checked_key(key), masked=True)
    if typed == "":
        await asyncio.to_thread(keys.forget, variable)
        page.notify("The key was removed from the keyring.")
    elif typed:
        await keep_key(page, variable, typed)
    return variable if typed else ""


async def supply_keys(page: Page, endpoints: Iterable[Endpoint]) -> bool:
    """Asks for those that are missing. False if the user would rather not."""
    for endpoint in endpoints:
        if endpoint.missing() == [endpoint.key_env] and not await type_key(page, endpoint):
            return False
        endpoint.require_ready()
    return True


async def change_key(page: Page, endpoints: dict[str, Endpoint]) -> tuple[Endpoint, str] | None:
    """The endpoint whose key was typed, and the variable that holds it."""
    remote = {label: endpoint for label, endpoint in endpoints.items() if not endpoint.local}
    if not remote:
        raise UserError("This model needs no key. Choose one that does, and its key is asked for.")
    choices = [Choice(label, endpoint.title) for label, endpoint in remote.items()]
    label = await page.pick("Whose key?", choices) if len(choices) > 1 else choices[0].value
    variable = await type_key(page, remote[label]) if label else ""
    return (remote[label], variable) if label and variable else None
