"""Drives the console through Textual's Pilot, and reads its screen as text."""

import re
from contextlib import asynccontextmanager

from textual import events

from labconsole import paths
from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for_play
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.tui.app import Console
from support.runs import until


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def run(self):
        return self.app.screen.run

    def position_of(self, phrase):
        return next((line.index(phrase), y) for y, line in enumerate(self.screen.split("\n")) if phrase in line)

    async def sees(self, *phrases):
        await until(lambda: all(phrase in self.screen for phrase in phrases), lambda: f"{phrases}\n{self.screen}")

    async def reads(self, *sentences):
        """Also where they run over several lines of one box."""
        await until(
            lambda: all(sentence in self.prose for sentence in sentences), lambda: f"{sentences}\n{self.screen}"
        )

    @property
    def prose(self):
        boxes = {}
        for line in self.screen.split("\n"):
            for part in re.finditer(r"(?:^|│)([^│]*)", line):
                boxes.setdefault(part.start(), []).append(part[1].strip(" ▐▏"))
        return "\n".join(" ".join(" ".join(lines).split()) for lines in boxes.values())

    async def burst(self, *keys):
        """As a quick typist or a script sends them: each is there before the one before has had its effect."""
        for key in keys:
            self.app.post_message(
                events.Key({" ": "space", "/": "slash"}.get(key, key), key if len(key) == 1 else None)
            )
        await self.pilot.pause()

    async def is_told(self, phrase):
        await until(
            lambda: any(phrase in note.message for note in self.app._notifications),
            lambda: str(list(self.app._notifications)),
        )

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def enter(self, text):
        await self.pilot.press(*text, "enter")

    async def change(self, label, typed):
        """Sets a row of the form on screen."""
        form = self.app.screen.query_one("Form")
        if label not in [field.label for field in form.fields]:
            await self.press("a")
            await self.sees("Setup")
            await until(lambda: label in [field.label for field in form.fields])
        form.highlighted = [field.label for field in form.fields].index(label)
        await self.press("enter")
        await self.sees("esc cancel")
        await self.enter(typed)


@asynccontextmanager
async def console(server=None, size=(140, 40), database=None, changes=None, **start):
    changes = changes or Design(models=["mock"] if server else ["sim:random"], seed=1)
    app = Console(database or paths.default_database(), changes, Server(server.url if server else ""), **start)
    async with app.run_test(size=size) as pilot:
        yield User(pilot)


def play(game, server, **conditions):
    return plan_for_play(Catalog(), game, Design(models=["mock"], seed=1, conditions=conditions), Server(server.url))
