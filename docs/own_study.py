"""From a design to a figure. As it stands it uses a simulated subject; name a model to use that instead:

python own_study.py ollama:llama3.1
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from labconsole import api

MODEL = sys.argv[1] if len(sys.argv) == 2 else "sim:random"

Path("giving.toml").write_text("""
title = "Does naming a charity raise giving?"
games = ["dictator"]

[factor.frame.stranger]
wording.rules = "You have {{ endowment | money }} to split with another player, who is a stranger."

[factor.frame.charity]
wording.rules = "You have {{ endowment | money }} to split with another player, which is a charity."
""")

run = api.run("giving.toml", models=[MODEL], n=10, seed=1)
api.extend(run, n=20)  # Only the ten new subjects of each cell are asked.

for finding in api.summary(run)["findings"]:
    print(finding["sentence"])
print(api.regress(run, 'value ~ C(frame, Treatment("stranger"))')["terms"])

figure = Figure(figsize=(5, 3), layout="constrained")
axes = figure.add_subplot(title=MODEL, xlabel="amount given ($)", ylabel="share at or below")
for frame, rows in api.decisions(run).query("counted").groupby("frame"):
    axes.ecdf(rows["value"], label=frame)
axes.legend()
figure.savefig("giving.png", dpi=150)
