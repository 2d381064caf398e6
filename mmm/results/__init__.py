"""A finished run: its tables, its health, and its saved form."""

from mmm.output import MODEL_FILE
from mmm.results.run import PARETO, Run
from mmm.results.storage import RunSource, load, model_text

__all__ = ["MODEL_FILE", "PARETO", "Run", "RunSource", "load", "model_text"]
