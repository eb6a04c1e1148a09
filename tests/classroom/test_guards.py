"""What a student is refused, tried with a real SSH client against the class's own server."""

import asyncio
import random
import sys
import time

import asyncssh
import pytest

from labconsole.classroom import student_app, view
from labconsole.classroom.settings import LARGEST_TERMINAL
from labconsole.errors import UserError
from support.classroom import classroom, connect, join
from support.runs import until


@pytest.fixture
async def door(server, monkeypatch):
    monkeypatch.setattr(student_app, "PIN_PAUSE", 0.01)
    async with classroom(server, headless=True, max_students=3) as opened:
        yield opened


async def test_defaults_are_loopback_a_random_code_and_a_lasting_host_key(server, home):
    seen = []
    for _ in range(2):
        async with classroom(server, code=None) as door:
            seen.append((door.code, door.key.get_fingerprint()))
            assert [socket.getsockname()[0] for socket in door._listener.sockets] == ["127.0.0.1"]
    assert (seen[0][0] != seen[1][0], seen[0][1] == seen[1][1]) == (True, True)
    assert (home / "data/classroom_host_key").stat().st_mode & 0o077 == 0


async def test_a_port_in_use(door, server):
    with pytest.raises(UserError, match="Choose another --port"):
        async with classroom(server, port=door.port):
            pass
    assert [row.id for row in door.room.run.database.runs()] == [door.room.run.id]


async def test_wrong_codes_are_slowed_and_lock_nobody_out(door):
    started = time.monotonic()
    guesses = await asyncio.gather(*(connect(door, "eve", f"guess{n}") for n in range(25)), return_exceptions=True)
    assert all(isinstance(guess, asyncssh.PermissionDenied) for guess in guesses)
    assert time.monotonic() - started >= 1
    await (await join(door, "ann")).sees("Round 1 of 5")


async def test_no_command_file_transfer_or_forwarding(door, server, home):
    attempts = [
        lambda link: link.create_process("touch ran"),
        lambda link: link.start_sftp_client(),
        lambda link: link.open_connection("127.0.0.1", door.port),
        lambda link: link.open_unix_connection(str(home / "socket")),
        lambda link: link.forward_remote_port("127.0.0.1", 0, "127.0.0.1", door.port),
    ]
    for attempt in attempts:
        async with connect(door, "eve") as link:
            with pytest.raises((asyncssh.ChannelOpenError, asyncssh.ChannelListenError)):
                await attempt(link)
    async with connect(door, "eve") as link:
        assert "needs a terminal" in (await link.run()).stdout
        with pytest.raises(asyncssh.ChannelOpenError):
            await link.create_process(term_type="xterm")
    assert not (home / "ran").exists()


async def test_a_seat_needs_its_pin(door):
    ann = await join(door, "ann")
    await ann.sees("Round 1 of 5")
    ann.send("2")
    await ann.sees("Round 2 of 5")
    pin = ann.pin
    ann.connection.abort()
    thief = await join(door, "ANN")
    await thief.sees("is taken")
    thief.send("1\r2\r3\r")
    await thief.sees("Ask the teacher to unlock the seat, or")
    assert pin.encode() not in thief.raw
    back = await join(door, "ann")
    back.send(f"{pin}\r")
    await back.sees("Round 2 of 5", "you chose Pull")
    door.room.known("ann").pin = ""
    await (await join(door, "ann")).sees("Round 2 of 5")
    await back.sees("another terminal")


async def test_nicknames_and_terminals_are_bounded_and_the_class_can_be_full(door):
    await join(door, "[b]=Zoë<script>" + "x" * 300, size=(5000, 5000))
    (student,) = door.room.present
    assert (student.nickname, student.terminal.terminal_size) == ("bZoëscriptxxxxxx", LARGEST_TERMINAL)
    for name in "bc":
        await join(door, name)
    await (await join(door, "d")).sees("The class is full")


async def test_keys_of_the_console_and_noise_do_nothing(door, home):
    output = sys.stdout
    ann, eve = await join(door, "ann"), await join(door, "eve")
    noise = bytes(byte for byte in random.Random(1).randbytes(50_000) if byte not in b"q\x03\x04\x11")
    eve.send(b"\x10screenshot\r\x1aaxwe?\x1b[<0;1;1M\x1b[200~" + noise)
    eve.process.change_terminal_size(1, 1)
    ann.send("1")
    await ann.sees("Round 2 of 5")
    assert not list(home.glob("*.svg"))
    assert (len(door.room.present), door.room.lesson.notice, sys.stdout) == (2, "", output)


async def test_a_client_that_stops_reading_holds_up_nobody(door):
    stuck, ann = await join(door, "stuck"), await join(door, "ann")
    stuck.connection._transport.pause_reading()
    for number in range(1, 4):
        stuck.send("r1")
        await ann.sees(f"Round {number} of 5")
        ann.send("1")
    await ann.sees("Round 4 of 5")
    assert door.room.lesson.notice == ""


async def test_a_broken_screen_shows_no_traceback_and_spares_the_others(door, monkeypatch):
    ann, bob = await join(door, "ann"), await join(door, "bob")
    drawn = view.View.lines
    monkeypatch.setattr(
        view.View, "lines", lambda self, who, *size: 1 / 0 if who.nickname == "bob" else drawn(self, who, *size)
    )
    for laptop in (ann, bob):
        laptop.send("1")
    await bob.sees("Something went wrong")
    await ann.sees("Round 2 of 5")
    assert b"ZeroDivision" not in bob.raw
    assert "ZeroDivision" in door.room.lesson.notice


async def test_an_idle_screen_sends_nothing(door, server):
    ann = await join(door, "ann")
    await until(lambda: server.requests and "q leave" in ann.screen and "Round 1" in ann.screen)
    await asyncio.sleep(0.5)
    sent = len(ann.raw)
    await asyncio.sleep(1)
    assert len(ann.raw) == sent


def test_a_class_is_not_labelled_with_a_presentation_that_students_never_see(cli):
    flags = ("--headless", "--port", 0, "--model", "sim:random", "--set", "option_order=reversed")
    assert "A class cannot have `option_order`" in cli.refuses("serve", "--game", "stag-hunt", *flags)
