"""A run's folder."""

from pathlib import Path

from mmm.output import Files, csv_text, write_files
from mmm.reporting.run_report import Report
from mmm.results import MODEL_FILE, Run, model_text

RUN_FILES = ("channels.csv", "contributions.csv", "candidates.csv", MODEL_FILE, "report.html")
"""Those that every run writes."""


def save_run(run: Run, folder: str | Path, extra: Files | None = None) -> Path | None:
    """Write the tables, the model and the report. Returns where an earlier run's files went, if anywhere."""
    files = {f"{name}.csv": csv_text(table) for name, table in run.tables().items()}
    files |= {MODEL_FILE: model_text(run), "report.html": Report(run).html()}
    return write_files(folder, "run", {**files, **(extra or {})})
