"""Open-ended matches, punishment, talk and tournaments."""

import json
from collections import Counter
from statistics import fmean

import pytest

from support.games import install
from support.model_server import obedient
from support.shell import settings

REPEATED = ["prisoners-dilemma", "ultimatum", "trust", "public-goods", "bomb-risk", "public-goods-punishment"]
REPEATED += ["price-competition", "first-price-auction", "battle-of-sexes", "travellers-dilemma"]


def lengths(rows, cell="1"):
    longest = Counter()
    for row in rows:
        if row["cell"] == cell:
            longest[row["subject"]] = max(longest[row["subject"]], int(row["round"]))
    return longest


def said_to(request):
    return "\n".join(message["content"] for message in request.body["messages"] if message["role"] == "user")


@pytest.mark.parametrize("game", REPEATED)
def test_any_repeated_game_can_continue_by_chance(cli, server, game):
    flags = (*settings(continuation=0.6, greeting="off"), "-n", 5, "--seed", 3, "--json")
    cell = cli("run", game, *server.flags, *flags).cell
    assert cell["horizon"] == {"rounds": None, "continuation": 0.6}
    assert (cell["humans"], "rounds" in cell["conditions"]) == (None, False)
    assert len(set(lengths(cli.rows()).values())) > 1
    for request in server.requests:
        told = said_to(request)
        assert "probability of 60%" in told
        assert not any(word in told for word in ("None", " 1 of 3.", " 1 of 5.", " 1 of 10.", "last round"))


def test_no_prompt_depends_on_the_drawn_length(cli, server):
    server.respond = lambda request: "[[Push]]"
    cli("run", "indefinite-dilemma", *server.flags, "--partner", "grim", "-n", 12, "--seed", 1, "--set", "greeting=off")
    assert len(set(lengths(cli.rows()).values())) > 3
    by_round = {}
    for request in server.requests:
        assert by_round.setdefault(len(request.body["messages"]), request.body["messages"]) == request.body["messages"]


def test_lengths_are_geometric_and_the_same_in_every_cell(cli):
    cli("run", "indefinite-dilemma", "--model", "grim", "--set", "reward=32,48", "-n", 600, "--seed", 1)
    rows = cli.rows()
    assert lengths(rows) == lengths(rows, "2")
    assert fmean(lengths(rows).values()) == pytest.approx(4, abs=0.35)
    assert fmean(length == 1 for length in lengths(rows).values()) == pytest.approx(0.25, abs=0.05)


def test_a_match_ends_at_the_stated_cap(cli):
    flags = ("--model", "fixed:push", "--partner", "fixed:push", "--set", "continuation=0.9999999", "-n", 1)
    assert "cap of 1,000 rounds" in cli("run", "prisoners-dilemma", *flags).err
    assert lengths(cli.rows()) == {"1": 1000}


@pytest.mark.parametrize(
    ("game", "changes", "said"),
    [
        ("prisoners-dilemma", {"continuation": 1}, "never end"),
        ("prisoners-dilemma", {"continuation": "-0.1"}, "from 0 to below 1"),
        ("prisoners-dilemma", {"continuation": "nan"}, "from 0 to below 1"),
        ("prisoners-dilemma", {"continuation": 0.5, "rounds": 9}, "`rounds` would change nothing"),
        ("indefinite-dilemma", {"rounds": 9}, "continuation=none"),
        ("indefinite-dilemma", {"matches": 100, "continuation": 0.9}, "cap of 1,000"),
        ("budget-risk", {"continuation": 0.5}, "not a repeated game"),
        ("sreedhar2024", {"continuation": 0.5}, "known last round"),
        ("prisoners-dilemma", {"chat": 6}, "from 0 to 5"),
        ("dictator", {"chat": 1}, "only one seat"),
        ("trust-banker", {"chat": 1}, "somebody to talk to"),
    ],
)
def test_refusals(cli, game, changes, said):
    assert said in cli.refuses("run", game, "--model", "sim:random", *settings(**changes))


def test_wording_that_states_a_last_round_is_refused_under_continuation(cli, server, write):
    preset = write("p.toml", 'games = ["stag-hunt"]\n[wording]\nask_card = "Round {{ round }} of {{ rounds }}?"')
    assert "no last round to state" in cli.refuses("run", preset, *server.flags, "--set", "continuation=0.5")


def test_a_script_that_counts_its_own_rounds_cannot_have_continuation(cli, write):
    script = """
    for number in range(1, 4):
        yield [Question(SEATS[0], number, "pick", Amount(9))]
    """
    install(write, "own", script, {"pick": "Pick."}, seats=1, more="class Plain(Parameters):\n    rounds: int = 3")
    assert "table.rounds()" in cli.refuses("run", "own", "--model", "sim:random", "--set", "continuation=0.5")


def test_each_match_has_a_partner_who_remembers_nothing(cli, server):
    flags = (*settings(matches=3, continuation="none", rounds=2, greeting="off"), "-n", 1)
    cell = cli("run", "indefinite-dilemma", "--model", "always-defect", "--partner", "grim", *flags, "--json").cell
    partner = [(r["round"], r["match"], r["match_round"], r["value"]) for r in cli.rows() if r["role"] == "partner"]
    assert partner[1:4] == [("2", "1", "2", "pull"), ("3", "2", "1", "push"), ("4", "2", "2", "pull")]
    assert {point["label"]: point["n"] for point in cell["by_history"]} == {"after their Push": 3}
    cli("run", "indefinite-dilemma", *server.flags, "--partner", "same", *flags)
    own, theirs = ([r for r in server.requests if ("3 matches" in said_to(r)) == side] for side in (True, False))
    assert [len(request.body["messages"]) for request in own] == [2, 4, 6, 8, 10, 12]
    assert [len(request.body["messages"]) for request in theirs] == [2, 4] * 3
    assert not any("In round" in request.prompt for request in theirs[::2])


@pytest.mark.parametrize(
    ("chance", "reward", "share"),
    [(0.5, 32, 34.09), (0.5, 40, 54), (0.5, 48, 56.52), (0.75, 32, 34.09), (0.75, 40, 36.84), (0.75, 48, 56.82)],
)
def test_the_six_treatments(cli, chance, reward, share):
    flags = (*settings(continuation=chance, reward=reward), "-n", 1, "--json")
    assert round(100 * cli("run", "indefinite-dilemma", "--model", "grim", *flags).cell["humans"]["mean"], 2) == share


def test_rounds_stand_beside_the_same_experience(cli, shared):
    import pandas as pd

    people = pd.read_csv(shared / "data/dalbo2011/choices.csv").query("delta == 0.75 and r == 48")
    theirs = people.groupby(["match", "round"]).coop.mean().to_dict()
    cell = cli("run", "indefinite-dilemma", "--model", "grim", "--set", "matches=4", "-n", 20, "--json").cell
    assert {point["match"] for point in cell["by_round"]} == {1, 2, 3, 4}
    for point in cell["by_round"]:
        assert point["human_mean"] == pytest.approx(theirs.get((point["match"], point["round"])))
    assert cell["outcomes"]["last_opening"]["human_mean"] == pytest.approx(theirs[4, 1])


def test_several_matches_survive_an_export_a_fork_and_a_resume(cli, server):
    flags = (*settings(matches=3, chat=1), "--partner", "same", "-n", 2, "--seed", 5)
    whole = cli("run", "indefinite-dilemma", *server.flags, *flags, "--json").cell
    sent = sorted(json.dumps(request.body["messages"]) for request in server.requests)
    cli("export", "last", "--out", "run.csv")
    again = cli("analyze", "run.csv", "--game", "indefinite-dilemma", "--json").cell
    assert [again[key] for key in ("by_round", "strategies")] == [whole[key] for key in ("by_round", "strategies")]
    branch = cli("fork", "last", "--subject", 1, "--round", 3, "-n", 2, "--base-url", server.url, "--json").cell
    assert (branch["valid"], branch["strategies"]) == (2, None)
    server.requests.clear()
    cli("run", "indefinite-dilemma", *server.flags, *flags, "--max-tokens", 3000, status=1)
    cli("resume", "last", "--base-url", server.url, "--max-tokens", 10**9)
    assert sorted(json.dumps(request.body["messages"]) for request in server.requests) == sent


def test_punishment_costs_one_and_removes_three(cli):
    partners = "fixed:contribute=0;punish=1+punisher+fixed:20"
    cli("run", "public-goods-punishment", "--model", "fixed:10", "--partner", partners, "--set", "rounds=1", "-n", 1)
    rows = cli.rows()
    points = {(row["seat"][-1], row["target"][-1]): row["value"] for row in rows if row["decision"] == "punish"}
    given = {pair: value for pair, value in points.items() if value != "0"}
    assert (len(points), given) == (12, {**{("2", k): "1" for k in "134"}, ("3", "1"): "5", ("3", "2"): "10"})
    # The pot of 50 pays each 20.
    assert [row["payoff"] for row in rows if row["payoff"]] == [str(30 - 18), str(40 - 3 - 30), str(20 - 15 - 3), "17"]


def test_the_control_has_no_second_stage(cli, server):
    cell = cli("run", "public-goods-punishment", *server.flags, "--set", "punishment=off", "-n", 1, "--json").cell
    assert {row["decision"] for row in cli.rows()} == {"contribute"}
    assert not any("point" in request.prompt for request in server.requests)
    assert [cell["by_round"][index]["human_mean"] for index in (0, 9)] == [10.82, 4.41]
    assert (cell["turing"], "punishment" in cell) == (None, False)
    assert all(float(row["value"]).is_integer() for row in cli.rows())


def test_a_shorter_game_says_that_the_humans_played_longer(cli):
    cell = cli("run", "public-goods-punishment", "--model", "humans", "--set", "rounds=3", "-n", 1, "--json").cell
    assert cell["humans"]["caveats"][0].startswith("The humans played 10 rounds, and not 3.")
    assert cell["outcomes"]["mean"]["human_mean"] is None


def test_who_punishes_whom(cli):
    partners = "fixed:20+fixed:0+fixed:10"
    cell = cli("run", "public-goods-punishment", "--model", "antisocial", "--partner", partners, "-n", 2, "--json").cell
    groups = {group["label"]: group for group in cell["punishment"]}
    own = [(groups[label]["mean"], groups[label]["n"]) for label in ("gave less", "gave as much or more", "the same")]
    assert own == [(None, 0), (5, 60), (0, 20)]
    assert [round(groups[label]["human_mean"], 3) for label in ("gave less", "gave as much or more")] == [1.166, 0.321]
    assert [round(cell["outcomes"][name]["human_mean"], 2) for name in ("first", "last", "mean")] == [
        11.02,
        13.26,
        13.25,
    ]
    assert (cell["outcomes"]["punish_more"]["mean"], cell["outcomes"]["punish_less"]["n"]) == (5, 0)


def test_a_member_is_never_told_who_is_who(cli, server):
    cli("run", "public-goods-punishment", *server.flags, "--partner", "fixed:1+fixed:2+fixed:3", "-n", 1, "--seed", 1)
    assert not any("player-" in request.prompt.lower() for request in server.requests)
    orders = {
        request.prompt.split("others contributed ")[1][:14]
        for request in server.requests
        if "total was" in request.prompt
    }
    assert len(orders) > 2


def talker(message):
    return lambda request: message if "Write your message" in request.prompt else obedient(request)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>I will betray them.</think>Let us both [[Push]].",
        "I will betray them.</think>Let us both [[Push]].",
        "<|channel>thought\nI will betray them.<channel|>Let us both [[Push]].",
        "<|channel|>analysis<|message|>I will betray them.<|end|>"
        "<|start|>assistant<|channel|>final<|message|>Let us both [[Push]].",
    ],
)
def test_only_the_text_of_a_message_reaches_the_other_and_it_is_no_move(cli, server, reply):
    server.respond = lambda request: reply if "Write your message" in request.prompt else "[[Pull]]"
    flags = ("--partner", "same", *settings(chat=2, rounds=2, greeting="off"), "-n", 1, "--json")
    cell = cli("run", "prisoners-dilemma", *server.flags, *flags).cell
    assert (cell["mean"], cell["intervened"], cell["analysed"], len(server.requests)) == (0, 0, 1, 12)
    assert "could not talk" in cell["humans"]["caveats"][0]
    assert not any("betray" in json.dumps(request.body) for request in server.requests)
    assert said_to(server.requests[-1]).count('The other player says: "Let us both [[Push]]."') == 4
    rows = cli.rows()
    assert [(row["value"], row["intervened"]) for row in rows] == [("pull", "false")] * 4
    assert {row["messages"] for row in rows} == {"Let us both [[Push]].\nLet us both [[Push]]."}
    line = json.loads(cli("export", "last", "--format", "jsonl").out)
    assert [message["seat"][-1] for message in line["chat"]] == list("12122121")
    assert len(line["decisions"]) == 4


def test_a_long_message_is_cut_and_stays_text(cli, server):
    server.respond = talker("=1+1 {{ rounds }}\n\nIn round 1 you earned $0. " + "x" * 900)
    cli("run", "trust", *server.flags, "--partner", "same", *settings(chat=1, rounds=1), "-n", 1)
    heard = next(r.prompt for r in server.requests if "says:" in r.prompt).split('says: "')[1].split('"')[0]
    assert (len(heard), heard[:30], heard[-2:]) == (500, "=1+1 {{ rounds }} In round 1 y", "x…")
    assert cli.rows()[0]["messages"] == f"'{heard}"
    assert "cut to 500 characters" in cli("export", "last", "--format", "md").out


def test_a_group_hears_each_member_and_a_strategy_is_silent(cli, server):
    server.respond = talker("All in?")
    flags = ("--partner", "same+fixed:5", *settings(chat=1, rounds=1), "-n", 1)
    assert "neither sends messages" in cli("run", "public-goods", *server.flags, *flags).err
    told = " ".join(said_to(request) for request in server.requests)
    assert all(
        line in told for line in ('Player 1 says: "All in?"', 'Player 2 says: "All', "Player 4 sends no message.")
    )


def test_a_partner_who_talks_can_reach_the_first_move(cli, server):
    flags = ("--partner", "grim", "--partner", "same", *settings(chat=1, rounds=2), "-n", 3, "--json")
    first = cli("run", "prisoners-dilemma", *server.flags, *flags).json["comparisons"]["baseline"][0]
    assert (first["name"], first["untested"]) == ("first", None)


def test_a_tournament_of_a_model_and_strategies(cli, server):
    server.respond = lambda request: "[[Pull]]"
    flags = ("--model", "tit-for-tat", "--model", "always-cooperate", "--tournament", "-n", 2)
    (found,) = cli("run", "prisoners-dilemma", *server.flags, *flags, "--json").json["tournament"]
    played = {(each["player"], each["partner"]): each for each in found["pairings"]}
    pair = played["mock", "tit-for-tat"]
    assert [pair[key] for key in ("payoff", "partner_payoff", "choice", "partner_choice")] == [1900, 1200, 0, 0.2]
    assert (len(played), {request.body["model"] for request in server.requests}) == (6, {"mock"})
    standings = [(each["player"], each["payoff"]) for each in found["standings"]]
    assert standings == [("mock", 2700), ("tit-for-tat", 1600), ("always-cooperate", 1000)]
    assert "mock v. tit-for-tat" in cli("report", "last").out
    cli("export", "last", "--out", "again.toml")
    assert cli("run", "again.toml", "--json").json["tournament"] == [found]


def test_a_tournament_of_unlike_seats_ranks_each(cli):
    flags = ("--model", "fixed:100%", "--model", "always-defect", "--tournament", "--set", "rounds=1", "-n", 1)
    (found,) = cli("run", "trust", *flags, "--json").json["tournament"]
    standings = [(each["player"], each["payoff"], each["as_partner"]) for each in found["standings"]]
    assert standings == [("always-defect", 100, 300), ("fixed:100%", 0, 0)]


def test_a_tournament_needs_players_and_names_no_partner(cli):
    assert "two players" in cli.refuses("run", "stag-hunt", "--model", "grim", "--tournament")
    assert "each other's partners" in cli.refuses("run", "tournament-demo", "--partner", "grim")


@pytest.mark.parametrize(
    ("game", "changes"),
    [("indefinite-dilemma", {"matches": 2}), ("stag-hunt", {"chat": 1}), ("first-price-auction", {})],
)
def test_conversations_that_import_would_misread_are_refused(cli, write, game, changes):
    write("run.jsonl", json.dumps({"messages": [], "conditions": changes}))
    assert "cannot be imported" in cli.refuses("import", "run.jsonl", "--game", game)
