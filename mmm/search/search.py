"""The whole search: trials, polish, fronts, clusters and the selected model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import LiftTest
from mmm.errors import InputError, suggest
from mmm.model import Model, Structure
from mmm.progress import Progress, silent
from mmm.search.clusters import cluster
from mmm.search.convergence import Convergence, convergence
from mmm.search.objectives import ERROR_NAMES, OBJECTIVES
from mmm.search.pareto import pareto_fronts, scores
from mmm.search.polish import polish
from mmm.search.scoring import ERRORS, Scorer
from mmm.search.trials import Trial, run_trials
from mmm.streams import stream

POLISH_TRIAL = 0
_CLOUD_SIZE = 1000


@dataclass(frozen=True, eq=False)
class SearchResult:
    candidates: pd.DataFrame
    """candidates.csv. The models on the fronts come first, by front and score. A loaded run has no more."""
    models: Model
    """The models on the fronts, fitted on all rows: one draw for each of the first rows of `candidates`."""
    selected: str
    reason: str
    convergence: tuple[Convergence, ...]
    cloud: Floats
    """(at most 1,000, OBJECTIVES): an even sample of all that was tried, for charts."""
    evaluated: int

    @property
    def front(self) -> pd.DataFrame:
        """The candidates that are on a front."""
        return self.candidates.iloc[: self.models.draws]

    @property
    def winners(self) -> list[str]:
        """Each cluster's best model, in cluster order."""
        return list(self.front[self.front["winner"]].sort_values("cluster")["id"])

    def model(self, candidate: str) -> Model:
        known = list(self.front["id"])
        if candidate not in known:
            options = ["consensus", "pareto", *known]
            raise InputError(f'No model "{candidate}" is on the Pareto fronts. {suggest(candidate, options)}')
        return self.models.take(np.array([known.index(candidate)]), candidate)


def search(
    structure: Structure,
    progress: Progress = silent,
    starts: pd.DataFrame | None = None,
    set_aside: tuple[LiftTest, ...] = (),
) -> SearchResult:
    """`starts` are rows of an earlier run's candidates to try first. Tests `set_aside` don't count."""
    scorer, settings = Scorer.build(structure, set_aside), structure.config.search
    progress("Searching", 0)
    trials: dict[int, Trial] = {}
    for number, trial in enumerate(run_trials(scorer, _start_points(scorer, starts)), start=1):
        trials[number] = trial
        progress("Searching", number / (settings.trials + settings.polish))
    by_trial = np.stack([scorer.objectives(trial.errors) for trial in trials.values()])
    checks = [convergence(name, by_trial[:, :, column]) for column, name in enumerate(scorer.weights)]
    if settings.polish and scorer.space.dimensions:
        trials[POLISH_TRIAL] = polish(scorer, *_pooled(trials))
    progress("Searching", 1)

    points, errors = _pooled(trials)
    objectives = scorer.objectives(errors)
    fronts = pareto_fronts(objectives, list(scorer.weights))
    on_front = np.flatnonzero(fronts)
    score = scores(objectives[on_front], np.array(list(scorer.weights.values())))
    ranking = np.lexsort((score, fronts[on_front]))
    on_front, score = on_front[ranking], score[ranking]
    # Validation picks the hyperparameters; the coefficients then get every row.
    models = replace(scorer, train_size=1.0).models(points[on_front])
    features = _roi(models) if settings.cluster_by == "roi" else points[on_front]
    clusters = cluster(features, score, settings.clusters, stream(settings.seed, "clusters"))

    order = np.concatenate([on_front, np.flatnonzero(fronts == 0)])
    table = _candidate_table(scorer, trials).take(order).reset_index(drop=True)
    table.insert(5, "front", pd.Series(fronts[on_front], dtype="Int64"))
    table.insert(6, "cluster", pd.Series(clusters, dtype="Int64"))
    table["score"] = pd.Series(score)
    table["winner"] = table.index.isin(table.groupby("cluster")["score"].idxmin())
    best = table.iloc[int(score.argmin())]
    cloud = errors[:: -(-len(errors) // _CLOUD_SIZE), : len(OBJECTIVES)]
    reason = _reason(best, list(scorer.weights), len(on_front))
    return SearchResult(table, models, best["id"], reason, tuple(filter(None, checks)), cloud, len(table))


def _start_points(scorer: Scorer, starts: pd.DataFrame | None) -> Floats:
    space = scorer.space
    if starts is None:
        return np.empty((0, space.dimensions))
    values = np.tile(space.spans.mean(axis=1), (len(starts), 1))
    for place, name in space.names.items():
        if name in starts:
            values[:, place] = starts[name]
    return space.points(values)


def _pooled(trials: dict[int, Trial]) -> tuple[Floats, Floats]:
    return np.vstack([t.points for t in trials.values()]), np.vstack([t.errors for t in trials.values()])


def _candidate_table(scorer: Scorer, trials: dict[int, Trial]) -> pd.DataFrame:
    points, errors = _pooled(trials)
    values = scorer.space.values(points)
    numbered = [(number, row + 1) for number, trial in trials.items() for row in range(len(trial.points))]
    return pd.DataFrame(
        {
            "id": [f"p-{row}" if number == POLISH_TRIAL else f"t{number}-{row}" for number, row in numbered],
            "trial": [number for number, _ in numbered],
            **{name: errors[:, ERRORS.index(name)] for name in OBJECTIVES},
            **{name: values[:, place] for place, name in scorer.space.names.items()},
            **{name: errors[:, ERRORS.index(name)] for name in ERRORS[3:] if scorer.train_size < 1},
        }
    )


def _roi(models: Model) -> Floats:
    spend = models.dataset.window_spend.sum(axis=0)
    order = [channel for channel in models.structure.channel_order if channel < len(spend) and spend[channel]]
    return models.window_totals.sum(axis=1)[:, order] / spend[order]


def _reason(best: pd.Series, objectives: list[str], models: int) -> str:
    errors = ", ".join(f"{ERROR_NAMES[name]} {best[name]:.3f}" for name in objectives)
    if models == 1:
        return f"It is the only model on the Pareto front ({errors})."
    quality = "lowest error" if len(objectives) == 1 else "best balance of errors"
    return f"It has the {quality} of the {models} models on the Pareto fronts ({errors})."
