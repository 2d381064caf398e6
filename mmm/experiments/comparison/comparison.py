"""The tested group beside what it would have sold."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from mmm.arrays import Floats
from mmm.experiments.comparison.blend import blend_for
from mmm.experiments.comparison.placebos import REACH, PlaceboNoise, noise_of, spreads
from mmm.experiments.comparison.series import GeoSeries
from mmm.experiments.comparison.windows import LATEST, Window, rehearsals, rehearsed_gaps, stretch_to

POWER = 0.8
DETECTABLE = REACH + NormalDist().inv_cdf(POWER)
"""An effect of so many standard errors has that chance of an interval that misses zero."""
USUAL_EFFECT = 0.05
"""Of the tested markets' target: what a test should be able to see, where nothing else says."""


@dataclass(frozen=True, eq=False)
class GeoComparison:
    """In the target's units."""

    series: GeoSeries
    rehearsals: list[Window]
    test: Window
    blend: Floats
    """(methods, anchors)."""

    @cached_property
    def gaps(self) -> Floats:
        """(rows,): actual less counterfactual. Before the test, that is the misfit."""
        series, past = self.series, self.series.past
        misfit = series.grouped[0, :past] - self._weights @ series.grouped[1:, :past]
        before = (misfit - misfit.mean()) * series.scale[:past] * series.tested_size
        return np.r_[before, self.test.gaps(self.blend)[0] * self.usual / self.length]

    @property
    def effect(self) -> float:
        return float(self.gaps[self.series.past :].sum())

    @cached_property
    def noise(self) -> PlaceboNoise:
        return noise_of(self.series, self._rehearsed, self._stretch, self.length, self._during)

    @property
    def standard_error(self) -> float:
        return self.usual * self.noise.standard_error

    @property
    def length(self) -> int:
        return len(self.series.times) - self.series.past

    @property
    def usual(self) -> float:
        """The tested group's sales over the test, had it followed the common path."""
        return float(self.series.tested_size * self.series.scale[self.series.past :].sum())

    @property
    def control_weights(self) -> Floats:
        """(control markets,), adding up to 1."""
        return self._weights @ self.series.pools

    @property
    def control_scores(self) -> Floats:
        """(control markets,): each one's gap during the test, in SDs of its own."""
        sds, _ = spreads(self._rehearsed[1:], self._stretch)
        return self._during[1:] / sds @ (self.series.pools > 0)

    @property
    def run_up(self) -> float:
        """The tested group's gap in the rehearsal that ends as the test starts, as a share of its sales."""
        return float(self._rehearsed[0, LATEST].mean())

    @property
    def run_up_score(self) -> float:
        """The same, in SDs. The standard error won't do for that: a bad run-up widens it."""
        usual = np.sqrt(np.median((self._rehearsed**2).mean(axis=2), axis=1))
        scores = self._rehearsed[:, LATEST].mean(axis=1) / np.maximum(usual, 1e-9)
        return float(scores[0] / max(np.sqrt((scores[1:] ** 2).mean()), 1e-3))

    @cached_property
    def _rehearsed(self) -> Floats:
        return rehearsed_gaps(self.rehearsals, self.blend)

    @property
    def _during(self) -> Floats:
        return self.test.gaps(self.blend).mean(axis=1)

    @property
    def _stretch(self) -> Floats:
        return stretch_to(self.test.variances, self.rehearsals, self.blend)

    @property
    def _weights(self) -> Floats:
        return self.blend.sum(axis=1) @ self.test.weights[:, 0]


def compare(series: GeoSeries) -> GeoComparison:
    """Forecast the tested group's rows after the past, by the blend of methods that does best on placebos."""
    rows = np.arange(len(series.times))
    before = rehearsals(series, len(rows) - series.past)
    test = Window.build(series, rows[: series.past], rows[series.past :])
    return GeoComparison(series, before, test, blend_for(before, test))
