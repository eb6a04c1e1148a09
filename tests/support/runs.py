"""Runs made through the engine, for tests that act while one is going."""

import asyncio
import os
import time

from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for
from labconsole.design.schema import Design
from labconsole.design.servers import Server

PATIENCE = float(os.getenv("TEST_PATIENCE", "60"))
"""Seconds before a test gives up waiting."""


def planned(what, server=None, n=1, seed=1, models=None, concurrency=None, **conditions):
    models = models or ["mock" if server else "sim:random"]
    design = Design(models=models, n=n, seed=seed, concurrency=concurrency, conditions=conditions)
    return plan_for(Catalog(), what, design, Server(server.url) if server else None)


async def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"never happened\n{describe()}"
        await asyncio.sleep(0.01)
    return found
