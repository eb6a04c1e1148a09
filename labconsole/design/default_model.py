"""The model that is used when none is named."""

import os

from labconsole.design.catalog import Catalog
from labconsole.models import keys


def keyed_models(catalog: Catalog) -> list[str]:
    """The model presets whose key is set."""
    ready = []
    for name, fields in catalog.models.items():
        key = (catalog.providers.get(fields.get("provider", ""), {}) | fields).get("key_env")
        if key and keys.key_for(key):
            ready.append(name)
    return ready


def default_model(catalog: Catalog) -> str:
    return os.getenv("LABCONSOLE_MODEL") or next(iter(keyed_models(catalog)), "local")
