"""Mutates good input for the reply reader, the preset loader or the table reader, and reports crashes and slow cases.

python benchmarks/fuzz.py replies|presets|tables SECONDS
"""

import json
import random
import re
import sys
import time
import traceback
from pathlib import Path

from harness import scratch_home

from labconsole import api, paths
from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for
from labconsole.design.schema import Design
from labconsole.games.spaces import Allocation, Amount, Narration, Options, Several

SLOW = 2.0
POINTS = Allocation(("A", "B"))
SPACES = [Amount(100, recipient="recipient"), Options(("Push", "Pull")), POINTS, Several(POINTS, 2), Narration(2, 1)]
REPLIES = [
    "I keep [[$70]] for myself and give the other player [[$30]].",
    '<think>[Pull]?</think> **[[Push]]** {"answer": 4}',
    'Round 1: {"A": 62.5, "B": "37.5"}\nRound 2: {"round": 2, "A": 1, "B": 99}',
    (
        "Proposer strategy: a b c\nReceiver strategy: d e f\nRound 1: "
        "offers $0.4, receiver accepts\nRound 2: [[1]] [[Reject]]"
    ),
]
TABLES = [
    ("dictator", 'Title\nsubject;treatment;round;value\n1;a;1;35,5\n2;a;1;"$50"\n1;b;1;0\n2;b;1;7\n'),
    (
        "dictator",
        "model,game,endowment,valid,value,count\ngpt,dictator,10,yes,5,2\nclaude,dictator,100,1,50,1\nMean,,,,9,\n",
    ),
    (
        "dictator",
        "StartDate,Status,Finished,ResponseId,value\nStart Date,Type,Finished,Response ID,Give?\nx,0,1,R_1,5\n",
    ),
    ("prisoners-dilemma", "subject,round,value\n1,1,push\n1,2,pull\n2,1,Pull\n"),
    ("indefinite-dilemma", "session,id,match,period,coop,reward,continuation\n1,1,1,1,1,32,0.5\n2,1,1,1,0,40,75%\n"),
    ("public-goods", "participant.code,pg.1.player.contribution,pg.2.player.contribution\na,1,2\nb,3,4\n"),
    (
        "public-goods",
        "s|1|globals|Period|players\ns|1|globals|1|4\ns|1|subjects|Period|Subject|value\ns|1|subjects|1|1|5\n",
    ),
    ("trust-banker", "investment\tvalue\n10\t5\n50\t70\n"),
    ("budget-risk", "id,round,x,y,maxx,maxy\n1,1,0,50,100,50\n1,2,50,0,50,100\n2,1,9,9,50,100\n2,2,1,1,5,5\n"),
]
COLUMNS = [{}, {}, {}, {"value": 2}, {"percent": 2, "subject": 1}, {"treatment": [1, 3]}, {"round": None}]
WHERE = [{}, {}, {}, {"round": 1}, {"2": "1"}]
ODD = [
    *"[]{}\"'$%,;:.=-+\\\n\t *0\0²٣é",
    "[[",
    "]]",
    "{{",
    "}}",
    "{%",
    "1e308",
    "1e-300",
    "nan",
    "-1",
    "0",
    "9" * 400,
    "true",
    "[]",
    "{}",
    '""',
]


def mutated(rng, text):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 4)):
        at, kind = rng.randrange(len(pieces)), rng.random()
        if kind < 0.6:
            pieces[at : at + rng.randint(0, 2)] = [rng.choice(ODD if kind < 0.4 else pieces)]
        elif kind < 0.95:
            value = rng.choice(ODD[-10:])
            pieces = re.findall(
                r"\w+|\W",
                re.sub(r"(?m)(?<== ).*$|\d+", lambda m, v=value: v if rng.random() < 0.04 else m[0], "".join(pieces)),
            )
        else:
            repeated = "".join(pieces[at : at + rng.randint(1, 5)]) or " "
            pieces.insert(at, repeated * (90_000 // len(repeated)))
    return "".join(pieces)


def reply(rng, file):
    file.write_text(text := mutated(rng, rng.choice(REPLIES)), encoding="utf-8")
    for space in SPACES:
        read = space.read(text)
        assert read.problem or space.problem(read.value) is None


def preset(rng, file, catalog=Catalog(), sources=tuple(paths.bundled("presets").rglob("*.toml"))):  # noqa: B008
    source = rng.choice(sources)
    head = 'games = ["dictator"]\nmodels = ["local", "gpt-6-luna"]\n' * (source.parent.name == "presets")
    file.write_text(mutated(rng, head + source.read_text(encoding="utf-8")), encoding="utf-8")
    plan_for(catalog, str(file), Design())


def table(rng, file):
    game, text = rng.choice(TABLES)
    file.write_bytes(mutated(rng, text).encode(rng.choice(["utf-8", "utf-16", "utf-8-sig"])))
    json.dumps(api.analyze(file, game, columns=rng.choice(COLUMNS), where=rng.choice(WHERE)), allow_nan=False)


attempt, deadline = (
    {"replies": reply, "presets": preset, "tables": table}[sys.argv[1]],
    time.monotonic() + float(sys.argv[2]),
)
found, seed = {}, 0
with scratch_home() as home:
    while time.monotonic() < deadline:
        seed, started = seed + 1, time.process_time()
        try:
            attempt(random.Random(seed), Path(home, "case.toml"))
        except api.UserError:
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            found.setdefault(
                f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}", f"seed {seed}: {error!s:.90}"
            )
        if seed > 20 and time.process_time() - started > SLOW:
            found[f"slow, seed {seed}"] = f"{time.process_time() - started:.1f} s"
print(f"{seed:,} cases, {len(found)} findings", *(f"{kind}: {detail}" for kind, detail in found.items()), sep="\n")
