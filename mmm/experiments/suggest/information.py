"""What we would believe after each result that a test might give."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats

# The results are grouped at these normal scores: finely enough to keep 97% of what a test tells.
_CUTS = np.linspace(-2, 2, 11)


@dataclass(frozen=True, eq=False)
class Results:
    chances: Floats
    """(results,)."""
    beliefs: Floats
    """(results, draws): the draws' weights after each result, by Bayes' rule."""

    def narrowing(self, values: Floats) -> float:
        """The share by which the SD of some figure (draws,) should fall."""
        learned = self.chances @ (self.beliefs @ values - values.mean()) ** 2
        return float(1 - np.sqrt(max(1 - learned / values.var(), 0.0))) if values.var() else 0.0


def possible_results(lifts: Floats, error: float) -> Results:
    """For a test that would measure `lifts` (draws,), give or take a normal error."""
    from scipy.special import ndtr, ndtri

    # The draws are shuffled, so even quantiles pair with them as well as random numbers would.
    measured = lifts + error * ndtri((np.arange(len(lifts)) + 0.5) / len(lifts))
    edges = np.r_[-np.inf, np.quantile(measured, ndtr(_CUTS)), np.inf]
    likelihoods = np.diff(ndtr((edges[:, None] - lifts) / error), axis=0)
    likelihoods = likelihoods[likelihoods.any(axis=1)]
    return Results(likelihoods.mean(axis=1), likelihoods / likelihoods.sum(axis=1, keepdims=True))
