"""Mix the methods so that their errors on placebos are least."""

import numpy as np

from mmm.arrays import Floats
from mmm.experiments.comparison.windows import Window, rehearsed_gaps

# A placebo counts for more if it is on the test's own dates, or in its own markets.
_SAME_DATES = 2.0
_SAME_MARKETS = 2.0
_FAR_BETTER = 0.6  # in squared error
_SUM_ROW = 100.0


def blend_for(rehearsals: list[Window], test: Window | None) -> Floats:
    """(methods, anchors): the placebos' best blend, unless one method suits the tested group far better.

    That is so when it has a twin and most markets don't.
    """
    blend = best_blend(np.array([window.errors for window in rehearsals]), test.errors if test else None)
    alone = np.eye(len(blend))[:, :, None] * blend.sum(axis=0)
    blended, *errors = ((rehearsed_gaps(rehearsals, each)[0] ** 2).mean() for each in (blend, *alone))
    best = int(np.argmin(errors))
    if errors[best] >= _FAR_BETTER * blended:
        return blend
    kept = errors[best] / (_FAR_BETTER * blended)
    return kept * blend + (1 - kept) * alone[best]


def best_blend(rehearsed: Floats, during: Floats | None) -> Floats:
    """(methods, anchors), adding up to 1.

    `rehearsed` has the errors (windows, methods, anchors, units), and `during` those on the test's dates.
    The tested group's own error then is the answer that we are after, so it has no say.
    """
    from scipy.optimize import nnls

    errors = rehearsed if during is None else np.concatenate([rehearsed, during[None]])
    counts = np.ones((len(errors), 1, 1, errors.shape[-1]))
    counts[..., 0] = _SAME_MARKETS
    if during is not None:
        counts[-1] *= _SAME_DATES
        counts[-1, ..., 0] = 0
    # Neither a noisy market nor a wild month may decide alone.
    errors = _standardised(_standardised(errors * (counts > 0), (0, 1, 2)), (1, 2, 3)) * counts
    columns = errors.transpose(0, 3, 1, 2).reshape(-1, rehearsed[0, ..., 0].size)
    sizes = np.linalg.norm(columns, axis=0)
    if not sizes.any():
        return np.full(rehearsed.shape[1:3], 1 / len(sizes))
    # The fewer the placebos, the more the weight is spread.
    spread = np.diag(sizes) / np.sqrt(2 * errors.shape[-1])
    system = np.vstack([np.vstack([columns, spread]) / sizes.mean(), np.full(len(sizes), _SUM_ROW)])
    blend = nnls(system, np.r_[np.zeros(len(system) - 1), _SUM_ROW], maxiter=100 * len(sizes))[0]
    return (blend / blend.sum()).reshape(rehearsed.shape[1:3])


def _standardised(errors: Floats, axes: tuple[int, ...]) -> Floats:
    sizes = np.sqrt((errors**2).mean(axis=axes, keepdims=True))
    return np.divide(errors, sizes, out=np.zeros_like(errors), where=sizes > 1e-12)
