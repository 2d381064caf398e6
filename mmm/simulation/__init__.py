"""Markets whose true media effects are known, for judging any marketing mix model.

Nothing here uses the model's own transforms: a yardstick that shared them would share their faults.
"""

from mmm.simulation.generate import simulate
from mmm.simulation.market import SimulatedMarket
from mmm.simulation.traits import BUSINESS_KINDS, EFFECT_KINDS, KINDS, TIDY_KINDS, Traits

__all__ = ["BUSINESS_KINDS", "EFFECT_KINDS", "KINDS", "TIDY_KINDS", "SimulatedMarket", "Traits", "simulate"]
