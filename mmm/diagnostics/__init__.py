"""Checks of a fitted run: what the penalty does, and whether to trust the model."""

from mmm.diagnostics.penalty.diagnosis import Diagnosis, diagnose
from mmm.diagnostics.validation.validation import Validation, validate

__all__ = ["Diagnosis", "Validation", "diagnose", "validate"]
