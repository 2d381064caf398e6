"""The scale on which the priors see a market's target."""

from dataclasses import dataclass

from mmm.arrays import Floats
from mmm.dataset import Dataset

# A net figure's level says nothing, so it is treated as this many of its SDs: too high to limit media.
_NET_LEVEL = 20.0


@dataclass(frozen=True)
class Scaling:
    """The scaled target has a mean of 1."""

    origin: float
    unit: float

    @classmethod
    def of(cls, dataset: Dataset, market: int) -> "Scaling":
        target = dataset.target[market, dataset.fitted[market]]
        unit = _NET_LEVEL * target.std() if dataset.is_net[market] else target.mean()
        return cls(float(target.mean() - unit), float(unit))

    def scaled(self, target: Floats) -> Floats:
        return (target - self.origin) / self.unit
