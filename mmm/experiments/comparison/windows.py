"""Every method's forecast of some rows from others: for the test itself, and for rehearsals before it."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.experiments.comparison.anchors import anchor_weights
from mmm.experiments.comparison.series import GeoSeries
from mmm.experiments.comparison.weights import control_weights

LATEST = -2
"""Of the rehearsals: the one that ends with the past."""
_STARTS = 3
_MOST_SPIKES, _ROWS_A_SPIKE = 2, 20
# With few controls, only more dates can supply the placebos.
_PLACEBOS_WANTED, _MOST_STARTS = 30, 12


@dataclass(frozen=True, eq=False)
class Window:
    """Axis `units` is the tested group, then each control as if it had been tested.

    Gaps are actual less forecast, as a share of the unit's usual sales over the rows.
    """

    weights: Floats
    """(methods, units, controls)."""
    surprises: Floats
    """(anchors, units, rows): each unit's gap from its own past, before any control is consulted."""
    variances: Floats
    """(anchors,): in theory, and in proportion to other windows'."""

    @classmethod
    def build(cls, series: GeoSeries, known: Ints, wanted: Ints) -> "Window":
        anchors, variances = anchor_weights(series.times[known], series.times[wanted], series.frequency)
        # A ratio of sums: the mean of ratios to a noisy path would set every level too high.
        anchors = anchors * series.scale[known, None]
        anchors /= anchors.sum(axis=1, keepdims=True)
        past = series.with_one_group(_without_spikes(series.departures[:, known]))
        surprises = series.grouped[:, wanted] - past @ anchors
        scale = series.scale[wanted] / series.scale[wanted].mean()
        return cls(control_weights(series.departures[:, known], series.shares), surprises * scale, variances)

    @property
    def errors(self) -> Floats:
        """(methods, anchors, units): the mean gap."""
        means = self.surprises.mean(axis=2)
        return means - (self.weights @ means[:, 1:].T).transpose(0, 2, 1)

    def gaps(self, blend: Floats) -> Floats:
        """(units, rows), under a blend (methods, anchors)."""
        surprises = np.tensordot(blend, self.surprises, 1)
        return (surprises - self.weights @ surprises[:, 1:]).sum(axis=0)


def _without_spikes(departures: Floats) -> Floats:
    """A one-off spike says nothing of a market's level. One that recurs, such as a payday, is kept."""
    spikes, ordered = min(_MOST_SPIKES, departures.shape[1] // _ROWS_A_SPIKE), np.sort(departures, axis=1)
    return np.clip(departures, ordered[:, [spikes]], ordered[:, [-1 - spikes]])


def rehearsal_length(past: int, length: int) -> int:
    return min(length, past // 2)


def rehearsals(series: GeoSeries, length: int) -> list[Window]:
    """Tests that never happened, each forecast from at least half of the past.

    Half of them run backward in time, so that the early rows are rehearsed as well as the late.
    """
    past, controls = series.past, len(series.sizes) - series.tested
    length, rows = rehearsal_length(past, length), np.arange(past)
    count = int(np.clip(_PLACEBOS_WANTED // controls, _STARTS, _MOST_STARTS))
    starts = np.unique(np.linspace(past // 2, past - length, count).round().astype(int))
    return [
        Window.build(series, order[:start], order[start : start + length])
        for start in starts
        for order in (rows, rows[::-1])
    ]


def rehearsed_gaps(windows: list[Window], blend: Floats) -> Floats:
    """(units, windows, rows)."""
    return np.stack([window.gaps(blend) for window in windows], axis=1)


def stretch_to(variances: Floats, windows: list[Window], blend: Floats) -> Floats:
    """(windows,): what turns each one's error into that of a test with these `variances` (anchors,)."""
    by_anchor = blend.sum(axis=0)
    return np.sqrt(variances @ by_anchor / (np.array([window.variances for window in windows]) @ by_anchor))
