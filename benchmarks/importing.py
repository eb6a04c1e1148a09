"""Importing 2,000 and 20,000 conversations, and then their export: time and peak memory."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import LABCONSOLE, scratch_home

QUESTION = "You have $100 to share with a stranger. How much do you give? Put the amount in square brackets, like [x]."


def conversation(number):
    turns = [
        ("system", f"You are in group {number % 4}."),
        ("user", "Hello. Shall we begin?"),
        ("assistant", "Yes, I am ready."),
        ("user", QUESTION),
        ("assistant", f"Fairness matters to me, and so does my own payoff. I give [${number % 51}]."),
    ]
    return json.dumps({"messages": [{"role": role, "content": content} for role, content in turns]}) + "\n"


def measured(file, *flags):
    started = time.perf_counter()
    command = [*LABCONSOLE, "import", file, *flags, "--json"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{file.stat().st_size / 1e6:.0f} MB in {time.perf_counter() - started:.1f} s, peak {peak:.0f} MB"


for size in (2000, 20_000):
    with scratch_home() as home:
        chats, export = Path(home, "chats.jsonl"), Path(home, "export.jsonl")
        chats.write_text("".join(map(conversation, range(size))))
        print(f"{size:,} conversations: {measured(chats, '--game', 'dictator')}")
        subprocess.run([*LABCONSOLE, "export", "last", "--out", export], check=True, capture_output=True)
        print(f"  their export: {measured(export)}")
print("target: time and memory linear")
