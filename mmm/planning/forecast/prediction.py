"""The target under a schedule: its components, and draws of what may happen."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import Finding
from mmm.model import Model
from mmm.planning.estimates import interval_model_of
from mmm.planning.forecast.controls import Assumption, assume_controls, control_findings
from mmm.planning.schedule import Schedule
from mmm.results import Run
from mmm.streams import stream

MOMENTUM = "momentum"
"""The component for what lingers of the model's last error."""
_FEWEST_PATHS = 1000


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays hold the predicted rows, and are 0 where a market is absent."""

    components: dict[str, Floats]
    """(markets, rows) each: the headline figures, which add up to the prediction."""
    paths: Floats
    """(paths, markets, rows): what may happen, noise included."""
    channel_draws: Floats
    """(draws, channels): each one's contribution over all markets and rows."""
    findings: tuple[Finding, ...]

    @property
    def point(self) -> Floats:
        return np.sum(list(self.components.values()), axis=0)


def predict(run: Run, schedule: Schedule, rows: slice) -> Prediction:
    """`rows` may be past or future. Noise after the window carries on from the model's last error in it."""
    model, interval_model, dataset, baseline = (
        run.model,
        interval_model_of(run),
        run.dataset,
        run.structure.baseline,
    )
    rng = stream(run.config.search.seed, "forecast")
    markets = range(len(dataset.markets))
    columns = np.stack([baseline.columns(market, schedule.controls, rows.stop) for market in markets])
    assumptions = assume_controls(run.structure, schedule, columns, rows)
    for assumption in assumptions:
        columns[:, assumption.terms] = assumption.values
    columns = np.nan_to_num(columns[..., rows])

    draw_of = np.arange(max(interval_model.draws, _FEWEST_PATHS)) % interval_model.draws
    ahead = np.arange(rows.start, rows.stop) >= dataset.window.stop
    errors = [_errors(interval_model, market) for market in markets]
    paths = _noise(interval_model, draw_of, rows, _correlation(errors), rng)
    picks = [rng.integers(each.misses.shape[2], size=(len(draw_of), _quarters(each))) for each in assumptions]
    by_market, channel_draws = [], np.zeros((interval_model.draws, len(dataset.channels)))
    for market in markets:
        present = schedule.present[market, rows]
        parts = baseline.components(model.headline_baseline[market], columns[market])
        expected = interval_model.baseline_coefficients[:, market] @ columns[market]
        for channel, name in enumerate(dataset.channels):
            effect = _effect(interval_model, market, channel, schedule, rows)
            own = effect if model is interval_model else _effect(model, market, channel, schedule, rows)
            parts[name] = own.mean(axis=0) * model.headline_scale[market, channel]
            expected += effect
            channel_draws[:, channel] += effect @ present
        if ahead.any():
            own = errors[market] if model is interval_model else _errors(model, market)
            parts[_spare_name(MOMENTUM, parts)] = _lingering(model, market, own, rows).mean(axis=0) * ahead
            expected += _lingering(interval_model, market, errors[market], rows) * ahead
        paths[:, market] += expected[draw_of]
        for assumption, picked in zip(assumptions, picks, strict=True):
            coefficients = interval_model.baseline_coefficients[:, market, assumption.terms][draw_of]
            paths[:, market] += np.einsum("pt,ptr->pr", coefficients, assumption.errors(market, rows, picked))
        by_market.append(parts)
    present = schedule.present[:, rows]
    return Prediction(
        {name: np.stack([parts[name] for parts in by_market]) * present for name in by_market[0]},
        paths * present,
        channel_draws,
        control_findings(assumptions, dataset, rows),
    )


def _effect(model: Model, market: int, channel: int, schedule: Schedule, rows: slice) -> Floats:
    effect = model.response(market, channel, schedule.media[market, channel], rows)
    return effect * model.dataset.active[market, channel]


def _errors(model: Model, market: int) -> Floats:
    """(draws, the window's rows): the target less each draw's fit; NaN on rows that weren't fitted."""
    dataset, window = model.dataset, model.dataset.window
    columns = np.nan_to_num(model.structure.baseline_columns(market)[:, window])
    fit = model.baseline_coefficients[:, market] @ columns
    for channel in np.flatnonzero(dataset.active[market]):
        fit += model.response(market, int(channel))
    return np.where(dataset.fitted[market, window], dataset.target[market, window] - fit, np.nan)


def _last_fitted(model: Model) -> Ints:
    """(markets,): the last row that each was fitted on."""
    fitted = model.dataset.fitted
    return fitted.shape[1] - 1 - fitted[:, ::-1].argmax(axis=1)


def _lingering(model: Model, market: int, errors: Floats, rows: slice) -> Floats:
    """(draws, rows): what remains of the last error."""
    last = int(_last_fitted(model)[market])
    leads = np.maximum(np.arange(rows.start, rows.stop) - last, 1)
    return errors[:, [last - model.dataset.window.start]] * model.noise_persistence[:, [market]] ** leads


def _correlation(errors: list[Floats]) -> float:
    """The average correlation of two markets' errors. Shocks that they share don't cancel in their total."""
    typical = np.stack([each.mean(axis=0) for each in errors])
    scores = np.nan_to_num(typical / np.maximum(np.nanstd(typical, axis=1, keepdims=True), 1e-300))
    counts = np.isfinite(typical).sum(axis=0)
    pairs = (counts * (counts - 1)).sum()
    return float(np.clip(((scores.sum(axis=0) ** 2).sum() - (scores**2).sum()) / max(pairs, 1), 0, 1))


def _noise(model: Model, draw_of: Ints, rows: slice, correlation: float, rng: np.random.Generator) -> Floats:
    """(paths, markets, rows) of AR(1) noise. It starts afresh from the window's last error.

    The model's `noise_sd` already holds hidden demand, which is estimated for the past alone.
    """
    sd, persistence = model.noise_sd[draw_of], model.noise_persistence[draw_of]
    stop = model.dataset.window.stop

    def shocks() -> Floats:
        shared, own = rng.standard_normal((len(sd), 1)), rng.standard_normal(sd.shape)
        return sd * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own)

    noise = np.empty((*sd.shape, rows.stop - rows.start))
    for index, row in enumerate(range(rows.start, rows.stop)):
        if row == max(rows.start, stop):
            noise[..., index] = shocks() * np.sqrt(1 - persistence ** (2 * (row - _last_fitted(model))))
        elif index == 0:
            noise[..., index] = shocks()
        else:
            noise[..., index] = persistence * noise[..., index - 1] + shocks() * np.sqrt(1 - persistence**2)
    return noise


def _quarters(assumption: Assumption) -> int:
    return int(assumption.unknown.sum(axis=1).max()) // assumption.misses.shape[3] + 1


def _spare_name(name: str, taken: dict[str, Floats]) -> str:
    return _spare_name(f"baseline_{name}", taken) if name in taken else name
