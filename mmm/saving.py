"""A run's folder."""

from pathlib import Path

from mmm.config import Config
from mmm.dataset import Dataset
from mmm.output import Files, csv_files, revise_files, write_files
from mmm.reporting.pages.run import Report
from mmm.results import MODEL_FILE, Run, model_text
from mmm.results.input_paths import relative_paths
from mmm.results.validated import VALIDATION_FILE, validation_text

_REPORT = "report.html"


def save_run(run: Run, folder: str | Path, extra: Files | None = None) -> Path | None:
    """Write the tables, the model and the report. Returns where an earlier run's files went, if anywhere."""
    files = csv_files(run.tables())
    files |= {MODEL_FILE: model_text(run), _REPORT: Report(run).html()}
    archive = write_files(folder, "run", {**files, **(extra or {})}, relative_paths(run.config, Path(folder)))
    if run.validations:
        write_files(folder, "validate", {VALIDATION_FILE: validation_text(run.validations)})
    return archive


def restate_trust(run: Run, folder: Path) -> None:
    """Rewrite the files of a saved run that give its verdict on trust."""
    revise_files(folder, "run", {**csv_files({"channels": run.channels}), _REPORT: Report(run).html()})


def run_files(config: Config, dataset: Dataset) -> list[str]:
    """What a run on this data may write, so that a file in the way is found before the fit."""
    tables = ["channels", "contributions", "candidates", "baseline_events", "channel_parameters"]
    tables += ["efficiency", "efficiency_changes"] + ["funnel"] * bool(config.funnel_columns)
    tables += ["frequencies", "frequency_curves"] * any(paid.reach for paid in config.media.values())
    tables += ["control_effects"] * bool(dataset.controls) + ["channel_groups"] * bool(config.groups)
    tables += ["lift_tests"] * bool(dataset.lift_tests) + [
        "markets",
        "market_contributions",
    ] * dataset.is_panel
    return [*(f"{name}.csv" for name in tables), MODEL_FILE, _REPORT]
