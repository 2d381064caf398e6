"""Named random streams.

Every series draws from a stream of its own, in date order, so a longer run begins with the same values.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats


@dataclass(frozen=True)
class Streams:
    """A tree of independent generators, addressed by name."""

    entropy: tuple[int, ...]

    def under(self, name: str) -> "Streams":
        return Streams((*self.entropy, zlib.crc32(name.encode())))

    def generator(self, name: str) -> np.random.Generator:
        return np.random.default_rng(self.under(name).entropy)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def autoregressive(rng: np.random.Generator, length: int, persistence: float) -> Floats:
    """A stationary AR(1) series of unit variance."""
    values = rng.standard_normal(length).tolist()
    innovation_scale = (1 - persistence**2) ** 0.5
    for step in range(1, length):
        values[step] = persistence * values[step - 1] + innovation_scale * values[step]
    return np.array(values)


def bursts(rng: np.random.Generator, weeks: int, on: tuple[int, int], off: tuple[int, int]) -> Floats:
    """Weekly bursts of unequal weight round 1, with zeros between. Lengths are inclusive ranges."""
    weights = np.zeros(weeks)
    week = int(rng.integers(-on[0], off[1]))
    while week < weeks:
        end = week + int(rng.integers(on[0], on[1] + 1))
        weights[max(week, 0) : max(end, 0)] = rng.lognormal(0, 0.3)
        week = end + int(rng.integers(off[0], off[1] + 1))
    return weights
