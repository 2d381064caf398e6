"""The scale on which the priors see a market's target."""

from dataclasses import dataclass

from mmm.arrays import Floats
from mmm.dataset import Dataset

# A net figure's level says nothing, so it is treated as this many of its SDs: too high to limit media.
_NET_LEVEL = 20.0
_LEAST_SWING = 0.25


@dataclass(frozen=True)
class Scaling:
    """The scaled target has a mean of 1."""

    origin: float
    unit: float
    swing: float
    """The SD of the scaled target, in which the baseline's priors count. For a count, that of its rate."""

    @classmethod
    def of(cls, dataset: Dataset, market: int) -> "Scaling":
        target = dataset.target[market, dataset.fitted[market]]
        unit = _NET_LEVEL * target.std() if dataset.is_net[market] else target.mean()
        by_chance = dataset.counting_variances[market]
        variance = max(target.var() - by_chance, min(target.var(), (_LEAST_SWING * unit) ** 2))
        return cls(float(target.mean() - unit), float(unit), float(variance**0.5 / unit))

    def scaled(self, target: Floats) -> Floats:
        return (target - self.origin) / self.unit
