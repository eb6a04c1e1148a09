"""The students' page, in real Chromium at a small phone's size."""

import asyncio
import re
import signal

from aiohttp import web

from labconsole.classroom import gate
from support.browser import chromium, needs_chromium
from support.classroom import (
    CODE,
    OPENSSH,
    classroom,
    join,
    needs_openssh,
    on_screen,
    phone,
    ports_of,
    serving,
    start,
)
from support.runs import until
from support.terminal import Terminal

pytestmark = needs_chromium
BLIND = '[[activity]]\ngame = "prisoners-dilemma"\nmode = "blind"\nset = { rounds = 2 }\n'


async def test_a_phone_joins_by_the_qr_codes_link_plays_and_loads_nothing_else(server, cli):
    async with classroom(server, "dictator") as doors, chromium() as browser:
        ann = await browser.open(doors.link)
        await ann.join("ann", code="")
        await ann.sees("Welcome, ann")
        assert CODE not in ann.page.url
        await start(doors, "dictator", "alone")
        await ann.sees("How much")
        assert await ann.page.get_by_role("textbox").get_attribute("inputmode") in ("numeric", "decimal")
        assert (await ann.page.get_by_role("button", name="Send").bounding_box())["height"] >= 48
        await ann.send("101")
        await until(lambda: any('"rejected"' in frame for frame in ann.frames))
        assert "$100" in await ann.page.inner_text("#error")
        await ann.send("30")
        await ann.sees("You chose $30 (amount given). You earned $70")
        await doors.room.reveal()
        await ann.sees("the class $30.00", "people $25.86")
        assert "class" in await ann.page.get_by_role("img").first.get_attribute("alt")
        assert not await ann.overflows()
        assert [url for url in ann.requested if not url.startswith("data:")] == [f"{doors.url}/"]
        assert ann.complaints == []
    assert [row["value"] for row in cli.rows() if row["source"] == "person"] == ["30"]


async def test_the_keyboard_alone_is_enough_and_a_screen_reader_finds_every_control(server):
    async with classroom(server, conditions={"rounds": 1}) as doors, chromium() as browser:
        ann = await browser.open(doors.url, is_mobile=False, has_touch=False)
        keys = ann.page.keyboard
        await ann.sees("Join the class")
        for typed in ("ann", CODE):
            await keys.press("Tab")
            await keys.type(typed)
        await keys.press("Enter")
        await ann.sees("Welcome, ann")
        await start(doors, "prisoners-dilemma", "model")
        await ann.sees("What do you choose?")
        assert "What do you choose?" in await ann.page.evaluate("document.activeElement.innerText")
        heard = await ann.page.locator("main").aria_snapshot()
        assert re.search(r"form .*What do you choose\?.*button .Push \$400.*button .Pull \$700", heard, re.S), heard
        for key in ("Tab", "Tab", "Enter"):
            await keys.press(key)
        await ann.sees("You chose Pull")


async def test_a_reload_and_a_lost_connection_keep_the_seat_and_it_moves_between_the_doors(server, monkeypatch):
    monkeypatch.setattr(gate, "PIN_PAUSE", 0.01)
    async with classroom(server, headless=True) as doors, chromium() as browser:
        ann = await browser.student(doors.url, "ann")
        await ann.tap("Pull")
        await ann.sees("Round 2 of 5")
        await ann.page.reload()
        await ann.sees("Round 2 of 5")
        doors.web.lobby.close()
        await ann.sees("Your seat is kept")
        await until(lambda: doors.room.present)
        await ann.page.wait_for_function("() => !document.body.innerText.includes('Not connected')")
        await ann.tap("Push")
        await ann.sees("Round 3 of 5")

        pin, laptop = await ann.pin(), await join(doors, "ann")
        laptop.send(f"{pin}\r")
        await laptop.sees("Round 3 of 5")
        await ann.sees("Your seat was opened somewhere else")
        laptop.send("2")
        await laptop.sees("Round 4 of 5")

        await ann.tap("Come back")
        await ann.join("ann")
        await ann.page.get_by_label("Your PIN").fill(pin)
        await ann.tap("Join")
        await ann.sees("Round 4 of 5")
        await laptop.sees("somewhere else")
        assert len(doors.room.students) == 1


async def test_a_question_below_long_rules_is_pointed_to(server):
    async with classroom(server, "public-goods-punishment", headless=True) as doors, chromium() as browser:
        ann = await browser.student(doors.url, "ann")
        await ann.page.get_by_text("Your move ↓").tap()
        await ann.page.get_by_text("Your move ↓").wait_for(state="hidden")
        assert (await ann.page.get_by_role("button", name="Send").bounding_box())["y"] < 640 - 48


async def test_a_decimal_comma_is_read_where_the_phone_writes_one(server):
    async with classroom(server, "dictator", headless=True) as doors, chromium() as browser:
        ann = await browser.open(doors.link, locale="de-DE")
        await ann.join("ann", code="")
        await ann.send("12,5")
        await ann.sees("You chose $12.50")


async def test_names_and_messages_stay_text(server):
    markup = '<img src=x onerror="document.title=1"><b>hi</b>'
    async with classroom(server, conditions={"rounds": 1, "chat": 1}) as doors, chromium() as browser:
        ann, eve = await browser.student(doors.url, "<i>ann</i>"), await phone(doors, "eve")
        await start(doors, "prisoners-dilemma", "classmate", model_beside=False)
        await until(lambda: any(student.turn for student in doors.room.present))
        if doors.room.known("ianni").turn:
            await ann.send("Hello")
        await eve.answer(markup)
        await ann.sees("<img src=x onerror=", "<b>hi</b>", "ianni")
        assert await ann.page.locator("img, b, i").count() == 0


async def test_a_half_typed_number_is_not_carried_into_the_next_activity(server):
    async with classroom(server, "dictator") as doors, chromium() as browser:
        ann, bob = await browser.student(doors.url, "ann"), await join(doors, "bob")
        await start(doors, "dictator", "alone")
        await ann.page.get_by_role("textbox").fill("3")
        await bob.sees("How much")
        bob.send("3")
        await bob.sees("3█")
        await start(doors, "dictator", "alone", endowment=50)
        await ann.sees("$50")
        await ann.page.get_by_role("textbox").press_sequentially("5")
        await ann.tap("Send")
        await bob.sees("$50")
        bob.send("5\r")
        for student in (ann, bob):
            await student.sees("You chose $5 (amount given). You earned $45")


async def test_another_site_can_neither_connect_nor_frame_the_page(server):
    async with classroom(server, headless=True) as doors, chromium() as browser:

        async def elsewhere(request):
            return web.Response(text=f'<iframe src="{doors.url}/"></iframe>', content_type="text/html")

        listener = await asyncio.get_running_loop().create_server(web.Server(elsewhere), "127.0.0.1", 0)
        ann = await browser.student(doors.url, "ann")
        other = await ann.page.context.new_page()
        await other.goto(f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/")
        outcome = await other.evaluate(
            """url => new Promise(settle => Object.assign(new WebSocket(url),
                {onopen: () => settle("opened"), onerror: () => settle("refused")}))""",
            f"ws://127.0.0.1:{doors.web.port}/seat",
        )
        assert outcome == "refused"
        assert "labconsole" not in await other.frames[1].content()
        assert await ann.page.context.cookies() == []
        listener.close()


@needs_openssh
async def test_browsers_and_openssh_share_a_blind_match_that_is_killed_in_mid_round(server, cli, write):
    server.respond = lambda request: "As a language model, [[Push]]"
    async with chromium() as browser:
        with serving("--lesson", write("blind.toml", BLIND), *server.flags, "--port", 0, "--code", CODE) as teacher:
            web_port, ssh_port = await ports_of(teacher)
            names = ("ann", "bob", "cyd")
            ann, bob, cyd = tabs = [await browser.student(f"http://127.0.0.1:{web_port}", name) for name in names]
            openssh = [*OPENSSH, "-p", str(ssh_port), "dee@127.0.0.1"]
            with Terminal(openssh) as dee:
                await on_screen(dee, "password", send=f"{CODE}\r")
                await on_screen(dee, "Welcome, dee")
                pin = re.search(r"PIN (\d+)", dee.screen)[1]
                await on_screen(teacher, "4 students", send="n")
                for tab in tabs:
                    await tab.tap("Push")
                await on_screen(dee, "Round 1 of 2", send="1")
                await on_screen(dee, "Round 2 of 2", send="2")
                await on_screen(dee, "You chose Pull")
                await ann.sees("Round 2 of 2")
                await ann.tap("Pull")
                await ann.sees("You chose Pull")
                teacher.process.kill(signal.SIGKILL)
                await ann.sees("Not connected. Your seat is kept.")

        with serving("--resume", "last") as teacher:
            assert await ports_of(teacher) == [web_port, ssh_port]
            await on_screen(teacher, "3 students", "2 of 4 still to move")
            await ann.sees("You chose Pull. Waiting for the other players")
            with Terminal(openssh) as dee:
                await on_screen(dee, "password", send=f"{CODE}\r")
                await on_screen(dee, "is taken", send=f"{pin}\r")
                await on_screen(dee, "You chose Pull. Waiting for the other players")
                for tab in (bob, cyd):
                    await tab.page.wait_for_function("() => !document.body.innerText.includes('Not connected')")
                    await tab.tap("Push")
                for tab in tabs:
                    await tab.tap("The model")
                    await tab.sees("You guessed: model")
                await on_screen(dee, "Who was your partner?", send="2")
                await on_screen(dee, "You guessed: model")
                sent = "".join(frame for tab in tabs for frame in tab.frames) + dee.raw.decode(errors="replace")
                assert "language model" not in sent and "mock" not in sent
                await on_screen(teacher, "✓ dee", send="n")
                await on_screen(teacher, "2 of 4 guessed right")
                await on_screen(dee, "Your partner was")
                await ann.sees("Your partner was")
    rows = [row for row in cli.rows("last", "--nicknames") if row["nickname"]]
    assert {(row["nickname"], row["value"], row["source"]) for row in rows if row["round"] == "2"} == {
        ("ann", "pull", "person"),
        ("bob", "push", "person"),
        ("cyd", "push", "person"),
        ("dee", "pull", "person"),
    }
    assert len(rows) == 8
