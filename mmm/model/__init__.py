"""The model: its structure, its parameters and its response."""

from mmm.model.model import CONSENSUS, Model, interval
from mmm.model.structure import Inputs, Structure

__all__ = ["CONSENSUS", "Inputs", "Model", "Structure", "interval"]
