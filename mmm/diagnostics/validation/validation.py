"""`validate`, and its result."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from mmm.dataset import Finding
from mmm.diagnostics.validation.backtest import backtest_refits
from mmm.diagnostics.validation.findings import TOPICS, validation_findings
from mmm.diagnostics.validation.placebo import placebo_refits
from mmm.diagnostics.validation.recovery import recovery_refits, recovery_summary
from mmm.diagnostics.validation.refits import Refit, Tables, returns, yardstick
from mmm.diagnostics.validation.sensitivity import baseline_refits, noise_refits, rssd_refits, seed_refits
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import MISSING, percent
from mmm.model import CONSENSUS
from mmm.parallel import parallel_map
from mmm.progress import Progress, silent
from mmm.results import PARETO, Run, RunSource, load
from mmm.results.brief import Brief, Briefed, Column, findings_table
from mmm.results.run_brief import channel_columns, trust_column
from mmm.results.terms import Terms
from mmm.results.validated import ValidationRecord, fingerprint

CHECKS = tuple(TOPICS)
TABLES = tuple(
    f"validation_{name}"
    for name in ("checks", "channels", "folds", "backtest", "refits", "placebos", "recovery")
)
_FOLDS, _PLANTINGS = range(1, 53), range(4, 201)
_LEAST_SECONDS_A_FIT = 0.7
_TRUST = {"well": "high", "roughly": "medium", "poorly": "low"}
_LESS_TRUST = {"high": "medium", "medium": "low", "low": "low"}
_WHY_NOT_RUN = {
    "backtest": "The history is too short to hold any of it out.",
    "placebo": "There is no room for another channel.",
    "baseline": "The model has no trend or season to stiffen or loosen.",
    "rssd": "It needs two paid channels.",
}


def validate(
    run: RunSource,
    model: str | None = None,
    *,
    checks: Sequence[str] = CHECKS,
    folds: int = 4,
    horizon: int | None = None,
    plantings: int = 12,
    progress: Progress = silent,
) -> "Validation":
    """Refit a model on less data, on disturbed data and on planted effects, and say what holds up.

    Args:
        run: A run, or its folder.
        model: `consensus` or `pareto`; by default the run's headline. A candidate can't be found again in
            other data, so its id validates the search that picks one, as `pareto` does.
        checks: Some of backtest, recovery, placebo, noise, baseline, rssd and seed.
        folds: How many backtests.
        horizon: The periods that each holds out. By default a quarter, or less in a short history.
        plantings: How many sets of known effects to recover.
    """
    checks = [checks] if isinstance(checks, str) else checks
    refuse(_problems(checks, folds, horizon, plantings))
    loaded = load(run, model)
    loaded = loaded if loaded.headline == CONSENSUS else loaded.using(PARETO)
    planners: dict[str, Callable[[Run], list[Refit]]] = {
        "backtest": lambda each: backtest_refits(each, folds, horizon),
        "recovery": lambda each: recovery_refits(each, plantings),
        "placebo": placebo_refits,
        "noise": noise_refits,
        "baseline": baseline_refits,
        "rssd": rssd_refits,
        "seed": seed_refits,
    }
    planned = {check: planners[check](loaded) for check in CHECKS if check in checks}
    tables, failures = _run_all([job for jobs in planned.values() for job in jobs], progress)
    tables["channels"] = _channel_summary(loaded, tables)
    findings = (
        *validation_findings(loaded, tables),
        *failures,
        *(
            Finding("note", TOPICS[name], f"Not run. {_WHY_NOT_RUN[name]}")
            for name in planned
            if not planned[name]
        ),
    )
    grades = tables["channels"].set_index("channel")["trust"].dropna()
    record = ValidationRecord(loaded.headline, fingerprint(loaded.interval_model), findings, dict(grades))
    loaded = loaded.validated(record)
    tables["channels"]["trust"] = list(loaded.trust.grades.values())
    # Refits can't clear what the run itself flagged, or what an earlier validation did.
    flagged = [
        each for each in loaded.trust.checks if each.status in ("review", "fail") and each not in findings
    ]
    return Validation(loaded, (*findings, *flagged), **tables)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Briefed):
    """A table is None if no check that fills it was run."""

    run: Run
    """With the validated model as its headline, and knowing these findings: plan and report from it."""
    findings: tuple[Finding, ...]
    channels: pd.DataFrame
    """For each paid channel: its ROI, how well it was recovered, what moved it, and how far to trust it."""
    folds: pd.DataFrame | None = None
    """Each backtest's errors."""
    backtest: pd.DataFrame | None = None
    """Each held-out period: actual and predicted, over all markets."""
    refits: pd.DataFrame | None = None
    """Each channel's ROI in each fold and under each change, beside the run's."""
    placebos: pd.DataFrame | None = None
    recovery: pd.DataFrame | None = None
    """Each planted ROI, and what came back."""

    @property
    def verdict(self) -> str:
        return self.run.trust.verdict

    @property
    def checks(self) -> pd.DataFrame:
        """The findings, as a table."""
        return findings_table(self.findings)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        tables = {stem: getattr(self, stem.removeprefix("validation_")) for stem in TABLES}
        return {stem: table for stem, table in tables.items() if table is not None}

    @property
    def brief(self) -> Brief:
        table = self.channels
        columns = channel_columns(table, Terms.of(self.run.structure), "roi")
        if "moved_by" in table:
            columns.append(Column("Moved by", table["moved_by"].replace("", MISSING)))
        if "measurable" in table:
            columns += [
                Column("Error on planted effects", table["recovery_error"], percent),
                Column("Measured", table["measurable"].fillna(MISSING)),
                trust_column(table["trust"]),
            ]
        return Brief(self.verdict, columns, self.findings, f"The {self.run.headline} model")


def _problems(checks: Sequence[str], folds: int, horizon: int | None, plantings: int) -> Iterator[str]:
    if not checks:
        yield f"checks: none is given. Choose from: {', '.join(CHECKS)}."
    yield from (
        f'checks: "{name}" is unknown. {suggest(name, CHECKS)}' for name in checks if name not in CHECKS
    )
    for name, value, allowed in (("folds", folds, _FOLDS), ("plantings", plantings, _PLANTINGS)):
        if not isinstance(value, int) or value not in allowed:
            yield f"{name}: {value} won't do. Give a whole number from {allowed[0]} to {allowed[-1]}."
    if horizon is not None and (not isinstance(horizon, int) or horizon < 1):
        yield f"horizon: {horizon} won't do. Give a whole number of periods, 1 or more."


def _run_all(jobs: list[Refit], progress: Progress) -> tuple[Tables, list[Finding]]:
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    failures = []
    # The last checks take longest, and would leave the other workers idle at the end.
    started, results = jobs[::-1], []
    running = parallel_map(_attempt, started, python_seconds=_LEAST_SECONDS_A_FIT * len(jobs))
    for done, job in enumerate(started):
        progress(f"Refitting: {TOPICS[job.check]}", done / len(jobs))
        results.append(next(running))
    for job, result in zip(jobs, results[::-1], strict=True):
        if isinstance(result, str):
            failures.append(
                Finding("review", TOPICS[job.check], f"The refit ({job.variant}) failed: {result}")
            )
            continue
        for name, table in result.items():
            labels = {"check": job.check} if name == "refits" else {}
            labels["variant"] = job.variant
            parts[name].append(table.assign(**labels)[[*labels, *table]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}, failures


def _attempt(job: Refit) -> Tables | str:
    """Or why this variant of the data can't be fitted, which shouldn't cost the other results."""
    try:
        return job.work()
    except InputError as error:
        return str(error)


def _channel_summary(run: Run, tables: Tables) -> pd.DataFrame:
    """Trust is the recovery's grade: at most medium with a wide interval, lower if a refit moved it."""
    table = returns(run.model)
    unstable = pd.Series(False, index=table.index)
    if "refits" in tables:
        refits = tables["refits"]
        if run.headline == CONSENSUS:
            refits = refits[refits["check"] != "rssd"]
        moved = refits[refits["unstable"]].drop_duplicates(["channel", "check"])
        ends = refits.groupby("channel")["roi"].agg(refit_low="min", refit_high="max")
        table = table.join(ends, on="channel")
        table["moved_by"] = [", ".join(moved["check"][moved["channel"] == name]) for name in table["channel"]]
        unstable = table["moved_by"] != ""
    if "recovery" not in tables:
        return table.assign(trust=None)
    table = table.merge(recovery_summary(tables["recovery"]), how="left")
    trust = table["measurable"].map(_TRUST)
    is_wide = table["roi_high"] - table["roi_low"] > yardstick(table)
    trust = trust.mask(is_wide & (trust == "high"), "medium")
    return table.assign(trust=trust.mask(unstable, trust.map(_LESS_TRUST)))
