import pytest

from support.shell import settings


def reciprocating(request):
    return "[[Pull]]" if "other player chose Pull" in request.prompt else "[[Push]]"


@pytest.fixture
def parent(cli, server):
    server.respond = reciprocating
    cli("run", "prisoners-dilemma", *server.flags, "-n", 2, "--partner", "always-cooperate")
    server.requests.clear()
    return cli("export", "1", "--format", "jsonl").out


def test_a_changed_move_beside_its_control(cli, server, parent):
    summary = cli(
        "fork", 1, "--subject", 2, "--round", 3, "-n", 4, "--partner-move", "pull", "--control", "--json"
    ).json
    assert [cell["branch"]["summary"] for cell in summary["cells"]] == [
        "after the partner's Push in round 2: Push in 4 of 4",
        "after the partner's Pull in round 2: Push in 0 of 4",
    ]
    assert summary["comparisons"]["baseline"][0]["test"]["difference"] == -1
    assert [(cell["valid"], cell["intervened"], cell["turing"]) for cell in summary["cells"]] == [(4, 0, None)] * 2
    assert (
        len({request.body["seed"] for request in server.requests}) == len(server.requests) == summary["requests"] == 24
    )
    changed = [row for row in cli.rows() if (row["cell"], row["subject"], row["round"]) == ("2", "1", "2")]
    assert [(row["value"], row["payoff"], row["inherited"]) for row in changed] == [
        ("push", "0", "true"),
        ("pull", "700", "true"),
    ]
    assert cli("export", "1", "--format", "jsonl").out == parent


def test_an_unchanged_fork_sends_the_parents_history(cli, server):
    cli("run", "budget-risk", *server.flags, "-n", 2, "--concurrency", 1, *settings(rounds=4))
    cli("fork", "last", "--subject", 2, "--round", 3, "--model", "other-model", "--base-url", server.url)
    assert server.requests[8].body["messages"] == server.requests[6].body["messages"]
    assert server.requests[8].body["model"] == "other-model"
    assert [row["return_a"] for row in cli.rows(2)] == [row["return_a"] for row in cli.rows(1)[4:]]


def test_a_message_and_a_fork_of_a_fork(cli, server, parent):
    assert cli("fork", 1, "--subject", 1, "--round", 2, "--message", "Trust me", "--json").cell["analysed"] == 1
    assert 'message: "Trust me"' in server.requests[0].prompt
    cli("fork", 2, "--subject", 1, "--round", 5)
    assert server.requests[-1].body["messages"] == server.requests[-2].body["messages"]


def test_changing_a_first_movers_move_asks_the_second_mover_again(cli, server):
    cli("run", "ultimatum", *server.flags, "-n", 1, "--partner", "fixed:40", *settings(seat="responder", rounds=3))
    server.requests.clear()
    cli("fork", 1, "--subject", 1, "--round", 3, "--partner-move", 5)
    assert "Round 2 of 3. The Proposer offers you $5 " in server.requests[0].prompt
    assert [row["value"] for row in cli.rows() if row["role"] == "partner"] == ["40", "5", "40"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--subject", 9, "--round", 2], "no subject 9"),
        (["--subject", 1, "--round", 6], "rounds 1 to 5"),
        (["--subject", 1, "--round", 1, "--partner-move", "pull"], "--round 2 or later"),
        (["--subject", 1, "--round", 2, "--partner-move", "shove"], "Push or Pull"),
        (["--subject", 1, "--round", 2, "--cell", 2], "no cell 2"),
    ],
)
def test_an_impossible_fork_makes_no_run(cli, parent, flags, said):
    assert said in cli.refuses("fork", 1, *flags)
    assert len(cli("runs", "--json").json) == 1
