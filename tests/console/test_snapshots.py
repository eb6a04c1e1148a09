"""The main screens as text. UPDATE_SNAPSHOTS=1 rewrites them; read the diff before committing it."""

import os
from pathlib import Path

import pytest

from labconsole.design.schema import Design
from support.console import console
from support.runs import planned, until

SCREENS = {
    "home": (None, "", "Enter plays"),
    "setup": (None, "f", "about 6 requests"),
    "overview": (("framing-demo", {"n": 12}), "", "95% interval"),
    "picker": (None, "g", "esc cancel"),
    "match": (("prisoners-dilemma", {"partner": "me"}), "", "Your move"),
    "pilot": (("dictator", {"n": 12}), "", "Complete"),
    "budget": (("budget-risk", {"n": 3}), "", "Complete"),
    "study": (("two-agents-demo", {}), "", "Complete"),
    "results": (("framing-demo", {"n": 12}), "r", "Treatments"),
    "fork": (("prisoners-dilemma", {}), "f", "What changes"),
}


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, size):
    run, key, sign = SCREENS[name]
    path = Path(__file__).with_name("snapshots") / f"{name}-{size[0]}x{size[1]}.txt"
    async with console(size=size, changes=Design(seed=1), plan=run and planned(run[0], **run[1])) as user:
        if key:
            await user.sees("Complete" if run else "Play")
            await user.press(key)
        await user.sees(sign)
        if os.getenv("UPDATE_SNAPSHOTS"):
            await user.pilot.pause(1.5)
            path.parent.mkdir(exist_ok=True)
            path.write_text(user.screen + "\n", encoding="utf-8")
        assert await until(lambda: user.screen + "\n" == path.read_text(encoding="utf-8"), lambda: user.screen)
