"""Peak memory with a 65 MB export: analysing it, writing the same run for Stata, and analysing that."""

import json
import os

from harness import LABCONSOLE, measured, scratch_home

SUBJECTS, TARGET = 6500, 400

with scratch_home() as home:
    table, stata, summary = (f"{home}/{name}" for name in ("run.csv", "run.dta", "summary.json"))

    def mean():
        with open(summary, encoding="utf-8") as file:
            return json.load(file)["cells"][0]["mean"]

    measured([*LABCONSOLE, "run", "budget-risk", "--model", "sim:random", "-n", str(SUBJECTS), "--json"], summary)
    expected = mean()
    measured([*LABCONSOLE, "export", "last", "--out", table])
    # One such character makes Python hold a whole text in four bytes a character, and real replies have them.
    with open(table, "rb+") as file:
        file.seek(file.read(10_000).index(b'{""A""'))
        file.write("🙂 x".encode())
    print(f"{25 * SUBJECTS:,} decisions, {os.path.getsize(table) / 1e6:.0f} MB as CSV")

    for label, arguments in (
        ("analyze run.csv", ["analyze", table, "--game", "budget-risk", "--json"]),
        ("export to run.dta", ["export", "last", "--out", stata]),
        ("analyze run.dta", ["analyze", stata, "--game", "budget-risk", "--json"]),
    ):
        seconds, peak = measured([*LABCONSOLE, *arguments], summary)
        assert arguments[0] == "export" or mean() == expected
        print(f"{label}: {seconds:.0f} s, peak {peak:.0f} MB")
print(f"target: each under {TARGET} MB")
