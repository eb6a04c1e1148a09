"""A rolling CCEI update at 50 rounds, and 10,000 subjects of 25 rounds against prefgraph's Engine."""

import tracemalloc
from statistics import median

import numpy as np
from harness import timed
from prefgraph import Engine

from labconsole.games.spaces import Move
from labconsole.runs.record import Record
from labconsole.stats.ccei import ccei_paths, from_points
from labconsole.studies.wang.rationality import ccei_path

rng = np.random.default_rng(0)


def choices(subjects, rounds):
    share = rng.uniform(0, 100, (subjects, rounds))
    return rng.uniform(0.1, 1, (subjects, rounds, 2)).round(2), np.stack([share, 100 - share], axis=2)


returns, points = (side[0].tolist() for side in choices(1, 50))
moves = [Move(n, "player", *pair) for n, pair in enumerate(zip(points, returns, strict=True), 1)]
update = median(timed(lambda: ccei_path(Record(1, moves=moves))) for _ in range(500)) * 1000
print(f"rolling update at 50 rounds: {update:.2f} ms (target: under 1 ms)")

prices, bundles = from_points(*choices(10_000, 25))
subjects, engine = list(zip(prices, bundles, strict=True)), Engine(metrics=["ccei"])
ours = median(timed(lambda: ccei_paths(prices, bundles)) for _ in range(5))
theirs = median(timed(lambda: engine.analyze_arrays(subjects)) for _ in range(5))
tracemalloc.start()
found = ccei_paths(prices, bundles)[:, -1]
peak = tracemalloc.get_traced_memory()[1] / 1e6
gap = np.abs(found - [result.ccei for result in engine.analyze_arrays(subjects)]).max()
print(f"10,000 subjects: {ours:.2f} s in {peak:.0f} MB; prefgraph {theirs:.2f} s; largest difference {gap:.1e}")
