"""Real Chromium, at a small phone's size."""

import re
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

from support.classroom import CODE
from support.runs import PATIENCE

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


class Tab:
    def __init__(self, page):
        self.page, self.requested, self.frames, self.complaints = page, [], [], []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame)))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.complaints.append(said.text))

    async def text(self):
        return await self.page.inner_text("body")

    async def sees(self, *phrases):
        try:
            await self.page.wait_for_function(
                "phrases => phrases.every(phrase => document.body.innerText.includes(phrase))", arg=phrases, polling=50
            )
        except Exception as error:
            raise AssertionError(f"{phrases}\n{await self.text()}") from error

    async def join(self, nickname, code=CODE):
        await self.page.get_by_label("Nickname").fill(nickname)
        if code:
            await self.page.get_by_label("Code from the teacher's screen").fill(code)
        await self.tap("Join")

    async def tap(self, name):
        await self.page.get_by_role("button", name=re.compile(f"^{name}")).tap()

    async def send(self, typed):
        await self.page.locator("#ask").get_by_role("textbox").fill(typed)
        await self.tap("Send")

    async def pin(self):
        return (await self.page.inner_text("#who")).split()[-1]

    async def overflows(self):
        return await self.page.evaluate("document.documentElement.scrollWidth") > PHONE["viewport"]["width"]


class Browser:
    def __init__(self, browser):
        self._browser = browser

    async def open(self, url, **options):
        """On a phone of its own."""
        tab = Tab(await (await self._browser.new_context(**PHONE | options)).new_page())
        await tab.page.goto(url)
        return tab

    async def student(self, url, nickname):
        tab = await self.open(url)
        await tab.join(nickname)
        await tab.sees("PIN")
        return tab


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=[_ONLY_LOOPBACK])
        try:
            yield Browser(browser)
        finally:
            await browser.close()
