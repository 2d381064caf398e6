"""`mmm run`."""

import ctypes
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.cli.options import ModelId, Scheduler, Strict, Workers, preload_optimizer
from mmm.errors import InputError, MMMError
from mmm.side_process import meanwhile

if TYPE_CHECKING:
    from mmm.batch import BatchJob
    from mmm.dataset import Finding
    from mmm.results import Run


def command(
    context: typer.Context,
    configs: Annotated[
        list[Path], typer.Argument(metavar="CONFIG...", help="The YAML config. Several make a batch.")
    ],
    out: Annotated[
        Path, typer.Option(help="The folder to write to. In a batch, each config gets a subfolder.")
    ] = Path("results"),
    model: ModelId = None,
    strict: Strict = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a model, and write its tables, model file and report."""
    if len(configs) == 1:
        preload_optimizer(context, workers, scheduler)
    from mmm.parallel import compute
    from mmm.reporting.terminal import exit_if_failed

    with compute(workers, scheduler):
        findings = _run_one(configs[0], out, model) if len(configs) == 1 else _run_batch(configs, out, model)
    if strict:
        exit_if_failed(findings)


def _run_one(path: Path, out: Path, model: str | None) -> "tuple[Finding, ...]":
    from mmm.cli.run_summary import print_run
    from mmm.config import load_config
    from mmm.inputs import read_dataset
    from mmm.output import check_folder
    from mmm.pipeline import data_findings, fit
    from mmm.reporting.charts.library import is_bundled, library_script
    from mmm.reporting.terminal import print_findings, print_written, progress_bar
    from mmm.saving import run_files

    config = load_config(path)
    dataset = read_dataset(config)
    check_folder(out, "run", run_files(config, dataset))
    findings = data_findings(config, dataset)
    print_findings(findings)
    unknown = None
    with progress_bar() as progress:
        # After an install, compiling leaves a core idle, and bundling here would add 120 MB to its peak.
        with nullcontext() if is_bundled() else meanwhile(library_script):
            run = fit(config, dataset, progress=progress, findings=findings)
        try:
            run = run.using(model)
        except InputError as error:
            unknown = error
        progress("Writing", 0)
        _release_freed_memory()
        archive = _save(run, out)
    print_run(run)
    print_written(out, "report.html", archive)
    if unknown:
        raise InputError(
            f"--model: {unknown} The fit is kept: {out} describes the {run.headline} model, and "
            "the commands that follow a run take --model too."
        )
    return run.findings + run.health


def _release_freed_memory() -> None:
    """glibc keeps what the fit's threads freed for them, so the report's arrays would come on top of it."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _save(run: "Run", out: Path) -> Path | None:
    """A folder can turn out to be unusable only now, and a fit may have taken minutes."""
    from mmm.saving import save_run

    try:
        return save_run(run, out)
    except InputError as error:
        try:
            save_run(run, spare := mkdtemp(prefix="mmm-"))
        except (InputError, OSError):
            raise error from None
        raise InputError(f"{error} The results are in {spare} instead.") from None


def _run_batch(configs: list[Path], out: Path, model: str | None) -> "tuple[Finding, ...]":
    from mmm.batch import run_batch
    from mmm.cli.compare_models import print_comparison
    from mmm.reporting.terminal import print_table, print_written, progress_bar, say

    with progress_bar() as progress:
        batch = run_batch(configs, out, model=model, progress=progress)
    print_table(
        {
            "Config": [str(job.config) for job in batch.jobs],
            "Subfolder": [job.folder.name for job in batch.jobs],
            "Result": [job.status for job in batch.jobs],
            "Checks": [_checks(job) for job in batch.jobs],
        }
    )
    if any(job.status == "skipped" for job in batch.jobs):
        say("A skipped config's results were already there, from the same settings and data.")
    if batch.comparison:
        print_comparison(batch.comparison)
    elif batch.comparison_error:
        say(f"The models weren't compared: {batch.comparison_error}")
    if any(job.status == "fitted" for job in batch.jobs):
        print_written(out, "models.html" if batch.comparison else None)
    if batch.failed:
        errors = "".join(f"\n\n{job.config}: {job.error}" for job in batch.failed)
        raise MMMError(
            f"{len(batch.failed)} of {len(batch.jobs)} configs failed. "
            f"Running the same command again fits only those.{errors}"
        )
    return tuple(finding for job in batch.jobs for finding in job.findings)


def _checks(job: "BatchJob") -> str:
    if job.status == "failed":
        return "-"
    statuses = [finding.status for finding in job.findings]
    counts = {"failed": statuses.count("fail"), "to review": statuses.count("review")}
    return ", ".join(f"{count} {label}" for label, count in counts.items() if count) or "passed"
