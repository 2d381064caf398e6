"""Bring a model up to date with newer data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import counted, listed, percent
from mmm.inputs import TableSource
from mmm.inputs.wording import spans
from mmm.model import CONSENSUS
from mmm.pipeline import fit
from mmm.planning.refresh.merging import merged_dataset
from mmm.planning.refresh.new_tests import what_new_tests_changed
from mmm.planning.refresh.restatement import (
    Score,
    changed_cells,
    restated_channels,
    score_new_periods,
    shared_rows,
)
from mmm.progress import Progress, silent
from mmm.results import PARETO, Run, RunSource, load
from mmm.results.brief import Brief, Briefed
from mmm.results.input_paths import found_near

# The search starts on the old, polished front, so a fraction of a new run's trials is enough.
_SEARCH_SHARE, _FEWEST_ITERATIONS = 0.25, 120
_NOTABLE_RESTATEMENT = 0.1
_UNLIKELY = 0.02
_SHOWN = ["channel", "old_contribution", "new_contribution", "old_roi", "new_roi"]


@dataclass(frozen=True, eq=False, repr=False)
class Refresh(Briefed):
    run: Run
    """The new model. Its `history` records those before it."""
    old: Run
    score: Score | None
    restated: pd.DataFrame
    """Each paid channel over the dates that both models cover, before and after."""
    changes: pd.DataFrame
    """The past values that the new data gives differently."""

    @property
    def restatement(self) -> float:
        """How far past contributions moved: the sum of the channels' absolute changes, over the old total."""
        return _restatement(self.restated)

    @property
    def chain(self) -> pd.DataFrame:
        """Each paid channel's ROI in every model so far, oldest first."""
        records = [*self.run.history, _record(self.run)]
        return pd.DataFrame(
            {"generation": number, "start": record["start"], "end": record["end"], **channel}
            for number, record in enumerate(records, 1)
            for channel in record["channels"]
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(_findings(self))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The refresh's own tables, by their files' stems. The new model's are `run.tables()`."""
        tables = {"refresh": self.restated, "refresh_changes": self.changes, "refresh_chain": self.chain}
        return tables | {"refresh_score": self.score.periods} if self.score else tables

    @property
    def verdict(self) -> str:
        """The answer in a sentence or two."""
        moved = f"The refit moved past contributions by {percent(self.restatement)}."
        restated = " ".join([moved, *what_new_tests_changed(self.old, self.run, self.restated)])
        if self.score is None:
            return restated
        periods = counted(len(self.score.periods), f"new {self.run.dataset.calendar.period_name}")
        return (
            f"The old model predicted the {periods} to within {percent(self.score.error)} on average, "
            "and its "
            f"90% intervals held {self.score.held}. {restated}"
        )

    @property
    def brief(self) -> Brief:
        return Brief.of_table(self.verdict, self.restated[_SHOWN], self.findings)


def refresh(
    run: RunSource,
    data: TableSource,
    *,
    window: str = "growing",
    lift_tests: TableSource | None = None,
    model: str | None = None,
    progress: Progress = silent,
) -> Refresh:
    """Score a model on newer periods, then refit it. The old run stays as it is.

    Args:
        run: A run, or its folder.
        data: The whole table, or only its new and corrected rows.
        window: `growing` keeps the window's start; `rolling` keeps its length.
        lift_tests: Tests to add to those that the model has.
        model: `consensus`, `pareto` or a candidate's id: the one to score and to carry on from.
    """
    if window not in ("growing", "rolling"):
        raise InputError(f'window: "{window}" is unknown. Choose growing or rolling.')
    old = load(run, model)
    config, dataset = _inputs(old, data, lift_tests, window)
    changes = changed_cells(old, dataset)
    before = old.dataset
    if (
        dataset.window.stop <= before.window.stop
        and changes.empty
        and dataset.lift_tests == before.lift_tests
    ):
        raise InputError(
            f"The data has no target after {before.calendar.dates[before.window][-1]}, where the model ends, "
            "and "
            "corrects nothing. Give newer rows."
        )
    progress("Scoring the old model", 0)
    score = score_new_periods(old, dataset)
    new = _refit(old, config, dataset, progress)
    restated = restated_channels(old, new)
    outcome = {"forecast_error": score.error if score else np.nan, "restatement": _restatement(restated)}
    record = _record(old) | {name: _plain(value) for name, value in outcome.items()}
    return Refresh(replace(new, history=(*old.history, record)), old, score, restated, changes)


def _inputs(
    old: Run, data: TableSource, lift_tests: TableSource | None, window: str
) -> tuple[Config, Dataset]:
    before = old.dataset

    def starting(row: int) -> tuple[Config, Dataset]:
        config = found_near(old.config, data).changed(
            data={"window": (before.calendar.dates[row].item(), None)}
        )
        return config, merged_dataset(old, config, data, lift_tests)

    config, dataset = starting(before.window.start)
    added = dataset.window.stop - before.window.stop
    if window == "growing" or added <= 0:
        return config, dataset
    if before.window.start + added >= before.window.stop:
        raise InputError(
            "A rolling window would keep none of the old model's periods. Use `mmm run` instead."
        )
    return starting(before.window.start + added)


def _refit(old: Run, config: Config, dataset: Dataset, progress: Progress) -> Run:
    full = config.search.iterations
    iterations = min(full, max(int(_SEARCH_SHARE * full), _FEWEST_ITERATIONS))
    brief = config.changed(search={"iterations": iterations, "polish": False})
    fitted = fit(brief, dataset, progress=progress, earlier=_best_first(old))
    new = fitted.restructured(replace(fitted.structure, config=config))
    search = new.search
    if old.headline == CONSENSUS:
        return new.using(CONSENSUS)
    # The fronts hold very different accounts of the past, so picking afresh would restate it at random.
    rows, paid = shared_rows(old.dataset, dataset), len(dataset.paid)
    distances = np.abs(search.models.totals(rows) - old.model.totals(rows))[..., :paid].sum(axis=(1, 2))
    reason = (
        "Of the models on the Pareto fronts, "
        f"its account of the past is nearest that of the earlier {old.model.id}."
    )
    search = replace(search, selected=search.front["id"].iloc[int(distances.argmin())], reason=reason)
    return replace(new, search=search, headline=PARETO)


def _best_first(run: Run) -> Run:
    """The run with its own model and the cluster winners atop its front: only the top is tried again."""
    search, front = run.search, run.search.front
    order = np.lexsort((~front["winner"].to_numpy(bool), front["id"] != run.model.id))
    return replace(
        run, search=replace(search, candidates=front.iloc[order], models=search.models.take(order))
    )


def _record(run: Run) -> dict[str, Any]:
    dates = run.dataset.calendar.dates[run.dataset.window]
    table = run.channels[["channel", "spend", "contribution", "roi", "roi_low", "roi_high"]]
    channels = [{str(name): _plain(value) for name, value in row.items()} for row in table.to_dict("records")]
    return {"model": run.model.id, "start": str(dates[0]), "end": str(dates[-1]), "channels": channels}


def _plain(value: Any) -> Any:
    """JSON has no NaN."""
    return None if pd.isna(value) else value


def _restatement(restated: pd.DataFrame) -> float:
    before = restated["old_contribution"]
    return float((restated["new_contribution"] - before).abs().sum() / (before.sum() or np.nan))


def _findings(result: Refresh) -> Iterator[Finding]:
    from scipy.special import bdtr

    score, restated, changes, dataset = result.score, result.restated, result.changes, result.run.dataset
    if score and bdtr(score.held, len(score.periods), 0.9) < _UNLIKELY:
        yield Finding(
            "review",
            "Forecast",
            f"The old model's 90% intervals held only {score.held} of {len(score.periods)} new periods. "
            "Check those "
            "rows, and look for an event or a change that the model lacks.",
        )
    if len(changes):
        dates = spans(dataset.calendar, np.isin(dataset.calendar.dates, changes["date"]))
        message = (
            f"The new data changes {counted(len(changes), 'past value')} of "
            f"{listed(changes['column'].unique())}, on {dates}. Check that it should."
        )
        yield Finding("review", "Past rows", message)
    moved = restated["channel"][
        (restated["new_roi"] < restated["old_roi_low"]) | (restated["new_roi"] > restated["old_roi_high"])
    ]
    if len(moved) or result.restatement > _NOTABLE_RESTATEMENT:
        outside = f", and {listed(moved)} left the old 90% interval" if len(moved) else ""
        message = (
            f"Past contributions moved by {percent(result.restatement)}{outside}. "
            "Review plans that rest on them."
        )
        yield Finding("review", "Restatement", message)
    last, before = dataset.window.stop - 1, result.old.dataset
    if (stopped := before.present[:, before.window.stop - 1] & ~dataset.present[:, last]).any():
        markets = listed(np.array(dataset.markets)[stopped])
        message = (
            f"The new data stops early for {markets}, so they are taken to have closed. If not, "
            "add their rows."
        )
        yield Finding("review", "Markets", message)
