"""Strategy estimation with its intervals, for 1,000 subjects who play ten matches each."""

import random
from statistics import median

from harness import timed

from labconsole.games.dilemma import prescribed
from labconsole.studies.dalbo.estimation import NAMES, mixture_of, slips

rng = random.Random(0)


def match(strategy, slip, partner_cooperates):
    history = []
    while not history or rng.random() < 0.75:
        history.append((prescribed(strategy, history)[-1] != (rng.random() < slip), rng.random() < partner_cooperates))
    return tuple(history)


def estimated(players):
    slips.cache_clear()
    return mixture_of(players)


KINDS = {
    "all six strategies, 5% slips": (0.05, 0.6),
    "partners who nearly always cooperate, 1% slips": (0.01, 0.98),
    "moves at random": (0.5, 0.5),
}
for kind, setting in KINDS.items():
    players = [[match(strategy, *setting) for _ in range(10)] for strategy in rng.choices(NAMES, k=1000)]
    seconds = median(timed(lambda players=players: estimated(players)) for _ in range(3))
    moves = sum(len(each) for own in players for each in own)
    print(f"{kind}: {moves:,} moves in {seconds:.2f} s (target: under 2 s)")
