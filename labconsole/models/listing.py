"""Asking a server which models it has."""

import httpx

from labconsole.errors import UserError
from labconsole.models.endpoint import Endpoint, on_this_machine


async def list_models(endpoint: Endpoint) -> list[str]:
    endpoint.require_ready()
    url = f"{endpoint.url()}/models"
    headers = endpoint.headers(endpoint.key())
    if endpoint.provider == "anthropic":
        headers |= {"x-api-key": endpoint.key(), "anthropic-version": "2023-06-01"}
    try:
        async with httpx.AsyncClient(timeout=10, trust_env=not on_this_machine(url)) as client:
            response = await client.get(url, headers=headers)
    except httpx.HTTPError:
        raise UserError(f"Cannot reach {endpoint.url()}. Start the server, or check its address.") from None
    if response.status_code in (401, 403):
        raise UserError(f"{endpoint.url()} refused the key. Check {endpoint.key_env or '--api-key-env'}.")
    try:
        return sorted(str(model["id"]).removeprefix("models/") for model in response.json()["data"] or [])
    except (ValueError, KeyError, TypeError):
        raise UserError(
            f"{url} gave no list of models (HTTP {response.status_code}). Type the model's name instead."
        ) from None
