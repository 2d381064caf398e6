"""One run, from a config and a table to a finished `Run`."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mmm.config import Config, ConfigSource, load_config
from mmm.consensus import Consensus, market_groups, sample_consensus
from mmm.dataset import Dataset, Finding, LiftTest
from mmm.inputs import read_dataset, review
from mmm.model import Structure
from mmm.parallel import side_by_side
from mmm.progress import Progress, silent
from mmm.results import PARETO, Run
from mmm.results.frequency import steadied_profiles
from mmm.results.health import refuse_a_failed_fit
from mmm.search import search
from mmm.search.scoring import Scorer

TableSource = pd.DataFrame | Path | str


def run(
    config: ConfigSource,
    data: TableSource | None = None,
    lift_tests: TableSource | None = None,
    *,
    progress: Progress = silent,
) -> Run:
    """Fit a config: a YAML file, a dict or a `Config`. `data` and `lift_tests` replace the files it names."""
    settings = load_config(config)
    return fit(settings, read_dataset(settings, data, lift_tests), progress=progress)


def fit(
    config: Config,
    dataset: Dataset,
    *,
    progress: Progress = silent,
    earlier: Run | None = None,
    findings: tuple[Finding, ...] | None = None,
    set_aside: tuple[LiftTest, ...] = (),
) -> Run:
    """Fit data that is already validated.

    The search tries an `earlier` run's front first. Give `findings` if the data was already reviewed.
    Without a consensus to judge the lift tests, the search counts all but those `set_aside`.
    """
    # The matrices are small: BLAS threads would only spin, and make sums depend on the core count.
    with threadpool_limits(1):
        structure = Structure.build(config, dataset)
        searching = partial(search, starts=earlier.search.front if earlier else None)
        if config.consensus.enabled:
            market_groups(structure)  # refuse before the search, not after it
            progress("Searching", 0)
            _load_kernels(structure)
            # The search may be pickled for its workers while the other thread adds to the original's caches.
            own = deepcopy(replace(structure, groundwork=None))
            found, consensus = side_by_side(partial(searching, own), partial(_weigh, structure), progress)
            if set_aside := consensus.set_aside:  # the search beside it couldn't know
                found = searching(structure, progress, set_aside=set_aside)
            found = replace(found, models=replace(found.models, structure=structure))
        else:
            found, consensus = searching(structure, progress, set_aside=set_aside), None
    findings = data_findings(config, dataset) if findings is None else findings
    fitted = Run(structure, found, consensus, findings, config.select if consensus else PARETO)
    if consensus and (steadied := steadied_profiles(consensus.model)):
        fitted = fitted.restructured(replace(structure, profiles=structure.profiles | steadied))
    refuse_a_failed_fit(fitted.model, fitted.contributions)
    return fitted


def _load_kernels(structure: Structure) -> None:
    """The first call of a kernel imports numba and, if it has to be compiled, scipy's linear algebra."""
    import_module("scipy.linalg")
    scorer = Scorer.build(structure)
    scorer.models(np.full((1, scorer.space.dimensions), 0.5))


def _weigh(structure: Structure, progress: Progress) -> Consensus:
    progress("Weighing models", 0)
    return sample_consensus(structure, progress)


def data_findings(config: Config, dataset: Dataset) -> tuple[Finding, ...]:
    return dataset.findings + review(dataset, config)
