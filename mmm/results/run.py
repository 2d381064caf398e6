"""A finished run: its models, and the tables that describe them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mmm.config import Config
from mmm.consensus import Consensus
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import percent
from mmm.model import CONSENSUS, Model, Structure
from mmm.model.baseline.frequencies import later_frequencies
from mmm.results.brief import Brief, Briefed
from mmm.results.controls import control_table
from mmm.results.efficiency import change_finding, change_table, efficiency_table
from mmm.results.estimate import per
from mmm.results.events import event_table
from mmm.results.frequency import frequency_curves, frequency_table
from mmm.results.funnel import funnel_table, lockstep_findings
from mmm.results.health import model_health
from mmm.results.lines import GROUP, TOTAL, Lines
from mmm.results.parameters import parameter_table
from mmm.results.run_brief import channel_columns, run_title, run_verdict
from mmm.results.tables import channel_table, contribution_table, lift_table, media_share
from mmm.results.terms import Terms
from mmm.results.trust import Trust, judge
from mmm.results.validated import ValidationRecord
from mmm.search import SearchResult

PARETO = "pareto"
_TABLES_IF_ANY = (
    "baseline_events",
    "efficiency",
    "efficiency_changes",
    "funnel",
    "frequencies",
    "frequency_curves",
)


@dataclass(frozen=True, eq=False, repr=False)
class Run(Briefed):
    """The tables describe the headline model; `using` gives the same run under another."""

    structure: Structure
    search: SearchResult
    consensus: Consensus | None
    findings: tuple[Finding, ...]
    """About the data."""
    headline: str
    """`consensus`, `pareto` or a candidate's id."""
    history: tuple[dict[str, Any], ...] = ()
    """For a refreshed run: a record of each model that it descends from, oldest first."""
    validations: tuple[ValidationRecord, ...] = ()
    """What `validate` found, for each model that it was run on."""

    @property
    def config(self) -> Config:
        return self.structure.config

    @property
    def dataset(self) -> Dataset:
        return self.structure.dataset

    def using(self, model: str | None) -> Self:
        """This run with another headline: `consensus`, `pareto` or the id of a candidate on the fronts."""
        if model is None:
            return self
        self._find(model)
        return replace(self, headline=model)

    def restructured(self, structure: Structure) -> Self:
        """The same fitted values in a structure that differs only in what has no bearing on them."""
        search = replace(self.search, models=replace(self.search.models, structure=structure))
        consensus = self.consensus and replace(
            self.consensus, model=replace(self.consensus.model, structure=structure)
        )
        return replace(self, structure=structure, search=search, consensus=consensus)

    def at_frequencies_of(self, later: Dataset) -> Self:
        """For scoring the periods after the window, at the frequencies that they really had."""
        profiles = self.structure.profiles
        seen = later_frequencies(profiles, self.config, later, self.dataset.window.stop)
        return self.restructured(replace(self.structure, profiles=profiles | seen)) if seen else self

    @cached_property
    def model(self) -> Model:
        """The headline model."""
        return self._find(self.headline)

    @property
    def interval_model(self) -> Model:
        """The model whose draws give intervals. A ridge model has one draw, so it borrows the consensus's."""
        return self.consensus.model if self.consensus else self.model

    @cached_property
    def channels(self) -> pd.DataFrame:
        """channels.csv, with the consensus's and the selected ridge model's ROI side by side."""
        table = channel_table(self.model, intervals_from=self.interval_model)
        paid, spend = len(table), table["spend"].to_numpy()
        for name in (CONSENSUS, PARETO) if self.consensus else (PARETO,):
            model = self._find(name)
            table[f"{name}_roi"] = per(model.headline(model.window_totals).sum(axis=0)[:paid], spend)
        table["data_weight"] = self.consensus.data_weight[:paid] if self.consensus else np.nan
        table["trust"] = list(self.trust.grades.values())
        table["trust_reason"] = [each.reason for each in self.trust.channels.values()]
        stated = np.array([paid.long_term_multiplier for paid in self.config.media.values()], np.float64)
        if np.isfinite(stated).any():
            table["stated_multiplier"], table["stated_long_term_roi"] = stated, stated * table["roi"]
        return table

    @cached_property
    def markets(self) -> pd.DataFrame:
        """markets.csv: each market and paid channel."""
        return channel_table(self.model, by_market=True, intervals_from=self.interval_model)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """contributions.csv: each period's components, over all markets."""
        return contribution_table(self.model)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """channel_groups.csv: as channels.csv, for each of the config's groups and for all media."""
        lines = Lines.of(self.structure, GROUP, TOTAL)
        table = channel_table(self.model, intervals_from=self.interval_model, lines=lines)
        return table.rename(columns={"channel": "group"})

    @cached_property
    def controls(self) -> pd.DataFrame:
        """control_effects.csv: each control's reference level, and its effect."""
        return control_table(self.model, self.interval_model)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """channel_parameters.csv: each channel's carryover and curve."""
        return parameter_table(self.model, self.interval_model)

    @cached_property
    def lift_tests(self) -> pd.DataFrame:
        """lift_tests.csv: measured against modelled."""
        return lift_table(self.model)

    @cached_property
    def baseline_events(self) -> pd.DataFrame:
        """baseline_events.csv: the peaks, episodes and steps that were found, and the named events."""
        return event_table(self.model)

    @cached_property
    def efficiency(self) -> pd.DataFrame:
        """efficiency.csv: each channel's efficiency over time."""
        return efficiency_table(self.model)

    @cached_property
    def efficiency_changes(self) -> pd.DataFrame:
        """efficiency_changes.csv: how far it changed, and whether that is more than chance."""
        return change_table(self.model)

    @cached_property
    def funnel(self) -> pd.DataFrame:
        """funnel.csv: each channel's direct effect, and that through each funnel column."""
        return funnel_table(self.model)

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """frequencies.csv: the best frequency of each channel that has a reach."""
        return frequency_table(self.model)

    @cached_property
    def frequency_curves(self) -> pd.DataFrame:
        """frequency_curves.csv: what an impression is worth at each frequency."""
        return frequency_curves(self.model)

    @property
    def candidates(self) -> pd.DataFrame:
        """candidates.csv. A loaded run has only the rows that are on a front."""
        return self.search.candidates

    @cached_property
    def health(self) -> tuple[Finding, ...]:
        """Checks of the headline model, each with what to do."""
        checks = model_health(
            self.model, self.contributions, self.lift_tests, self.baseline_events, self.search, self.consensus
        )
        return (
            *checks,
            *filter(None, [change_finding(self.efficiency_changes)]),
            *lockstep_findings(self.model),
        )

    @cached_property
    def trust(self) -> Trust:
        """The verdict on the headline model and each channel, with what `validate` found."""
        records = {record.model: record for record in self.validations}
        # What the consensus couldn't find in the data, a ridge model can't either.
        validation = (self.headline != CONSENSUS and records.get(PARETO)) or records.get(CONSENSUS)
        return judge(self.model, self.consensus, self.findings + self.health, validation)

    def validated(self, record: ValidationRecord) -> Self:
        """This run, knowing what a validation found."""
        records = {each.model: each for each in self.validations}
        records[record.model] = record.after(records.get(record.model, record))
        return replace(self, validations=tuple(records.values()))

    @property
    def warnings(self) -> tuple[Finding, ...]:
        """The findings that undermine the headline itself, and so whatever is built on it."""
        return tuple(
            finding
            for finding in self.trust.checks
            if finding.status == "fail" or finding.undermines_headline
        )

    @property
    def brief(self) -> Brief:
        terms, share = Terms.of(self.structure), media_share(self.model, self.interval_model)
        other = PARETO if self.headline == CONSENSUS else CONSENSUS
        names = ["spend", "spend_share", "effect_share", "roi", "data_weight", f"{other}_roi", "trust"]
        names = names if self.dataset.has_spend else ["contribution", "effect_share"]
        ends = share.interval_text(percent)
        notes = [f"That share's {ends}."] * bool(ends)
        if self.consensus and self.headline != CONSENSUS:
            notes.append("The intervals are the consensus's, stretched to hold this model's figures.")
        notes.append(self.trust.verdict)
        return Brief(
            run_verdict(self.channels, share.value, self.model),
            channel_columns(self.channels, terms, *names),
            self.trust.checks,
            run_title(self.model),
            notes,
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        tables = {
            "channels": self.channels,
            "contributions": self.contributions,
            "candidates": self.candidates,
            "channel_parameters": self.parameters,
        }
        if len(self.controls):
            tables["control_effects"] = self.controls
        if self.config.groups:
            tables["channel_groups"] = self.groups
        tables |= {name: getattr(self, name) for name in _TABLES_IF_ANY if len(getattr(self, name))}
        if self.dataset.lift_tests:
            tables["lift_tests"] = self.lift_tests
        if self.dataset.is_panel:
            tables["markets"] = self.markets
            tables["market_contributions"] = contribution_table(self.model, by_market=True)
        return tables

    def _find(self, name: str) -> Model:
        if name != CONSENSUS:
            return self.search.model(self.search.selected if name == PARETO else name)
        if self.consensus is None:
            raise InputError("This run has no consensus. Use the model `pareto`, or run again with it on.")
        return self.consensus.model
