"""The target under a schedule: its components, and draws of what may happen."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset, Finding
from mmm.dataset.counts import drawn_counts
from mmm.model import Drivers
from mmm.planning.forecast.controls import Assumption, assume_controls, control_findings
from mmm.planning.forecast.errors import ComingErrors, Shocks, correlation_between
from mmm.planning.schedule import Schedule
from mmm.results import Run
from mmm.results.controls import components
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
    """`rows` may be past or future. Noise after the window carries on from the model's last errors in it."""
    model, interval_model, dataset = run.model, run.interval_model, run.dataset
    baseline, rng = run.structure.baseline, stream(run.config.search.seed, "forecast")
    markets = range(len(dataset.markets))
    columns = np.stack([baseline.columns(market, schedule.controls, rows.stop) for market in markets])
    assumptions = assume_controls(run.structure, schedule, columns, rows)
    for assumption in assumptions:
        columns[:, assumption.terms] = assumption.values

    draw_of = np.arange(max(interval_model.draws, _FEWEST_PATHS)) % interval_model.draws
    residuals = [interval_model.residuals(market) for market in markets]
    correlation = correlation_between([each.mean(axis=0) for each in residuals], dataset.counting_variances)
    shocks = Shocks(correlation, (len(draw_of), rows.stop - rows.start), rng)
    picks = [rng.integers(each.misses.shape[2], size=(len(draw_of), _quarters(each))) for each in assumptions]
    by_market, paths, channel_draws = [], [], np.zeros((interval_model.draws, len(dataset.channels)))
    for market in markets:
        baseline.derive_variants(market, columns[market])
        inputs = Drivers(rows, np.nan_to_num(columns[market][:, rows]), schedule.media[market])
        parts, expected = components(model, market, inputs), interval_model.predict(market, inputs)
        for channel in np.flatnonzero(dataset.active[market]).tolist():
            effect = interval_model.response(market, channel, inputs.media[channel], rows)
            channel_draws[:, channel] += effect @ schedule.present[market, rows]
        levels = expected.mean(axis=0)
        errors = ComingErrors(interval_model, market, residuals[market], rows, levels)
        if rows.stop > dataset.window.stop:
            own = (
                errors
                if model is interval_model
                else ComingErrors(model, market, model.residuals(market), rows, levels)
            )
            parts[_spare_name(MOMENTUM, parts)] = own.lingering.mean(axis=0)
        path = (expected + errors.lingering)[draw_of] + errors.drawn(draw_of, shocks)
        coefficients = interval_model.baseline_coefficients[draw_of, market]
        for assumption, picked in zip(assumptions, picks, strict=True):
            for term, misses in zip(
                assumption.terms, assumption.errors(market, rows, picked).swapaxes(0, 1), strict=True
            ):
                path += baseline.effect_of(market, coefficients, term, misses, rows)
        by_market.append(parts)
        paths.append(drawn_counts(path, rng) if dataset.counting_variances[market] else path)
    present = schedule.present[:, rows]
    return Prediction(
        {name: np.stack([parts[name] for parts in by_market]) * present for name in by_market[0]},
        np.stack(paths, axis=1) * present,
        channel_draws,
        control_findings(assumptions, dataset, rows),
    )


def was_negative(dataset: Dataset) -> bool:
    return bool((dataset.target[dataset.fitted] < 0).any())


def _quarters(assumption: Assumption) -> int:
    return int(assumption.unknown.sum(axis=1).max()) // assumption.misses.shape[3] + 1


def _spare_name(name: str, taken: dict[str, Floats]) -> str:
    return _spare_name(f"baseline_{name}", taken) if name in taken else name
