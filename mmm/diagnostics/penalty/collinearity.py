"""Which transformed columns move together, so that the data can't split their effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.diagnostics.penalty.problem import Design, Problem
from mmm.formatting import listed
from mmm.kernels.ridge import CONSTANT

HIGH_VIF = 5.0
# Keeps exact copies invertible: their VIF comes out near 1 / this.
_JITTER = 1e-10
_PARTNER_SHARE = 0.4
_MOST_PARTNERS = 3


@dataclass(frozen=True)
class Collinearity:
    channels: pd.DataFrame
    """Each channel's VIF, its closest other channel and, where the VIF is high, what it is confused with."""
    correlations: pd.DataFrame
    """Each ordered pair of channels."""
    condition_number: float
    """Of all the standardised columns, the baseline's included."""
    media_condition_number: float
    """Of the channels' columns alone."""


def collinearity(problem: Problem) -> Collinearity:
    """In a panel, from the markets' correlations averaged by their size."""
    products = np.average([_correlation(each) for each in problem.designs], axis=0, weights=problem.weights)
    varies = products.diagonal() > 0
    spreads = np.sqrt(products.diagonal()[varies])
    correlation = products[np.ix_(varies, varies)] / np.outer(spreads, spreads)
    components = np.array(problem.components)[varies]
    media = np.flatnonzero(np.isin(components, problem.dataset.channels))
    precision = np.linalg.inv(correlation + _JITTER * np.eye(len(correlation)))

    among_media = correlation[np.ix_(media, media)]
    pairs = pd.DataFrame(
        {
            "channel": np.repeat(components[media], len(media)),
            "other": np.tile(components[media], len(media)),
            "correlation": among_media.ravel(),
        }
    )
    others = pairs[pairs["channel"] != pairs["other"]]
    closest = others.sort_values("correlation", key=np.abs, kind="stable").groupby("channel").last()
    table = pd.DataFrame({"vif": precision.diagonal()[media]}, index=components[media])
    table = table.join(closest.rename(columns={"other": "closest"}))
    table["confused_with"] = [
        listed(_partners(column, correlation, precision, list(components))) if vif >= HIGH_VIF else ""
        for column, vif in zip(media.tolist(), table["vif"], strict=True)
    ]
    table = table.reindex(problem.dataset.channels).fillna({"confused_with": ""})
    table = table.rename_axis("channel").reset_index()
    return Collinearity(table, pairs, _condition_number(correlation), _condition_number(among_media))


def _correlation(design: Design) -> Floats:
    """A constant column has 0 throughout, even with itself."""
    values = design.columns[:, design.train]
    means, spreads = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    scores = (values - means) / np.where(spreads > CONSTANT * np.abs(means), spreads, np.inf)
    return scores @ scores.T / values.shape[1]


def _partners(column: int, correlation: Floats, precision: Floats, components: list[str]) -> list[str]:
    """The components that do most of the work when the other columns imitate this one."""
    slopes = -precision[column] / precision[column, column]
    names = [name for name in dict.fromkeys(components) if name != components[column]]
    parts = np.array([np.where(np.array(components) == name, slopes, 0.0) for name in names])
    sizes = np.sqrt(np.abs(((parts @ correlation) * parts).sum(axis=1)))
    leading = np.argsort(-sizes.round(6), kind="stable")[:_MOST_PARTNERS]
    return [names[index] for index in leading if sizes[index] >= _PARTNER_SHARE * sizes.max()]


def _condition_number(correlation: Floats) -> float:
    if not correlation.size:
        return np.nan
    smallest, largest = np.linalg.eigvalsh(correlation)[[0, -1]]
    return float(np.sqrt(largest / smallest)) if smallest > 1e-14 * largest else np.inf
