"""exp and log without branches or library calls, so that loops over them vectorise.

The Hill curve is most of a run's arithmetic, and libm's scalar `pow` is several times slower.
Both functions are accurate to about 1e-14.
"""

import numpy as np

from mmm.kernels.compiler import step

_LN2 = 0.6931471805599453
_BITS_OF_SQRT_HALF = 0x3FE6A09E667F3BCD
_LARGEST_EXPONENT = 700.0


@step
def fast_log(value: float) -> float:
    """The logarithm of a positive number: split off the exponent, then sum the atanh series."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _BITS_OF_SQRT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square = ratio * ratio
    tail = 1 / 9 + square * (1 / 11 + square * (1 / 13 + square * (1 / 15 + square * (1 / 17))))
    series = 1.0 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square * tail)))
    return 2.0 * ratio * series + float(np.int32(exponent)) * _LN2


@step
def fast_exp(value: float) -> float:
    """The exponential, clamped to about 1e-304 and 1e304: a power of two times a Taylor series."""
    value = value if value < _LARGEST_EXPONENT else _LARGEST_EXPONENT
    value = value if value > -_LARGEST_EXPONENT else -_LARGEST_EXPONENT
    exponent = np.floor(value * (1 / _LN2) + 0.5)
    rest = value - exponent * _LN2
    tail = 1 / 40320 + rest * (1 / 362880 + rest * (1 / 3628800 + rest * (1 / 39916800)))
    middle = 1 / 24 + rest * (1 / 120 + rest * (1 / 720 + rest * (1 / 5040 + rest * tail)))
    series = 1.0 + rest * (1.0 + rest * (1 / 2 + rest * (1 / 6 + rest * middle)))
    return series * np.int64((np.int64(np.int32(exponent)) + 1023) << 52).view(np.float64)
