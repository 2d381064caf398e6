"""Small dense linear algebra. At these sizes a BLAS call costs more than the arithmetic."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step

# The least share of a diagonal entry that a pivot keeps, so that duplicate columns stay solvable.
_SMALLEST_PIVOT = 1e-14


@step
def dot(left: Floats, right: Floats) -> float:
    """Over the length of `left`."""
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@step
def add_scaled(factor: float, source: Floats, target: Floats) -> None:
    """target += factor * source, over the length of `source`."""
    for index in range(len(source)):
        target[index] += factor * source[index]


@step
def copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@step
def _four_dots(
    row0: Floats, row1: Floats, row2: Floats, row3: Floats, vector: Floats
) -> tuple[float, float, float, float]:
    sum0 = sum1 = sum2 = sum3 = 0.0
    for index in range(len(vector)):
        value = vector[index]
        sum0 += row0[index] * value
        sum1 += row1[index] * value
        sum2 += row2[index] * value
        sum3 += row3[index] * value
    return sum0, sum1, sum2, sum3


@step
def multiply(matrix: Floats, vector: Floats, product: Floats) -> None:
    """product = matrix @ vector, four rows at a time so that the vector is loaded a quarter as often."""
    whole = len(matrix) - len(matrix) % 4
    for row in range(0, whole, 4):
        sums = _four_dots(matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3], vector)
        product[row], product[row + 1], product[row + 2], product[row + 3] = sums
    for row in range(whole, len(matrix)):
        product[row] = dot(vector, matrix[row])


@step
def cholesky(matrix: Floats, size: int) -> None:
    """Replace the lower triangle of the leading block with L, where LL' is the block."""
    for row in range(size):
        head, diagonal = matrix[row][:row], matrix[row, row]
        solve_lower(matrix, head)
        matrix[row, row] = math.sqrt(max(diagonal - dot(head, head), _SMALLEST_PIVOT * diagonal))


@step
def solve_lower(factor: Floats, vector: Floats) -> None:
    """Solve Lx = vector in place, four rows at a time."""
    whole = len(vector) - len(vector) % 4
    for row in range(0, whole, 4):
        row0, row1, row2, row3 = factor[row], factor[row + 1], factor[row + 2], factor[row + 3]
        sum0, sum1, sum2, sum3 = _four_dots(row0, row1, row2, row3, vector[:row])
        # The divisions don't wait for the sums.
        inverse0, inverse1 = 1.0 / row0[row], 1.0 / row1[row + 1]
        inverse2, inverse3 = 1.0 / row2[row + 2], 1.0 / row3[row + 3]
        first = (vector[row] - sum0) * inverse0
        second = (vector[row + 1] - sum1 - row1[row] * first) * inverse1
        third = (vector[row + 2] - sum2 - row2[row] * first - row2[row + 1] * second) * inverse2
        rest = vector[row + 3] - sum3 - row3[row] * first - row3[row + 1] * second - row3[row + 2] * third
        vector[row], vector[row + 1], vector[row + 2], vector[row + 3] = first, second, third, rest * inverse3
    for row in range(whole, len(vector)):
        vector[row] = (vector[row] - dot(vector[:row], factor[row])) / factor[row, row]


@step
def solve_upper(factor: Floats, vector: Floats) -> None:
    """Solve L'x = vector in place."""
    for row in range(len(vector) - 1, -1, -1):
        vector[row] /= factor[row, row]
        add_scaled(-vector[row], factor[row][:row], vector)
