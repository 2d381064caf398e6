"""A finished run: its tables, its health, and its saved form."""

from mmm.results.run import PARETO, Run
from mmm.results.storage import MODEL_FILE, RunSource, load, model_text

__all__ = ["MODEL_FILE", "PARETO", "Run", "RunSource", "load", "model_text"]
