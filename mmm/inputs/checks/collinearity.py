"""Columns that move together, whose effects the data can't tell apart."""

from collections.abc import Iterator

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset, Finding
from mmm.formatting import listed

IDENTICAL = 0.9999
CLOSE = 0.9
LIKE_THE_TARGET = 0.97
_HIGH_INFLATION = 10


def moving_together(dataset: Dataset, target: str) -> Iterator[Finding]:
    """Findings from the correlations within markets, over the fitted rows."""
    numeric = {
        name: values.astype(float) for name, values in dataset.controls.items() if values.dtype.kind == "f"
    }
    names, channels = [*dataset.channels, *numeric], len(dataset.channels)
    correlation = _correlation(dataset, [*dataset.media.swapaxes(0, 1), *numeric.values(), dataset.target])
    pairs = [
        (first, second, abs(correlation[first, second]))
        for first, second in np.argwhere(np.triu(np.abs(correlation[:channels, :-1]) > CLOSE, 1))
    ]
    pairs.sort(key=lambda pair: -pair[2])
    if same := [f"{names[first]} and {names[second]}" for first, second, value in pairs if value > IDENTICAL]:
        yield Finding(
            "review",
            "Identical columns",
            f"The same but for scale, so the data can't split their effect: {_joined(same)}. "
            "Check for a copied column; otherwise merge them.",
        )
    if close := [f"{names[a]} and {names[b]} ({value:.2f})" for a, b, value in pairs if value <= IDENTICAL]:
        yield Finding(
            "review",
            "Collinear columns",
            f"Highly correlated, so their joint effect is surer than each one's: {_joined(close)}. "
            "Merge them, vary them apart or run a lift test.",
        )
    paired = {index for pair in pairs for index in pair[:2]}
    inflation = np.diag(np.linalg.inv(correlation[:-1, :-1] + 1e-9 * np.eye(len(names))))
    varies = np.diag(correlation) > 0
    if mixes := [
        names[i] for i in range(channels) if varies[i] and i not in paired and inflation[i] > _HIGH_INFLATION
    ]:
        yield Finding(
            "review",
            "Collinear columns",
            f"Over 90% explained by the other columns together: {listed(mixes)}. "
            "Check that none is a total of others; a lift test would separate them.",
        )
    if leaks := [name for i, name in enumerate(names) if abs(correlation[i, -1]) > LIKE_THE_TARGET]:
        yield Finding(
            "review",
            "Target in disguise",
            f"Follows {target} almost exactly: {listed(leaks)}. A column that results from the target, such "
            "as orders or commission, takes the credit from everything else: if so, remove it.",
        )
    if constant := [names[i] for i in range(channels, len(names)) if not varies[i]]:
        yield Finding(
            "note",
            "Constant control",
            f"Never changes in the window, so explains nothing: {listed(constant)}.",
        )


def _correlation(dataset: Dataset, columns: list[Floats]) -> Floats:
    """The mean over markets, so that none dominates. A constant column has 0 throughout, even with itself."""
    products = np.zeros((len(columns), len(columns)))
    for market, rows in enumerate(dataset.fitted):
        values = np.stack([column[market, rows] for column in columns])
        centred = (values - values.mean(axis=1, keepdims=True)) * (np.ptp(values, axis=1, keepdims=True) > 0)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), np.finfo(float).tiny)
        products += unit @ unit.T
    scale = np.sqrt(np.maximum(np.diag(products), 1e-12))
    return products / np.outer(scale, scale)


def _joined(pairs: list[str]) -> str:
    return "; ".join(pairs[:5]) + (f"; and {len(pairs) - 5} more pairs" if len(pairs) > 5 else "")
