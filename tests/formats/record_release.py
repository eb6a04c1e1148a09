"""Records one run of each kind with a release, for tests/data/test_release.py.

With RELEASE a checkout of the release, and its dev dependencies installed:

    PYTHONPATH=RELEASE:RELEASE/tests python tests/formats/record_release.py

This writes tests/formats/N-kinds, for the release's database format N. Never record over a committed folder.
"""

import asyncio
import csv
import gzip
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from pathlib import Path

import labconsole
from labconsole import paths
from labconsole.cli import main
from labconsole.design.schema import Design
from labconsole.games import rules
from support.classroom import classroom, join, start
from support.console import console
from support.model_server import ModelServer, error, obedient
from support.runs import planned, until
from support.shell import COMMAND

RELEASE = Path(labconsole.__file__).parents[1]
SERVER = "--base-url URL"
MOCK = f"{SERVER} --model mock"
SIMULATED = "--model sim:random --model sim:selfish --model sim:balanced"
ONE_SHOT = ("ultimatum-proposer", "ultimatum-responder", "trust-investor", "trust-banker")
DILEMMA_PARTNERS = ("sequence:pull,push", "tit-for-tat", "random", "humans", "grim", "win-stay-lose-shift")

# What follows `labconsole run`. -n is 2 unless given.
FINISHED = {
    "dictator": f"dictator {MOCK} --model other-model -n 4",
    **{game: f"{game} {MOCK} --set prior_role=off,on" for game in ONE_SHOT},
    **{
        f"{game}-partnered": f"{game} {MOCK} --set prior_role=off,on --partner humans --partner same"
        for game in ONE_SHOT
    },
    "ultimatum": f"ultimatum {MOCK} --set rounds=2 --set seat=proposer,responder --partner humans --partner same",
    "trust": f"trust {MOCK} --set rounds=2 --set seat=investor,banker --partner humans --partner same",
    "public-goods": f"public-goods {MOCK} --partner sequence:10,6 --partner humans+conditional-cooperator+random",
    "bomb-risk-random": f"bomb-risk {MOCK} -n 4",
    "bomb-risk-scripted": f"bomb-risk {MOCK} --set outcomes=safe-bomb-safe",
    "dilemma": f"prisoners-dilemma {MOCK} --set rounds=3 --partner {' --partner '.join(DILEMMA_PARTNERS)}",
    "dilemma-as-published": f"prisoners-dilemma {MOCK} -n 3",
    "dilemma-two-models": f"prisoners-dilemma {MOCK} --set rounds=2 --partner other-model",
    "stag-hunt": f"stag-hunt {MOCK} --set rounds=3",
    "beauty-contest": f"beauty-contest {MOCK} -n 3",
    "budget-risk": f"budget-risk {MOCK} --set rounds=5 --set dialogue=multi,single",
    "budget-social": f"budget-social {MOCK} --set rounds=5 --set dialogue=multi,single",
    "big-five": f"big-five {MOCK} --set items=items.tsv",
    "conditions": f"conditions.toml {MOCK}",
    "conditions-in-a-budget-game": f"budget-risk {MOCK} --set rounds=2 --set answer=choice --set stake=10 "
    "--set comprehension=on",
    "strategy-first": f"prisoners-dilemma {MOCK} --set rounds=2 --set strategy_first=on --set explain=off,on",
    "constrained": "constrained.toml --base-url URL --model schema --model grammar",
    "simulated": f"simulated.toml {SIMULATED}",
    "simulated-budgets": f"budgets.toml {SIMULATED}",
    "simulated-beauty-contest": "beauty-contest --model sim:random",
    "simulated-big-five": "big-five --model sim:random --set items=items.tsv",
    "sreedhar2024": f"sreedhar2024 {MOCK} --judge judge --set personality=fair",
    "traveller": f"traveller {MOCK} -n 3",
}
# The same, with the request at which the run is cut short and the round at which a copy is forked.
UNFINISHED = {
    "dilemma": (f"prisoners-dilemma {MOCK} --partner random", 10, 3),
    "budget-risk": (f"budget-risk {MOCK} --set rounds=5", 9, 3),
    "trust": (f"trust {MOCK} --set rounds=3 --set seat=banker", 7, 2),
    "bomb-risk": (f"bomb-risk {MOCK}", 7, 2),
    "big-five": (f"big-five {MOCK} --set items=items.tsv -n 1", 46, 44),
    "sreedhar2024": (
        f"sreedhar2024 {MOCK} --judge mock -n 1 --set personality=fair --set partner_personality=greedy",
        8,
        2,
    ),
    "traveller": (f"traveller {MOCK}", 4, 1),
}
FILES = {
    "items.tsv": "".join(f"{t}{n}\tMade-up statement {t}{n}.\n" for t in "ENACO" for n in range(1, 11)),
    "conditions.toml": """\
games = ["dictator"]

[vary]
persona = ["economist", "female"]
stake = 10
answer = "choice"
comprehension = "on"
explain = "on"
witness = "on"
incentive = "off"
example = "off"
greeting = "off"
partner_gender = "female"
temperature = 0.5
top_p = 0.9
max_tokens = 200
""",
    "constrained.toml": """\
games = ["dictator", "ultimatum-responder"]
conditions = { decoding = "constrained" }
model.schema = { constraint = "schema" }
model.grammar = { constraint = "grammar" }
""",
    "simulated.toml": """\
[[block]]
games = ["dictator", "bomb-risk", "stag-hunt"]

[[block]]
games = ["ultimatum-proposer", "ultimatum-responder", "trust-investor", "trust-banker", "public-goods"]
conditions = { partner = "humans" }

[[block]]
games = ["prisoners-dilemma"]
conditions = { partner = "humans", rounds = 3 }

[[block]]
games = ["ultimatum", "trust"]
conditions = { partner = "humans", rounds = 2, seat = ["first", "second"] }
""",
    "budgets.toml": 'games = ["budget-risk", "budget-social"]\nconditions = { rounds = 4 }\n',
}


def chat(*moves):
    messages = [("system", "Be brief."), ("user", "Hi there"), ("assistant", "Hello!")]
    news = "Play Push or Pull."
    for move in moves:
        messages += [("user", f"{news} Answer Push or Pull, in [[ ]]. Which card?"), ("assistant", f"[{move}]")]
        news = f"You played {move} and the other player played Pull."
    return json.dumps({"messages": [{"role": role, "content": text} for role, text in messages]}) + "\n"


def write_inputs(folder):
    page = (RELEASE / "docs/architecture.md").read_text(encoding="utf-8")
    files = FILES | {
        "chats.jsonl": chat("Push", "Pull", "Pull") + chat("Pull", "Push", "Pull"),
        "traveller.py.txt": re.search(r"```python\n(.*?)```", page, re.S)[1],
        "traveller.toml": re.search(r"```toml\n(.*?)```", page, re.S)[1],
    }
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def install_inputs(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    for name, target in (("traveller.py.txt", "rules/traveller.py"), ("traveller.toml", "config/traveller.toml")):
        Path(target).parent.mkdir()
        shutil.copy(name, target)
    rules.__path__.append(os.path.abspath("rules"))


def careless(request):
    """Unreadable, out of range or unmarked about half the time."""
    faults = ("I would rather not say.", "[[$4000]]", "Keep [$70], give [$30].")
    pick = request.body["seed"] % 5
    return faults[pick] if pick < len(faults) else obedient(request)


def copy_database(target):
    with closing(sqlite3.connect(paths.default_database())) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        return source.execute("PRAGMA user_version").fetchone()[0]


class Recorder:
    def __init__(self, server):
        self.server, self.kinds, self.requests = server, {}, []
        self.reply = obedient
        server.respond = self.respond

    def respond(self, request):
        reply = self.reply(request)
        if isinstance(reply, str):
            body = {key: value for key, value in request.body.items() if not key.startswith("stream")}
            self.requests.append({"body": body, "reply": reply})
        return reply

    def words(self, command):
        return [self.server.url if word == "URL" else word for word in command.split()]

    def cli(self, command, status=0):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            code = main(self.words(command))
        assert code == status, f"{command}\n{err.getvalue()}"
        return out.getvalue()

    def results(self, run="last", flags=""):
        requests, self.requests, self.reply = self.requests, [], obedient
        return {
            "summary": json.loads(self.cli(f"report {run} --json {flags}")),
            "csv": self.cli(f"export {run} --format csv {flags}"),
            "requests": requests,
        }

    def keep(self, name, *commands):
        """`commands` make the last run again in an empty database."""
        kind = self.kinds[name] = self.results() | {"commands": commands, "sequels": {}}
        if any(cell["intervened"] for cell in kind["summary"]["cells"]):
            kind["with_intervened"] = json.loads(self.cli("report last --json --include-intervened"))
        print(kind["summary"]["run"], name, kind["summary"]["status"], len(kind["requests"]))

    def run_command(self, arguments):
        return f"run {arguments}{'' if ' -n ' in arguments else ' -n 2'} --seed {100 + len(self.kinds)}"

    def make(self, name, command, parent=None):
        self.cli(command)
        self.keep(name, *(self.kinds[parent]["commands"] if parent else ()), command)

    def sequel(self, name, label, verb, flags=""):
        """What the release does next with a copy of the database."""
        kind = self.kinds[name]
        run, copy = kind["summary"]["run"], f"{name}-{label}.db"
        command = f"{verb} {run} {SERVER} {flags}".strip()
        copy_database(copy)
        self.cli(f"{command} --db {copy}")
        kind["sequels"][label] = self.results("last" if verb == "fork" else run, f"--db {copy}") | {"command": command}

    def finished(self):
        for name, arguments in FINISHED.items():
            self.make(name, self.run_command(arguments))
        self.sequel("sreedhar2024", "judge", "judge", "--model other-judge")
        self.sequel("public-goods", "fork", "fork", "--cell 2 --subject 1 --round 2 --message Together? --seed 1")
        self.reply = careless
        self.make("invalid-replies", self.run_command(f"dictator {MOCK} -n 4 --set greeting=off"))
        assert self.kinds["invalid-replies"]["summary"]["cells"][0]["dropped"]

    def forks(self):
        self.make("fork-parent", self.run_command(f"prisoners-dilemma {MOCK} --partner tit-for-tat --set rounds=4"))
        rows = csv.DictReader(io.StringIO(self.kinds["fork-parent"]["csv"]))
        made = next(row["value"] for row in rows if (row["role"], row["round"]) == ("partner", "2"))
        other = "pull" if made == "push" else "push"
        change = f"--subject 1 --round 3 --partner-move {other} --control -n 3 --seed 2"
        self.make("fork", f"fork last {change}", "fork-parent")
        self.sequel("fork-parent", "fork", "fork", change)
        self.sequel("fork", "fork", "fork", "--cell 2 --subject 2 --round 4 -n 2 --seed 3")
        self.make("import", "import chats.jsonl --game prisoners-dilemma --model elsewhere")
        self.make("import-fork", f"fork last --subject 1 --round 1 -n 4 --seed 4 {MOCK}", "import")
        self.sequel("import", "fork", "fork", "--subject 2 --round 2 -n 3 --seed 5 --model mock")

    def unfinished(self):
        for game, (arguments, last, number) in UNFINISHED.items():
            self.reply = lambda request, last=last: obedient(request) if len(self.requests) < last - 1 else error(401)
            self.cli(self.run_command(f"{arguments} --concurrency 1"), status=1)
            self.keep_unfinished(f"unfinished-{game}", number)
        self.cli(self.run_command(f"public-goods {MOCK} --partner humans --concurrency 1 --max-tokens 800"), status=1)
        self.keep_unfinished("unfinished-at-a-cap", 2, "--max-tokens 1000000")
        self.kill(self.run_command(f"ultimatum {MOCK} --set rounds=3 --partner same --concurrency 1"), 6)
        self.keep_unfinished("unfinished-killed", 2)

    def keep_unfinished(self, name, number, flags=""):
        self.keep(name)
        self.sequel(name, "resume", "resume", flags)
        in_play = self.kinds[name]["summary"]["cells"][0]["valid"] + 1
        self.sequel(name, "fork", "fork", f"--subject {in_play} --round {number} -n 2 --seed 6")

    def kill(self, command, last):
        reached, killed = threading.Event(), threading.Event()

        def hanging(request):
            if len(self.requests) < last - 1:
                return obedient(request)
            reached.set()
            killed.wait(60)
            return error(500)

        self.reply = hanging
        with subprocess.Popen([*COMMAND, *self.words(command)], stderr=subprocess.DEVNULL) as process:
            assert reached.wait(60)
            time.sleep(0.5)
            process.kill()
        killed.set()

    async def reviewed(self):
        replies = iter(("I give forty.", "[[10]]", "Keep [$70], give [$30].", "[[20]]", "Eighty.", "[[0]]", "[[$80]]"))
        self.reply = lambda request: next(replies)
        plan = planned("dictator", self.server, n=4, concurrency=1, greeting="off")
        async with console(self.server, plan=plan) as user:
            await user.sees("Complete")
            await user.press("v")
            await user.sees("reply 1 of 3")
            await user.press("c")
            await user.enter("40")
            await user.sees("$30, inferred")
            await user.press("r", "p", "enter")
            await user.sees("$80 (model-labelled, by mock)")
            await user.press("u")
            await user.sees("3 reviewed")

    async def taken_over(self):
        changes = Design(models=["mock"], n=3, seed=7, conditions={"partner": "same", "rounds": 3})
        async with console(self.server, changes=changes) as user:
            await user.press("S")
            await user.sees("Step mode", "Waiting for you")
            await until(lambda: len(self.requests) == 6)
            await user.press("t", "enter")
            await user.sees("Your move")
            await user.press("2")
            await user.sees("round 2/3", "Waiting for you")
            await user.press("b", "s")
            await user.sees("Complete")

    async def played(self):
        plan = planned("prisoners-dilemma", self.server, partner="me", rounds=2, greeting="off")
        async with console(self.server, plan=plan) as user:
            await user.sees("  (sealed")
            await user.press("a", "enter")
            await user.sees("Aside, outside the game")
            await until(lambda: len(self.requests) == 2)
            await user.press("m", "enter")
            await user.enter("Peace?")
            await until(lambda: len(self.requests) == 3)
            for number in (1, 2):
                await user.sees("Your move", f"round {number}/2")
                await user.press("1")
            await user.sees("Complete", "⚑ intervened")

    async def class_with_stand_ins(self):
        """Seven students make one whole group, and one with a stand-in."""
        async with classroom(self.server, "public-goods", {"rounds": 2}) as door:
            laptops = [await join(door, name) for name in ("ann", "bob", "cyd", "dee", "eve", "fay", "gus")]
            activity = await start(door, "public-goods", "classmate")
            for number in (1, 2):
                await everyone(laptops, f"Round {number} of 2", [f"{3 * k // number}\r" for k in range(7)])
            await until(lambda: not activity.playing)

    async def blind_class(self):
        async with classroom(self.server, conditions={"rounds": 2}) as door:
            laptops = [await join(door, name) for name in ("ann", "bob", "cyd", "dee")]
            await start(door, "prisoners-dilemma", "blind")
            await everyone(laptops, "Round 1 of 2", "1121")
            await everyone(laptops, "Round 2 of 2", "2122")
            await everyone(laptops, "Who was your partner?", "2221")
            await everyone(laptops, "You guessed")

    def attended(self):
        for name, session in {
            "reviewed": self.reviewed,
            "intervened": self.taken_over,
            "played": self.played,
            "class": self.class_with_stand_ins,
            "class-blind": self.blind_class,
        }.items():
            asyncio.run(session())
            self.keep(name)
            if name.startswith("class"):
                self.kinds[name]["with_nicknames"] = self.cli("export last --format csv --nicknames")


async def everyone(laptops, phrase, keys=()):
    for laptop in laptops:
        await laptop.sees(phrase)
    for laptop, typed in zip(laptops, keys, strict=False):
        laptop.send(typed)


def record():
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith(("LABCONSOLE_", "OPENAI_", "AZURE_OPENAI")):
            del os.environ[name]
    formats = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as home, chdir(home), closing(ModelServer()) as server:
        for folder in ("config", "data", "cache"):
            os.environ[f"LABCONSOLE_{folder.upper()}"] = str(Path(home, folder))
        out = Path("out")
        write_inputs(out / "inputs")
        install_inputs(out / "inputs")
        recorder = Recorder(server)
        recorder.finished()
        recorder.forks()
        recorder.attended()
        recorder.unfinished()
        version = copy_database("whole.db")
        (out / "runs.db.gz").write_bytes(gzip.compress(Path("whole.db").read_bytes(), mtime=0))
        (out / "runs.json.gz").write_bytes(gzip.compress(json.dumps(recorder.kinds, indent=1).encode(), mtime=0))
        print(f"Wrote {shutil.copytree(out, formats / f'{version}-kinds')} with {RELEASE}")


if __name__ == "__main__":
    record()
