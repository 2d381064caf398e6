"""`compare_models`, and its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, counted, listed, percent, ratio
from mmm.model_comparison.decisions import chances, decision_sentences, decision_table, marginal_draws
from mmm.model_comparison.entries import Entry, Sources, entries_of
from mmm.model_comparison.held_out import APPROXIMATE, BACKTEST, HeldOut, held_out
from mmm.planning.returns import reported_as
from mmm.results.brief import Brief, Briefed, Column
from mmm.results.estimate import Estimate, per
from mmm.results.lines import CHANNEL, TOTAL, Lines
from mmm.results.profit import Margin
from mmm.results.tables import channel_table, r_squared
from mmm.results.terms import Terms

BEST, TIED, WORSE = "best", "tied", "worse"
_CLEAR_GAP = 2.0  # standard errors
# Of the best error. Another seed can change a backtest that much, and the approximation misjudges more.
_LEAST_GAPS = {BACKTEST: 0.05, APPROXIMATE: 0.3}
_MOST_PRINTED = 8


def compare_models(
    *runs: Sources, model: str | None = None, backtest: bool = False, margin: float | str | None = None
) -> "ModelComparison":
    """Set fitted models side by side: held-out error, health, returns, and the decisions that hold in all.

    Args:
        runs: Runs or their folders, a batch's folder, a list of those, or a dict of them by name.
        model: `consensus` or `pareto`, in place of each run's headline.
        backtest: Refit each model on earlier data for its held-out error, which takes as long as four runs
            each. Otherwise saved backtests are used if all have one, and failing that an approximation.
        margin: For all of them. By default the first config's that has one.
    """
    entries = entries_of(runs[0] if len(runs) == 1 else runs, model)  # type: ignore[arg-type]
    peers = [entry for entry in entries if not entry.difference]
    margin = margin or next((each.run.config.margin for each in peers if each.run.config.margin), None)
    terms = Terms.of(peers[0].run.structure, reported_as(peers[0].run, margin=margin))
    marginals = {entry.name: marginal_draws(entry) for entry in entries}
    channels = {entry.name: _channel_rows(entry, marginals[entry.name], terms) for entry in entries}
    shared = _shared_channels([channels[entry.name] for entry in peers]) if len(peers) > 1 else []
    decisions, notes = None, []
    if shared:
        rows = pd.concat([channels[entry.name] for entry in peers])
        decisions = decision_table(rows[(rows["level"] == CHANNEL) & rows["channel"].isin(shared)])
        draws = [pd.DataFrame(marginals[each.name], columns=each.run.dataset.paid)[shared] for each in peers]
        notes = decision_sentences(decisions, draws)
    errors = held_out(entries, backtest=backtest)
    ranks = _ranks(errors, [entry.name for entry in peers])
    models = pd.DataFrame([_model_row(each, channels[each.name], errors, ranks) for each in entries])
    every = pd.concat(channels.values(), ignore_index=True)
    return ModelComparison(tuple(entries), terms, errors, models, every, decisions, tuple(notes))


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Briefed):
    entries: tuple[Entry, ...]
    terms: Terms
    held_out: HeldOut
    models: pd.DataFrame
    """models.csv: a row for each."""
    channels: pd.DataFrame
    """model_channels.csv: each model's returns, as in channels.csv."""
    decisions: pd.DataFrame | None
    """model_decisions.csv. None unless two models share their data and a channel."""
    notes: tuple[str, ...]
    """The decisions, in words."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        tables = {"models": self.models, "model_channels": self.channels}
        return tables if self.decisions is None else tables | {"model_decisions": self.decisions}

    @property
    def verdict(self) -> str:
        table = self.models
        best, tied, worse = (table[table["held_out_rank"] == rank] for rank in (BEST, TIED, WORSE))
        if best.empty:
            return "These models share no held-out data, so none can be called better than another."
        kind = "an approximate" if self.held_out.method == APPROXIMATE else "a"
        error = f"{kind} held-out error of {percent(best['held_out_error'].iloc[0])}"
        name = best["model"].iloc[0]
        if worse.empty:
            lead = f"No model predicts clearly better than another. The lowest is {name}, with {error}."
        else:
            lead = f"The best predictions are those of {name}, with {error}."
            lead += f" The data can't tell it from {listed(tied['model'])}." * bool(len(tied))
            lead += f" Clearly worse: {listed(worse['model'])}."
        failing = table["model"][table["health"] == "fail"]
        return lead + f" Health checks fail in {listed(failing)}." * bool(len(failing))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(_findings(self))

    @property
    def brief(self) -> Brief:
        table, terms = self.models, self.terms
        kinds = set(table["target_type"])
        roi = Estimate.from_columns(table, "roi")
        returns = (
            Column.of(terms.measure, terms.measured(roi), ratio)
            if len(kinds) == 1
            else Column.of("Target for 1 spent", roi, ratio)
        )
        heading = "Held-out error" + " (approx.)" * (self.held_out.method == APPROXIMATE)
        columns = [
            Column("Model", table["model"]),
            *[Column("Data", table["data"])] * any(entry.difference for entry in self.entries),
            Column("Health", table["health"]),
            Column("Predicts", table["held_out_rank"].fillna(MISSING)),
            Column(heading, table["held_out_error"], percent),
            Column("Media's share", table["media_share"], percent),
            returns,
        ]
        peer = next(entry for entry in self.entries if not entry.difference)
        return Brief(
            self.verdict,
            columns,
            self.findings,
            peer.run.dataset.calendar.span_of(peer.rows),
            self.notes,
        )

    def channel_columns(self, most: int = _MOST_PRINTED) -> list[Column]:
        """A row for each channel: its return in the first `most` comparable models, and the decisions."""
        names = [entry.name for entry in self.entries if not entry.difference]
        rows = self.channels[(self.channels["level"] == CHANNEL) & self.channels["model"].isin(names)]
        channels = rows["channel"].drop_duplicates()
        columns = [Column("Channel", channels)]
        for name in names[:most]:
            own = rows[rows["model"] == name].set_index("channel").reindex(channels)
            columns.append(Column.of(f"{self.terms.measure} in {name}", self.terms.columns(own), ratio))
        if self.decisions is not None:
            decisions = self.decisions.set_index("channel").reindex(channels)
            columns += [
                Column(name.title(), decisions[name].fillna(MISSING))
                for name in ("budget", "payback")
                if name in decisions
            ]
        return columns


def _channel_rows(entry: Entry, marginals: np.ndarray, terms: Terms) -> pd.DataFrame:
    run = entry.run
    margin = Margin.of(run.config) if entry.difference else terms.margin
    lines = Lines.of(run.structure, CHANNEL, TOTAL)
    table = channel_table(
        run.model, entry.rows, intervals_from=run.interval_model, lines=lines, margin=margin
    )
    table.insert(0, "model", entry.name)
    table["trust"] = [*run.trust.grades.values(), None]
    return table.assign(
        **{name: np.append(own, np.nan) for name, own in chances(entry, marginals, margin).items()}
    )


def _shared_channels(tables: list[pd.DataFrame]) -> list[str]:
    """Those that every model has, with the same spend."""
    spend = pd.concat(
        [each[each["level"] == CHANNEL].set_index("channel")["spend"] for each in tables], axis=1
    )
    lowest, highest = spend.min(axis=1, skipna=False), spend.max(axis=1, skipna=False)
    return list(spend.index[(lowest > 0) & np.isclose(lowest, highest, rtol=1e-3)])


def _ranks(errors: HeldOut, names: list[str]) -> dict[str, str]:
    if len(names) < 2 or np.isnan(errors.error(names[0])):
        return {}
    best = min(names, key=errors.error)

    def is_worse(name: str) -> bool:
        gap = errors.error(name) - errors.error(best)
        least = _LEAST_GAPS[errors.method] * errors.error(best)
        return gap > least and gap > _CLEAR_GAP * errors.gap_error(name, best)

    return {name: BEST if name == best else WORSE if is_worse(name) else TIED for name in names}


def _model_row(
    entry: Entry, channels: pd.DataFrame, errors: HeldOut, ranks: dict[str, str]
) -> dict[str, Any]:
    run, dataset = entry.run, entry.run.dataset
    total, own = channels.iloc[-1], channels.iloc[:-1]
    flagged = {
        status: list(dict.fromkeys(each.topic for each in run.trust.checks if each.status == status))
        for status in ("fail", "review")
    }
    known = np.where(dataset.in_window, dataset.target, np.nan)[:, entry.rows]
    means = np.nan_to_num(per(np.nansum(known, axis=1), np.isfinite(known).sum(axis=1)))
    target = np.nan if dataset.is_net.any() else means @ dataset.in_window[:, entry.rows].sum(axis=1)
    effect, roi = (
        Estimate(total[name], total[f"{name}_low"], total[f"{name}_high"]) for name in ("contribution", "roi")
    )
    start, end = pd.to_datetime(dataset.calendar.dates[entry.rows][[0, -1]])
    return {
        "model": entry.name,
        "held_out_error": errors.error(entry.name),
        "held_out_method": errors.method,
        "held_out_periods": len(errors.periods[entry.name]),
        "held_out_rank": ranks.get(entry.name),
        "r_squared": r_squared(run.contributions, run.model),
        "health": next((status for status, topics in flagged.items() if topics), "pass"),
        "trust": run.trust.level,
        "failed": ", ".join(flagged["fail"]),
        "to_review": ", ".join(flagged["review"]),
        **effect.per(target).columns("media_share"),
        **roi.columns("roi"),
        "data": entry.difference or "same",
        "target_type": run.config.data.target_type,
        "start": start,
        "end": end,
        "headline": run.model.id,
        **{f"roi_of_{name}": value for name, value in zip(own["channel"], own["roi"], strict=True)},
    }


def _findings(result: ModelComparison) -> Iterator[Finding]:
    entries, period = result.entries, result.terms.period
    peers = [entry for entry in entries if not entry.difference]
    if others := [f"{entry.name} ({entry.difference})" for entry in entries if entry.difference]:
        message = (
            f"Not fitted to the data of {peers[0].name}: {listed(others)}. Each is shown on its own data, "
            "and isn't ranked or counted in the decisions."
        )
        yield Finding("review", "Different data", message)
    if longer := [entry.name for entry in peers if entry.rows != entry.run.dataset.window]:
        yield Finding(
            "note",
            "Windows",
            f"Figures cover only the dates that all share, not the whole window of {listed(longer)}.",
        )
    rows = result.channels[
        (result.channels["level"] == CHANNEL) & result.channels["model"].isin([each.name for each in peers])
    ]
    decided = [] if result.decisions is None else list(result.decisions["channel"])
    if len(peers) > 1 and (
        left := [name for name in rows["channel"][rows["spend"] > 0].unique() if name not in decided]
    ):
        yield Finding(
            "note",
            "Channels",
            f"Not in every model with the same spend, so without a decision: {listed(left)}.",
        )
    if doubted := {entry.name: entry.run.warnings[0].topic.lower() for entry in peers if entry.run.warnings}:
        names = listed(f"{name} ({topic})" for name, topic in doubted.items())
        message = f"A check undermines the answer of {names}. Models can agree because they share a fault."
        yield Finding("review", "Trust", message)
    held = counted(len(result.held_out.periods[peers[0].name]), period)
    if result.held_out.method == APPROXIMATE:
        yield Finding(
            "note",
            "Held-out error",
            f"Approximate. For the last {held}, the baseline and each channel's size were fitted again on "
            "earlier data, but the curves and the choice of terms come from the whole fit. It can rank "
            "close models wrongly: add --backtest before you choose between them.",
        )
    else:
        yield Finding("note", "Held-out error", f"From refits on earlier data alone, over {held}.")
    yield Finding(
        "note",
        "Choosing",
        "A better forecast doesn't show that a model's returns are truer. Only a lift test can.",
    )
