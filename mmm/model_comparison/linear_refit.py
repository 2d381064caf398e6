"""A backtest in milliseconds: only the model's linear part is fitted again.

The baseline's coefficients and each channel's size are learned from the rows before a fold. The curves, the
noise, and which terms exist and how large they may be, still come from the whole fit. So the errors only
roughly follow a real backtest's.
"""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import DAYS_PER_YEAR
from mmm.model import Model
from mmm.model.baseline.funnel import COURSE, FUNNEL, FUNNEL_DOUBT
from mmm.model.baseline.terms import Term

_MOST_ROWS, _FEWEST_ROWS = 1100, 8
_MOST_DRAWS = 100
# A channel's size starts from the whole fit's. With three times its doubt, that is a ninth of the evidence.
_LOOSENING = 3.0
_FREAK_SDS = 4.0
# These components were read from the target, so their future mustn't be seen.
_HELD, _UNFORESEEN = ("trend", "steps"), ("episodes", "hidden_demand")
# Likewise for these blocks, whose component is a funnel column's own name.
_UNFORESEEN_BLOCKS = (FUNNEL.name, FUNNEL_DOUBT)
_UNLIKE = {"drift", "free_wave", "slope", FUNNEL.name, COURSE.name}  # blocks whose terms differ in scale
_COPY_OF_THE_SEASON = "swing"  # a block that was fitted to every row


def linear_refit(model: Model, market: int, folds: list[slice]) -> Floats:
    """(the data's rows,): each fold's target, predicted from the rows before it. NaN elsewhere."""
    dataset, first = model.dataset, model.dataset.window.start
    predicted = np.full(len(dataset.calendar), np.nan)
    rows = np.flatnonzero(dataset.fitted[market, : folds[-1].stop])[-_MOST_ROWS:]
    if len(rows) <= _FEWEST_ROWS:
        return predicted
    in_window = model.structure.inputs(market).columns
    columns = in_window[:, rows - first]
    coefficients, terms = model.baseline_coefficients[:, market], model.structure.baseline.terms
    sizes = _prior_sizes(terms, coefficients)
    media, doubts = _media(model, market)
    media, target = media[:, rows - first], dataset.target[market, rows]
    left = target - media.sum(axis=0)
    centres = columns.mean(axis=1, keepdims=True)
    level = np.full((1, len(rows)), _LOOSENING * np.ptp(target))

    def design(baseline: Floats, own: slice) -> Floats:
        return np.vstack(
            [(baseline - centres) * sizes[:, None], doubts[:, None] * media[:, own], level[:, own]]
        )

    whole, noise = (
        design(columns, slice(None)),
        _noise(model, market, rows, left - coefficients.mean(axis=0) @ columns),
    )
    # A fold's past is a leading block, so one factor serves them all. scipy's solver is slow to import.
    whitening = np.linalg.inv(np.linalg.cholesky(whole.T @ whole + noise))
    names = np.array(
        [term.component.removeprefix("baseline_") * (not term.reading and not term.variant) for term in terms]
    )
    blocks, year = np.array([term.block for term in terms]), dataset.calendar.periods_in(DAYS_PER_YEAR)
    for fold in folds:
        start, stop = np.searchsorted(rows, [fold.start, fold.stop]).tolist()
        if start >= _FEWEST_ROWS:
            coming = np.where(np.isin(names, _HELD)[:, None], columns[:, [start - 1]], columns[:, start:stop])
            coming[np.isin(names, _UNFORESEEN) | np.isin(blocks, _UNFORESEEN_BLOCKS)] = 0.0
            coming[blocks == COURSE.name] = _as_a_year_before(
                in_window[blocks == COURSE.name], rows[start - 1] - first, rows[start:stop] - first, year
            )
            mean = left[:start].mean()
            weights = whitening[:start, :start] @ (left[:start] - mean) @ whitening[:start, :start]
            between = design(coming, slice(start, stop)).T @ whole[:, :start] + noise[start:stop, :start]
            predicted[rows[start:stop]] = mean + between @ weights + media[:, start:stop].sum(axis=0)
    return predicted


def _as_a_year_before(columns: Floats, last: int, coming: Ints, year: int) -> Floats:
    """The `coming` rows: the `last` known one, plus the change that followed it a year before, if known."""
    if last < year:
        return columns[:, [last]]
    return columns[:, [last]] + columns[:, np.minimum(coming - year, last)] - columns[:, [last - year]]


def _prior_sizes(terms: tuple[Term, ...], coefficients: Floats) -> Floats:
    """Each coefficient's prior SD. Like terms share theirs, or it would tell which the future needs."""
    squares, blocks = (coefficients**2).mean(axis=0), np.array([term.block for term in terms])
    for block in {term.block for term in terms if not (term.reading or term.variant)} - _UNLIKE:
        squares[blocks == block] = squares[blocks == block].mean() * (block != _COPY_OF_THE_SEASON)
    return np.sqrt(squares) * [_LOOSENING if term.reading else 1.0 for term in terms]


def _media(model: Model, market: int) -> tuple[Floats, Floats]:
    """Each channel's mean response (channels, the window's rows), and the prior SD of a multiplier on it."""
    sample = model.take(slice(None, None, -(-model.draws // _MOST_DRAWS)))
    responses = np.stack([sample.response(market, channel) for channel in range(len(model.dataset.channels))])
    responses *= model.dataset.active[market, :, None, None]
    totals = responses.sum(axis=2)
    doubts = _LOOSENING * totals.std(axis=1) / np.maximum(totals.mean(axis=1), 1e-300)
    return responses.mean(axis=1), doubts if model.draws > 1 else np.ones(len(totals))


def _noise(model: Model, market: int, rows: Ints, errors: Floats) -> Floats:
    """(rows, rows): its covariance. A freak row counts for little, as it does in the fit."""
    noise, lags = model.noise.take((slice(None), market)), np.abs(rows[:, None] - rows)
    correlation = np.append(1 + 1e-6, noise.correlation(np.arange(1, lags.max() + 1)).mean(axis=0))
    variance = max((noise.sd**2).mean(), 1e-8 * np.ptp(model.dataset.target[market, rows]) ** 2, 1e-300)
    return variance * correlation[lags] + np.diag(np.maximum(errors**2 - _FREAK_SDS**2 * variance, 0))
