"""Many configs, each run into a subfolder of its own."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from traceback import format_exception
from typing import Literal

from mmm.config import Config, load_config
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError, MMMError
from mmm.inputs import read_dataset
from mmm.model import CONSENSUS
from mmm.model_comparison.comparing import ModelComparison, compare_models
from mmm.model_comparison.entries import MOST_MODELS
from mmm.output import check_folder, csv_text, is_whole
from mmm.parallel import parallel_map
from mmm.pipeline import fit
from mmm.progress import Progress, silent
from mmm.reporting.pages.model_comparison import save_comparison
from mmm.results import PARETO, Run
from mmm.saving import run_files, save_run
from mmm.version import __version__

_RECORD = "batch.json"
_STAGE = "Running the batch"


@dataclass(frozen=True)
class BatchJob:
    """What became of one config."""

    config: Path
    folder: Path
    """`mmm.load` opens it, unless the job failed."""
    status: Literal["fitted", "skipped", "failed"]
    findings: tuple[Finding, ...] = ()
    """About the data and the model."""
    error: str | None = None


@dataclass(frozen=True)
class Batch:
    jobs: tuple[BatchJob, ...]
    """In the order given."""
    comparison: ModelComparison | None = None
    """Of the jobs that have results, if there are 2 to 100. It is saved beside their folders."""
    comparison_error: str | None = None

    @property
    def failed(self) -> tuple[BatchJob, ...]:
        return tuple(job for job in self.jobs if job.status == "failed")


def run_batch(
    configs: Iterable[str | Path], out: str | Path, *, model: str | None = None, progress: Progress = silent
) -> Batch:
    """Fit each config file into a subfolder of `out`. A job that fails is reported, not raised.

    Each job is written as it finishes, so a stopped batch resumes: a job is skipped if its settings, data
    and lift tests are those of the results in its folder, and those results are whole.
    """
    if model not in (None, CONSENSUS, PARETO):
        raise InputError(f'"{model}" can\'t be the model of a whole batch. Choose consensus or pareto.')
    folders = {config: Path(out) / name for config, name in _folder_names(_distinct(configs)).items()}
    check_folder(out, "run")
    progress("Reading", 0)
    prepared = {config: _prepare(config, folder, model) for config, folder in folders.items()}
    done = {config: job for config, job in prepared.items() if isinstance(job, BatchJob)}
    waiting = {config: job for config, job in prepared.items() if isinstance(job, _Inputs)}
    progress(_STAGE, len(done) / len(folders))
    try:
        for config, outcome in parallel_map(_fit, waiting.values(), python_seconds=math.inf, ordered=False):
            done[config] = _save(waiting.pop(config), folders[config], outcome)
            progress(_STAGE, len(done) / len(folders))
    except MMMError as error:  # the workers themselves failed
        done |= {config: _failed(config, folders[config], _explained(error)) for config in waiting}
    progress("Comparing the models", 0)
    return _compared(tuple(done[config] for config in folders), Path(out))


def _compared(jobs: tuple[BatchJob, ...], out: Path) -> Batch:
    """The fits are saved by now, so whatever goes wrong here is only reported."""
    folders = [job.folder for job in jobs if job.status != "failed"]
    if not 2 <= len(folders) <= MOST_MODELS:
        return Batch(jobs)
    try:
        comparison = compare_models(folders)
        table = out / "models.csv"
        is_saved = is_whole(out, "compare-models", [table.name])
        if not is_saved or table.read_bytes() != csv_text(comparison.models).encode():
            save_comparison(comparison, out)
    except Exception as error:
        return Batch(jobs, comparison_error=_explained(error))
    return Batch(jobs, comparison)


@dataclass(frozen=True)
class _Inputs:
    """All that a worker needs, so that it opens no file."""

    path: Path
    config: Config
    dataset: Dataset
    model: str | None
    fingerprint: str


def _distinct(configs: Iterable[str | Path]) -> list[Path]:
    paths = [Path(configs)] if isinstance(configs, str | Path) else [Path(config) for config in configs]
    if not paths:
        raise InputError("The batch is empty. Give one or more config files.")
    return list({_spelled_out(path): path for path in paths}.values())


def _spelled_out(path: Path) -> Path:
    """A link keeps its own name and place, since the config's paths are taken relative to those."""
    return path.expanduser().parent.resolve() / path.name


def _folder_names(configs: list[Path]) -> dict[Path, str]:
    """Each config's stem. Where stems clash, the folders above them too; failing that, a number."""
    parts = {config: (*_spelled_out(config).parent.parts[1:], config.stem) for config in configs}
    names = {config: config.stem.strip(". ") or "config" for config in configs}
    for depth in range(2, max(map(len, parts.values())) + 1):
        for config in _clashing(names):
            names[config] = "-".join(parts[config][-depth:]).strip(". ")
    for config in sorted(_clashing(names)):
        taken = {name.casefold() for name in names.values()}
        numbered = (f"{config.stem}-{number}" for number in range(1, len(configs) + 2))
        names[config] = next(name for name in numbered if name.casefold() not in taken)
    return names


def _clashing(names: dict[Path, str]) -> list[Path]:
    """Case is no difference on macOS or Windows."""
    counts = Counter(name.casefold() for name in names.values())
    return [config for config, name in names.items() if counts[name.casefold()] > 1]


def _prepare(path: Path, folder: Path, model: str | None) -> _Inputs | BatchJob:
    try:
        config = load_config(path)
        dataset = read_dataset(config)
        fingerprint = _fingerprint(config, dataset, model)
        if is_whole(folder, "run", [_RECORD]):
            record = json.loads((folder / _RECORD).read_bytes())
            if record["fingerprint"] == fingerprint:
                return BatchJob(path, folder, "skipped", tuple(Finding(**one) for one in record["findings"]))
        check_folder(folder, "run", (*run_files(config, dataset), _RECORD))
    except Exception as error:
        return _failed(path, folder, _explained(error))
    return _Inputs(path, config, dataset, model, fingerprint)


def _fingerprint(config: Config, dataset: Dataset, model: str | None) -> str:
    """Of the values read and not of the files, so that it misses no file, nor an edit made meanwhile."""
    from joblib import hash as content_hash

    settings = json.dumps(config.model_dump(), default=lambda v: v.name if isinstance(v, Path) else str(v))
    values = [getattr(dataset, field.name) for field in fields(dataset)]
    return content_hash([__version__, model, settings, values], hash_name="sha1")


def _fit(inputs: _Inputs) -> tuple[Path, Run | str]:
    try:
        run = fit(inputs.config, inputs.dataset).using(inputs.model)
        run.tables()  # they are kept in the run, which spares the one process that writes
    except Exception as error:
        return inputs.path, _explained(error)
    return inputs.path, run


def _save(inputs: _Inputs, folder: Path, outcome: Run | str) -> BatchJob:
    if isinstance(outcome, str):
        return _failed(inputs.path, folder, outcome)
    try:
        findings = outcome.findings + outcome.health
        record = {
            "config": str(inputs.path),
            "fingerprint": inputs.fingerprint,
            "findings": [asdict(finding) for finding in findings],
        }
        save_run(outcome, folder, {_RECORD: json.dumps(record, indent=1)})
    except Exception as error:
        return _failed(inputs.path, folder, _explained(error))
    return BatchJob(inputs.path, folder, "fitted", findings)


def _failed(config: Path, folder: Path, error: str) -> BatchJob:
    if is_whole(folder, "run", [_RECORD]):
        error += f"\nThe results in {folder} are from an earlier run."
    return BatchJob(config, folder, "failed", error=error)


def _explained(error: Exception) -> str:
    """Even a bug in one job must not lose the others, but it keeps its traceback."""
    return str(error) if isinstance(error, MMMError) else "".join(format_exception(error)).rstrip()
