"""Planning anew from what a run stored, so that its presets need not be at hand."""

import copy

import msgspec

from labconsole import paths
from labconsole.design.catalog import Catalog
from labconsole.design.plan import Plan


def stored_scope(plan: Plan, catalog: Catalog) -> Catalog:
    """The catalog, with the plan's games, personas and models in place of any of those names."""
    scope = copy.copy(catalog)
    scope.games, scope.personas = catalog.games | plan.games, catalog.personas | plan.personas
    scope.origins = dict.fromkeys(plan.games, paths.bundled("presets")) | catalog.origins
    scope.models = catalog.models | {label: msgspec.to_builtins(endpoint) for label, endpoint in plan.endpoints.items()}
    return scope
