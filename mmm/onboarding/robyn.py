"""A model that Robyn exported, as a run of ours."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mmm.config import Config, load_settings
from mmm.config.lift_tests import LiftTestConfig
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.inputs import TableSource, read_dataset, read_table, review
from mmm.inputs.assembly.lift_tests import StatedTests, resolve_lift_tests
from mmm.model import Model
from mmm.onboarding.robyn_baseline import can_rebuild
from mmm.onboarding.robyn_config import config_text, robyn_settings
from mmm.onboarding.robyn_export import Export, read_export
from mmm.onboarding.robyn_model import hyperparameters, robyn_model
from mmm.results import PARETO, Run
from mmm.search import SearchResult
from mmm.search.objectives import OBJECTIVES

_NO_INTERVALS = Finding(
    "review",
    "Imported model",
    "This is one Robyn model, so it has no intervals and no alternatives: plans and forecasts treat its "
    "figures as certain. `mmm run` on its config adds them.",
)


@dataclass(frozen=True, eq=False)
class RobynImport:
    run: Run
    """What `allocate`, `forecast`, `report` and `refresh` take. `run.config` is ready for `mmm.run`."""
    agreement: pd.DataFrame
    """For each channel: Robyn's contribution, ours, and their relative difference."""
    data: TableSource
    """The table that was given or, without one, the export's own."""

    def config_text(self, data: Path, folder: Path) -> str:
        """The config as YAML, for a file in `folder` that reads the table at `data`."""
        return config_text(self.run.config, self.run.model.id, data, folder)


def import_robyn(export: Path | str, data: TableSource | None = None) -> RobynImport:
    """Open a RobynModel-*.json without refitting it. `data` is its table, unless the export embeds that."""
    path = Path(export).expanduser()
    exported = read_export(path)
    if data is None:
        if not exported.extras.raw_data:
            raise InputError(
                f"{path.name} doesn't embed its data. Give the table that Robyn was fitted to as --data."
            )
        data = pd.DataFrame(exported.extras.raw_data)
    if not exported.inputs.rows:
        exported = exported.with_rows(len(read_table(data, expect=[exported.inputs.date_var])))
    config, dataset, notes = _settings_and_data(exported, data)
    model, agreement, how = robyn_model(exported, config, dataset)
    findings = (_NO_INTERVALS, *how, *notes, *dataset.findings, *review(dataset, config))
    return RobynImport(
        Run(model.structure, _as_search(exported, model), None, findings, PARETO), agreement, data
    )


def _settings_and_data(export: Export, data: TableSource) -> tuple[Config, Dataset, list[Finding]]:
    settings = robyn_settings(export, can_rebuild(export))
    settings["data"]["path"] = None if isinstance(data, pd.DataFrame) else Path(data).expanduser()
    untested = load_settings(settings, Config)
    tests, notes = _usable_tests(export, untested, read_dataset(untested, data))
    config = untested.changed(lift_tests=tests or None)
    if "holiday" in export.inputs.prophet_vars and not config.baseline.holidays:
        countries = ", ".join(export.inputs.prophet_country)
        message = (
            f'Robyn\'s holidays for "{countries}" have no match here. Set baseline.holidays in the config.'
        )
        notes.append(Finding("review", "Holidays", message))
    return config, read_dataset(config, data), notes


def _usable_tests(
    export: Export, config: Config, dataset: Dataset
) -> tuple[list[LiftTestConfig], list[Finding]]:
    """Robyn only warns of a test that we would refuse, and the user can't mend it inside the export."""
    tests: list[LiftTestConfig] = []
    notes = []
    for given in export.inputs.calibration_input:
        test = load_settings(given.model_dump(), LiftTestConfig)
        stated = StatedTests([(f"{each.channel} from {each.start}", each) for each in (*tests, test)])
        resolve_lift_tests(stated, dataset, config, True)
        notes += [Finding("review", "Lift tests", f"Left out {problem}") for problem in stated.problems]
        if not stated.problems and test not in tests:
            tests.append(test)
    return tests, notes


def _as_search(export: Export, model: Model) -> SearchResult:
    """A search of one candidate, with the errors that Robyn gave it."""
    selected = export.model
    lift_error = selected.errors.mape if export.inputs.calibration_input else np.nan
    errors = (selected.errors.nrmse, selected.errors.decomp_rssd, lift_error)
    row = {
        "id": selected.id,
        "trial": 1,
        **dict(zip(OBJECTIVES, errors, strict=True)),
        "front": 1,
        "cluster": 1,
    }
    row |= hyperparameters(export, model) | {"score": 0.0, "winner": True}
    table = pd.DataFrame([row]).astype({"front": "Int64", "cluster": "Int64"})
    return SearchResult(table, model, selected.id, "It was imported from Robyn.", (), np.array([errors]), 1)
