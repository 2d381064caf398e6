"""What a business records besides sales and spend: brand queries, and reach and frequency."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.channels import Channel
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, log_uniform

QUERIES, FOLLOWER, BOUGHT_BY_REACH = "brand_queries", "search", "tv"
PRICE_OF_AN_IMPRESSION = 0.008
_QUERIES_PER_SALE = 0.05


@dataclass(frozen=True, eq=False)
class Frequency:
    values: Floats
    worth: Floats  # of an impression, against one at the best frequency
    best: float


def draw_frequency(periods: Periods, national: Streams, local: Streams) -> Frequency:
    """A person responds little to the first sights, and hardly at all after many."""
    rng = national.generator("frequency")
    usual, swing = log_uniform(rng, 2.5, 5), rng.uniform(0.35, 0.6)
    patience, onset = log_uniform(rng, 1.5, 4), rng.uniform(1.6, 3)

    def worth(frequency: Floats) -> Floats:
        return -np.expm1(-((frequency / patience) ** onset)) / frequency

    swings = autoregressive(local.generator("frequency"), periods.weeks, 0.4)
    values = np.round(1 + (usual - 1) * periods.mean_of_weeks(np.exp(1.3 * swing * swings)), 2)
    options = np.linspace(1, 20, 1901)
    return Frequency(values, worth(values) / worth(options).max(), float(options[worth(options).argmax()]))


def brand_queries(
    baseline: Floats, responses: Floats, channels: Sequence[Channel], national: Streams, local: Streams
) -> Floats:
    """People search when they would buy anyway, and more so when the upper funnel has moved them."""
    rng = national.generator("queries")
    pull = rng.uniform(1, 4, len(channels)) * [each.flighted or each.weekly_decay > 0.3 for each in channels]
    pull[[each.name == FOLLOWER for each in channels]] = 0
    queries = baseline[0] * (baseline / baseline[0]) ** rng.uniform(1, 2) + responses @ pull
    noise = local.generator("queries").lognormal(0, rng.uniform(0.01, 0.04), len(queries))
    return np.round(_QUERIES_PER_SALE * queries * noise)


def spend_per_query(periods: Periods, local: Streams) -> Floats:
    """Bids and rivals move it, and so give search some variation of its own."""
    rng = local.generator("price of a query")
    return periods.mean_of_weeks(np.exp(rng.uniform(0.08, 0.25) * autoregressive(rng, periods.weeks, 0.6)))
