"""`diagnose`, and its result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mmm.dataset import Finding
from mmm.diagnostics.penalty.collinearity import Collinearity, collinearity
from mmm.diagnostics.penalty.cross_validation import cross_validate
from mmm.diagnostics.penalty.estimators import ESTIMATORS, compare_estimators
from mmm.diagnostics.penalty.findings import penalty_findings, penalty_verdict
from mmm.diagnostics.penalty.problem import Problem
from mmm.diagnostics.penalty.shrinkage import degrees_of_freedom, shrinkage_table
from mmm.diagnostics.penalty.tradeoff import bias_and_variance
from mmm.model import CONSENSUS
from mmm.results import PARETO, Run, RunSource, load
from mmm.results.brief import Brief, Briefed
from mmm.results.estimate import per


def diagnose(run: RunSource, model: str | None = None) -> "Diagnosis":
    """Show what the ridge penalty does to a searched model, holding its adstock and saturation fixed.

    Args:
        run: A run, or its folder.
        model: `pareto` or a candidate's id. The consensus has no ridge penalty, so `pareto` stands in for it.
    """
    loaded = load(run, model)
    loaded = loaded.using(PARETO) if loaded.headline == CONSENSUS else loaded
    with threadpool_limits(1):
        return _diagnose(loaded, Problem.build(loaded))


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Briefed):
    """Lambda is in glmnet's units throughout."""

    run: Run
    """With the diagnosed ridge model as its headline."""
    path: pd.DataFrame
    """For each lambda: degrees of freedom, cross-validated error, bias and variance."""
    choices: pd.DataFrame
    """The rows of `path` for `searched`, `cv_minimum`, `cv_one_se` and `lowest_error`."""
    trace: pd.DataFrame
    """Each paid channel's ROI at each lambda."""
    shrinkage: pd.DataFrame
    """The share of each principal direction that each lambda keeps."""
    collinearity: Collinearity
    estimators: pd.DataFrame
    """Each paid channel's ROI and rank under OLS, ridge, elastic net and lasso."""
    estimator_lambdas: dict[str, float]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return penalty_findings(self.path, self.choices, self.collinearity, self.estimators)

    @property
    def verdict(self) -> str:
        return penalty_verdict(self.choices, self.findings)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's stem."""
        return {
            "diagnosis_path": self.path,
            "diagnosis_lambdas": self.choices,
            "diagnosis_trace": self.trace,
            "diagnosis_shrinkage": self.shrinkage,
            "diagnosis_collinearity": self.collinearity.channels,
            "diagnosis_correlations": self.collinearity.correlations,
            "diagnosis_estimators": self.estimators,
        }

    @property
    def brief(self) -> Brief:
        table = self.estimators[["channel", *ESTIMATORS, "rank_changes"]]
        return Brief.of_table(self.verdict, table, self.findings)


def _diagnose(run: Run, problem: Problem) -> Diagnosis:
    dataset, spend = run.dataset, run.dataset.window_spend.sum(axis=0)
    lambdas = np.union1d(problem.lambdas(), [problem.searched_lambda])
    contributions = problem.contributions(lambdas)
    validated = cross_validate(problem, lambdas)
    truth = run.consensus.model.headline(run.consensus.model.window_totals) if run.consensus else None
    path = pd.DataFrame(
        {
            "lambda": lambdas,
            "degrees_of_freedom": sum(degrees_of_freedom(design, lambdas) for design in problem.designs),
            "media_kept": per(contributions.sum(axis=1), problem.contributions(np.zeros(1)).sum(axis=1)),
            "cv_nrmse": validated.errors,
            "cv_standard_error": validated.standard_errors,
        }
    ).join(bias_and_variance(problem, lambdas, truth, run.config.search.seed))
    chosen = {
        "searched": problem.searched_lambda,
        "cv_minimum": validated.minimum,
        "cv_one_se": validated.one_standard_error,
        "lowest_error": lambdas[np.nan_to_num(path["total_error"], nan=np.inf).argmin()],
    }
    choices = pd.DataFrame({"choice": list(chosen), "lambda": list(chosen.values())}).merge(path, how="left")
    trace = pd.DataFrame({"lambda": lambdas}).merge(pd.DataFrame({"channel": dataset.paid}), how="cross")
    trace["roi"] = per(contributions, spend).ravel()
    estimators, estimator_lambdas = compare_estimators(problem)
    if run.consensus:
        estimators[CONSENSUS] = run.channels[f"{CONSENSUS}_roi"]
    shrinkage = shrinkage_table(problem, lambdas)
    return Diagnosis(
        run, path, choices, trace, shrinkage, collinearity(problem), estimators, estimator_lambdas
    )
