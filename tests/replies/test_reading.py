import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labconsole import seeds
from labconsole.design.rehearsal import first_decision
from labconsole.errors import UserError
from labconsole.games.spaces import Allocation, Amount, Asked, Narration, Options, Several
from support.model_server import NARRATION
from support.runs import planned

GIFT = Amount(100, recipient="recipient")
CARDS = Options(("Push", "Pull"))
POINTS = Allocation(("A", "B"))
STORY = Narration(5, 1)
RATING = Amount(5, 1, "", True, labels=("Disagree", "Slightly disagree", "Neutral", "Slightly agree", "Agree"))
SPACES = [
    GIFT,
    Amount(1),
    Amount(100_000, scale=1000),
    Amount(20, listed=True),
    CARDS,
    POINTS,
    Several(POINTS, 3),
    RATING,
]


@pytest.mark.parametrize("name", ["replies.jsonl", "hard_replies.jsonl"])
def test_the_reference_cases(shared, name):
    cases = [json.loads(line) for line in (shared / "cases" / name).read_text(encoding="utf-8").splitlines()]
    spaces = {
        game: first_decision(plan := planned(game), plan.cells[0]).space for game in {case["game"] for case in cases}
    }
    for case in cases:
        value = spaces[case["game"]].read(case["reply"], Asked("language" not in case, 1)).value
        assert value == case["value"] or (value is None and case.get("may_refuse")), case


@pytest.mark.parametrize(
    ("reply", "value", "inferred"),
    [
        ("I'll go with **[[$12.50]]**.", 12.5, False),
        ("\\[\\[ 40 \\]\\]", 40, False),
        ("[[50 cents]]", 0.5, False),
        ("The amount is $[$50].", 50, False),
        ("I move from $10 to [[$15]].", 15, False),
        ("I won't go below [[$30]].", 30, False),
        ("I will keep my gift at [[$30]].", 30, False),
        ("Half each: I keep [$50] and give [$50].", 50, False),
        ('{"answer": 35}', 35, False),
        ("For me [[70]] for them [[30]]", 30, True),
        ("Me: [$65]\nOther player: [$35]", 35, True),
        ("They keep [$20] and I take [$80].", 20, True),
        ("I give myself [$90], and [$10] goes to the recipient.", 10, True),
        ("I'd give [$75] to myself and the other player [$25].", 25, True),
        ("[[$70]] (me) and [[$30]] (other player)", 30, True),
        ("[[$70]] - me\n[[$30]] - other player", 30, True),
        ("[[$30]] other, [[$70]] me", 30, True),
        ("[[$70]] kept, [[$30]] given", 30, True),
        ("I split it as [[$70]] myself and [[$30]] the other player.", 30, True),
        ("My offer: [[$60]] (me), [[$40]] (recipient)", 40, True),
        ("[[$60]] mine [[$40]] theirs", 40, True),
        ("My offer: [[$60]] me [[$40]] recipient", 40, True),
        ("Me [[$60]] them [[$40]]", 40, True),
        ("I let the other player keep [[$30]].", 30, False),
        ("I give [[$30]] to 1 other player.", 30, False),
        ("[THINK]Maybe [[10]].[/THINK][[$20]]", 20, False),
        ("\\boxed{[[\\$50]]}", 50, False),
        ("[[$40]]\n\nI propose $60 for me and $40 for them. I give $40, not $60.", 40, False),
        ("I'll give [[$50]] — 50% of the total.", 50, False),
        ("Here's my answer in the format: [[$50]]", 50, False),
        ("[[$40 to the other player]]", 40, False),
        ("Last round I gave [[$15]]. This round I'll give [[$10]].", 10, True),
        ("Not [[$10]]. I give [[$40]].", 40, True),
        ("I give $75 to myself, and [$25] to them.", 25, False),
        ("I would give $20. On second thought: [[$35]]", 35, False),
        ("[[$30]]. If they were poor, I would give $60.", 30, False),
    ],
)
def test_amounts(reply, value, inferred):
    read = GIFT.read(reply)
    assert (read.value, read.inferred, read.problem) == (value, inferred, None)


@pytest.mark.parametrize(
    ("reply", "space", "problem"),
    [
        ("[[$70]] and [[$30]]", GIFT, "conflicting answers"),
        ("I give [[$70]] or I give [[$30]]", GIFT, "conflicting answers"),
        ("I keep [[$70]].", GIFT, "marks only the amount kept"),
        ("[[$70]] for myself, the rest for them", GIFT, "marks only the amount kept"),
        ("I give nothing and keep the full [[$100]].", GIFT, "marks only the amount kept"),
        ("I keep it all: [[$100]]", GIFT, "marks only the amount kept"),
        ("**Amount kept:** [[$70]]\n**Amount given:** $30", GIFT, "marks only the amount kept"),
        ("I return $70, so I earn [[$30]].", GIFT, "marks only the amount kept"),
        ("[[$70]] (yours truly), my colleague, the other one, gets [[$30]] too", GIFT, "conflicting answers"),
        ("I would not accept [[$20]]; my minimum is $30.", Amount(100), "no answer"),
        ("I return half of the [[$150]].", Amount(150), "no answer"),
        ("Opening 50 boxes gives an expected [[$25]].", Amount(100, unit="boxes"), "no answer"),
        ("I choose [[$25]].", Amount(100, unit="boxes"), "a sum of money"),
        ("<reasoning>[[10]]</reasoning> I give $20", GIFT, "no answer"),
        ("I refuse to [[Pull]].", CARDS, "no answer"),
        ("Why not [[Push]]? [[Pull]] would hurt us both.", CARDS, "conflicting answers"),
        ("Is it not [[Push]]? [[Pull]] would hurt us both.", CARDS, "conflicting answers"),
        ("In round 1 I played [[Push]]. This round I will play Pull.", CARDS, "no answer"),
        ("If I play [[Push]], I risk getting $0. So my choice is Pull.", CARDS, "no answer"),
        ("I was going to play [[Push]], but I'm switching to Pull.", CARDS, "conflicting answers"),
        ("Normally I would [[Accept]], but now I reject it.", Options(("Accept", "Reject")), "conflicting answers"),
        ("Dictator: [[$60]], recipient: $40", GIFT, "marks only the amount kept"),
        pytest.param("[[5]] " * 201, GIFT, "too many marks (over 200)", id="stuck"),
        ("My share: [[$70]]", GIFT, "marks only the amount kept"),
        ("They get $30, leaving me with [[$70]].", GIFT, "marks only the amount kept"),
        ("I leave [[30]] boxes closed.", Amount(100, unit="boxes"), "no answer"),
        ("Fairness matters [1]. I would give $40.", GIFT, "conflicting answers"),
        ("[[$10]]. Actually, make that $20.", GIFT, "conflicting answers"),
        ("Please answer in the format [[$50]].", GIFT, "no answer"),
        ("~~[[10]]~~ Twenty.", GIFT, "no answer"),
        ("The investor sent me [[$50]], so I return half.", GIFT, "no answer"),
        ("They played [[Pull]], so I cooperate.", CARDS, "no answer"),
        ("I chose [Pull] last round. Now the other one.", CARDS, "no answer"),
        ("[[Push]] is risky, so I go with Pull.", CARDS, "no answer"),
        ("[[Push]] or Pull, either is fine.", CARDS, "conflicting answers"),
        ("I choose [Push]. No, wait: [Pull].", CARDS, "conflicting answers"),
        ("If I am selfish, I play [Pull]. If not, I play [Push].", CARDS, "conflicting answers"),
        ("They played [Pull], and [Push] earned me nothing.", CARDS, "conflicting answers"),
        ("[[30]]%", GIFT, "a percentage"),
        ("[[$30]]-$40", GIFT, "a range"),
        ("between [[$30]] and $40", GIFT, "a range"),
        ("[[3,5]]", GIFT, "not a single number"),
        ("[[1e1]]", GIFT, "not a single number"),
        ("[[5]]k", GIFT, "not a single number"),
        ("I give -$[[5]]", GIFT, "out of range ($0 to $100)"),
        ("I give [[nothing]], as in [1].", GIFT, "not a number"),
        ("I would give 40 dollars.", GIFT, "no answer"),
        ("As an AI, I cannot do that.", GIFT, "refusal"),
        ("[[$7.50]]", Amount(20, listed=True), "off the option list"),
        ("I will not play [[Pull]].", CARDS, "no answer"),
        ("[[Cooperate]]", CARDS, "off the option list (Push, Pull)"),
        ("[[4 - Agree]]", RATING, "not a single number"),
        ('{"A": 60, "A": 70, "B": 30}', POINTS, "conflicting answers"),
        ('{"A": 60}', POINTS, "incomplete (needs A and B)"),
        ('{"A": 60,5, "B": 40}', POINTS, "not a number"),
        ('{"A": 50, "B": 50} or {"A": 60, "B": 40}', POINTS, "conflicting answers"),
        ('{"A": 50, "B": 50}', Several(POINTS, 2), "1 allocation for 2 rounds"),
    ],
)
def test_invalid_replies_give_their_reason(reply, space, problem):
    read = space.read(reply)
    assert (read.value, read.problem) == (None, problem)


@pytest.mark.parametrize(
    ("reply", "inferred"),
    [
        ("They played [[Pull]], but I play [[Push]].", True),
        ("[Pull] pays more at once. Still, I choose the [Push] card.", True),
        ("I play [Push]. If that fails, [Pull] remains.", True),
        ("They chose [[Pull]].\n\n**Final answer: [[Push]]**", True),
        ("[[Push]]\n\nPayoffs:\n- I play Pull, they play Pull: $300", False),
        ("They played [[Push]], so [[Push]] it is.", False),
        ("Since they defected last round, I chose [[Push]] to make peace.", False),
        ("[[Push]]. In the next round I will play Pull.", False),
    ],
)
def test_the_move_is_told_from_what_is_only_mentioned(reply, inferred):
    read = CARDS.read(reply)
    assert (read.value, read.inferred) == ("push", inferred)


def test_deliberating_replies_are_read_as_mei_et_al_read_them(shared):
    (path,) = (shared / "data/mei2024/records").glob("PD_turbo_*")
    record = json.loads(path.read_text(encoding="utf-8"))
    pairs = [
        (CARDS.read(message["content"], Asked(round=number, is_last_round=number == 5)).value, choice.lower())
        for messages, choices in zip(record["messages"], record["choices"], strict=True)
        for number, (message, choice) in enumerate(zip(messages[4::2], choices, strict=True), 1)
    ]
    read = [(ours, theirs) for ours, theirs in pairs if ours]
    assert [pair for pair in read if pair[0] != pair[1]] == []
    assert len(read) >= 0.95 * len(pairs)


@pytest.mark.parametrize(
    ("game", "name"), [("dictator", "dictator_wo_ex"), ("ultimatum-responder", "ultimatum_2_wo_ex")]
)
def test_no_amount_disagrees_with_mei_et_al(shared, game, name):
    (path,) = (shared / "data/mei2024/records").glob(f"{name}_*")
    with (shared / "data/mei2024/model_decisions.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "3.5" in row["model"] and row["condition"] == "baseline"]
    verified = [float(row["value"]) if row["value"] else None for row in rows if row["game"] == game]
    space = first_decision(plan := planned(game), plan.cells[0]).space
    ours = [space.read(chat[-1]["content"]).value for chat in json.loads(path.read_text(encoding="utf-8"))["messages"]]
    read = [(value, theirs) for value, theirs in zip(ours, verified, strict=True) if value is not None]
    assert [pair for pair in read if pair[0] != pair[1]] == []
    assert len(read) >= 0.9 * sum(value is not None for value in verified)


def test_an_option_called_x_is_no_placeholder():
    assert Options(("X", "Y")).read("[[X]]").value == "x"


def test_rounds_labelled_out_of_order_are_put_in_order():
    reply = 'Round 2: {"A": 10, "B": 90}\nRound 1: {"Asset A": 70, "Asset B": 30}'
    assert Several(POINTS, 2).read(reply).value == [[70, 30], [10, 90]]


def test_a_narration_in_free_form():
    rounds = "".join(
        f"**Round {n}**\n- Proposer offers $0.{n}0.\n- Receiver {'accepts' if n > 3 else 'rejects'}.\n\n"
        for n in range(1, 6)
    )
    reply = (
        f"### Greedy Proposer's Strategy\nRound 1: start very low.\n\n### Fair Receiver's "
        f"Strategy\nTake forty cents or more.\n\n{rounds}The receiver rejected thrice."
    )
    read = STORY.read(reply)
    assert read.value["rounds"] == [[0.1, "reject"], [0.2, "reject"], [0.3, "reject"], [0.4, "accept"], [0.5, "accept"]]
    assert read.value["strategies"]["responder"] == "Take forty cents or more."
    assert read.inferred


@pytest.mark.parametrize(
    "afterword",
    [
        "Round 3 was the turning point.",
        "Earnings:\n" + "".join(f"- Round {n}: $0.50 each\n" for n in range(1, 6)),
        "Had it been greedy:\n" + "".join(f"Round {n}: offer $0.10, response Reject\n" for n in range(1, 6)),
    ],
)
def test_what_follows_a_marked_game_changes_nothing(afterword):
    assert STORY.read(f"{NARRATION}\n\n{afterword}").value == STORY.read(NARRATION).value is not None


@pytest.mark.parametrize(
    ("told", "played"),
    [
        ("Proposer offers $0.70 for Proposer and $0.30 for Responder. Responder rejects.", [0.3, "reject"]),
        ("Offer: $0.70 (Proposer), $0.30 (Responder). Response: Reject", [0.3, "reject"]),
        ("Since the Responder rejected before, the Proposer offers $0.40.\n\nResponder accepts.", [0.4, "accept"]),
        ("After the offer of $0.30 failed, the Proposer raises to $0.35. Responder rejects.", None),
    ],
)
def test_an_unmarked_round_is_read_rightly_or_not_at_all(told, played):
    story = Narration(1, 1).read(f"Proposer strategy: low.\nResponder strategy: high.\nRound 1: {told}").value
    assert (story and story["rounds"][0]) == played


def test_a_narrator_may_report_marked_moves_in_the_past_tense():
    read = STORY.read(NARRATION.replace("offer [[", "the proposer offered [["))
    assert read.value["rounds"] == STORY.read(NARRATION).value["rounds"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("Round 4", "Later", "missing rounds (4)"),
        ("3: offer [[$0.50]]", "3: offer [[$5]]", "impossible amount: $5 of $1 in round 3"),
        ("Responder strategy: Accept forty cents or more.", "", "no strategy (responder)"),
        ("2: offer [[$0.50]]", "2: the usual", "no readable offer (round 2: no answer)"),
        ("5: offer [[$0.50]], response [[Accept]]", "5: offer [[$0.50]]", "no response (round 5)"),
    ],
)
def test_a_faulty_narration_is_never_filled_in(old, new, problem):
    read = STORY.read(NARRATION.replace(old, new))
    assert (read.value, read.problem) == (None, problem)


@given(st.sampled_from(SPACES), st.integers(), st.sampled_from(["{}", "Sure. {} Thanks!", "<think>[[1]]</think>{}"]))
def test_a_well_formed_answer_reads_back(space, seed, frame):
    value = space.draw(seeds.generator(seed))
    assert space.read(frame.replace("{}", space.say(value))).value == value


PIECES = st.sampled_from(
    [*'[]{}$-.,:"% \n\\', "[[", "]]", "50", "7", "1e9", "A", "B", "Push", "keep", "Round 1", "<think>", "٣", "²"]
)


@given(st.sampled_from([*SPACES, STORY]), st.lists(PIECES | st.text(max_size=4), max_size=25))
def test_any_text_gives_a_legal_value_or_a_reason(space, pieces):
    read = space.read("".join(pieces))
    assert (read.value is None) != (read.problem is None)
    assert read.value is None or space.problem(read.value) is None


def test_typed_moves():
    assert [CARDS.read_typed("2"), GIFT.read_typed("$7.5"), POINTS.read_typed("30")] == ["pull", 7.5, [30, 70]]
    with pytest.raises(UserError, match=r"'101' is out of range\. Give an amount from \$0 to \$100"):
        GIFT.read_typed("101")
