"""Expanding-window cross-validation of lambda."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.diagnostics.penalty.problem import Design, Problem

FOLDS = 5


@dataclass(frozen=True)
class CrossValidation:
    lambdas: Floats
    errors: Floats
    """(lambdas,): the mean over folds of the held-out NRMSE."""
    standard_errors: Floats

    @property
    def minimum(self) -> float:
        return float(self.lambdas[np.nanargmin(self.errors)])

    @property
    def threshold(self) -> float:
        """The lowest error plus its standard error."""
        best = np.nanargmin(self.errors)
        return float(self.errors[best] + self.standard_errors[best])

    @property
    def one_standard_error(self) -> float:
        """The largest lambda whose error is within a standard error of the lowest."""
        return float(self.lambdas[self.errors <= self.threshold].max())


def cross_validate(problem: Problem, lambdas: Floats) -> CrossValidation:
    """The second half of the rows is cut into folds, and each is predicted from all the rows before it."""
    by_market = [_fold_errors(design, lambdas) for design in problem.designs]
    errors = np.average(by_market, axis=0, weights=problem.weights)
    return CrossValidation(lambdas, errors.mean(axis=0), errors.std(axis=0, ddof=1) / np.sqrt(FOLDS))


def _fold_errors(design: Design, lambdas: Floats) -> Floats:
    """(folds, lambdas). All folds share the whole target's range, so that a quiet one isn't magnified."""
    rows = np.flatnonzero(design.train)
    errors = []
    for held_out in np.array_split(rows[len(rows) // 2 :], FOLDS):
        earlier = design.train & (np.arange(len(design.train)) < held_out[0])
        # Before a market's sales first move there is nothing to fit, and their level is the prediction.
        predicted = np.tile(design.target[rows[0]], (len(lambdas), 1))
        if np.ptp(design.target[earlier]):
            predicted = replace(design, train=earlier).fit(lambdas).predicted[:, held_out]
        errors.append(np.sqrt(((predicted - design.target[held_out]) ** 2).mean(axis=1)))
    return np.array(errors) / np.ptp(design.target[rows])
