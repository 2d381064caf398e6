"""How far a forecast of the tested group misses when nothing has happened.

The group's own rehearsals give the size of its noise. Groups of like controls show how much of such noise
survives in a total, which is where autocorrelation comes in, and whether the test's dates were wilder.
"""

from dataclasses import dataclass
from math import gamma
from statistics import NormalDist

import numpy as np

from mmm.arrays import Floats
from mmm.experiments.comparison.series import GeoSeries
from mmm.experiments.comparison.windows import LATEST, rehearsal_length
from mmm.streams import stream

REACH = NormalDist().inv_cdf(0.95)
"""A 90% interval reaches so many standard errors to each side."""
_GROUPS = 400
_ALIKE, _FEWEST_ALIKE = 30, 8
# A group's own rehearsed totals are few, so the rest of the say goes to its rows.
_OWN_TOTALS = 0.25
# The variance of the log of (noise on the test's dates / noise before), unless the placebos show more.
_USUAL_CHANGE = 0.05
# The blend was fitted to these same placebos, which flatters it by this over the number of controls.
_FLATTERY = 1.2
_TELLING_ROWS = 14
_SELECTION = 0.7  # set so that designed groups' intervals hold as often as random ones'
_MOMENT = 1.5
_NO_NOISE = 1e-24


@dataclass(frozen=True, eq=False)
class PlaceboNoise:
    """As shares of the tested group's usual sales over the test."""

    sd: float
    freedom: float
    """The degrees of freedom behind `sd`."""
    placebos: Floats
    """The effects found where there were none, rescaled to the tested group's noise."""
    change: float = 1.0
    """The placebos' spread on the test's dates, over that before."""

    @property
    def standard_error(self) -> float:
        """Widened for the doubt about `sd`, so that it serves as a normal one up to a 95% interval."""
        from scipy.special import stdtrit

        return float(self.sd * stdtrit(self.freedom, 0.975) / NormalDist().inv_cdf(0.975))


def noise_of(
    series: GeoSeries, rehearsed: Floats, stretch: Floats, length: int, during: Floats | None
) -> PlaceboNoise:
    """From the gaps (units, windows, rows) before the test, and the mean gaps (units,) during it.

    `stretch` (windows,) turns a rehearsal's error into that of a test of `length` rows after the whole past.
    """
    groups = _like_groups(series)
    gaps = np.tensordot(groups, rehearsed, 1)
    sds, totals = spreads(gaps, stretch)
    if len(groups) > 1:
        sds[0] *= np.sqrt(1 + _FLATTERY / (len(rehearsed) - 1))
        sds[0] *= _selection(gaps) if series.tested > 1 else 1.0
    latest = _latest_share(rehearsed.shape[2])
    rows = 1 / (latest**2 / rehearsed.shape[2] + (1 - latest**2) / min(rehearsed[0].size, series.past))
    windows = min(rehearsed.shape[1], 0.75 * series.past / rehearsal_length(series.past, length))
    loads = (groups[1:] ** 2).sum(axis=0)
    markets = min(loads.sum() ** 2 / (loads**2).sum(), len(loads) - 2) if len(groups) > 1 else 1.0
    # Each term is the variance of the log of a variance's estimate.
    own = 2 * _OWN_TOTALS**2 / windows + 2 * (1 - _OWN_TOTALS) ** 2 / (0.7 * rows)
    before, now = 2 / (markets * windows), 2 / markets
    if during is None or len(groups) == 1:
        return PlaceboNoise(
            sds[0], 2 / max(own + before, now / windows), (totals * sds[0] / sds[:, None]).ravel()
        )
    placebos = groups[1:] @ during / sds[1:]
    change = np.log(max(_variance(placebos), _NO_NOISE)) + now / 2  # a log of few values reads low
    possible = _USUAL_CHANGE + np.log(length / rehearsed.shape[2]) ** 2 / 4
    possible = max(possible, change**2 - 2 * (now + before))
    trust = (possible + before) / (possible + before + now)
    doubt = own + trust**2 * now + (1 - trust) ** 2 * before
    return PlaceboNoise(
        sds[0] * np.exp(trust * change / 2), 2 / doubt, placebos * sds[0], float(np.exp(change / 2))
    )


def spreads(gaps: Floats, stretch: Floats) -> tuple[Floats, Floats]:
    """For gaps (groups, windows, rows): the SD (groups,) of a test's mean gap, and the rehearsed ones."""
    totals = gaps.mean(axis=2) * stretch
    squares, latest = (gaps**2).mean(axis=2), _latest_share(gaps.shape[2])
    by_row = np.maximum((1 - latest) * squares.mean(axis=1) + latest * squares[:, LATEST], _NO_NOISE)
    by_total = (totals**2).mean(axis=1)
    variances = (1 - _OWN_TOTALS) * by_row * (by_total / by_row).mean() + _OWN_TOTALS * by_total
    return np.sqrt(np.maximum(variances, _NO_NOISE)), totals


def _selection(gaps: Floats) -> float:
    """By how much a search among groups has understated the first one's SD. For gaps (groups, windows, rows).

    Such a group is quieter than like groups, but less so on the last rows, which the search didn't see.
    """
    squares = np.maximum((gaps**2).mean(axis=2), _NO_NOISE)
    overall, latest = (each[0] / each[1:].mean() for each in (squares.mean(axis=1), squares[:, LATEST]))
    return float(max(min(latest, 1.0) / overall, 1.0) ** (_SELECTION * _latest_share(gaps.shape[2])))


def _latest_share(rows: int) -> float:
    """The extra say of the last rehearsal. A design flatters its group only on the earlier rows."""
    return min(0.5, rows / (rows + _TELLING_ROWS))


def _variance(values: Floats) -> float:
    """That of the normal with the same 90% range, near enough: squares would make too much of a far tail."""
    of_a_normal = 2 ** (_MOMENT / 2) * gamma((_MOMENT + 1) / 2) / np.sqrt(np.pi)
    return float(((np.abs(values) ** _MOMENT).mean() / of_a_normal) ** (2 / _MOMENT))


def _like_groups(series: GeoSeries) -> Floats:
    """(groups, units): the tested group, then groups that have a control of like size for each market."""
    tested, controls = series.sizes[: series.tested], series.sizes[series.tested :]
    units = np.eye(1 + len(controls))
    if len(controls) == 1:
        return units[:1]
    count = max(_FEWEST_ALIKE, int(max(_ALIKE, len(controls) / 2) / np.sqrt(len(tested))))
    alike = 1 + np.argsort(np.abs(np.log(tested[:, None] / controls)), axis=1, kind="stable")[:, :count]
    if len(tested) == 1:
        return units[np.r_[0, alike[0]]]
    picks = stream(0, "placebo").integers(alike.shape[1], size=(_GROUPS, len(tested)))
    groups = np.zeros((_GROUPS, len(units)))
    np.add.at(groups, (np.arange(_GROUPS)[:, None], alike[np.arange(len(tested)), picks]), series.shares)
    return np.vstack([units[0], groups])
