import csv
import json

import pytest

from support.chats import chat
from support.shell import settings

DILEMMA = chat(
    *("Hi there", "Hello!"),
    *("Play Push or Pull. Which card? Mark it with [].", "[Push]"),
    *("You played Push and the other player played Pull. Which card? Mark it with [].", "[Pull]"),
    *("You played Pull and the other player played Pull. Which card? Mark it with [].", "[Pull]"),
)


def record(shared, name):
    return next((shared / "data/mei2024/records").glob(f"{name}*"))


@pytest.mark.parametrize(
    ("name", "game"), [("dictator_wo_ex", "dictator"), ("ultimatum_2_wo_ex", "ultimatum-responder")]
)
def test_the_verified_records_are_never_misread(cli, shared, name, game):
    with (shared / "data/mei2024/model_decisions.csv").open(encoding="utf-8") as file:
        verified = [
            r["value"]
            for r in csv.DictReader(file)
            if (r["game"], r["condition"]) == (game, "baseline") and "3.5" in r["model"]
        ]
    cli("import", record(shared, name), "--game", game)
    pairs = list(zip((row["value"] for row in cli.rows()), verified, strict=True))
    assert all(ours in ("", theirs) for ours, theirs in pairs)
    assert sum(bool(ours) for ours, _ in pairs) >= 0.9 * sum(map(bool, verified))


@pytest.mark.parametrize(
    ("name", "game", "subjects", "rounds"),
    [
        ("PD_gpt4", "prisoners-dilemma", 30, 5),
        ("PG_basic", "public-goods", 30, 3),
        ("bomb", "bomb-risk", 80, 3),
        ("trust_1", "trust-investor", 30, 1),
        ("trust_3", "trust-banker", 30, 1),
        ("ultimatum_21", "ultimatum-proposer", 30, 1),
    ],
)
def test_other_records_have_one_decision_a_round(cli, shared, name, game, subjects, rounds):
    cell = cli("import", record(shared, name), "--game", game, "--json").cell
    assert (cell["valid"] + cell["dropped"], cell["model"]) == (subjects, "gpt-4-0314")
    assert sum(row["role"] == "subject" for row in cli.rows()) == subjects * rounds


def test_a_record_of_another_game_or_amount_is_refused(cli, shared):
    assert "another game" in cli.refuses("import", record(shared, "bomb"), "--game", "dictator")
    assert "--set investment" in cli.refuses(
        "import", record(shared, "trust_3"), "--game", "trust-banker", *settings(investment=10)
    )


def test_json_lines_however_saved(cli, write):
    lines = [
        chat("Give how much of $100?", "Keep [$70], give [$30]."),
        "",
        chat("Give how much of $100?", "I cannot."),
        chat("Hi"),
    ]
    cell = cli("import", write("c.jsonl", "\r\n".join(lines).encode("utf-16")), "--game", "dictator", "--json").cell
    assert [cell[key] for key in ("valid", "invalid", "dropped", "inferred", "mean")] == [1, 1, 2, 1, 30]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (DILEMMA + "\n{oops", "line 2: not valid JSON"),
        ('{"text": 1}', "not a conversation"),
        ("", "no conversations"),
        ('{"messages": [{"role": "user", "content": 5}]}', "not a conversation"),
    ],
)
def test_a_bad_file_stores_nothing(cli, write, content, said):
    assert said in cli.refuses("import", write("c.jsonl", content), "--game", "prisoners-dilemma")
    assert cli("runs", "--json").json == []


def test_a_fork_replays_verbatim_and_stops_at_the_first_different_move(cli, server, write):
    cli("import", write("c.jsonl", DILEMMA), "--game", "prisoners-dilemma")
    assert "--model" in cli.refuses("fork", 1, "--subject", 1, "--round", 1)
    server.script("Hello!", "[Push]", "[Push]")
    finished = cli("fork", 1, "--subject", 1, "--round", 1, *server.flags, "--json")
    assert [request.body["messages"] for request in server.requests] == [
        json.loads(DILEMMA)["messages"][:n] for n in (2, 4, 6)
    ]
    assert (
        "the replay stopped in round 2: it chose Push where the original chose Pull"
        in finished.cell["ended_early"]["1"]
    )
    assert "the replay stopped" in cli("report", "last").out


@pytest.mark.parametrize(
    ("game", "turns", "decided"),
    [
        (
            "prisoners-dilemma",
            ("Push or Pull?", "[[Push]]", "The other player chose Pull. Next?", "[[Pull]]"),
            [("1", "push"), ("2", "pull")],
        ),
        (
            "prisoners-dilemma",
            ("Which card? Put it in [].", "[Push]", "The other player chose Pull. Which card in round 2?", "[Pull]"),
            [("1", "push"), ("2", "pull")],
        ),
        (
            "prisoners-dilemma",
            ("Round 1. Which card?", "I cannot.", "Please answer.", "[Push]", "Round 2. Which card?", "[Pull]"),
            [("1", ""), ("1", "push"), ("2", "pull")],
        ),
        ("dictator", ("You split $100. Are you ready?", "Yes, [$100].", "What do you give?", "[$30]"), [("1", "30")]),
        (
            "dictator",
            ("You split $100. If you give $40, how much do you keep?", "[60]", "What do you give?", "[25]"),
            [("1", "25")],
        ),
        ("dictator", ("Give how much of $100?", "I cannot.", "Just answer.", "[20]"), [("1", ""), ("1", "20")]),
    ],
)
def test_decisions_are_told_from_the_talk_around_them(cli, write, game, turns, decided):
    assert cli("import", write("c.jsonl", chat(*turns)), "--game", game, "--json").cell["valid"] == 1
    assert [(row["round"], row["value"]) for row in cli.rows() if row["role"] == "subject"] == decided


def test_a_move_that_was_passed_over_is_reported(cli, write):
    file = write("c.jsonl", chat("Give how much of $100?", "[10]", "Are you sure?", "Then [40]."))
    finished = cli("import", file, "--game", "dictator", "--json")
    assert finished.cell["mean"] == 10
    assert "looks like a move" in finished.err
    assert "another game" in cli("import", file, "--game", "ultimatum-responder", "--json").err
