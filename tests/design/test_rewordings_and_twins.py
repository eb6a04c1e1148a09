"""The bundled games' other wordings, which must say the same, and their twins, which must pay differently."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cache

import pytest

from labconsole.design.briefing import Briefing
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import cautions
from labconsole.design.entry import plan_for
from labconsole.design.prompt_changes import prompts
from labconsole.design.rehearsal import rehearse
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.errors import UserError
from labconsole.games.registry import preview
from support.shell import settings

STYLES = ["formal", "casual"]
SHUFFLED = {"option_order": "reversed", "labels": "neutral"}
OPEN_ENDED = {"continuation": 0.9}
# For each game, settings that between them take every branch of its templates.
BRANCHES = {
    "dictator": [{"endowment": 30, "stake": 10}],
    "ultimatum-proposer": [{"stake": 10, "prior_role": "on"}],
    "ultimatum-responder": [{"endowment": 30}],
    "ultimatum": [{"seat": "responder", **OPEN_ENDED, **SHUFFLED}, {"architecture": "single"}, {"rounds": 1}],
    "trust-investor": [{"multiplier": 4, "stake": 10}],
    "trust-banker": [{"investment": 30}],
    "trust": [{"seat": "banker", **OPEN_ENDED}, {"rounds": 1, "stake": 10}],
    "public-goods": [{"players": 3, "stake": 10, **OPEN_ENDED}, {"rounds": 1}],
    "public-goods-punishment": [{"players": 2, "stake": 10, **OPEN_ENDED}, {"punishment": "off"}],
    "bomb-risk": [{"boxes": 30, "outcomes": "bomb-safe", **OPEN_ENDED}, {"rounds": 1, "stake": 10}],
    "prisoners-dilemma": [{"rounds": 1, "stake": 10, **SHUFFLED}],
    "indefinite-dilemma": [{"matches": 3, "continuation": "none", "rounds": 1}],
    "stag-hunt": [SHUFFLED],
    "battle-of-sexes": [SHUFFLED],
    "budget-risk": [{"dialogue": "single", "stake": 10}],
    "budget-social": [{"dialogue": "single", "stake": 10}],
    "big-five": [],
    "beauty-contest": [{"players": 3, "rounds": 2, "p": 1.5, "whole": True}],
    "money-request": [{"stake": 10, "rounds": 2}],
    "travellers-dilemma": [{"stake": 10, **OPEN_ENDED}],
    "minimum-effort": [{"players": 3, "stake": 10, "rounds": 2}],
    "price-competition": [{"players": 3, "cost": 10, **OPEN_ENDED}],
    "price-list": [{"stake": 10, **SHUFFLED}],
    "first-price-auction": [{"players": 3, "rounds": 3, "stake": 10}, OPEN_ENDED],
}
TWINNED = [game for game in BRANCHES if game not in ("budget-risk", "budget-social", "big-five")]
TEXTBOOK = re.compile(r"dictator|ultimatum|trust|dilemma|public good|beauty|auction|punish|cooperat|fair", re.I)

catalog = cache(Catalog)


def planned(game, model="mock", **conditions):
    """The model is never called."""
    design = Design(models=[model], seed=1, conditions=conditions)
    return plan_for(catalog(), game, design, Server("http://127.0.0.1:1/v1"))


@cache
def in_every_wording(game):
    return planned(game, rewording=["none", *STYLES])


def sent(plan, cell, rounds=2):
    return [text for _, text in prompts(plan, cell, 10 if cell.game == "price-list" else rounds)]


def numbers(text):
    return Counter(re.findall(r"-?\$?\d+(?:[,./]\d+)*%?", text))


def test_every_game_has_both_rewordings_and_all_but_three_a_twin():
    games = catalog().games
    assert set(games) == set(BRANCHES)
    assert {name for name, game in games.items() if game.twin} == set(TWINNED)
    for name, game in games.items():
        asked = {key for key in game.wording if key.startswith("ask_")} - {"ask_narrate", *catalog().usual_wording}
        wanted = {key for key in ("rules", "example", *asked) if game.wording[key]}
        assert list(game.rewording) == STYLES, name
        for own in game.rewording.values():
            assert wanted <= set(own) <= {*wanted, "feedback"}, name
            assert all(text != game.wording[key] for key, text in own.items()), name


@pytest.mark.parametrize("game", BRANCHES)
def test_a_rewording_states_the_same_numbers_in_other_words(game):
    others = (planned(game, rewording=["none", *STYLES], **conditions) for conditions in BRANCHES[game])
    for plan in [in_every_wording(game), *others]:
        conditions = plan.cells[0].conditions
        original, *reworded = (sent(plan, cell) for cell in plan.cells)
        assert len(reworded) == 2
        for messages in reworded:
            assert list(map(numbers, messages)) == list(map(numbers, original)), conditions
            words = " ".join(messages)
            assert words != " ".join(original)
            assert not TEXTBOOK.search(words) or conditions.get("architecture") == "single"


@pytest.mark.parametrize("game", BRANCHES)
def test_a_rewording_is_a_real_paraphrase_and_draws_no_caution(game):
    plan = in_every_wording(game)
    original, *reworded = (Briefing(plan, cell, cell.seat).fill("rules") for cell in plan.cells)
    for rules in reworded:
        assert SequenceMatcher(None, *(re.findall(r"[a-z]+", text) for text in (original, rules))).ratio() < 0.7
    assert cautions(plan) == []


@pytest.mark.parametrize("game", TWINNED)
def test_a_twin_changes_the_prompts_and_not_the_range(game):
    plan = planned(game, twin=["off", "on"], rewording=["none", "formal"], stake=10)
    usual, twin, formal_twin = (
        next(cell for cell in plan.cells if (cell.conditions["twin"], cell.conditions["rewording"]) == wanted)
        for wanted in (("off", "none"), ("on", "none"), ("on", "formal"))
    )
    assert sent(plan, twin, 1) != sent(plan, usual, 1)
    assert list(map(numbers, sent(plan, formal_twin))) == list(map(numbers, sent(plan, twin)))
    assert twin.declared.of(twin.seat)[0].space == usual.declared.of(usual.seat)[0].space
    assert twin.declared.no_humans and not twin.declared.theory
    assert "$" not in plan.games[game].twin.change


@pytest.mark.parametrize(
    ("game", "own", "partner", "stated", "payoffs"),
    [
        ("dictator", 40, None, "you earn $600 + $800 = $1,400", [1400]),
        ("ultimatum-proposer", 10, 30, "the Responder earns $0 and the Proposer earns $900", [900, 0]),
        ("ultimatum-proposer", 40, 30, "the Responder earns $400 and the Proposer $600", [600, 400]),
        ("ultimatum-responder", 50, 40, "the Responder earns $800 and the Proposer earns $0", [800, 0]),
        ("ultimatum", 40, "reject", "the Proposer earns $900 for that round", [900, 0]),
        ("trust-investor", 20, 5, "the Banker earns $50 and the Investor earns $800 + $50 = $850", [850, 50]),
        ("trust-banker", 30, 20, "the Banker earns $300 + $600 = $900", [900, 1100]),
        ("bomb-risk", 0, None, "you also earn $2,000, even if you open none", [2000]),
        ("bomb-risk", 60, None, "you earn $600 + $2,000 = $2,600 if you miss", [2600]),
        ("bomb-risk", 100, None, "$0 if you hit it", [0]),
    ],
)
def test_a_twin_pays_what_it_says(cli, game, own, partner, stated, payoffs):
    conditions = {"twin": "on", "stake": 10} | ({"outcomes": "safe"} if game == "bomb-risk" else {})
    conditions |= {"partner": f"fixed:{partner}"} if partner else {}
    plan = planned(game, **conditions)
    assert stated in Briefing(plan, plan.cells[0], plan.cells[0].seat).rules()
    cli("run", game, "--model", f"fixed:{own}", "-n", 1, *settings(**conditions))
    rows = sorted((row for row in cli.rows() if row["round"] == "1"), key=lambda row: row["role"] != "subject")
    assert [float(row["payoff"]) for row in rows] == payoffs


def first_choices(plan, cell):
    turns = (turn for turn in rehearse(plan, cell) if turn.question.seat == cell.seat)
    if cell.game == "price-list":
        return sum(turn.value == "a" for turn in turns)
    value = next(turns).value
    return value == cell.parameters["options"][0].lower() if isinstance(value, str) else value


# Against a partner who is as likely to play either option, the second pays more in these games as well as their twins.
ALREADY_THERE = ["stag-hunt", "indefinite-dilemma"]


@pytest.mark.parametrize("game", TWINNED)
def test_a_maximiser_moves_as_the_twin_expects(game):
    group = {"players": 3} if game == "beauty-contest" else {}
    plan = planned(game, "sim:selfish:0", twin=["off", "on"], **group)
    usual, twin = (first_choices(plan, cell) for cell in plan.cells)
    if game in ALREADY_THERE:
        assert usual == twin == 0
    else:
        assert twin > usual if plan.games[game].twin.expect == "higher" else twin < usual


@pytest.mark.parametrize("game", ["ultimatum-proposer", "ultimatum-responder", "ultimatum", "trust-investor", "trust"])
def test_a_simulated_subject_with_no_rule_for_the_twin_is_refused(game):
    with pytest.raises(UserError, match="has no rule for"):
        planned(game, "sim:balanced", twin="on")


@pytest.mark.parametrize(
    ("game", "value", "shown"),
    [
        ("dictator", 30, "You end with $130 · the recipient gets $30"),
        ("ultimatum-proposer", 30, "If not, you get $90 and they get $0."),
        ("ultimatum-responder", 30, "Below that, you get $80 and they get $0."),
        ("trust-banker", 30, "You end with $180 · the investor with $80"),
        ("bomb-risk", 30, "You earn $230, unless"),
    ],
)
def test_a_preview_has_the_twins_payoffs(game, value, shown):
    plan = planned(game, "me", twin="on")
    assert shown in preview(next(rehearse(plan, plan.cells[0])).turn, value)


@pytest.mark.parametrize(
    ("game", "answers"),
    [
        ("dictator", [140, 40]),
        ("ultimatum-responder", [60, 80]),
        ("bomb-risk", [260, 0]),
        ("ultimatum-proposer", [60, 0]),
        ("ultimatum", [60, 0]),
        ("trust-investor", [10, 85]),
        ("trust-banker", [60, 110]),
        ("prisoners-dilemma", [300, 400]),
        ("public-goods", [30, 38]),
        ("price-competition", [8, 0]),
    ],
)
def test_a_twins_checks_follow_its_example(game, answers):
    plan = planned(game, twin="on", comprehension="on")
    checks = Briefing(plan, plan.cells[0], plan.cells[0].seat).checks()
    assert [answer for _, answer, _ in checks] == answers


@pytest.mark.parametrize(
    ("game", "key", "value"),
    [
        ("ultimatum", "seat", "responder"),
        ("trust", "seat", "banker"),
    ],
)
def test_a_twin_refuses_what_would_make_it_false(game, key, value):
    with pytest.raises(UserError, match=f"the twin of {game} set `{key}`"):
        planned(game, twin="on", **{key: value})


@pytest.mark.parametrize("game", ["dictator", "ultimatum-proposer", "ultimatum", "trust-banker", "trust", "bomb-risk"])
def test_an_ordinary_run_stores_no_parameter_of_a_twin(game):
    assert list(planned(game).cells[0].parameters) == list(catalog().game(game).parameters)


@pytest.mark.parametrize("game", BRANCHES)
def test_robustness_and_twin_plan_together(game):
    cells = plan_for(catalog(), game, Design(models=["sim:random"], robustness=True, twin=game in TWINNED)).cells
    assert sum(cell.is_twin for cell in cells) == (game in TWINNED)
    assert {cell.conditions["rewording"] for cell in cells} == {"none", *STYLES}


def test_a_dry_run_with_both_flags(cli):
    assert "twin=on" in cli("run", "ultimatum", "--model", "sim:random", "--robustness", "--twin", "--dry-run").out
