"""From hyperparameters to fitted ridge models and their errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import LiftTest
from mmm.model import Model, Structure
from mmm.model.noise import Noise
from mmm.model.ridge import Ridge
from mmm.search.objectives import OBJECTIVES, decomp_rssd, mape_lift, nrmse, objective_weights, time_split
from mmm.search.space import Space, ridge_terms
from mmm.transforms.response import anchored_response

ERRORS = (*OBJECTIVES, "nrmse_train", "nrmse_test")
# A batch's transformed media should fit the processor's cache.
_VALUES_PER_BATCH = 200_000


@dataclass(frozen=True)
class _Fits:
    """The fields of a `Model`, and what scoring needs besides."""

    shapes: Floats
    coefficients: Floats
    baseline_coefficients: Floats
    effects: Floats
    """(fits, channels): contributions over the window and all markets."""
    predicted: list[Floats]
    """(fits, window rows) for each market."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """In a panel a candidate's transforms are shared, and each market has its own ridge fit."""

    structure: Structure
    space: Space
    train_size: float
    set_aside: tuple[LiftTest, ...] = ()
    """The lift tests that MAPE.LIFT leaves out."""

    @classmethod
    def build(cls, structure: Structure, set_aside: tuple[LiftTest, ...] = ()) -> "Scorer":
        return cls(structure, Space.build(structure), structure.config.search.train_size, set_aside)

    @cached_property
    def weights(self) -> dict[str, float]:
        return objective_weights(self.structure.config, self.structure.dataset, bool(self._counted.any()))

    @property
    def seconds_each(self) -> float:
        """A rough cost of one candidate, from the problem's size alone so that it is the same everywhere."""
        markets, channels, rows = self.structure.dataset.media.shape
        return markets * channels * rows * (9e-9 + 1.5e-10 * channels)

    def errors(self, points: Floats) -> Floats:
        """(points, ERRORS) for points of the unit cube. A candidate that can't be scored gets infinity."""
        values = self.space.values(points)
        size = max(30, _VALUES_PER_BATCH // self.structure.dataset.media[0].size)
        return np.vstack(
            [self._errors(values[first : first + size]) for first in range(0, len(values), size)]
        )

    def objectives(self, errors: Floats) -> Floats:
        """The columns of `errors` that are being minimised."""
        return errors[:, [ERRORS.index(name) for name in self.weights]]

    def models(self, points: Floats) -> Model:
        """The candidates as the draws of one batch, fitted on the training rows."""
        fits = self._fit(self.space.values(points))
        misses = zip(self.ridges, fits.predicted, strict=True)
        noise = Noise.like([(ridge.target - predicted)[:, ridge.train] for ridge, predicted in misses])
        return Model("", self.structure, fits.shapes, fits.coefficients, fits.baseline_coefficients, noise)

    def _errors(self, values: Floats) -> Floats:
        config, dataset = self.structure.config, self.structure.dataset
        fits = self._fit(values)
        by_part = np.zeros((3, len(values)))
        for market, ridge in enumerate(self.ridges):
            for part, rows in enumerate(self._splits[market][: 1 if self.train_size == 1 else 3]):
                by_part[part] += self._market_weights[market] * nrmse(
                    fits.predicted[market], ridge.target, rows
                )
        train, validation, test = by_part
        spend = dataset.window_spend.sum(axis=0)
        measured, errors = np.reshape([(test.lift, test.error) for test in dataset.lift_tests], (-1, 2)).T
        lifts, counted = self.structure.lifts(fits.shapes, fits.coefficients), self._counted
        scores = np.column_stack(
            [
                train if self.train_size == 1 else validation,
                decomp_rssd(fits.effects[:, : len(spend)], spend, config.objectives.zero_penalty),
                mape_lift(lifts[:, counted], measured[counted], errors[counted]),
                train,
                test if self.train_size < 1 else np.full(len(values), np.nan),
            ]
        )
        scores[np.isnan(train)] = np.inf
        return scores

    def _fit(self, values: Floats) -> _Fits:
        structure, dataset = self.structure, self.structure.dataset
        relative_shapes, penalties, lambdas = self.space.split(values)
        count, (markets, channels) = len(values), dataset.active.shape
        fits = _Fits(
            np.empty((count, markets, *relative_shapes.shape[1:])),
            np.empty((count, markets, channels)),
            np.zeros((count, markets, len(structure.baseline.terms))),
            np.zeros((count, channels)),
            [],
        )
        terms = ridge_terms(structure)
        lambda_shares = self.space.lambda_ceilings / self.space.lambda_ceilings.sum()
        for market, ridge in enumerate(self.ridges):
            responses = []
            for channel, layout in enumerate(structure.layouts):
                response, fits.shapes[:, market, channel] = anchored_response(
                    layout, relative_shapes[:, channel], dataset.media[market, channel], dataset.window
                )
                responses.append(response)
            solved = ridge.fit(responses, penalties, lambdas * lambda_shares[market])
            fits.coefficients[:, market] = solved.coefficients[:, len(terms) :]
            fits.baseline_coefficients[:, market, 0] = solved.intercepts
            fits.baseline_coefficients[:, market, terms] = solved.coefficients[:, : len(terms)]
            present = dataset.present[market, dataset.window].astype(np.float64)
            for channel, response in enumerate(responses):
                fits.effects[:, channel] += fits.coefficients[:, market, channel] * (response @ present)
            fits.predicted.append(solved.predicted)
        return fits

    @cached_property
    def _counted(self) -> Mask:
        return np.array([test not in self.set_aside for test in self.structure.dataset.lift_tests], bool)

    @cached_property
    def _splits(self) -> list[tuple[Mask, Mask, Mask]]:
        dataset = self.structure.dataset
        return [time_split(fitted[dataset.window], self.train_size) for fitted in dataset.fitted]

    @cached_property
    def _market_weights(self) -> Floats:
        dataset = self.structure.dataset
        sizes = np.abs(np.where(dataset.fitted, dataset.target, 0)).sum(axis=1)
        return sizes / sizes.sum()

    @cached_property
    def ridges(self) -> list[Ridge]:
        """Each market's fit. A candidate adds a column for each channel."""
        structure, dataset, settings = self.structure, self.structure.dataset, self.structure.config.ridge
        terms = ridge_terms(structure)
        lower, upper = structure.baseline.limits[terms].T
        return [
            Ridge(
                fixed=np.nan_to_num(structure.baseline_columns(market)[terms][:, dataset.window]),
                target=np.nan_to_num(dataset.target[market, dataset.window]),
                train=self._splits[market][0],
                lower=np.r_[lower, np.zeros(len(active))],
                upper=np.r_[upper, np.where(active, np.inf, 0.0)],
                steady_penalties=self.space.steady_penalties[: len(terms)],
                l1_ratio=settings.l1_ratio,
                # A net figure's baseline may well be negative.
                intercept="free"
                if dataset.is_net[market] and settings.intercept != "none"
                else settings.intercept,
                solver=settings.solver,
            )
            for market, active in enumerate(dataset.active)
        ]
