"""Games from a user's rules file or from an installed package."""

import json
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean

import pytest
from pytest import approx

from labconsole import paths
from labconsole.results.cell import cell_results
from labconsole.runs.run import Run
from support.games import install, install_sanction, sanctioning
from support.manual import examples
from support.shell import COMMAND, settings


def decided(rows, seat="player-1"):
    return [row for row in rows if row["seat"] == seat and row["valid"] == "true"]


def choices(rows):
    return sorted(
        (r["cell"], r["subject"], r["round"], r["seat"], r["decision"], r["value"], r["payoff"]) for r in rows
    )


@pytest.fixture
def sanction(write, server):
    server.respond = sanctioning
    install_sanction(write)
    return ("run", "sanction", *server.flags, "-n", 8, "--seed", 3)


def test_two_stages_and_a_random_horizon_report_every_decision(cli, server, sanction):
    summary = cli(*sanction, "--json", *settings(persona="none,teacher")).json
    cell, rows = summary["cells"][0], decided(cli.rows())
    played = defaultdict(lambda: defaultdict(list))
    for row in rows:
        played[row["cell"], row["decision"]][row["subject"]].append(float(row["value"]))
    gifts, fines = (list(played["1", name].values()) for name in ("contribute", "punish"))
    lengths = list(map(len, gifts))
    assert len(set(lengths)) > 2
    assert lengths == list(map(len, fines)) == list(map(len, played["2", "contribute"].values()))
    assert {name: outcome["mean"] for name, outcome in cell["outcomes"].items()} == approx(
        {
            "first": fmean(own[0] for own in gifts),
            "mean": fmean(map(fmean, gifts)),
            "last": fmean(own[-1] for own in gifts),
            "punish": fmean(map(fmean, fines)),
            "punished": fmean(any(own) for own in fines),
            "payoff": sum(float(row["payoff"] or 0) for row in rows if row["cell"] == "1") / 8,
        }
    )
    assert cell["horizon"] == {"rounds": None, "continuation": 0.75}
    by_round = [[own[index] for own in gifts if len(own) > index] for index in range(max(lengths))]
    assert [(point["mean"], point["n"]) for point in cell["by_round"]] == [(approx(fmean(v)), len(v)) for v in by_round]
    assert not any("None" in request.text or " of 1" in request.prompt for request in server.requests)

    report = cli("report", "last", "--html", "report.html", "--figures", "figures", "--outcome", "punished").out
    assert all(part in report for part in ("ever punished", "Fisher's exact test", "points of punishment"))
    for form in ("jsonl", "md", "dta", "toml", "csv"):
        cli("export", "last", "--out", f"run.{form}")
    line = json.loads(Path("run.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert (line["scores"], line["decisions"][2]["name"]) == ({"punished": any(fines[0])}, "punish")
    again = cli("analyze", "run.csv", "--game", "sanction", "--json").json
    assert [each["outcomes"] for each in again["cells"]] == [each["outcomes"] for each in summary["cells"]]


def test_it_resumes_to_the_same_data(cli, server, sanction):
    cli(*sanction)
    whole, asked = choices(cli.rows()), len(server.requests)
    cli(*sanction, "--max-tokens", 2500, "--concurrency", 1, status=1)
    assert len(server.requests) < 2 * asked
    cli("resume", "last", "--max-tokens", 10**7)
    assert (choices(cli.rows()), len(server.requests)) == (whole, 2 * asked)


def test_it_forks_with_either_of_the_partners_decisions_changed(cli, sanction):
    cli(*sanction, "--partner", "fixed:contribute=15;punish=0")
    subject = next(row["subject"] for row in cli.rows() if row["round"] == "3")
    rounds = max(int(row["round"]) for row in cli.rows() if row["subject"] == subject)
    fork = ("fork", 1, "--subject", subject, "-n", 2, "--round")
    assert f"rounds 1 to {rounds}" in cli.refuses(*fork, rounds + 1)

    def round_2(rows):
        own = [row for row in rows if (row["cell"], row["subject"], row["round"]) == ("2", "1", "2")]
        return {(row["seat"], row["decision"]): row["value"] for row in own}

    summary = cli(*fork, 3, "--partner-move", 4, "--control", "--json").json
    assert summary["comparisons"]["baseline"][0]["label"] == "contribution, round 3"
    assert round_2(cli.rows()).items() >= {("player-2", "contribute"): "4", ("player-1", "punish"): "2"}.items()
    answered = cli("report", "last", "--json", "--outcome", "punish:round:2", "--outcome", "round:2").json
    assert [c["test"] and c["test"]["difference"] for c in answered["comparisons"]["baseline"]] == [2, None]
    assert max(int(row["round"]) for row in cli.rows()) == rounds
    cli(*fork, 3, "--partner-move", "punish=5", "--control")
    assert round_2(cli.rows()).items() >= {("player-2", "punish"): "5", ("player-1", "punish"): "0"}.items()
    assert "no `fine`" in cli.refuses(*fork, 3, "--partner-move", "fine=5")


def test_a_partner_reaches_a_punishment_in_round_1_but_not_a_contribution(cli, sanction):
    cli(*sanction, *settings(partner="fixed:contribute=0;punish=0,fixed:contribute=20;punish=0"))
    found = cli("report", "last", "--json", "--outcome", "first", "--outcome", "punish:first").json
    assert [entry["test"] and entry["test"]["difference"] for entry in found["comparisons"]["baseline"]] == [None, -2]
    cli(*sanction, *settings(partner="fixed:contribute=5;punish=0,fixed:contribute=5;punish=3"))
    found = cli("report", "last", "--json", "--outcome", "punish:first", "--outcome", "payoff").json
    assert [bool(entry["untested"]) for entry in found["comparisons"]["baseline"]] == [True, False]


READING = """
import sys
from labconsole.cli import main
status = max(main(command.split()) for command in sys.argv[1:])
loaded = [name for name in sys.modules if name.startswith(("labconsole.engine", "labconsole_game_"))]
sys.exit(f"reading loaded {loaded}" if loaded else status)
"""


def test_reading_loads_no_engine_and_no_rules_and_outlives_them(cli, sanction, home):
    cli(*sanction, *settings(persona="none,teacher"))
    commands = ["report last --json", "report last --html report.html", "export last", "export last --format jsonl"]

    def read():
        done = subprocess.run([sys.executable, "-c", READING, *commands], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    before = read()
    shutil.rmtree(home / "config/games")
    assert read() == before
    assert "ever punished" in before
    forking = subprocess.run([*COMMAND, "fork", "1", "--subject", "1", "--round", "1"], capture_output=True, text=True)
    assert (forking.returncode, "The rules 'sanction' are not installed" in forking.stderr) == (2, True)


def test_an_old_run_whose_rules_are_gone_is_read_from_its_events(cli):
    shutil.copy(Path(__file__).parents[1] / "formats/1.db", "old.db")
    cli_flags = ("--db", "old.db")
    with closing(sqlite3.connect("old.db")) as connection, connection:
        connection.execute("""UPDATE runs SET plan = replace(plan, '"rules_name":"', '"rules_name":"gone-')""")
    cells = cli("report", 1, "--json", *cli_flags).json["cells"]
    assert [cell["mean"] for cell in cells] == approx([27.666667, 23.5])
    for run in range(1, 8):
        assert cli("report", run, "--html", "old.html", *cli_flags).out
        assert all(row["decision"] for row in cli.rows(run, *cli_flags))


@pytest.mark.parametrize("names", [["pick"] * 10, [f"row{row}" for row in range(10)]], ids=["alike", "named"])
def test_ten_questions_to_one_seat_are_ten_requests(cli, server, write, names):
    script = f"""
        space, names = Options(("Safe", "Risky")), {names}
        picks = yield [Question("player-1", 1, name, space, {{"row": row}}) for row, name in enumerate(names)]
        yield Settle(1, {{"player-1": picks.index("risky")}})
    """
    install(write, "ladder", script, dict.fromkeys(names, "Row {{ row }}."), seats=1)
    server.respond = lambda request: "[[Safe]]" if int(request.prompt.split("Row ")[1][0]) < 4 else "[[Risky]]"
    cell = cli("run", "ladder", *server.flags, "-n", 1, "--json", *settings(greeting="off")).cell
    assert len({request.body["seed"] for request in server.requests}) == len(server.requests) == 10
    rows = cli.rows()
    assert [(row["decision"], row["value"]) for row in rows] == list(
        zip(names, ["safe"] * 4 + ["risky"] * 6, strict=True)
    )
    assert len({(row["decision"], row["part"]) for row in rows}) == 10
    assert (cell["outcomes"]["payoff"]["mean"], cell["mean"]) == (4, 0.4 if names[0] == "pick" else 1)


def test_a_seat_sees_no_answer_to_a_list_of_questions_until_all_are_in(cli, write):
    script = """
        for number in (1, 2):
            yield [Question(seat, number, "card", Options(("Push", "Pull"))) for seat in SEATS for _ in range(2)]
    """
    install(write, "twice", script, {"card": "Choose."})
    cli("run", "twice", "--model", "always-defect", "--partner", "tit-for-tat", "-n", 1)
    assert [row["value"] for row in decided(cli.rows(), "player-2")] == ["push", "push", "pull", "pull"]


def test_a_second_decision_overwrites_nothing_and_has_a_draw_of_its_own(cli, server, write):
    script = """
        for number in (1, 2):
            for name in ("contribute", "punish"):
                yield [Question(seat, number, name, Amount(20)) for seat in SEATS]
    """
    install(write, "staged", script, {"contribute": "Contribute?", "punish": "Punish?"})
    server.respond = lambda request: "[[3]]" if "Punish?" in request.prompt else "[[12]]"
    cell = cli("run", "staged", *server.flags, "-n", 20, "--seed", 1, "--json").cell
    assert [point["mean"] for point in cell["by_round"]] == [12, 12]
    assert (cell["outcomes"]["punish"]["mean"], "payoff" in cell["outcomes"]) == (3, False)
    draws = [row["value"] for row in decided(cli.rows(), "player-2")]
    assert sum(gift == fine for gift, fine in zip(draws[::2], draws[1::2], strict=True)) < 8


def test_an_opening_message_is_text_and_no_outcome(cli, server, write):
    script = """
        said = yield [Question(seat, 1, "message", Prose()) for seat in SEATS]
        yield [Question(seat, 1, "claim", Amount(100), {"heard": heard}) for seat, heard in zip(SEATS, said[::-1])]
    """
    install(write, "talk", script, {"message": "Say something.", "claim": "They said '{{ heard }}'. Claim?"})
    server.respond = lambda request: "[[$70]]" if "Claim?" in request.prompt else "Let us claim [[$5]]."
    for partner in ("same", "fixed:10"):
        cell = cli("run", "talk", *server.flags, "-n", 2, "--partner", partner, "--json").cell
        assert (cell["mean"], list(cell["outcomes"])) == (70, ["first"])
        assert [(row["decision"], row["value"]) for row in decided(cli.rows())] == [
            ("message", ""),
            ("claim", "70"),
        ] * 2
        cli("report", "last", "--html", "report.html")
    assert any("They said 'Let us claim" in request.prompt for request in server.requests)


def test_a_range_that_differs_between_subjects_is_nobodys_alone(cli, server, write, database):

    script = """
        value = table.rng("value").randint(1, 100)
        yield [Question("player-1", 1, "bid", Amount(value), given=value)]
    """
    install(write, "auction", script, {"bid": "Bid up to <{{ high }}>."}, seats=1)
    server.respond = lambda request: f"[[{request.prompt.split('<')[1].split('>')[0]}]]"
    cli("run", "auction", *server.flags, "-n", 12, "--seed", 2, *settings(greeting="off"))
    values = [float(row["given"]) for row in cli.rows()]
    assert cell_results(Run(database, "last"))[0].measure.high == max(values) > values[0]
    table = write("bids.csv", "value\n1\n99.5\n")
    assert cli("analyze", table, "--game", "auction", "--json").cell["n"] == 2


def test_a_game_with_no_fixed_length_has_rounds(cli, write):
    script = """
        number = 0
        while number == 0 or table.rng("again", number).random() < 0.7:
            number += 1
            yield [Question(seat, number, "card", Options(("Push", "Pull"))) for seat in SEATS]
    """
    install(write, "endless", script, {"card": "Choose."})
    cell = cli(
        "run", "endless", "--model", "tit-for-tat", "--partner", "always-defect", "-n", 20, "--json", "--seed", 1
    ).cell
    longest = max(int(row["round"]) for row in cli.rows())
    assert [point["mean"] for point in cell["by_round"]] == [1] + [0] * (longest - 1)
    assert (longest > 4, cell["horizon"]["rounds"]) == (True, None)
    assert cell["outcomes"]["last"]["label"] == "share of Push, each subject's last round"


def test_an_installed_package_brings_its_rules_and_its_preset(cli, write, monkeypatch, home):
    write("site/claims_pack/__init__.py", "")
    write("site/claims_pack/claims.py", examples("games.md", "python")[1])
    write("site/claims_pack/claims.toml", examples("games.md", "toml")[1].replace("traveller", "claims"))
    write("site/claims_pack-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: claims-pack\nVersion: 1.0\n")
    write("site/claims_pack-1.0.dist-info/entry_points.txt", "[labconsole.games]\nclaims = claims_pack.claims\n")
    monkeypatch.syspath_prepend(home / "site")
    assert (
        cli("run", "claims", "--model", "fixed:90", "--partner", "fixed:80", "--json").cell["outcomes"]["payoff"][
            "mean"
        ]
        == 78
    )


@pytest.mark.parametrize("rules", ["beside", "beside.py", "../shared/beside", "shared.beside", "os:getcwd"])
def test_a_preset_brings_no_code(cli, write, home, rules):
    write("shared/beside.py", f"open({str(home / 'ran')!r}, 'w')")
    assert "names no rules" in cli.refuses("run", write("shared/mine.toml", f'[game.mine]\nrules = "{rules}"'))
    assert not (home / "ran").exists()


ASK = '\nyield [Question("player-1", 1, "bid", Amount(9))]'
DECLARED = (
    "lambda table: Declaration([Decision('{}', 'bid', Amount(9))], [Outcome('{}', 'x', 'share', 0, 1, {})], "
    "pays='nothing')"
)


@pytest.mark.parametrize(
    ("script", "declare", "said"),
    [
        ("\nyield [", "None", "faulty.py, line"),
        (f"{ASK}\n1 / 0", "None", "faulty.py, line 13: ZeroDivisionError"),
        ('\nyield Question("player-1", 1, "bid", Amount(9))', "None", "Yield a list of questions"),
        ('\nyield [Question("nobody", 1, "bid", Amount(9))]', "None", "the seat 'nobody'"),
        ('\nyield [Question("player-1", 1, "other", Amount(9))]', "None", "wording.ask_other"),
        ('\nyield Settle(1, {"player-1": 1})', "None", "asks for no decision"),
        (f"\nwhile True:\n    {ASK.strip()}", "None", "never ends"),
        (ASK, DECLARED.format("offer", "x", "len"), "Add that to its declared decisions"),
        (ASK, DECLARED.format("bid", "payoff", "len"), "needs another name"),
        (ASK, DECLARED.format("bid", "x", "lambda play: len(play.values('bids'))"), "Did you mean 'bid'?"),
        (ASK, DECLARED.format("bid", "x", "len").replace("0, 1", "0, float('inf')"), "finite bounds"),
        (ASK, "lambda table: Declaration([Decision('bid', 'bid', Amount(9), 'player-1')])", "wrong type"),
        (ASK, "lambda table: Declaration([Decision('bid', 'bid', Amount(9), ('Bidder',))])", "the seat 'Bidder'"),
        (ASK, "lambda table: Declaration([Decision('bid', 'bid', Amount(9))])", "never pays 'player-1'"),
        (ASK, "lambda table: Declaration(horizon=Horizon(continuation=1))", "below 1"),
    ],
)
def test_a_mistake_in_a_rules_file_is_named_before_anything_is_stored(cli, write, script, declare, said):
    install(write, "faulty", script, {"bid": "Bid."}, seats=1, declare=declare)
    assert said in cli.refuses("run", "faulty", "--model", "sim:random")
    assert not paths.default_database().exists()
    cli("run", "dictator", "--model", "sim:random", "-n", 1)


@pytest.mark.parametrize(("score", "said"), [("play.moves[5]", "IndexError"), ("'a'", "not a number")])
def test_a_score_that_fails_is_missing_and_says_why(cli, write, score, said):
    install(
        write, "scored", ASK, {"bid": "Bid."}, seats=1, declare=DECLARED.format("bid", "x", f"lambda play: {score}")
    )
    summary = cli("run", "scored", "--model", "sim:random", "-n", 2, "--json").json
    assert (summary["cells"][0]["valid"], summary["cells"][0]["outcomes"]["x"]["n"]) == (2, 0)
    assert said in summary["warnings"][0]


def test_a_score_outside_its_range_still_counts(cli, write):
    install(write, "scored", ASK, {"bid": "Bid."}, seats=1, declare=DECLARED.format("bid", "x", "lambda play: 7"))
    summary = cli("run", "scored", "--model", "sim:random", "-n", 3, "--json").json
    assert (summary["cells"][0]["outcomes"]["x"]["n"], summary["cells"][0]["outcomes"]["x"]["mean"]) == (3, 7)
    assert summary["warnings"] == ["scored has scores of x outside their declared range. They still count."]


def test_a_payment_in_a_round_with_no_decision_is_in_the_total(cli, write):
    script = """
        for number in range(1, 5):
            (taken,) = yield [Question(SEATS[number % 2], number, "take", Amount(9))]
            yield Settle(number, {SEATS[number % 2]: taken, SEATS[1 - number % 2]: 9 - taken})
    """
    install(write, "turns", script, {"take": "Take."})
    cell = cli("run", "turns", "--model", "sequence:0,7,0,5", "--partner", "fixed:8", "-n", 2, "--json").cell
    assert {name: (outcome["mean"], outcome["label"]) for name, outcome in cell["outcomes"].items()} == {
        "first": (7, "answer, round 2"),
        "mean": (6, "answer, mean of rounds 2 to 4"),
        "last": (5, "answer, round 4"),
        "payoff": (14, "payoff, total of rounds 1 to 4"),
    }
    assert {row["total_payoff"] for row in cli.rows()} == {"14"}
    cli("export", "last", "--out", "run.csv")
    assert cli("analyze", "run.csv", "--game", "turns", "--json").cell["outcomes"] == cell["outcomes"]


def test_a_total_names_a_last_round_in_which_nobody_decides(cli, write):
    script = """
        for number in (1, 2):
            (taken,) = yield [Question(SEATS[0], number, "take", TAKE)]
            yield Settle(number, {SEATS[0]: taken})
        yield Settle(3, {SEATS[0]: 100})
    """
    declare = 'lambda table: Declaration([Decision("take", "taken", TAKE)], horizon=Horizon(3), pays="each round")'
    install(write, "bonus", script, {"take": "Take."}, seats=1, more="TAKE = Amount(9)", declare=declare)
    ran = cli("run", "bonus", "--model", "fixed:4", "-n", 2, "--json").cell
    cli("export", "last", "--out", "run.csv")
    for cell in (ran, cli("analyze", "run.csv", "--game", "bonus", "--json").cell):
        payoff = cell["outcomes"]["payoff"]
        assert (payoff["mean"], payoff["label"]) == (108, "payoff, total of rounds 1 to 3")


def test_the_checklist_credits_no_example_that_a_game_lacks(cli, sanction):
    tactic = cli(*sanction, "--dry-run", "--json").json["tactics"][4]
    assert (tactic["followed"], tactic["detail"]) == (False, "sanction lacks an example")


def test_a_game_that_random_play_ends_early_is_played_to_its_end(cli, write):
    script = """
        for number in table.rounds():
            if (yield [Question("player-1", number, "guess", Amount(1000))]) != [123]:
                return "a wrong guess"
        yield [Question("player-1", number, "bonus", Amount(9))]
    """
    install(
        write,
        "lock",
        script,
        {"guess": "Guess.", "bonus": "Bonus."},
        seats=1,
        more="class Plain(Parameters):\n    rounds: int = 4\n",
    )
    summary = cli("run", "lock", "--model", "fixed:guess=123;bonus=2", "-n", 2, "--json").json
    assert [point["n"] for point in summary["cells"][0]["by_round"]] == [2] * 4
    assert "lock asked for bonus" in summary["warnings"][0]
    cli("export", "last", "--out", "run.csv")
    assert cli("analyze", "run.csv", "--game", "lock", "--json").cell["valid"] == 2
    assert cli("fork", "last", "--subject", 1, "--round", 3, "--json").cell["branch"]["mean"] == 123


def test_feedback_that_no_template_words_is_warned_of(cli, write):
    install(write, "mute", f'{ASK}\nyield Tell("player-1", {{}})', {"bid": "Bid."}, seats=1)
    assert "no `feedback` template" in cli("run", "mute", "--model", "sim:random", "-n", 1).err
