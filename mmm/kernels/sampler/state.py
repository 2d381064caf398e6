"""The sampler's fixed inputs and its changing state.

Each market's target is divided by its mean. Its *columns* are the channels, then the controls that have
limits, then the target. A channel's column sums to 1 over the window, so its *amount* is its contribution.
The target's amount is -1, which makes amounts' quadratic form in `Chain.gram` the residual sum of squares.

A channel has five *values* in each market, on unbounded scales: its four shape parameters and its log ROI.
"""

from typing import NamedTuple

from mmm.arrays import Floats, Ints

ROI, VALUES = 4, 5
# Moves that aren't about one market. Their step sizes are stored after the markets'.
SHIFT_ALL, SHIFT_CENTRE, STRETCH, SHIFT_SPREAD, SHARED_MOVES = range(5)
# `Parameters.hypers` holds what all channels share: a shift of each of the five values (for ROI, the typical
# ROI), the log spread of ROIs between channels, then each value's typical log spread between markets.
TYPICAL_ROI, LOG_ROI_SPREAD, TYPICAL_SPREADS = ROI, VALUES, VALUES + 1


class Media(NamedTuple):
    kinds: Ints
    """(channels, 2)."""
    series: Floats
    """(markets, channels, rows)."""
    first: int
    stop: int
    """The window."""
    present: Floats
    """(markets, window rows): 1 or 0."""
    sizes: Floats
    """(markets, channels): the amount at an ROI of 1; 0 where the channel didn't run."""
    paid_weights: Floats
    """(markets, channels): turns amounts into a share of the whole target; 0 for organic channels."""
    uses_gamma: Ints
    """(channels,): whether half-saturation is relative to the peak stock, not to the typical stock."""
    half_factors: Floats
    """(markets, channels): multiplies the half-saturation."""


class Fit(NamedTuple):
    rows: Ints
    """(markets, padded rows): the fitted rows, counted from the window's start."""
    counts: Ints
    """(markets,): how many there are."""
    basis: Floats
    """(markets, baseline terms, padded rows)."""
    bands: Floats
    """(markets, persistences, unevennesses, 2, padded rows + 1): each noise model's tridiagonal precision."""
    basis_grams: Floats
    """(markets, persistences, unevennesses, terms, terms): the basis under each."""
    noise_scores: Floats
    """(markets, persistences, unevennesses): log prior plus half the precision's log determinant."""
    log_variances: Floats
    """(markets, terms): each term's prior variance over the noise's, at strengths of 0."""
    loadings: Floats
    """(terms, strengths): how each strength moves those."""
    block_rows: int
    caps: Floats
    """(markets, blocks): the most that media may add up to in each block of fitted rows."""
    limits: Floats
    """(markets, limited controls, 2)."""
    lifts: Floats
    """(tests, 2): the measured lift and its standard error."""
    scales: Floats
    """(markets,): the mean target."""


class Prior(NamedTuple):
    normals: Floats
    """(channels, 5, 2): mean and SD. An ROI whose SD is 0 is drawn round the typical ROI instead."""
    bounds: Floats
    """(channels, 5, 2)."""
    log_odds_on: Floats
    """(channels,): of having any effect."""
    hypers: Floats
    """(hypers, 2): mean and SD."""
    share: Floats
    """The mean and SD of the logit of paid media's share."""
    overall_roi: Floats
    """The mean and SD of the log share that an ordinary ROI implies, and the density's floor."""
    tail_weight: float
    """Degrees of freedom of the spread of ROIs."""
    spread_scatter: float
    """The SD of a channel's log spread between markets, round the typical one."""


class Parameters(NamedTuple):
    values: Floats
    """(markets, channels, 5)."""
    centres: Floats
    """(channels, 5): what markets vary round. With one market, its values."""
    log_spreads: Floats
    """(channels, 5)."""
    on: Floats
    """(channels,): 1, or 0 for no effect."""
    hypers: Floats
    strengths: Floats
    """(markets, strengths): standard normal a priori."""
    noise: Ints
    """(markets, 2): the persistence and unevenness in use."""
    steps: Floats
    """(markets + SHARED_MOVES, columns, 5)."""
    strength_steps: Floats


class Chain(NamedTuple):
    """What follows from the parameters. The slot after the target holds a proposed column."""

    amounts: Floats
    """(markets, columns)."""
    columns: Floats
    """(markets, columns + 1, padded rows)."""
    whitened: Floats
    """(markets, columns + 1, terms): each column's projection on the baseline."""
    gram: Floats
    """(markets, columns + 1, columns), with the baseline integrated out."""
    summaries: Floats
    """(markets, columns + 1, ...): the shape, the coefficient at an amount of 1, lifts, then block sums."""
    factor: Floats
    """(markets, terms, terms): Cholesky factor of the baseline's posterior precision."""
    residual: Floats
    """(markets,)."""
    noise_score: Floats
    """(markets,): the part of the log density that depends on the noise model and strengths alone."""
    loads: Floats
    """(markets, blocks)."""
    lifts: Floats
    """(tests,)."""
    share: Floats
    """(1,)."""


class Scratch(NamedTuple):
    rows: Floats
    """(7, at least the rows, the padded rows and the terms)."""
    values: Floats
    """(markets + 2, 5): a channel's values, centres and log spreads before a move."""
    factor: Floats
    whitened: Floats
    gram: Floats


class Draws(NamedTuple):
    shapes: Floats
    """(draws, markets, channels, 5): the shape and the coefficient at an amount of 1."""
    amounts: Floats
    """(draws, markets, columns)."""
    baseline: Floats
    """(draws, markets, terms)."""
    noise: Floats
    """(draws, markets, 3): the SD, and the places of the persistence and the unevenness."""
    hypers: Floats
