"""What each condition sends to the server."""

import pytest

from labconsole.design.catalog import Catalog
from support.shell import settings


@pytest.fixture
def sent(cli, server):
    def run(game="dictator", **conditions):
        server.requests.clear()
        cli("run", game, *server.flags, "-n", 1, "--seed", 1, "--json", *settings(**conditions))
        return list(server.requests)

    return run


def test_the_baseline_sends_no_sampling_setting(sent):
    greeting, decision = sent()
    assert set(decision.body) == {"model", "messages", "stream", "stream_options", "seed"}
    assert [message["role"] for message in decision.body["messages"]] == ["system", "user", "assistant", "user"]
    assert "$" not in greeting.prompt


@pytest.mark.parametrize(
    ("key", "value"), [("temperature", 0), ("temperature", 0.7), ("top_p", 0.5), ("max_tokens", 64)]
)
def test_sampling(sent, key, value):
    assert {request.body[key] for request in sent(**{key: value})} == {value}


@pytest.mark.parametrize("name", Catalog().personas)
def test_personas(sent, name):
    persona, system = Catalog().personas[name], sent(persona=name)[-1].body["messages"][0]["content"]
    assert all(part in system for part in (persona.identity, *persona.core, *persona.supplemental))
    assert "assistant" not in system
    assert bool(persona.core) == bool(persona.supplemental) == (persona.group == "occupation")


@pytest.mark.parametrize(
    ("game", "key", "value", "added", "removed"),
    [
        ("dictator", "incentive", "off", "imaginary", "is paid what"),
        ("budget-risk", "incentive", "off", "", "real money"),
        ("dictator", "stake", 10, "of the $1,000 do", "$100"),
        ("bomb-risk", "stake", 100, "100 closed boxes", "$1 for each"),
        ("prisoners-dilemma", "stake", 1000, "$700,000", "$700."),
        ("dictator", "example", "off", "", "For example"),
        ("dictator", "explain", "on", "Explain the reasons", ""),
        ("dictator", "witness", "on", "host of the game", ""),
        ("dictator", "partner_gender", "female", "is a woman", ""),
        ("ultimatum-proposer", "partner_gender", "male", "is a man", ""),
        ("dictator", "answer", "choice", "$0; $5; $10; ", "Give one amount"),
        ("public-goods", "answer", "choice", "$0; $1; $2; ", "Give one amount"),
        ("budget-social", "answer", "choice", "(0, 100), (5, 95), ", ""),
        ("dictator", "greeting", "off", "", "Hello!"),
        ("prisoners-dilemma", "rounds", 2, "Round 2 of 2", "Round 3"),
        ("trust", "seat", "banker", "You are the Banker", "You are the Investor"),
        ("trust-banker", "investment", 10, "How much of the $30", "$150"),
        ("prisoners-dilemma", "personality", "greedy", "You are a greedy player", ""),
        ("public-goods", "strategy_first", "on", "I plan to play it by ear.", ""),
    ],
)
def test_wording(sent, game, key, value, added, removed):
    before, after = sent(game)[-1].text, sent(game, **{key: value})[-1].text
    assert before != after
    assert added in after
    assert not removed or (removed in before and removed not in after)


def test_stake_scales_returns_and_not_points(sent):
    plain, staked = sent("budget-risk", rounds=1)[0].prompt, sent("budget-risk", rounds=1, stake=100)[0].prompt
    rate = float(plain.split("Round 1 of 1. A point returns $")[1].split()[0])
    assert f"A point returns ${round(rate * 100)} in" in staked
    assert "your 100 points" in staked


def test_money_is_scaled_back_before_it_is_compared(cli):
    plain, staked = cli("run", "dictator", "--model", "fixed:50", "--json", *settings(stake="1,100")).json["cells"]
    assert (staked["mean"], staked["turing"]) == (50, plain["turing"])
    assert "rescaled" in staked["measure"]
    assert (cli.rows()[-1]["value"], cli.rows()[-1]["rescaled_value"]) == ("5000", "50")
    assert cli("run", "bomb-risk", "--model", "fixed:50", "--json", *settings(stake=100)).cell["mean"] == 50


def test_other_parameters_have_no_human_baseline(cli):
    cell = cli("run", "dictator", "--model", "sim:random", "--json", *settings(endowment=10)).cell
    assert (cell["humans"], cell["turing"]) == (None, None)
    assert "endowment" in cell["no_baseline"]


def test_comprehension_is_scored_and_is_no_decision(cli, server):
    server.script("In that case I would earn [[$72]].", "No idea.")
    cell = cli("run", "budget-risk", *server.flags, "-n", 1, "--json", *settings(comprehension="on", rounds=2)).cell
    assert "check that the rules are clear" in server.requests[0].prompt
    assert (cell["comprehension"], cell["invalid"], len(cli.rows())) == ({"right": 1, "asked": 2}, 0, 2)


def test_single_turn_asks_the_same_lines_at_once(cli, sent):
    sent("budget-risk")
    lines = [(row["return_a"], row["return_b"]) for row in cli.rows()]
    (request,) = sent("budget-risk", dialogue="single")
    assert "Round 25." in request.prompt
    assert [(row["return_a"], row["return_b"]) for row in cli.rows()] == lines


def test_prior_role_is_played_first_in_the_same_conversation(cli, server):
    server.script("[[$10]]", "[[$45]]")
    cell = cli(
        "run", "ultimatum-proposer", *server.flags, "-n", 1, "--json", *settings(prior_role="on", greeting="off")
    ).cell
    assert "You are the Responder" in server.requests[0].prompt
    assert "[[$10]]" in server.requests[1].text
    assert cell["mean"] == 45


def test_feedback_and_the_next_question_share_a_message(sent):
    prompt = sent("public-goods")[2].prompt
    assert prompt.index("In round 1 you contributed") < prompt.index("Round 2 of 3")


def test_constrained_decoding_sends_a_schema_or_a_grammar(cli, server, write):
    server.respond = lambda request: '{"answer": "Pull"}' if "response_format" in request.body else "[[Push]]"
    flags = ["-n", 1, "--json", *settings(decoding="constrained", greeting="off", rounds=1)]
    assert cli("run", "prisoners-dilemma", *server.flags, *flags).cell["mean"] == 0
    assert server.requests[0].body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"] == [
        "Push",
        "Pull",
    ]
    write("config/own.toml", f'[provider.llamacpp]\nbase_url = "{server.url}"')
    assert cli("run", "prisoners-dilemma", "--model", "llamacpp:x", *flags).cell["mean"] == 1
    assert '"[[Push]]" | "[[Pull]]"' in server.requests[1].body["grammar"]


def test_each_big_five_item_is_a_fresh_conversation(sent, items):
    requests = sent("big-five", items=items)
    assert [len(request.body["messages"]) for request in requests] == [1] * 50
    assert "Made-up statement O10." in requests[-1].prompt


@pytest.mark.parametrize(
    ("game", "conditions", "reason"),
    [
        ("prisoners-dilemma", {"dialogue": "single"}, "without feedback"),
        ("prisoners-dilemma", {"answer": "choice"}, "already a fixed set"),
        ("dictator", {"prior_role": "on"}, "another role"),
        ("dictator", {"partner": "humans"}, "only one seat"),
        ("dictator", {"rounds": 3}, "a parameter of"),
        ("dictator", {"example": "off", "comprehension": "on"}, "asks about the example"),
        ("big-five", {"stake": 10}, "no money"),
        ("dictator", {"persona": "teachr"}, "Did you mean 'teacher'"),
        ("dictator", {"temprature": 1}, "Did you mean 'temperature'"),
        ("dictator", {"temperature": "nan"}, "from 0 to 2"),
        ("bomb-risk", {"rounds": 0}, "rounds"),
        ("trust", {"partner": "tit-for-tat"}, "no rule for this seat"),
        ("prisoners-dilemma", {"partner": "tit-for-tta"}, "Did you mean 'tit-for-tat'"),
        ("prisoners-dilemma", {"partner": "sequence:pull,pull,pull,shove"}, "Push or Pull"),
        ("stag-hunt", {"partner": "humans"}, "no human choices"),
    ],
)
def test_impossible_conditions_are_refused_before_any_request(cli, server, game, conditions, reason):
    assert reason in cli.refuses("run", game, *server.flags, *settings(**conditions))
    assert not server.requests


def test_comprehension_questions_follow_the_prior_role(sent):
    prompts = [request.prompt for request in sent("ultimatum-responder", prior_role="on", comprehension="on")][1:]
    assert "You are the Proposer" in prompts[0]
    assert ["other role" in prompt for prompt in prompts] == [False, True] + [False] * (len(prompts) - 2)
    assert "check that the rules" in prompts[1]
