"""The sampler's fixed inputs and its changing state.

Each market's target is divided by its mean. Its *slots* are the channels, then the baseline terms that have
limits, then the target. A channel's column sums to 1 over the window, so its *amount* is its contribution.
The target's amount is -1, which makes the amounts' quadratic form in `Projection.gram` the residual sum of
squares. The other baseline terms, and the noise's size, are integrated out.

A channel's *values* in a market are its log ROI and then its shape, all on unbounded scales.
"""

from typing import NamedTuple

from mmm.arrays import Floats, Ints, Mask

LOG_ROI, SHAPE = 0, 1
"""Places among a channel's values."""
SHIFT_ALL, SHIFT_CENTRE, STRETCH, SHIFT_SPREAD, SHARED_MOVES = range(5)
"""Moves that aren't about one market. Their step sizes are stored after the markets'."""
TYPICAL, CHANNEL_SPREAD, MARKET_SPREAD, HYPERS = range(4)
"""What all channels share for a parameter: a shift (for ROI, the typical one), and logs of spreads."""
ORDINARY, SELDOM = range(2)
UNANCHORED, AT_PEAK, AT_TYPICAL = range(3)
"""The level of stock that a shape's parameter is relative to."""


class Media(NamedTuple):
    stages: Ints
    """(channels, 3): each one's `Stages`."""
    scales: Ints
    """(channels, shape places): each parameter's `Scale`."""
    units: Floats
    anchors: Ints
    """Likewise."""
    level_factors: Floats
    """(markets, channels): multiplies the typical stock."""
    series: Floats
    """(markets, channels, rows)."""
    profiles: Floats
    """(markets, profiles, rows)."""
    uses: Ints
    """(channels, modifiers, USE_SIZE): each one's `Profiles.uses`, padded with a reach of -1."""
    first: int
    """The window's first row."""
    present: Floats
    """(markets, window rows): 1 or 0."""
    steadiness: Floats
    """(markets, channels): how firmly rising returns at the typical stock are doubted."""
    costs: Floats
    """(markets, channels, shape places): what the log density loses where a parameter isn't 0."""
    rows: Ints
    """(markets, padded rows): the fitted rows, counted from the window's start."""
    block_rows: int


class Observed(NamedTuple):
    counts: Ints
    """(markets,): how many rows are fitted."""
    sizes: Floats
    """(markets, channels): the amount at an ROI of 1; 0 where the channel didn't run."""
    paid_weights: Floats
    """(markets, channels): turns amounts into a share of the whole target; 0 for organic channels."""
    caps: Floats
    """(markets, blocks): the most that media may add up to in each block of fitted rows."""
    lifts: Floats
    """(markets, tests): turns an amount's lift into the test's standard errors."""
    measured: Floats
    """(tests,), in standard errors."""


class Basis(NamedTuple):
    """The baseline terms that are integrated out, and the noise."""

    columns: Floats
    """(markets, terms, padded rows)."""
    log_variances: Floats
    """(markets, terms): each term's prior variance over the noise's, at strengths of 0."""
    loadings: Floats
    """(terms, strengths): how each strength moves those."""
    log_odds: Floats
    """(markets, terms): of being in the model, while no other of its crowd is."""
    crowds: Ints
    """(terms,): each term of a crowd that is in the model makes the others likelier. 0 is no crowd."""
    switchable: Ints
    """(markets, terms): first, the terms whose odds are finite."""
    switchable_counts: Ints
    rows: Ints
    log_levels: Floats
    outliers: Floats
    """(markets, padded rows) each."""
    most_persistence: float
    """On its unbounded scale."""
    noise_prior: Floats
    """(noise settings, 2)."""


class Limited(NamedTuple):
    """The baseline terms that have limits."""

    limits: Floats
    """(markets, terms, 2)."""
    log_odds: Floats
    """(markets, terms): of not being exactly 0. Otherwise the prior is flat within the limits."""
    rivals: Ints
    """(terms,): the channel that a term competes with, or -1."""


class Prior(NamedTuple):
    normals: Floats
    """(channels, places, 2): mean and SD. An ROI whose SD is 0 is drawn round the typical one instead."""
    bounds: Floats
    """(channels, places, 2)."""
    parameters: Ints
    """(channels, places): which of the hypers' parameters each is. ROI is the first."""
    heavy_tails: Mask
    by_market: Mask
    """(channels, places) each."""
    masters: Ints
    """(channels, places): a seldom parameter's place, for itself and those that need it; else 0."""
    free_places: Ints
    """(channels, ORDINARY and SELDOM, places): first, the shape's places that are sampled."""
    free_counts: Ints
    chances_of_mistake: Floats
    """(channels,): that a stated ROI is far out."""
    log_odds_on: Floats
    """(channels,): of having any effect."""
    hypers: Floats
    """(HYPERS, parameters, 2): mean and SD. One whose SD is 0 is fixed."""
    share_scores: Floats
    """The log density of the log of paid media's share, at even steps of its log odds."""


class Parameters(NamedTuple):
    values: Floats
    """(markets, channels, places)."""
    centres: Floats
    """(channels, places): what markets vary round. With one market, its values."""
    log_spreads: Floats
    """(channels, places)."""
    on: Floats
    """(channels,): 1, or 0 for no effect."""
    hypers: Floats
    """(HYPERS, parameters)."""


class Guide(NamedTuple):
    """A normal approximation of each channel's centres."""

    means: Floats
    """(channels, places)."""
    directions: Floats
    """(channels, places, places): how each place's standard score moves the values."""
    scores: Floats
    """Likewise: each place's standard score, from the values less their means."""
    leaps: Floats
    """Likewise, for a seldom place: how the values differ, on average, when it isn't 0."""


class Background(NamedTuple):
    """The baseline's and the noise's parameters, and their step sizes."""

    settings: Floats
    """(markets, strengths + noise settings): the strengths are standard normal a priori."""
    terms: Ints
    """(markets, terms): first, the `Projection.sizes` that are in the model."""
    steps: Floats
    """Like `settings`."""
    limited_steps: Floats
    """(markets, limited terms, 2): alone, and against a channel."""


class Columns(NamedTuple):
    """What follows from the shapes. The slot after the target holds a proposal."""

    raw: Floats
    """(markets, slots + 1, padded rows)."""
    shapes: Floats
    """(markets, slots + 1, shape places), in the model's units."""
    coefficients: Floats
    """(markets, slots + 1), at an amount of 1."""
    shape_scores: Floats
    """(markets, slots + 1)."""
    sums: Floats
    """(markets, slots + 1, tests + blocks): lifts, then block sums, at an amount of 1."""


class Projection(NamedTuple):
    """What follows from the background as well. The market after the last holds a copy to go back to."""

    filters: Floats
    """(markets, the filter's weights, padded rows)."""
    basis: Floats
    """(markets, terms, padded rows): whitened, in the order of `Background.terms`."""
    basis_gram: Floats
    """(markets, terms, terms)."""
    columns: Floats
    """(markets, slots + 1, padded rows): whitened."""
    factor: Floats
    """(markets + 1, terms, terms): Cholesky factor of the baseline's posterior precision."""
    overlaps: Floats
    """(markets + 1, slots + 1, terms): each column's projection on the baseline."""
    gram: Floats
    """(markets + 1, slots + 1, slots), with the baseline integrated out."""
    scores: Floats
    """(markets + 1,): the part of the log density that depends on the strengths alone."""
    noise_sizes: Floats
    """(markets,)."""
    sizes: Ints
    """(markets + 1,): how many terms are in the model."""


class Totals(NamedTuple):
    """What follows from the amounts, kept up to date as each changes."""

    amounts: Floats
    """(markets, slots)."""
    gram: Floats
    """`Projection.gram`."""
    sums: Floats
    """`Columns.sums`."""
    residuals: Floats
    """(markets,)."""
    loads: Floats
    """(markets, blocks)."""
    lifts: Floats
    """(tests,), in standard errors."""
    share: Floats
    """(1,)."""


class Scratch(NamedTuple):
    rows: Floats
    """(5, at least the rows, the padded rows and the terms)."""
    values: Floats
    """(markets + 3, places): a channel's values, centres and log spreads before a move, and its shifts."""


class Draws(NamedTuple):
    shapes: Floats
    """(draws, markets, channels, shape places)."""
    coefficients: Floats
    """(draws, markets, channels)."""
    amounts: Floats
    """(draws, markets, slots)."""
    baseline: Floats
    """(draws, markets, terms)."""
    noise_sd: Floats
    """(draws, markets)."""
    noise_settings: Floats
    """(draws, markets, noise settings)."""
    scores: Floats
    """(draws,): the log density, less the prior on how markets differ, whose swings would drown the rest."""
    hypers: Floats
    centres: Floats
