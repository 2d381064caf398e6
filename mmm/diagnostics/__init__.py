"""Checks of a fitted run: what the penalty does, whether to trust the model, and what to test next."""

from mmm.diagnostics.penalty.diagnosis import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
