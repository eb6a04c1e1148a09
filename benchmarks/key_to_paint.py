"""From a key to its effect on a 140×40 terminal, while 32 subjects stream 50 tokens a second each."""

import random
import time
from statistics import median

import pexpect
from harness import LABCONSOLE, model_server, p95, scratch_home, terminal

with scratch_home() as home, model_server(between_tokens=0.02) as url:
    with open(f"{home}/bench.toml", "w") as preset:
        preset.write('games = ["budget-risk"]\nn = 32\nconcurrency = 32\nconditions.rounds = 60')
    child = terminal([*LABCONSOLE, "--base-url", url, "--model", "bench"])
    for sign, keys in (
        ("cheating", "g"),
        ("filter", "bench\r"),
        ("60 decisions", "s"),
        ("Consistency after round 3", "\x1b[C"),
    ):
        child.expect_exact(sign)
        child.send(keys)
    child.expect(r"subject (\d+) ")
    delays = []
    for _ in range(150):
        subject = int(child.match[1]) % 32 + 1
        pause = time.perf_counter() + random.uniform(0.1, 0.25)
        while time.perf_counter() < pause:
            child.expect([pexpect.TIMEOUT, r"(?s).+"], timeout=0.01)
        # The right arrow follows the next subject, which replaces the whole transcript.
        started = time.perf_counter()
        child.send("\x1b[C")
        child.expect(rf"subject ({subject}) ")
        delays.append((time.perf_counter() - started) * 1000)
    child.close(force=True)
print(f"key to paint: median {median(delays):.0f} ms, 95th percentile {p95(delays):.0f} ms (target: under 50 ms)")


def delay_of(child, key, sign):
    pause = time.perf_counter() + random.uniform(0.1, 0.25)
    while time.perf_counter() < pause:
        child.expect([pexpect.TIMEOUT, r"(?s).+"], timeout=0.01)
    started = time.perf_counter()
    child.send(key)
    child.expect_exact(sign)
    return (time.perf_counter() - started) * 1000


with scratch_home(), model_server(between_tokens=0.02) as url:
    child = terminal([*LABCONSOLE, "play", "budget-risk", "--base-url", url, "--model", "bench"], (200, 55))
    child.expect_exact("Move the point")
    # The sentence over the chart is painted with it.
    delays = [delay_of(child, "\x1b[C" if press // 10 % 2 else "\x1b[D", " pays $") for press in range(5, 105)]
    child.close(force=True)
print(f"an arrow on the budget line at 200×55: median {median(delays):.0f} ms, 95th percentile {p95(delays):.0f} ms")
