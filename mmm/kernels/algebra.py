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
def multiply(matrix: Floats, vector: Floats, product: Floats) -> None:
    """product = matrix @ vector, four rows at a time so that the vector is loaded a quarter as often."""
    whole = len(matrix) - len(matrix) % 4
    for row in range(0, whole, 4):
        row0, row1, row2, row3 = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        sum0 = sum1 = sum2 = sum3 = 0.0
        for index in range(len(vector)):
            value = vector[index]
            sum0 += row0[index] * value
            sum1 += row1[index] * value
            sum2 += row2[index] * value
            sum3 += row3[index] * value
        product[row], product[row + 1], product[row + 2], product[row + 3] = sum0, sum1, sum2, sum3
    for row in range(whole, len(matrix)):
        product[row] = dot(vector, matrix[row])


@step
def cholesky(matrix: Floats, size: int) -> None:
    """Replace the upper triangle of the leading block with U, where U'U is the block."""
    for row in range(size):
        tail = matrix[row][row:size]
        least = _SMALLEST_PIVOT * tail[0]
        for earlier in range(row):
            add_scaled(-matrix[earlier, row], matrix[earlier][row:size], tail)
        tail[0] = max(tail[0], least)
        inverse = 1.0 / math.sqrt(tail[0])
        for index in range(len(tail)):
            tail[index] *= inverse


@step
def solve_lower(factor: Floats, vector: Floats) -> None:
    """Solve U'x = vector in place."""
    size = len(vector)
    for row in range(size):
        vector[row] /= factor[row, row]
        add_scaled(-vector[row], factor[row][row + 1 : size], vector[row + 1 :])


@step
def solve_upper(factor: Floats, vector: Floats) -> None:
    """Solve Ux = vector in place."""
    for row in range(len(vector) - 1, -1, -1):
        vector[row] = (vector[row] - dot(vector[row + 1 :], factor[row][row + 1 :])) / factor[row, row]
