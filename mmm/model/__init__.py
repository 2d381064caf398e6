"""The model: its structure, its parameters and its response."""

from mmm.model.model import CONSENSUS, Model, interval
from mmm.model.structure import Drivers, Structure

__all__ = ["CONSENSUS", "Drivers", "Model", "Structure", "interval"]
