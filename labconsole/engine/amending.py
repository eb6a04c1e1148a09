"""The few things about a stopped run that may change before it is resumed. None is a condition."""

import msgspec
from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.expand import check_caps
from labconsole.design.families import with_retirement
from labconsole.design.servers import Server
from labconsole.errors import UserError
from labconsole.runs.locks import driving
from labconsole.runs.run import Run


def amend_plan(
    run: Run,
    catalog: Catalog,
    concurrency: int | None,
    max_cost: float | None,
    max_tokens: int | None,
    server: Server | None = None,
) -> None:
    plan, server = run.plan, server or Server()
    before = msgspec.json.encode(plan)
    plan.concurrency = concurrency or plan.concurrency
    plan.design.max_cost = max_cost or plan.design.max_cost
    plan.design.max_total_tokens = max_tokens or plan.design.max_total_tokens
    check_caps(plan)
    remote = {label: endpoint for label, endpoint in plan.endpoints.items() if not endpoint.local}
    if (server.base_url or server.key_env) and len({endpoint.url() for endpoint in remote.values()}) != 1:
        raise UserError(f"Run {run.id} does not use exactly one server, so --base-url and --api-key-env cannot apply.")
    for label, endpoint in remote.items():
        if server.base_url and server.base_url.rstrip("/") != endpoint.url():
            # The old server's key does not follow to the new one.
            endpoint = structs.replace(endpoint, base_url=server.base_url.rstrip("/"), base_url_env="", key_env="")
        plan.endpoints[label] = structs.replace(
            with_retirement(catalog, endpoint), key_env=server.key_env or endpoint.key_env, **server.waits
        )
    if msgspec.json.encode(plan) != before:
        with driving(run.database.path, run.id):
            run.save_plan()
