"""A frequency table: the one form in which human and model choices are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    values: Floats
    """Distinct and ascending."""
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, observations: Iterable[float]) -> "Sample":
        return cls(*np.unique(np.fromiter(observations, dtype=float), return_counts=True))

    @classmethod
    def from_table(cls, table: Iterable[tuple[float, int]]) -> "Sample":
        rows = sorted(table)
        return cls(np.array([v for v, _ in rows], dtype=float), np.array([c for _, c in rows], dtype=np.int64))

    def table(self) -> list[tuple[float, int]]:
        return list(zip(self.values.tolist(), self.counts.tolist(), strict=True))

    @cached_property
    def n(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def mean(self) -> float | None:
        if len(self.values) == 1:
            return float(self.values[0])
        return float(self.values @ self.counts / self.n) if self.n else None

    @cached_property
    def sd(self) -> float | None:
        if self.n < 2 or self.mean is None:
            return None
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.counts / (self.n - 1)))

    @property
    def shares(self) -> Floats:
        return self.counts / self.n

    def expanded(self) -> Floats:
        return np.repeat(self.values, self.counts)

    def quantile(self, share: float) -> float | None:
        return float(np.quantile(self.expanded(), share)) if self.n else None

    def percentile_of(self, score: float) -> float:
        """As SciPy's `percentileofscore`, by mean rank."""
        below = int(self.counts[self.values < score].sum())
        up_to = int(self.counts[self.values <= score].sum())
        return (below + up_to + (up_to > below)) * 50 / self.n
