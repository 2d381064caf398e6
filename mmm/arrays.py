"""Names for array types. Docstrings give shapes by axis: draws, markets, channels, columns, rows."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Days = NDArray[np.datetime64]
Texts = NDArray[np.str_]
