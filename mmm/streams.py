"""Independent random streams, so that neither the worker count nor a neighbouring seed links two results."""

from typing import Literal, get_args

import numpy as np

Purpose = Literal[
    "trial",
    "polish",
    "clusters",
    "chain",
    "outcomes",
    "spend noise",
    "placebo",
    "planting",
    "forecast",
    "funnel",
]


def stream(seed: int, purpose: Purpose, index: int = 0) -> np.random.Generator:
    key = (get_args(Purpose).index(purpose), index)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
