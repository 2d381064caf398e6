"""Checks of a fitted run: what the penalty does, whether to trust the model, and what to test next."""

from mmm.diagnostics.experiments.suggestions import Suggestions, suggest_test
from mmm.diagnostics.penalty.diagnosis import Diagnosis, diagnose
from mmm.diagnostics.validation.validation import Validation, validate

__all__ = ["Diagnosis", "Suggestions", "Validation", "diagnose", "suggest_test", "validate"]
