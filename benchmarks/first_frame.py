"""From starting the process to the first frame in a terminal, against a bare Textual app."""

import sys
import time
from statistics import median

from harness import LABCONSOLE, scratch_home, terminal

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("first frame")

Bare().run()
"""


def seconds_until(command, sign):
    started = time.perf_counter()
    child = terminal(command)
    child.expect_exact(sign)
    seconds = time.perf_counter() - started
    child.close(force=True)
    return seconds


def ratio(sign):
    """Pair by pair, since a shared machine changes speed from one second to the next."""
    pairs = [
        (seconds_until([sys.executable, "-c", BARE], "first frame"), seconds_until(LABCONSOLE, sign)) for _ in range(11)
    ]
    bare, ours = map(median, zip(*pairs, strict=True))
    return f"bare app {bare:.2f} s; labconsole {ours:.2f} s; {median(second / first for first, second in pairs):.2f}×"


with scratch_home():
    # The console's frame counts only once it lists the games, and any unfinished match.
    print(f"a new user: {ratio('cheating pays')} (target: at most 1.6×)")
    unfinished = terminal([*LABCONSOLE, "play", "prisoners-dilemma", "--model", "sim:random"])
    unfinished.expect_exact("round 1/5")
    unfinished.send("q")
    unfinished.expect_exact("is saved")
    print(f"with an unfinished match: {ratio('Continue')}")
