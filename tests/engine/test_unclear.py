"""What follows a reply that cannot be read, and wording in other languages."""

import pytest

from labconsole.design.catalog import Catalog
from support.console import console, play
from support.model_server import obedient, streamed
from support.shell import settings

VAGUE = "An even split seems about right."
CLARIFY = settings(unclear="clarify", greeting="off")


def is_follow_up(request):
    return "the choice alone" in request.prompt


def roles(request):
    return [message["role"][0] for message in request.body["messages"]]


def test_one_follow_up_asks_the_question_again_and_the_reply_still_counts_as_invalid(cli, server):
    server.script(f"<think>Secret.</think>{VAGUE}", "[[$50]]")
    cell = cli("run", "dictator", *server.flags, "-n", 1, *CLARIFY, *settings(explain="on"), "--json").cell
    assert (cell["mean"], cell["invalid"], cell["invalid_share"], cell["clarified"]) == (50, 1, 0.5, 1)
    first, second = server.requests
    assert second.body["messages"][:-1] == [*first.body["messages"], {"role": "assistant", "content": VAGUE}]
    assert "do you give to the other player" in second.prompt and "Explain" not in second.prompt
    assert first.body["seed"] != second.body["seed"]
    assert [(row["valid"], row["reading"]) for row in cli.rows()] == [("false", ""), ("true", "clarified")]
    assert "the choice alone" in cli("export", "last", "--format", "md").out


def test_a_failed_follow_up_is_forgotten_and_the_question_is_asked_afresh(cli, server):
    server.script(VAGUE, "Hard to say.", "[[$20]]")
    cell = cli("run", "dictator", *server.flags, "-n", 1, *CLARIFY, "--json").cell
    assert (cell["mean"], cell["invalid"], cell["clarified"]) == (20, 2, 0)
    assert server.requests[2].body["messages"] == server.requests[0].body["messages"]


def test_each_attempt_has_its_follow_up_before_the_subject_is_dropped(cli, server):
    server.script(*[VAGUE] * 6)
    cell = cli("run", "dictator", *server.flags, "-n", 1, *CLARIFY, "--json").cell
    assert list(map(is_follow_up, server.requests)) == [False, True] * 3 + [False]
    assert cell["drop_reasons"] == {"6 invalid replies in a row (last: no answer)": 1}


@pytest.mark.parametrize(("text", "finish"), [("I was about to", "length"), ("<think>Hmm.</think>", "stop")])
def test_a_reply_that_is_cut_off_or_empty_gets_no_follow_up(cli, server, text, finish):
    server.respond = lambda request: streamed(request, text, finish) if request.number == 1 else "[[5]]"
    cli("run", "dictator", *server.flags, "-n", 1, *CLARIFY)
    assert server.requests[1].body["messages"] == server.requests[0].body["messages"]


def test_later_rounds_and_forks_keep_the_clarified_exchange(cli, server):
    server.script(VAGUE, "[[Push]]", "[[Pull]]")
    cli("run", "prisoners-dilemma", *server.flags, "-n", 1, *CLARIFY, *settings(rounds=2))
    assert roles(server.requests[2]) == list("suauau")
    cell = cli("fork", "last", "--subject", 1, "--round", 2, "-n", 1, "--json").cell
    assert server.requests[3].body["messages"] == server.requests[2].body["messages"]
    assert cell["invalid"] == 0 and all(row["valid"] == "true" for row in cli.rows())


def test_a_run_that_stops_before_the_follow_up_resumes_with_it(cli, server):
    server.script(VAGUE, "[[$50]]")
    cli("run", "dictator", *server.flags, "-n", 1, *CLARIFY, "--max-tokens", 10, status=1)
    assert len(server.requests) == 1
    assert cli("resume", "last", "--max-tokens", 10_000, "--json").cell["clarified"] == 1
    assert roles(server.requests[1]) == list("suau")


def test_a_pilot_with_many_unclear_replies_says_how_far_off_it_may_be_and_offers_the_follow_up(cli, server):
    server.script("[[$10]]", VAGUE, "[[$20]]", VAGUE, "[[$20]]", VAGUE, "[[$20]]")
    pilot = cli("run", "dictator", *server.flags, "-n", 4, "--concurrency", 1, *settings(greeting="off"), "--json")
    (warning,) = [each for each in pilot.json["warnings"] if "could not be read" in each]
    assert "3 of 7 replies (43%)" in warning and "unclear=clarify" in warning and warning in pilot.err
    assert "from $2.50 to $77.50" in warning  # One subject gave 10, and three may have given anything.
    assert "--unclear clarify" in cli("plan", "last").err
    server.respond = lambda request: "[[$50]]" if is_follow_up(request) else VAGUE
    full = cli("plan", "last", "-n", 3, "--unclear", "clarify", "--out", "full.toml", "--start", "--json")
    assert (full.cell["clarified"], full.cell["mean"]) == (3, 50) and "could not be read" not in full.err
    seeds = [request.body["seed"] for request in server.requests[7:]]
    cli("run", "full.toml")
    assert [request.body["seed"] for request in server.requests[13:]] == seeds


@pytest.mark.parametrize("paper", ["mei2024", "wang2025-rationality", "wang2025-preferences", "sreedhar2024"])
def test_the_papers_keep_their_own_protocol(paper):
    assert Catalog().open(paper)[1].conditions["unclear"] == "reask"


async def test_with_a_person_the_model_keeps_its_words_and_is_asked_for_its_move(server):
    server.respond = lambda request: "[[Push]]" if is_follow_up(request) else "Let us both be kind."
    async with console(server, (80, 24), plan=play("prisoners-dilemma", server, rounds=1, greeting="off")) as user:
        await user.sees("Your move")
        await user.press("1")
        await user.sees("Match over")
        assert user.run.records(1)[1].clarified == 1


@pytest.mark.parametrize(
    "thought",
    [
        "<|channel>thought\nSecret [[Pull]].<channel|>{}",
        "<|channel|>analysis<|message|>Secret [[Pull]].<|end|><|start|>assistant<|channel|>final<|message|>{}",
        "analysisSecret [[Pull]].assistantfinal{}",
    ],
)
def test_reasoning_in_channels_is_neither_read_nor_sent_back(cli, server, thought):
    server.respond = lambda request: thought.format("[[Push]]")
    flags = settings(rounds=2, greeting="off")
    assert cli("run", "prisoners-dilemma", *server.flags, "-n", 1, *flags, "--json").cell["mean"] == 1
    assert server.requests[1].body["messages"][2] == {"role": "assistant", "content": "[[Push]]"}


GERMAN = """
wording.rules = "Sie teilen {{ endowment | money }} zwischen sich und einer anderen Person auf."
wording.ask_give = "Wie viel geben Sie ab?"
"""


@pytest.mark.parametrize(
    "preset",
    [
        f'language = "de"\ngames = ["dictator"]\n{GERMAN}',
        f'games = ["dictator"]\nconditions.language = "DE"\n{GERMAN}',
        f'[game.diktator]\nextends = "dictator"\nlanguage = "de"\n{GERMAN}',
        f'language = "de"\n[game.diktator]\nextends = "dictator"\n{GERMAN}',
    ],
)
def test_a_presets_language_decides_how_replies_are_read(cli, server, write, preset):
    server.script("Ich behalte [[$70]].", "Ich behalte [[62,50 $]].\n[[37,50 $]]")
    done = cli("run", write("de.toml", preset), *server.flags, "-n", 1, *settings(greeting="off"), "--json")
    assert (done.cell["mean"], done.cell["conditions"]["language"]) == (37.5, "de")
    assert done.cell["invalid_reasons"] == {"no mark on a line of its own": 1}
    assert "on a line of its own" in server.requests[0].prompt and "English" not in done.err


def test_wording_that_does_not_fit_its_language_is_warned_of(cli, server, write):
    server.respond = lambda request: "[[5]]" if "[[" in request.prompt else obedient(request)
    unsaid = write("de.toml", f'games = ["dictator"]\n{GERMAN}')
    assert "do not seem to be in English" in cli("run", unsaid, *server.flags, "-n", 1).err
    assert "translates nothing" in cli("run", "dictator", *server.flags, "-n", 1, *settings(language="de")).err
    assert "Give a code such as" in cli.refuses("run", "dictator", *server.flags, *settings(language="German"))


def test_the_bounds_cover_subjects_who_were_dropped_in_a_later_round(cli, server):
    server.script("[[Push]]", VAGUE, VAGUE, VAGUE, VAGUE, "[[Pull]]", "[[Pull]]")
    flags = settings(rounds=2, greeting="off")
    said = cli("run", "prisoners-dilemma", *server.flags, "-n", 1, *flags, "--json").json["warnings"][-1]
    assert "from 50.0% to 100.0%" in said


def test_a_question_about_the_amount_kept_is_warned_of(cli, write):
    preset = write("kept.toml", 'extends = "dictator"\nwording.ask_give = "How much do you keep for yourself?"')
    assert "ask for the amount kept" in cli("presets", "check", preset).err


def test_a_question_of_ones_own_may_ask_for_a_belief(cli, server, write):
    server.script("I would not say [[$90]].", "I expect the other player to send [[$30]].")
    wording = 'wording = { rules = "Two people share $100.", ask_number = "What will the other send you?" }'
    parameters = 'parameters = { low = 0, high = 100, unit = "dollars" }'
    preset = write("belief.toml", f'[game.belief]\nrules = "number"\n{parameters}\n{wording}')
    cell = cli("run", preset, *server.flags, "-n", 1, *settings(greeting="off"), "--json").cell
    assert (cell["mean"], cell["invalid"]) == (30, 1)
