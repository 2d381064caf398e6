"""Arrays in JSON."""

import base64
from typing import Any

import numpy as np


def encoded(array: Any) -> Any:
    """Numbers go as base64 of little-endian doubles: exact, compact, and able to hold NaN."""
    if array is None or array.dtype.kind != "f":
        return None if array is None else array.tolist()
    return {"shape": list(array.shape), "float64": base64.b64encode(array.astype("<f8").tobytes()).decode()}


def decoded(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return None if stored is None else np.array(stored)
    return (
        np.frombuffer(base64.b64decode(stored["float64"]), "<f8").astype(np.float64).reshape(stored["shape"])
    )
