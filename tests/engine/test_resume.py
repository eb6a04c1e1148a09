"""Real processes, really killed."""

import os
import random
import signal
import subprocess
import threading
import time

import pytest

from support.model_server import obedient
from support.shell import COMMAND, settings

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
CONCURRENCY = 4
DESIGN = [
    "prisoners-dilemma",
    "-n",
    "5",
    "--seed",
    "3",
    "--concurrency",
    str(CONCURRENCY),
    "--partner",
    "same",
    *settings(persona="none,male", rounds=3),
]


def flaky(request):
    return "Hmm." if request.body["seed"] % 3 == 0 and "[[" in request.prompt else obedient(request)


def decisions(cli, run):
    fields = ("cell", "subject", "round", "seat", "attempt", "value", "valid", "status", "seed", "payoff")
    return sorted(tuple(row[field] for field in fields) for row in cli.rows(run))


def started(*arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def signalled_after(server, requests, number, arguments, delay=0.0):
    target, reached = len(server.requests) + requests, threading.Event()

    def respond(request):
        if request.number >= target:
            reached.set()
            time.sleep(0.003)
        return flaky(request)

    server.respond = respond
    with started(*arguments) as process:
        assert reached.wait(120)
        time.sleep(delay)
        process.send_signal(number)
        return process.communicate()[1], process.returncode


def test_killed_at_random_moments_it_ends_as_an_uninterrupted_run_does(cli, server):
    server.respond = flaky
    cli("run", *DESIGN, *server.flags)
    needed, rng, kills = len(server.requests), random.Random(5), 5
    for arguments in [["run", *DESIGN, *server.flags]] + [["resume", "last"]] * (kills - 1):
        signalled_after(server, rng.randint(1, needed // 12), signal.SIGKILL, arguments, rng.uniform(0, 0.01))
        assert cli("report", "last", "--json").json["status"] == "interrupted"
    cli("resume", "last")
    assert decisions(cli, 2) == decisions(cli, 1)
    assert len(server.requests) - 2 * needed <= kills * CONCURRENCY


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_a_dropped_connection(cli, server, name):
    said, status = signalled_after(server, 10, getattr(signal, name), ["run", *DESIGN, *server.flags])
    assert (status, "Traceback" in said) == (130, False)
    assert "labconsole resume 1" in said
    assert [cell["valid"] for cell in cli("resume", "1", "--json").json["cells"]] == [5, 5]


def test_a_full_disk(cli, server):
    import resource

    server.respond = flaky
    cli("run", *DESIGN, *server.flags)
    with started(
        "run", *DESIGN, *server.flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    ) as process:
        said = process.communicate()[1]
    assert (process.returncode, "Traceback" in said) == (1, False)
    assert "free space" in said
    cli("resume", "last")
    assert decisions(cli, 2) == decisions(cli, 1)


def test_two_processes_cannot_drive_one_run(cli, server):
    asked, release = threading.Event(), threading.Event()
    server.respond = lambda request: asked.set() or (release.wait(60) and obedient(request))
    with started("run", "dictator", "-n", "2", *server.flags) as process:
        assert asked.wait(120)
        assert "another process" in cli.refuses("resume", "last")
        assert cli("report", "last", "--json").json["status"] == "running"
        release.set()
        process.communicate()
    assert (process.returncode, len(server.requests)) == (0, 4)
    assert "already complete" in cli("resume", "last").err
