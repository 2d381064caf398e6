"""One market's baseline and noise, in the form that the sampler integrates out."""

import math
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.kernels.ridge import CONSTANT
from mmm.model import Structure

PERSISTENCES = np.array([0.0, 0.12, 0.24, 0.36, 0.48, 0.6, 0.7, 0.8, 0.88])
PERSISTENCE_PRIOR_POWER = 0.5
UNEVENNESSES = np.array([0.0, 0.5, 1.0])
"""The noise's SD is proportional to the target's expected level to one of these powers."""

# Medians as multiples of the target's SD, and the SD of their logs.
DRIFT_SIZE = (0.3, 1.0)
SEASON_SIZE = (0.3, 1.0)
HOLIDAY_SIZE = (0.5, 1.0)
GROWTH_SIZE = (0.03, 1.2)
RUN_IN_SIZE = (0.2, 1.5)
LINEAR_SIZE = 2.0
# A wave's variance falls with its frequency to this power: the mean and the SD.
DRIFT_ROUGHNESS = (4.0, 0.8)
SEASON_ROUGHNESS = (2.5, 1.2)
DRIFT_CORNER = 0.37  # cycles a year; a Matern-3/2 with a length of nine months
OUTLIER_SDS = 3.5
_LOWEST_LEVEL = 0.2
_STRENGTHS = 7
_BLOCK_DAYS = 28
_NEIGHBOURING_BLOCKS = 9
_SLUMP = 0.5  # of the neighbouring blocks' median
_INTERCEPT_LOG_VARIANCE = 40.0


@dataclass(frozen=True)
class Background:
    """The target is divided by `scale`; term j's column is (its values - offsets[j]) / units[j]."""

    rows: Ints
    scale: float
    target: Floats
    columns: Floats
    """(terms, fitted rows)."""
    offsets: Floats
    units: Floats
    log_variances: Floats
    loadings: Floats
    bands: Floats
    """(persistences, unevennesses, 2, fitted rows)."""
    noise_scores: Floats
    noise_sizes: Floats
    """(unevennesses,): the root mean square of the rows' relative noise."""
    caps: Floats


def block_rows(structure: Structure) -> int:
    return structure.dataset.calendar.periods_in(_BLOCK_DAYS)


def background(structure: Structure, market: int) -> Background:
    dataset, terms = structure.dataset, structure.baseline.terms
    fitted = dataset.fitted[market]
    scale = float(np.abs(dataset.target[market, fitted]).mean())
    target = dataset.target[market, fitted] / scale
    raw = structure.baseline_columns(market)[:, fitted]
    roles = np.array([term.role for term in terms])
    offsets = np.where(roles == "intercept", 0.0, raw.mean(axis=1))
    spreads = raw.std(axis=1)
    units = np.where(np.isin(roles, ["slope", "control", "prophet", "demand"]), spreads, 1.0)
    # An infinite unit zeroes a constant column, and its coefficient with it.
    units[(spreads <= CONSTANT * np.abs(offsets)) & (roles != "intercept")] = np.inf
    columns = (raw - offsets[:, None]) / units[:, None]

    log_variances, loadings = _term_priors(structure, target.std())
    level, noise_variance = _rough_fit(columns, log_variances, dataset.media[market][:, fitted], target)
    log_variances = np.where(
        roles == "intercept", _INTERCEPT_LOG_VARIANCE, log_variances - math.log(noise_variance)
    )
    rows = np.flatnonzero(fitted)
    bands, noise_scores, noise_sizes = _noise_models(np.diff(rows), level, _outlier_factors(target - level))
    caps = _caps(target, block_rows(structure))
    rows = rows - dataset.window.start
    return Background(
        rows,
        scale,
        target,
        columns,
        offsets,
        units,
        log_variances,
        loadings,
        bands,
        noise_scores,
        noise_sizes,
        caps,
    )


def _term_priors(structure: Structure, target_sd: float) -> tuple[Floats, Floats]:
    """Each term's log prior variance, and how seven standard normal strengths move it."""
    terms, flexibility = structure.baseline.terms, structure.config.baseline.flexibility
    roles, cycles = np.array([term.role for term in terms]), np.array([term.cycles for term in terms])
    log_variances = np.full(len(terms), 2 * math.log(LINEAR_SIZE * target_sd))
    loadings = np.zeros((len(terms), _STRENGTHS))

    def waves(
        members: Mask, size: tuple[float, float], roughness: tuple[float, float], pace: Floats, at: int
    ) -> None:
        if members.any():
            weights = np.exp(-roughness[0] / math.sqrt(flexibility) * pace)
            # A wave's mean square is a half, so the family's variance is the size squared.
            log_variances[members] = np.log(
                2 * (size[0] * flexibility * target_sd) ** 2 * weights / weights.sum()
            )
            loadings[members, at] = 2 * size[1]
            loadings[members, at + 1] = -roughness[1] * (pace - pace @ weights / weights.sum())

    drift, season = roles == "drift", roles == "season"
    waves(drift, DRIFT_SIZE, DRIFT_ROUGHNESS, 0.5 * np.log1p((cycles[drift] / DRIFT_CORNER) ** 2), 0)
    waves(season, SEASON_SIZE, SEASON_ROUGHNESS, np.log(cycles[season]), 2)
    families = {"holiday": HOLIDAY_SIZE, "growth": GROWTH_SIZE, "run_in": RUN_IN_SIZE}
    for at, (role, (size, doubt)) in enumerate(families.items(), start=4):
        log_variances[roles == role], loadings[roles == role, at] = 2 * math.log(size * target_sd), 2 * doubt
    return log_variances, loadings


def _rough_fit(columns: Floats, log_variances: Floats, media: Floats, target: Floats) -> tuple[Floats, float]:
    """The target's expected level in each row, and the noise's variance, from a quick linear smoother."""
    centred = media - media.mean(axis=1, keepdims=True)
    media_columns = centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-9 * media.max() + 1e-300)
    design = np.vstack(
        [columns[1:] * np.exp(log_variances[1:, None] / 2), 0.2 * target.std() * media_columns]
    )
    powers, axes = np.linalg.eigh(design @ design.T)
    pulls = axes.T @ (design @ (target - target.mean()))
    noise_variance = 0.2 * target.var()
    for _ in range(5):
        level = target.mean() + (axes @ (pulls / (powers + noise_variance))) @ design
        freedom = len(target) - 1 - (powers / (powers + noise_variance)).sum()
        noise_variance = max(((target - level) ** 2).sum() / max(freedom, 1.0), 1e-4 * target.var())
    return level, noise_variance


def _outlier_factors(residuals: Floats) -> Floats:
    """How much noisier than usual each row is taken to be. One freak week must not set a channel's ROI."""
    distances = np.abs(residuals - np.median(residuals))
    usual = max(1.4826 * np.median(distances), 0.25 * residuals.std(), 1e-4)
    return 1 + np.maximum(distances / usual - OUTLIER_SDS, 0)


def _noise_models(gaps: Ints, level: Floats, factors: Floats) -> tuple[Floats, Floats, Floats]:
    """AR(1) precisions for rows that lie `gaps` apart, their scores, and the size of each unevenness."""
    sds = factors * np.maximum(level, _LOWEST_LEVEL) ** UNEVENNESSES[:, None]
    links = np.pad(PERSISTENCES[:, None] ** gaps, ((0, 0), (1, 0)))[:, None]
    gains = 1 / (1 - links**2)
    diagonal = gains + np.pad((gains - 1)[..., 1:], ((0, 0), (0, 0), (0, 1)))
    bands = np.stack([diagonal / sds**2, -links * gains / (sds * np.roll(sds, 1, axis=1))], axis=2)
    scores = 0.5 * np.log(gains).sum(axis=2) - np.log(sds).sum(axis=1)
    return (
        bands,
        scores + PERSISTENCE_PRIOR_POWER * np.log1p(-PERSISTENCES)[:, None],
        np.sqrt((sds**2).mean(axis=1)),
    )


def _caps(target: Floats, rows: int) -> Floats:
    """The target in each block: more media than that would need a negative baseline.

    A block with nothing sold in some row, or far below its neighbours, is exempt. That is a closure or an
    unfinished period, and one such block would otherwise cap every ROI.
    """
    starts = np.arange(0, len(target), rows)
    caps = np.add.reduceat(target, starts)
    levels = caps / np.diff(starts, append=len(target))
    reach = min(_NEIGHBOURING_BLOCKS, len(levels))
    medians = np.median(np.lib.stride_tricks.sliding_window_view(levels, reach), axis=1)
    usual = np.pad(medians, (reach // 2, (reach - 1) // 2), mode="edge")
    return np.where((np.minimum.reduceat(target, starts) > 0) & (levels >= _SLUMP * usual), caps, np.inf)
