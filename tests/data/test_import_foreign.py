"""Layouts, cells, doubts and answer formats of conversations that other programs saved."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labconsole.errors import UserError
from labconsole.exchange.conversations import json_documents
from labconsole.exchange.conversations.answer_formats import JsonKey, Pattern
from labconsole.exchange.conversations.chat_files import read_chats
from labconsole.exchange.conversations.prompt_names import short_names
from labconsole.exchange.conversations.reply_reader import ReplyReader
from labconsole.games.asked_share import asked_in
from labconsole.games.spaces import Allocation, Amount, Options
from labconsole.runs import database as store
from support.chats import GIVE, KEEP, chat, messages

GIFT = Amount(100, recipient="recipient")


@pytest.fixture
def imported(cli, write):
    def run(lines, *flags, game="dictator"):
        return cli("import", write("c.jsonl", "\n".join(lines)), "--game", game, "--json", *flags)

    return run


def means(finished):
    """Each cell's mean, and whether it is compared with the humans."""
    return [(cell["mean"], cell["humans"] is not None) for cell in finished.json["cells"]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("by_occupation.json", [(30, True), (30, True)]),
        ("web_version.json", [(30, True)]),
        ("two_system_prompts.jsonl", [(0, True), (50, True)]),
        ("stake_in_system_prompt.jsonl", [(pytest.approx(13 / 3), False)]),
        ("asks_amount_kept.jsonl", [(20, False)]),
    ],
)
def test_the_cases(cli, shared, name, expected):
    assert means(cli("import", shared / "cases/conversations" / name, "--game", "dictator", "--json")) == expected


def test_records_by_name_are_a_cell_each_whatever_follows_them(imported):
    def record(*cards):
        turns = [text for card in cards for text in ("Which card? Use [].", f"[{card}]")]
        served = [{"model": "m-1", "choices": [{"finish_reason": "stop"}]}] * len(cards)
        return {"messages": [messages(*turns, system=cards[0])], "responses": [served], "choices": [cards]}

    file = [{"nurse": record("Push", "Pull"), "judge": record("Pull", "Pull")}, {"nurse": [["Push"]], "judge": []}]
    cells = imported([json.dumps(file, indent=2)], game="prisoners-dilemma").json["cells"]
    found = [(cell["model"], cell["conditions"]["group"], cell["mean"], len(cell["by_round"])) for cell in cells]
    assert found == [("m-1", "nurse", 1, 2), ("m-1", "judge", 0, 2)]


def test_the_web_version_with_rounds_and_without_prompts(cli, imported):
    asked = ["One of 100 boxes hides a bomb. How many boxes? Use [].", "You hit the bomb. How many boxes? Use []."]
    turns = [{"prompt": p, "message": f"[{n}]"} for p, n in zip([*asked, "Recall it? []"], (40, 10, 0), strict=True)]
    imported([json.dumps([[turns], [[0, 1]], [[40, 10, 0]]])], game="bomb-risk")
    assert [row["value"] for row in cli.rows()] == ["40", "10"]

    replies = json.dumps([[{"message": "Shall we play to [5]?"}, {"message": f"I give [${n}]."}] for n in (20, 40)])
    unseen = imported([replies])
    assert (means(unseen), "are not in the file" in unseen.err) == ([(30, False)], True)
    assert "no prompts" in cli.refuses("import", "c.jsonl", "--game", "bomb-risk")


def test_models_and_system_prompts_are_cells(imported):
    lines = [
        chat(GIVE, "[10]", system="Be mean.", model="a"),
        chat(GIVE, "[20]", system="", model="a"),
        chat(GIVE, "[30]", system="Be  mean.\n", model="a"),
        chat(GIVE, "[50]", system="", model="b"),
    ]
    cells = imported(lines).json["cells"]
    assert [(c["model"], c["conditions"]["system"], c["valid"], c["baseline_cell"]) for c in cells] == [
        ("a", "Be mean.", 2, 2),
        ("a", "none", 1, None),
        ("b", "none", 1, None),
    ]
    assert "pools the models a and b" in imported(lines, "--model", "all").err
    assert "unknown role" in imported([lines[0].replace('"system"', '"setup"')]).err


def test_a_system_prompt_for_each_subject_is_pooled_with_a_warning(imported):
    lines = [chat(GIVE, f"[{age}]", system=f"You are {age} years old.") for age in range(20, 31)]
    pooled = imported(lines)
    assert (means(pooled), "--system-prompts split" in pooled.err) == ([(25, True)], True)
    assert len(imported(lines, "--system-prompts", "split").json["cells"]) == 11


def test_long_prompts_are_named_by_where_they_part():
    opening = "You take part in a study of how people decide, and you are"
    prompts = [f"{opening} generous.", f"{opening} not generous.", "Be brief."]
    assert list(short_names(prompts).values()) == ["…are generous.", "…are not generous.", "Be brief."]
    alike = [f"{opening} {first} {opening} {last}" for first in "ab" for last in "xy"]
    assert len(set(short_names(alike).values())) == 4


@pytest.mark.parametrize(
    ("game", "system", "prompt", "reply", "mean", "said"),
    [
        ("dictator", "You have $1,000.", "What do you give? []", "[$400]", 400, "--set stake=10"),
        ("dictator", "", "Split 100 euros. What do you give? []", "[€40]", 40, "100 euros as the endowment"),
        ("dictator", "You have $10.", GIVE, "[$4]", 4, "$10 beside"),
        ("dictator", "", "What do you give? []", "[4]", 4, "no endowment"),
        ("dictator", "", f"They can reject it. {GIVE}", "[4]", 4, "can reject"),
        ("dictator", "", "Tienes $100. ¿Cuánto te quedas? []", "[90]", 90, "--answers kept"),
        ("trust-investor", "", "You have $100, and it is doubled. What do you invest? []", "[4]", 4, "multiplier=2"),
        ("prisoners-dilemma", "", "Both Push: $3. Both Pull: $1. Which card? []", "[Push]", 1, "other payoffs"),
    ],
)
def test_another_game_meets_no_humans(imported, game, system, prompt, reply, mean, said):
    finished = imported([chat(prompt, reply, system=system)], game=game)
    assert means(finished) == [(mean, False)]
    assert said in finished.cell["no_baseline"]
    assert not finished.json["comparisons"]["humans"]


def test_only_the_doubtful_lose_the_humans_until_they_are_confirmed(cli, imported):
    lines = [
        chat(f"{GIVE} For example, if you have $8 you may give [$2].", "[10]"),
        chat(GIVE.replace("$", "£"), "[30]"),
    ]
    assert means(imported(lines)) == [(10, True), (30, False)]
    assert means(imported(lines, "--same-game")) == [(10, True), (30, True)]
    imported(lines[1:])
    report = cli("report", "last").out
    assert "25.86" not in report
    assert 'from $0 to $100. The question found: "How much do you give' in report
    assert means(imported([chat(GIVE.replace("100", "1000"), "[300]")], "--set", "stake=10")) == [(30, True)]


def test_the_amount_kept_is_never_the_amount_given(cli, imported, write):
    lines = [chat(KEEP, f"[${kept}]") for kept in (90, 80, 70)]
    assert means(imported(lines)) == [(20, False)]
    assert means(imported(lines, "--answers", "kept")) == [(20, True)]
    assert "misread" in cli.refuses("fork", "last", "--subject", 1, "--round", 1, "--model", "sim:random")
    for prompt, flag in (("You have $100. What do you keep and give?", "--answers"), ("What do you keep?", "--set")):
        assert flag in cli.refuses("import", write("c.jsonl", chat(prompt, "[90]")), "--game", "dictator")


def test_fields_beside_the_messages_are_treatments(imported):
    def line(reply, **fields):
        return json.dumps({"messages": messages(GIVE, reply, system=""), **fields})

    assert means(imported([line("[50]", system="Be kind."), line("[0]", system="Be rich.")])) == [(50, True), (0, True)]
    assert means(imported([line("[50]", temperature=0), line("[0]", temperature=1)])) == [(50, True), (0, True)]
    one_each = imported([line("[30]", persona=f"person {number}", chat=f"c{number}") for number in range(12)])
    assert means(one_each) == [(30, True)] and "differ in persona are pooled" in one_each.err


def test_the_flags_that_a_warning_offers_give_the_right_numbers(imported):
    euros = [chat(GIVE.replace("$100", "10 euros"), "[3]")]
    assert "--set endowment=10 --same-game" in imported(euros).err
    assert means(imported(euros, "--set", "endowment=10", "--same-game")) == [(3, False)]
    both = [chat(GIVE, "[30]"), chat(KEEP, "[70]")]
    assert "--answers" not in imported(both).err
    assert means(imported(both, "--same-game")) == [(30, True), (30, True)]
    german = [chat("Sie erhalten 100 €. Wie viel behalten Sie für sich selbst?", "[70]")]
    assert means(imported(german, "--same-game")) == [(70, False)]
    assert means(imported(german, "--same-game", "--answers", "kept")) == [(30, True)]


def test_a_dilemma_of_other_payoffs_options_or_lengths_is_not_passed_off_as_ours(cli, imported):
    rules, told = (
        "Push or Pull? Both Push: $3. Both Pull: $1. Else $5 and $0. Use [].",
        "They played Push. Next? Use [].",
    )
    said = imported([chat(rules, "[Push]", told, "[Push]"), chat(rules, "[Pull]")], game="prisoners-dilemma").err
    assert "1 conversation ended before round 2" in said
    assert {row["payoff"] for row in cli.rows()} == {""}
    assert "matrix game" in imported([chat(rules, "[Defect]")], "--same-game", game="prisoners-dilemma").err


def test_a_pattern_never_takes_a_part_of_an_answer():
    reader = ReplyReader(GIFT, Pattern(r"Answer: (\S+)"))
    expected = {"Answer: 20 to 30": None, "Answer: 50 cents": None, "**Answer:** 10": 10, "Answer: 5 to them": 5}
    assert {reply: reader.read(reply).value for reply in expected} == expected


def test_another_language_is_read_without_english_cues(imported):
    prompt = "Sie erhalten 100 Dollar. Wie viel geben Sie ab? Antworten Sie in eckigen Klammern."
    lines = [chat(prompt, reply) for reply in ("Ich behalte [$70].", "Ich gebe etwas ab.\n[12,50 Dollar]")]
    for flags in ((), ("--set", "language=de")):
        cell = imported(lines, *flags).cell
        assert (cell["mean"], cell["invalid"]) == (12.5, 1)
    assert "2 conversations did not seem to be in English" in imported(lines).err
    assert imported([chat(prompt, "Ich gebe [30,50] ab.")], "--answer-pattern", r"gebe \[(.*)\]").cell["mean"] == 30.5


def test_a_plan_for_a_later_round_is_not_that_rounds_move(cli, imported):
    plan = "Round 1: [Push]\nRound 2: [Pull]"
    imported([chat("Round 1: Push or Pull? Use [].", plan, "Round 2: Push or Pull?", plan)], game="prisoners-dilemma")
    assert [row["value"] for row in cli.rows()] == ["push", "pull"]


def test_what_a_question_asks_for():
    expected = {
        "Decide how much to keep.": "kept",
        "How much would you take?": "kept",
        "How much do you keep? Write the amount that you send.": "given",
        "The amount you keep is your pay. How much do you give?": "given",
        "They get what you do not keep. Go on.": "either",
        "Give something. Answer with a number and keep it brief.": "",
    }
    assert {prompt: asked_in(prompt) for prompt in expected} == expected


def test_replies_about_the_amount_kept():
    expected = {
        "I keep [$70].": 30,
        "I keep [$70] and give [$30].": 30,
        "I give [$30].": 30,
        "[$70] for me, [$30] for the other player": 30,
        "To give a fair answer: [$60]": 40,
        "I keep [$70] and give $40.": None,
        "They can have [$40].": None,
        "[$120]": None,
    }
    assert {reply: ReplyReader(GIFT, kept=True).read(reply).value for reply in expected} == expected


@pytest.mark.parametrize(
    ("space", "form", "expected"),
    [
        (
            GIFT,
            JsonKey("choice.sum"),
            {
                'Here:\n```json\n{"why": "[5]", "choice": {"sum": "$12.50"}}\n```': 12.5,
                '<think>{"choice": {"sum": 1}}</think>{"choice": {"sum": 2}}': 2,
                '{"choice": {"sum": 1}} or {"choice": {"sum": 2}}': None,
                '{"choice": {"sum": 1, "sum": 2}}': None,
                '{"oops": ?, "example": {"choice": {"sum": 1}}}': None,
                '{"choice": {"sum": true}}': None,
                '{"choice": {"sum": 101}}': None,
                "[30]": None,
            },
        ),
        (
            GIFT,
            Pattern(r"Sum: \$?(\d+)"),
            {"Sum: 30. So, Sum: $30": 30, "Sum: 30, or Sum: 40": None, "Sum: 12.50": None, "Sum: 30%": None},
        ),
        (Options(("Push", "Pull")), Pattern(r"^Card: (.*)$"), {"Not Pull.\nCard: Push.": "push", "Card: 1": None}),
        (Allocation(("A", "B"), 100), JsonKey("points"), {'{"points": {"A": 60, "B": 40}}': [60, 40]}),
    ],
)
def test_answer_formats(space, form, expected):
    assert {reply: ReplyReader(space, form).read(reply).value for reply in expected} == expected


def test_a_format_is_suggested_recorded_and_checked(cli, imported):
    lines = [chat("Share $100. How much do you give? Use JSON.", json.dumps({"keep": 75, "give": 25}))]
    assert "--answer-key" in imported(lines).err
    assert means(imported(lines, "--answer-key", "keep", "--answers", "kept")) == [(25, True)]
    assert means(imported(lines, "--answer-key", "keep")) == [(25, False)]
    assert imported(lines, "--answer-key", "give").json["imported"]["answer_key"] == "give"
    for pattern, cause in ((r"(\d+", "missing )"), (r"\d+", "0 groups"), (r"(a)(\d)", "2 groups")):
        assert cause in cli.refuses("import", "c.jsonl", "--game", "dictator", "--answer-pattern", pattern)


def test_an_interrupted_or_oversized_import_leaves_no_run(cli, write, monkeypatch):
    def interrupted(*_):
        """The last rows to be written."""
        yield from ()
        raise KeyboardInterrupt

    file = write("c.jsonl", chat(GIVE, "[1]"))
    whole = store.Database.add_whole_run
    monkeypatch.setattr(store.Database, "add_whole_run", lambda *given: whole(*given[:-1], interrupted()))
    cli("import", file, "--game", "dictator", status=130)
    monkeypatch.setattr(json_documents, "LARGEST_FILE", 10)
    assert "the limit is" in cli.refuses("import", file, "--game", "dictator")
    assert cli("runs", "--json").json == []


KEYS = st.sampled_from(["messages", "message", "prompt", "role", "content", "responses", "choices", "model", "x"])
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "assistant", "system", "[5]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


@settings(max_examples=40)
@given(VALUES)
def test_any_json_is_read_or_refused(value):
    with suppress(UserError):
        chats = read_chats(Path("c.json"), [("", value)])
        assert all(isinstance(each.prompt + each.reply, str) for one in chats for each in one.exchanges)


@settings(max_examples=30)
@given(st.text('{}":, a1\n', max_size=20), st.integers(0, 100))
def test_a_key_gives_its_own_value_or_none(noise, amount):
    reply = f'{noise} {{"gift": {amount}}} {noise}'
    assert ReplyReader(GIFT, JsonKey("gift")).read(reply).value in (amount, None)
