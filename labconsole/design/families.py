"""Gives a model the facts of the families that its name matches."""

from datetime import date
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.schema import converted
from labconsole.models.endpoint import Endpoint
from labconsole.models.facts import Facts

RETIREMENT = ("ends", "successor", "answered_by")
_GATHERED = ("ignores", "unconfirmed")
_OF_A_PROVIDER = (*Facts.__struct_fields__, "always", "with_sampling", "effort_field", "prices")


def provider_at(catalog: Catalog, url: str) -> str:
    """The hosted provider whose address this is. A port on this machine says nothing of what serves it."""
    for name, fields in catalog.providers.items():
        own = fields.get("base_url", "")
        if own.startswith("https") and urlsplit(own).netloc == urlsplit(url).netloc:
            return name
    return ""


def with_facts(catalog: Catalog, endpoint: Endpoint, own: set[str]) -> Endpoint:
    """Later families go over earlier ones, and what its presets set (`own`) over all. Lists of parameters add up."""
    if endpoint.refuses is None:
        endpoint = structs.replace(endpoint, refuses=endpoint.ignores)
    provider, layers = endpoint.provider, []
    if not provider and (provider := provider_at(catalog, endpoint.url())):
        layers.append({key: value for key, value in catalog.providers[provider].items() if key in _OF_A_PROVIDER})
    endpoint = _overlaid(endpoint, layers + _families(catalog, endpoint.name, provider), own)
    if endpoint.answered_by and endpoint.has_ended(date.today()):
        return _overlaid(endpoint, _families(catalog, endpoint.answered_by, provider), own | set(RETIREMENT))
    return endpoint


def _families(catalog: Catalog, name: str, provider: str) -> list[dict[str, Any]]:
    found = []
    for fields in catalog.families.values():
        # Behind an unknown server, such as a gateway, the name alone decides.
        served_there = not provider or provider in fields.get("providers", [provider])
        if served_there and any(fnmatchcase(name.lower(), pattern.lower()) for pattern in fields.get("match", [])):
            found.append({key: value for key, value in fields.items() if key in Facts.__struct_fields__})
    return found


def _overlaid(endpoint: Endpoint, layers: list[dict[str, Any]], own: set[str]) -> Endpoint:
    for layer in layers:
        typed = converted(layer, Endpoint)
        changes = {key: getattr(typed, key) for key in layer if key not in own}
        for key in _GATHERED:
            changes[key] = list(dict.fromkeys(getattr(endpoint, key) + getattr(typed, key)))
        endpoint = structs.replace(endpoint, **changes)
    return endpoint


def with_retirement(catalog: Catalog, endpoint: Endpoint) -> Endpoint:
    """A stored model may have been retired since. Nothing that changes its requests is touched."""
    current = with_facts(catalog, endpoint, set())
    return structs.replace(endpoint, **{key: getattr(current, key) for key in RETIREMENT})
