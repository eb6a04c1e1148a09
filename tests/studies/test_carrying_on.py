"""Extending a run, setting runs side by side, removing them, and doing so from Python."""

import _thread
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from labconsole import api
from labconsole.report.methods import methods
from labconsole.results.cell import cell_results
from labconsole.runs.run import Run
from support.model_server import error, obedient
from support.planted import FRAMED, giver, of_kind
from support.shell import settings

QUICK = [*settings(greeting="off"), "--seed", 1]


def decided(cli, run):
    return sorted((row["model"], row["frame"], row["subject"], row["seed"], row["value"]) for row in cli.rows(run))


def test_an_extension_asks_only_what_is_new_and_gives_what_one_run_would(cli, server, write, database):
    preset = write("p.toml", FRAMED)
    cli("run", preset, *server.flags, *QUICK, "-n", 2)
    preset.rename("elsewhere.toml")
    assert "6 subjects" in cli("extend", "last", "-n", 5, "--dry-run").out and len(server.requests) == 4
    assert "To run: 6 subjects in 2 cells" in cli("extend", "last", "-n", 5).err
    summary = cli("extend", 1, "--model", "other", "--base-url", server.url, "--json").json
    assert len(server.requests) == len({request.body["seed"] for request in server.requests}) == 20
    cells = [(cell["model"], cell["valid"], cell["baseline_cell"]) for cell in summary["cells"]]
    assert cells == [("mock", 5, None), ("mock", 5, 1), ("other", 5, None), ("other", 5, 3)]
    assert "has all of that already" in cli("extend", 1, "-n", 5, *server.flags).err and len(server.requests) == 20
    cli("run", "elsewhere.toml", *server.flags, "--model", "other", *QUICK, "-n", 5)
    cli("export", 1, "--out", "again.toml")
    cli("run", "again.toml")
    assert decided(cli, 1) == decided(cli, 2) == decided(cli, 3)
    written, plain = (" ".join(methods(run, cell_results(run))) for run in (Run(database, 1), Run(database, 2)))
    assert "extended to 5 subjects a cell, after the results of 4 subjects could be seen" in written
    assert "extended with other, after the results of 10 subjects" in written and "extended" not in plain


def test_a_model_joins_every_variant_and_every_pairing(cli):
    cli("run", "dictator", "--model", "sim:random", "--robustness", "--twin", "-n", 2)
    cells = cli("extend", "last", "--model", "sim:selfish", "--json").json["cells"]
    assert [cell["baseline_cell"] for cell in cells] == [None, *[1] * 6, None, *[8] * 6]
    cli("run", "prisoners-dilemma", "--tournament", "--model", "grim", "--model", "random", "-n", 1)
    (table,) = cli("extend", "last", "--model", "always-defect", "--json").json["tournament"]
    assert (len(table["standings"]), len(table["pairings"])) == (3, 6)


def test_an_extension_that_stops_can_be_resumed_and_a_refused_one_changes_nothing(cli, server):
    cli("run", "dictator", *server.flags, *QUICK, "-n", 3)
    before = cli("report", 1, "--json").json
    for flags, said in [
        ((), "Say what to add"),
        (("-n", 2), "none is removed"),
        (("--model", "sim:nobody"), "no simulated subject"),
        (("--model", "gpt-6-luna"), "OPENAI_API_KEY"),
        (("-n", 9, "--max-cost", 1), "cannot be capped"),
    ]:
        assert said in cli.refuses("extend", 1, *flags)
    assert cli("report", 1, "--json").json == before
    server.respond = lambda request: error(401)
    cli("extend", 1, "-n", 5, status=1)
    server.respond = obedient
    assert cli("resume", 1, "--json").cell["valid"] == 5
    cli("export", 1, "--out", "run.jsonl")
    cli("import", "run.jsonl")
    assert "an import" in cli.refuses("extend", "last", "-n", 9)


def test_runs_side_by_side_are_compared_by_what_sets_them_apart(cli, server, home):
    server.respond = giver({"economist": -20})
    cli("run", "dictator", *server.flags, *QUICK, "-n", 5)
    cli("run", "dictator", *server.flags, *QUICK, "-n", 6, "--set", "persona=economist")
    cli("run", "dictator", "--base-url", server.url, "--model", "other", *QUICK, "-n", 4)
    cli("fork", 1, "--subject", 1, "--round", 1, "-n", 2)
    summary = cli("report", 1, 2, 3, 4, "--json").json
    assert [(cell["run"], cell["n"]) for cell in summary["cells"]] == [("1", 5), ("2", 6), ("3", 4), ("4", 2)]
    assert [(f["own"], f["cells"], f["found"]) for f in summary["findings"] if f["kind"] != "humans"] == [
        ("persona=economist", [[2, 1]], True),
        ("other", [[3, 1]], False),
    ]
    assert "Cell 2 is from run 2" in cli("report", 1, 2, 4, "--html", "both.html").out
    assert (home / "both.html").read_text().count("we tested mock") == 3


def test_no_subject_is_counted_twice(cli, server):
    def sizes(*runs):
        return [(cell["run"], cell["n"]) for cell in cli("report", *runs, "--json").json["cells"]]

    cli("run", "dictator", *server.flags, *QUICK, "-n", 3)
    cli("export", 1, "--out", "run.jsonl")
    cli("import", "run.jsonl")
    cli("run", "dictator", *server.flags, *QUICK, "-n", 5)
    cli("run", "dictator", *server.flags, "--set", "greeting=off", "--seed", 2, "-n", 3)
    assert cli("report", 1, 1, "--json").json == cli("report", 1, "--json").json
    assert sizes(1, 1, "last", 4) == [("1", 3), ("4", 3)]
    assert sizes(1, 2) == [("1", 3)] and sizes(1, 2, 3) == [("3", 5)]
    assert "Run 1 repeats 3 subjects of run 3" in cli("report", 1, 3).out
    assert of_kind(api.summary([1, 4]), "treatment")[0]["own"] == "run=4"
    server.respond = lambda request: "[[$7]]"
    cli("run", "dictator", *server.flags, *QUICK, "-n", 3)
    assert sizes(1, 5) == [("1", 3), ("5", 3)] and "have the same seed" in cli("report", 1, 5).out


def test_nothing_is_removed_unasked_and_forks_are_accounted_for(cli, home):
    def left():
        return [(run["id"], run["title"]) for run in cli("runs", "--json").json]

    cli("run", "prisoners-dilemma", "--model", "sim:random", "-n", 1)
    for parent in (1, 2):
        cli("fork", parent, "--subject", 1, "--round", 2, "-n", 2)
    cli("runs", "rename", 2, "  My [b]fork ")
    assert "Forks are kept" in cli.refuses("runs", "rm", 1) and "no run '9'" in cli.refuses("runs", "rm", 1, 9, "--yes")
    assert len(left()) == 3
    before = cli("report", 2, "--json").json
    assert "run 2 and run 3" in cli("runs", "--db", home / "data/labconsole.db", "rm", 1, "--yes").err
    assert left()[0] == (2, "My [b]fork") and cli("report", 2, "--json").json == before
    cli("runs", "rm", 2, "--forks", "--yes")
    assert left() == []


async def test_the_api_runs_inside_an_event_loop_and_shows_progress(server, capsys):
    conditions = {"greeting": False, "temperature": (None, 0.5)}
    run = api.run("dictator", models=["mock"], n=2, seed=1, base_url=server.url, conditions=conditions)
    assert api.extend(run, n=3) == api.extend(run, models="sim:random", progress=False) == run == 1
    assert [cell["valid"] for cell in api.summary(run)["cells"]] == [3] * 4 and len(server.requests) == 6
    shown = capsys.readouterr()
    assert not shown.out and "4/4" in shown.err and "6/6" in shown.err and "12/12" not in shown.err


def test_the_api_raises_for_bad_input_and_for_a_run_that_stops_short(server):
    for arguments, said in [({"n": 0}, "`n`"), ({"conditions": {"mood": "sad"}}, "no condition `mood`")]:
        with pytest.raises(api.UserError, match=said):
            api.run("dictator", "sim:random", **arguments)
    server.respond = lambda request: error(401)
    with pytest.raises(api.UserError, match=r"stopped short.*api.extend\(1\)"):
        api.run("dictator", "mock", 2, base_url=server.url)
    server.respond = obedient
    assert api.summary(api.extend(1))["status"] == "complete"


def test_an_interrupted_script_leaves_its_run_to_be_finished(server):
    released = threading.Event()

    def interrupting(request):
        if request.number == 3:
            _thread.interrupt_main()
            released.wait(30)
        return obedient(request)

    server.respond = interrupting
    with pytest.raises(KeyboardInterrupt):
        api.run("dictator", "mock", 4, base_url=server.url, conditions={"greeting": "off"}, concurrency=1)
    released.set()
    assert api.runs().status.tolist() == ["interrupted"]
    assert api.summary(api.extend())["cells"][0]["valid"] == 4 and len(server.requests) == 5


def test_reading_a_run_loads_no_engine():
    check = "import sys, labconsole.api; assert not {'labconsole.engine', 'statsmodels'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_manuals_script_goes_from_a_design_to_a_figure(home, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["own_study.py"])
    runpy.run_path(str(Path(__file__).parents[2] / "docs/own_study.py"))
    assert (home / "giving.png").read_bytes().startswith(b"\x89PNG")
    assert "frame=charity" in capsys.readouterr().out


def test_a_mistyped_model_is_taken_out_again(cli, server):
    server.respond = lambda request: (
        error(404, "no such model") if request.body["model"] == "mok" else obedient(request)
    )
    before = cli("run", "dictator", *server.flags, *QUICK, "-n", 3, "--json").json
    assert "mok never answered" in cli.refuses("extend", 1, "--model", "mok", "--base-url", server.url)
    with pytest.raises(api.UserError, match="mok never answered"):
        api.extend(1, models="mok", base_url=server.url)
    assert cli("report", 1, "--json").json == before
    after = cli("extend", 1, "--model", "other", "--json").json
    assert [(cell["valid"], cell["failed_requests"]) for cell in after["cells"]] == [(3, 0)] * 2


def test_every_run_of_a_model_enters_its_comparison_in_any_order(cli):
    for model, seed in (("sim:random", 1), ("sim:random", 2), ("sim:selfish", 3)):
        cli("run", "dictator", "--model", model, "--seed", seed, "-n", 5)
    means = [cell["mean"] for cell in api.summary([1, 2, 3])["cells"]]
    one, other = (of_kind(api.summary(runs), "model")[0] for runs in ([1, 2, 3], [2, 1, 3]))
    assert one["difference"] == pytest.approx(means[2] - (means[0] + means[1]) / 2)
    assert (one["difference"], one["p"]) == pytest.approx((other["difference"], other["p"]))


def test_models_are_compared_where_they_were_told_the_same(cli, server, write):
    server.respond = giver({"charity": 10, "hospital": 40}, spread=2)
    charity, hospital = write("a.toml", FRAMED), write("b.toml", FRAMED.replace("a charity", "a hospital"))
    for seed, (preset, model) in enumerate([(charity, "one"), (charity, "two"), (hospital, "one")]):
        cli("run", preset, "--base-url", server.url, "--model", model, "--set", "greeting=off", "--seed", seed, "-n", 4)
    summary = api.summary([1, 2, 3])
    (finding,) = of_kind(summary, "model")
    assert [3, 1] in finding["cells"] and [4, 2] in finding["cells"] and [4, 6] not in finding["cells"]
    assert abs(finding["difference"]) < 3 and "also differ" not in finding["sentence"]
    assert "The runs differ in their wording or personas, in dictator." in cli("report", 2, 3).out.replace("\n", " ")
    cli("run", hospital, "--base-url", server.url, "--model", "one", *QUICK, "--set", "frame=charity", "-n", 4)
    assert "also differ in wording or personas" in of_kind(api.summary([2, 4]), "model")[0]["sentence"]


def test_every_runs_baseline_is_set_beside_people_in_any_order(cli):
    for seed in (1, 2):
        cli("run", "dictator", "--model", "sim:random", "--seed", seed, "-n", 5)
    one, other = ({f["sentence"] for f in of_kind(api.summary(runs), "humans")} for runs in ([1, 2], [2, 1]))
    assert len(one) == 2 and one == other
