"""Several scenarios, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mmm.config import load_settings, load_yaml
from mmm.dataset import Finding
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import counted, listed
from mmm.planning.allocation.allocating import Allocation, allocate
from mmm.planning.allocation.columns import scenario_columns
from mmm.planning.allocation.scenario import Scenario, Scenarios
from mmm.planning.estimates import model_findings
from mmm.results import RunSource, load
from mmm.results.brief import Brief, Briefed

ScenarioSource = str | Path | Mapping[str, Scenario | Mapping[str, Any]]
"""A YAML file with a block `scenarios`, or that block as a dict."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Briefed):
    allocations: Mapping[str, Allocation]

    def __getitem__(self, name: str) -> Allocation:
        if name not in self.allocations:
            raise InputError(f'There is no scenario "{name}". {suggest(name, self.allocations)}')
        return self.allocations[name]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each scenario."""
        return self.tables()["allocation_summary"]

    def tables(self) -> dict[str, pd.DataFrame]:
        """An allocation's tables, stacked, with the scenario in a first column."""
        by_stem: dict[str, dict[str, pd.DataFrame]] = {}
        for name, allocation in self.allocations.items():
            for stem, table in allocation.tables().items():
                by_stem.setdefault(stem, {})[name] = table
        return {
            stem: pd.concat(tables, names=["scenario"])
            .reset_index(0, allow_duplicates=True)
            .reset_index(drop=True)
            for stem, tables in by_stem.items()
        }

    @property
    def verdict(self) -> str:
        trust = next(iter(self.allocations.values())).run.trust
        answer = f"{counted(len(self.allocations), 'scenario')}, each against today's plan for its own dates."
        return f"{trust.verdict} {answer} None promises a gain." if trust.failed else answer

    @property
    def brief(self) -> Brief:
        doubtful: dict[str, dict[str, None]] = {}
        of_model = model_findings(next(iter(self.allocations.values())).run)
        for name, plan in self.allocations.items():
            for finding in (each for each in plan.findings if each.status != "note" and each not in of_model):
                doubtful.setdefault(finding.topic, {})[name] = None
        findings = (Finding("review", topic, f"In {listed(names)}.") for topic, names in doubtful.items())
        return Brief(
            self.verdict,
            scenario_columns({name: plan.summary for name, plan in self.allocations.items()}),
            (*of_model, *findings),
        )


def compare(
    run: RunSource, scenarios: ScenarioSource, *, model: str | None = None, **settings: Any
) -> Comparison:
    """`allocate` for each scenario. `settings` apply to them all, and take precedence."""
    stated, run = read_scenarios(scenarios), load(run, model)
    allocations, problems = {}, []
    for name, scenario in stated.items():
        try:
            allocations[name] = allocate(run, scenario, **settings)
        except InputError as error:
            problems += [f'Scenario "{name}", {problem}' for problem in error.problems]
    refuse(problems)
    return Comparison(allocations)


def read_scenarios(source: ScenarioSource) -> dict[str, Scenario]:
    if isinstance(source, str | Path):
        return load_yaml(source, Scenarios).scenarios
    return load_settings({"scenarios": source}, Scenarios).scenarios
