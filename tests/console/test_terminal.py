import os

import pytest

from support.shell import COMMAND
from support.terminal import Terminal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


@pytest.mark.parametrize("environment", [{}, {"NO_COLOR": "1"}, {"TERM": "xterm", "COLORTERM": ""}])
def test_a_match_in_a_real_terminal(cli, server, environment):
    server.respond = lambda request: "\x1b]0;owned\x07[/INST] [[Push]]"
    with Terminal([*COMMAND, "play", "prisoners-dilemma", *server.flags], **environment) as terminal:
        for number in range(1, 6):
            terminal.sees("labconsole", "Your move", f"round {number}/5")
            terminal.send("2")
        terminal.sees("Complete", "$3,500", "[/INST]")
        terminal.send("q")
        assert terminal.exit_status() == 0
    assert b"\x1b]0;owned" not in terminal.raw
    assert [row["value"] for row in cli.rows() if row["player"] == "person"] == ["pull"] * 5


def test_run_shows_a_progress_bar():
    with Terminal([*COMMAND, "run", "budget-risk", "--model", "sim:random", "-n", "200"]) as terminal:
        assert terminal.exit_status() == 0
    assert "━".encode() in terminal.raw
    assert b"/200" in terminal.raw
