"""The model: its structure, its parameters and its response."""

from mmm.model.model import CONSENSUS, Model, interval
from mmm.model.structure import Structure

__all__ = ["CONSENSUS", "Model", "Structure", "interval"]
