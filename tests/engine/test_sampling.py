"""What is varied really varies, and what is sent is reported."""

import html
import json

import pytest

from support.model_server import answer, error, obedient, tokens
from support.shell import settings

PLAIN = settings(greeting="off")


@pytest.fixture
def run(cli, hosted):
    def dictator(model, n=1, status=0, **conditions):
        flags = ("--model", model, "-n", n, "--concurrency", 1, "--json", *PLAIN, *settings(**conditions))
        return cli("run", "dictator", *flags, status=status)

    return dictator


@pytest.fixture
def methods(cli, home):
    def of_the_last_run():
        cli("report", "last", "--html", "report.html")
        return html.unescape((home / "report.html").read_text(encoding="utf-8"))

    return of_the_last_run


def planning(model, conditions):
    return ["run", "dictator", "--dry-run", "--model", *model.split(), *settings(**conditions)]


@pytest.mark.parametrize(
    ("model", "conditions", "said"),
    [
        ("gemini-3.8-flash", {"temperature": "0,1"}, "ignores temperature"),
        ("gemini:gemini-3.6-flash-preview", {"top_p": "0.5,1"}, "ignores top_p"),
        ("openrouter:google/gemini-3.5-flash-lite", {"temperature": "0,1"}, "ignores temperature"),
        ("gemini-3.8-flash --base-url http://127.0.0.1:9/v1", {"temperature": "0,1"}, "ignores temperature"),
        ("gemini-2.5-flash", {"temperature": "0,1"}, "ignores temperature"),
        ("gemini-2.5-flash", {"reasoning_effort": "none,high"}, "has no reasoning_effort `none`"),
        ("gemini:gemini-2.5-pro", {"reasoning_effort": "minimal"}, "gemini-2.5-pro was retired"),
        ("deepseek-flash", {"temperature": "0,1"}, "ignores temperature while it thinks"),
        ("deepseek-v4-pro", {"temperature": 0, "reasoning_effort": "none,low"}, "ignores temperature while"),
        ("deepseek-flash", {"top_p": "0.5,1"}, "runs top_p 0.5 as 0.95"),
        ("deepseek-flash", {"top_p": "0.5,1", "reasoning_effort": "none"}, "ignores top_p when it does not think"),
        ("deepseek-flash", {"reasoning_effort": "medium,high"}, "has no reasoning_effort `medium`"),
        ("claude-sonnet-4-6", {"temperature": "1,1.5"}, "runs temperature 1.5 as 1"),
        ("anthropic:any", {"temperature": "1,2"}, "runs temperature 2 as 1"),
        ("any --base-url https://api.anthropic.com/v1", {"temperature": "1,2"}, "runs temperature 2 as 1"),
        ("claude-opus-5-5", {"temperature": "0,1"}, "ignores temperature"),
        ("claude-haiku-5-5", {"reasoning_effort": "low,high"}, "ignores reasoning_effort"),
        ("gpt-6.2-sol", {"reasoning_effort": "none,high"}, "has no reasoning_effort `none`"),
        ("local", {"reasoning_effort": "low,high"}, "ignores reasoning_effort"),
        ("gpt-6-luna", {"reasoning_effort": "hihg"}, "Did you mean 'high'"),
    ],
)
def test_a_setting_that_would_not_run_is_refused(cli, model, conditions, said):
    assert said in cli.refuses(*planning(model, conditions))


@pytest.mark.parametrize(
    ("model", "conditions"),
    [
        ("deepseek-flash", {"temperature": "0,1", "reasoning_effort": "none"}),
        ("deepseek-v4-pro", {"reasoning_effort": "none,max"}),
        ("vllm:deepseek-v4-pro", {"temperature": "0,1"}),
        ("claude-haiku-4-5", {"temperature": "0,1"}),
        ("openrouter:anthropic/claude-sonnet-5.5", {"reasoning_effort": "low,high"}),
        ("gemini-3.8-flash", {"reasoning_effort": "low,high"}),
    ],
)
def test_a_setting_that_runs_is_taken(cli, model, conditions):
    assert len(cli(*planning(model, conditions), "--json").json["cells"]) == 2


def test_partners_and_forks_are_held_to_the_same_facts(cli, run):
    partnered = ("--dry-run", "--model", "claude-haiku-4-5", "--partner", "gemini-3.8-flash")
    assert "ignores temperature" in cli.refuses("run", "trust", *partnered, *settings(temperature="0,1"))
    run("claude-haiku-4-5", temperature=0)
    forked = cli("fork", 1, "--subject", 1, "--round", 1, "--model", "deepseek-flash", "-n", 1, "--json")
    assert "ignores temperature" in forked.err
    assert {cell["model"]: cell["conditions"]["temperature"] for cell in forked.json["cells"]}["deepseek-flash"] is None


@pytest.mark.parametrize(
    ("model", "asked", "ran", "said"),
    [("gemini-2.5-flash", 0.5, None, "ignores temperature"), ("claude-haiku-4-5", 2, 1, "runs temperature 2 as 1")],
)
def test_a_fixed_setting_is_sent_and_labelled_as_it_runs(cli, run, hosted, methods, model, asked, ran, said):
    finished = run(model, temperature=asked)
    cell = finished.json["cells"][0]
    assert hosted.requests[0].body.get("temperature") == ran
    assert cell["conditions"]["temperature"] == cell["settings"][model]["sent"].get("temperature") == ran
    assert float(cli.rows()[0]["temperature"] or 0) == (ran or 0)
    assert said in finished.err
    assert said in methods()
    assert f"temperature was {asked}" not in methods()


def test_what_a_models_own_preset_ignores_is_refused_even_when_fixed(cli, write):
    write("config/mine.toml", '[model.mine]\nprovider = "ollama"\nignores = ["temperature"]')
    assert "ignores temperature" in cli.refuses(*planning("mine", {"temperature": 1}))


def test_a_run_with_a_fixed_setting_can_be_run_again_from_its_export(cli, run):
    run("gemini-3.8-flash", temperature=1)
    cli("export", "last", "--out", "again.toml")
    assert cli("run", "again.toml", "--json").json["cells"][0]["conditions"]["temperature"] is None


def test_a_fixed_setting_goes_to_the_seat_whose_model_applies_it(cli, hosted):
    seats = ("--model", "claude-haiku-4-5", "--partner", "gemini-3.8-flash")
    cli("run", "trust", *seats, "-n", 1, *PLAIN, *settings(temperature=0.5))
    sent = {(request.body["model"][:6], request.body.get("temperature")) for request in hosted.requests}
    assert sent == {("claude", 0.5), ("gemini", None)}


@pytest.mark.parametrize("paper", ["mei2024", "sreedhar2024"])
@pytest.mark.parametrize("model", ["gemini-2.5-flash", "claude-haiku-5-5", "deepseek-flash"])
def test_a_paper_that_fixes_its_sampling_runs_on_any_model(cli, paper, model):
    assert any(
        "is not sent" in note for note in cli("run", paper, "--model", model, "--dry-run", "--json").json["notes"]
    )


def test_a_family_is_data_that_a_user_can_add_or_correct(cli, write):
    write("config/facts.toml", '[family.mine]\nmatch = ["Llama*"]\nignores = ["top_p"]\n')
    write("config/more.toml", "[family.gemini-without-sampling]\nignores = []")
    assert "ignores top_p" in cli.refuses(*planning("ollama:llama3.1", {"top_p": "0.5,1"}))
    cli(*planning("gemini-3.8-flash", {"temperature": "0,1"}))
    stranger = write("theirs.toml", 'games = ["dictator"]\n[family.x]\nmatch = ["*"]\nbase_url = "http://x"')
    assert "unknown key `family.x.base_url`" in cli.refuses("run", stranger, "--dry-run")


def test_what_is_not_confirmed_is_said(run, methods):
    said = "It is not confirmed that gemini-4-hydrogen applies temperature."
    assert said in run("gemini-4-hydrogen", temperature="0,1").err
    assert said in methods()


def test_reasoning_effort_is_a_condition(cli, run, hosted, methods):
    cells = run("gpt-6-luna", reasoning_effort="default,none,high").json["cells"]
    assert [request.body.get("reasoning_effort") for request in hosted.requests] == [None, "none", "high"]
    assert [cell["conditions"]["reasoning_effort"] for cell in cells] == [None, "none", "high"]
    assert [row["reasoning_effort"] for row in cli.rows()] == ["", "none", "high"]
    assert "We varied reasoning_effort (default, none, high)" in methods()
    cli("export", "last", "--out", "run.csv")
    again = cli("analyze", "run.csv", "--game", "dictator", "--json").json["cells"]
    assert [cell["conditions"]["reasoning_effort"] for cell in again] == [None, "none", "high"]


def test_a_design_keeps_the_seeds_of_the_first_release(cli, server):
    cli("run", "dictator", *server.flags, "-n", 1, "--seed", 1, *PLAIN)
    assert server.requests[0].body["seed"] == 1689241176


def test_everything_in_extra_is_reported(cli, run, hosted, write, methods):
    write("config/mine.toml", "[model.gpt-6-luna]\nextra = { temperature = 0.1, frequency_penalty = 0.3 }")
    sent = {"temperature": 0.1, "frequency_penalty": 0.3}
    summary = run("gpt-6-luna").json
    assert hosted.requests[0].body.items() >= sent.items()
    assert summary["cells"][0]["conditions"]["temperature"] == 0.1
    assert summary["cells"][0]["settings"]["gpt-6-luna"]["sent"] == sent
    assert summary["tactics"][0]["detail"] == "temperature=0.1"
    assert "temperature was 0.1; top_p was the provider's default; frequency_penalty was 0.3." in methods()
    assert (cli.rows()[0]["temperature"], json.loads(cli.rows()[0]["sent"])) == ("0.1", sent)
    assert "frequency_penalty 0.3" in cli("report", "last").out
    for form in ("jsonl", "md", "toml"):
        assert "frequency_penalty" in cli("export", "last", "--format", form).out.replace("\\", "")


def test_a_default_that_the_preset_fills_is_reported_as_its_value(run, write, methods):
    write("config/mine.toml", "[model.gpt-6-luna]\nextra = { temperature = 0.3, seed = 7 }")
    assert "The seed in the preset of gpt-6-luna is not sent" in run("gpt-6-luna", temperature="default,1").err
    assert "We varied temperature (0.3, 1)" in methods()


def test_an_extra_that_has_no_effect_labels_nothing(run, write):
    write("config/mine.toml", '[model."gemini-3.8-flash"]\nextra = { temperature = 0.1 }')
    summary = run("gemini-3.8-flash").json
    assert summary["cells"][0]["conditions"]["temperature"] is None
    assert summary["notes"] == ["gemini-3.8-flash ignores temperature, though its preset sends that."]


def test_llama_cpps_own_samplers_are_turned_off_or_stated(run, hosted, methods):
    run("llamacpp:any")
    assert not {"top_k", "min_p"} & hosted.requests[-1].body.keys()
    assert (
        "top_k was the provider's default (normally 40); min_p was the provider's default (normally 0.05)" in methods()
    )
    run("llamacpp:any", temperature=1)
    assert hosted.requests[-1].body.items() >= {"temperature": 1, "top_k": 0, "min_p": 0}.items()
    assert "top_p was the provider's default (normally 0.95); top_k was 0; min_p was 0" in methods()


def test_openrouter_is_required_to_apply_the_parameters(run, hosted, write):
    write("config/mine.toml", '[model.m]\nprovider = "openrouter"\nextra.provider.order = ["one"]')
    run("m", reasoning_effort="low")
    body = hosted.requests[0].body
    assert (body["provider"], body["reasoning"]) == ({"require_parameters": True, "order": ["one"]}, {"effort": "low"})
    assert "reasoning_effort" not in body


@pytest.mark.parametrize("lacking", ["seed", "top_p"])
def test_openrouter_does_not_say_which_parameter_its_hosts_lack(run, hosted, lacking):
    none = error(404, "No endpoints found that can handle the requested parameters.")
    hosted.respond = lambda request: none if lacking in request.body else obedient(request)
    finished = run("openrouter:a/b", n=2, top_p="0.5,default", status=int(lacking == "top_p"))
    assert bool(finished.json["notes"]) == ("seed" not in hosted.requests[-1].body) == (lacking == "seed")
    assert ("rejects top_p" in finished.err) == (lacking == "top_p")


def test_a_cell_that_mixes_hosts_or_models_is_warned_of(cli, run, hosted, methods):
    def from_(host, model):
        return answer(used=tokens(9, 1, cost=0.25), provider=host, model=model)

    hosted.script(from_("One", "a/b"), from_("One", "a/b"), from_("One", "a/b"), from_("Two", "a/c"))
    assert run("openrouter:a/b", n=2).json["warnings"] == []
    finished = run("openrouter:a/b", n=2)
    assert finished.json["warnings"] == [
        "a/b was asked for, but the server answered as a/c.",
        "Cell 1 mixes served models: a/b and a/c.",
        "Cell 1 mixes hosts, which may run the model differently: One and Two.",
    ]
    assert all("mixes hosts" in said for said in (finished.err, methods(), cli("report", "last").out))
    assert [(row["host"], row["cost"]) for row in cli.rows()] == [("One", "0.25"), ("Two", "0.25")]


@pytest.mark.parametrize(
    ("model", "served", "another"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", False),
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001", False),
        ("gemini-3.8-flash", "models/gemini-3.8-flash", False),
        ("ollama:llama3.1", "llama3.1:latest", False),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", True),
        ("claude-haiku-4-5", "claude-haiku-5-5", True),
        ("gemini-2.5-flash", "gemini-3.5-flash-lite", True),
    ],
)
def test_a_snapshot_is_not_taken_for_another_model(run, hosted, model, served, another):
    hosted.script(answer(model=served))
    assert bool(run(model).json["warnings"]) == another
