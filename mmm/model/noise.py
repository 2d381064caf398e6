"""What the model leaves unexplained: a part that persists from row to row, and a part that doesn't.

Each row's fresh shocks may grow with the target's expected level; at a power of a half, that is how counts
behave. What persists from earlier rows doesn't grow, or it could stand in for the level itself.
"""

from dataclasses import dataclass, fields

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.compiler import kernel, step
from mmm.kernels.elementary import fast_exp, fast_log

LOWEST_LEVEL = 0.2  # of the mean: below it the noise shrinks no further
# Normal priors, as a mean and an SD, on the scales that `settings_from` undoes.
_PERSISTENCE = {"daily": (1.2, 0.8), "weekly": (0.5, 0.7), "monthly": (0.2, 0.5), "quarterly": (0.1, 0.5)}
_PERSISTENT_SHARE = (0.3, 1.5)
_UNEVENNESS = (0.6, 0.5)
_UNEVENNESS_OF_COUNTS = (0.55, 0.1)  # Poisson's, or a little more where the rate varies too
_MOST_PERSISTENCE, _MOST_UNEVENNESS = 0.995, 2.0
_LONGEST_DAYS = 70.0
_FREAK_SDS = 4.0
_REMEMBERED_ROWS = 120
FILTER_SIZE = 3


@dataclass(frozen=True, eq=False)
class Noise:
    """Each field is (draws, markets)."""

    sd: Floats
    """In a typical row."""
    persistence: Floats
    """The persistent part's correlation from one row to the next."""
    persistent_share: Floats
    """Of the variance."""
    unevenness: Floats
    """The SD is proportional to the expected level to this power."""

    @classmethod
    def like(cls, residuals: list[Floats]) -> "Noise":
        """Even noise, all of it persistent, that matches each market's residuals (draws, rows)."""
        power = np.stack([(each**2).mean(axis=1) for each in residuals], axis=1)
        lagged = np.stack(
            [(each[:, 1:] * each[:, :-1]).sum(axis=1) / each.shape[1] for each in residuals], axis=1
        )
        persistence = np.clip(lagged / np.maximum(power, 1e-300), 0, 0.95)
        return cls(np.sqrt(power), persistence, np.ones_like(power), np.zeros_like(power))

    def take(self, index: Ints | slice | tuple[slice, int]) -> "Noise":
        return Noise(*(getattr(self, field.name)[index] for field in fields(self)))

    def correlation(self, lags: Ints) -> Floats:
        """(..., lags), for lags of 1 or more."""
        return self.persistent_share[..., None] * self.persistence[..., None] ** lags

    def loudness(self, levels: Floats, fitted_levels: Floats) -> Floats:
        """(draws, rows): each row's SD over `sd`, for one market's noise and the target's expected levels."""
        floor = LOWEST_LEVEL * np.abs(fitted_levels).mean()
        own, usual = (np.maximum(each, floor) ** self.unevenness[:, None] for each in (levels, fitted_levels))
        return own / np.sqrt((usual**2).mean(axis=1, keepdims=True))

    def persistent_part(self, errors: Floats, loudness: Floats) -> tuple[Floats, Floats]:
        """Its mean, and its variance over `sd` squared, on the last row of one market's `errors`.

        Both are (draws, rows). An unknown error is NaN.
        """
        share, decay = self.persistent_share, self.persistence**2
        errors, variances = errors.T[-_REMEMBERED_ROWS:], loudness.T[-_REMEMBERED_ROWS:] ** 2
        mean, variance = np.zeros(len(share)), share * variances[0]
        for error, own in zip(errors, variances, strict=True):
            mean, variance = self.persistence * mean, decay * variance + (1 - decay) * share * own
            if np.isfinite(error[0]):
                expected = variance + (1 - share) * own
                freak = _FREAK_SDS * self.sd * np.sqrt(own)
                gain, surprise = variance / expected, np.clip(error - mean, -freak, freak)
                mean, variance = mean + gain * surprise, (1 - gain) * variance
        return mean, variance


def with_shocks(
    sd: Floats, persistence: Floats, share: Floats, shocks: Floats
) -> tuple[Floats, Floats, Floats]:
    """A noise's SD, persistence and persistent share (draws,), once `shocks` (draws, rows) are added to it.

    The sum is matched in its variance and its first two autocovariances.
    """
    variance = sd**2 + (shocks**2).mean(axis=1)
    first, second = (
        (sd**2 * share * persistence**lag + (shocks[:, lag:] * shocks[:, :-lag]).mean(axis=1)) / variance
        for lag in (1, 2)
    )
    first = np.clip(first, 1e-9, _MOST_PERSISTENCE)
    # Without a floor, white shocks could be all persistent in one market and all passing in the next. Then
    # a forecast would take them for unrelated.
    persistence = np.clip(second / first, np.maximum(first, 0.5), _MOST_PERSISTENCE)
    return np.sqrt(variance), persistence, first / persistence


def noise_prior(frequency: str, *, of_counts: bool = False) -> Floats:
    """(settings, 2)."""
    unevenness = _UNEVENNESS_OF_COUNTS if of_counts else _UNEVENNESS
    return np.array([_PERSISTENCE[frequency], _PERSISTENT_SHARE, unevenness])


def most_persistence(period_days: float) -> float:
    """On its unbounded scale. What lasts longer is left to the drift, or chains would disagree."""
    return float(np.arctanh(max(np.exp(-period_days / _LONGEST_DAYS), 0.5) / _MOST_PERSISTENCE))


@step
def settings_from(unbounded: Floats) -> tuple[float, float, float]:
    """The persistence, the persistent share and the unevenness."""
    persistence = _MOST_PERSISTENCE * np.tanh(unbounded[0])
    return (
        persistence,
        1.0 / (1.0 + np.exp(-unbounded[1])),
        np.minimum(np.maximum(unbounded[2], 0.0), _MOST_UNEVENNESS),
    )


@step
def build_filter(
    unbounded: Floats, rows: Ints, log_levels: Floats, outliers: Floats, weights: Floats
) -> float:
    """Fill in the `weights` (FILTER_SIZE, rows) of the Kalman filter that `whiten` runs.

    `outliers` multiplies the SD of each row's passing part. The filter is scaled to a determinant of 1, so
    that the noise's settings leave the likelihood's constant alone. Returns `Noise.sd` for white noise of 1.
    """
    persistence, share, unevenness = settings_from(unbounded)
    remembered, decay, log_determinant, power = 0.0, 0.0, 0.0, 0.0
    for row in range(len(rows)):
        own = fast_exp(2.0 * unevenness * log_levels[row])
        persistent = decay**2 * remembered + (1.0 - decay**2) * share * own
        passing = (outliers[row] ** 2 - share) * own
        inverse = 1.0 / (persistent + passing)
        decay = persistence
        for _ in range(rows[min(row + 1, len(rows) - 1)] - rows[row] - 1):
            decay *= persistence
        weights[0, row] = np.sqrt(inverse)
        weights[1, row], weights[2, row] = decay * passing * inverse, decay * persistent * inverse
        remembered = persistent * passing * inverse
        log_determinant += fast_log(weights[0, row])
        power += share * own + passing
    factor = fast_exp(-log_determinant / len(rows))
    for row in range(len(rows)):
        weights[0, row] *= factor
    return np.sqrt(power / len(rows)) / factor


@step
def whiten(weights: Floats, column: Floats, white: Floats) -> None:
    """Each row's surprise, given the rows before it. For the noise, these are independent and alike."""
    scale, kept, gain = weights[0], weights[1], weights[2]
    forecast = 0.0
    for row in range(len(column)):
        value = column[row]
        white[row] = scale[row] * (value - forecast)
        forecast = kept[row] * forecast + gain[row] * value


def whitened(unbounded: Floats, rows: Ints, log_levels: Floats, outliers: Floats, columns: Floats) -> Floats:
    """`whiten` for (columns, rows)."""
    white = np.array(columns, order="C")
    _whiten_all(unbounded, rows, log_levels, outliers, np.empty((FILTER_SIZE, len(rows))), white)
    return white


@kernel
def _whiten_all(
    unbounded: Floats, rows: Ints, log_levels: Floats, outliers: Floats, weights: Floats, columns: Floats
) -> None:
    build_filter(unbounded, rows, log_levels, outliers, weights)
    for index in range(len(columns)):
        whiten(weights, columns[index], columns[index])
