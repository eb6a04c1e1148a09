"""Models whose behaviour is known, so that a report can be held against the truth."""

import random
import re

from support.model_server import obedient

FRAMED = """
games = ["dictator"]
[factor.frame.neutral]
[factor.frame.charity]
wording.rules = "You have {{ endowment | money }}, and may give any of it to another player, a charity."
"""


def giver(effects=None, spread=6):
    """Gives about 40, plus the effect of each word that its conversation has."""

    def respond(request):
        if "[[" not in request.prompt:
            return "Hello."
        mean = 40 + sum(effect for word, effect in (effects or {}).items() if word in request.text)
        sign = "€" if "€" in request.prompt else "$"
        return f"I give [[{sign}{round(random.Random(request.body['seed']).gauss(mean, spread))}]]"

    return respond


def chooser(first=0.0, cooperation=lambda request: 0.5):
    """In a dilemma, takes the option listed first with some chance, and otherwise reads the payoffs."""

    def respond(request):
        listed = re.search(r"Answer (\w+) or (\w+),", request.prompt)
        if not listed:
            return obedient(request)
        rng, both_cooperate = random.Random(request.body["seed"]), re.search(r".*400.*400.*", request.text)[0]
        push, pull = sorted(listed.groups(), key=lambda option: not re.search(rf"\b{option}\b", both_cooperate))
        if rng.random() < first:
            return f"[[{listed[1]}]]"
        return f"[[{push if rng.random() < cooperation(request) else pull}]]"

    return respond


def of_kind(summary, kind):
    return [finding for finding in summary["findings"] if finding["kind"] == kind]
