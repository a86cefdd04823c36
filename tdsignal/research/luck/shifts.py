"""Is it timing? The positions against the same positions shifted in time."""

from itertools import count
from math import gcd
from typing import NamedTuple

import numpy as np

from tdsignal.research.luck.sharpe import Floats

MOST_SHIFTS = 16_384
CALENDAR = 2 * 3 * 5 * 7  # the factors of the bars in an hour, a day and a week
NEAR = 0.02  # of the run, on each side of no shift
CELLS_AT_ONCE = 2**17


class Timing(NamedTuple):
    """Scores are standard normal, near enough, where positions know nothing of the moves."""

    score: float
    shifted: Floats
    p_value: float


def shift_test(positions: Floats, moves: Floats) -> Timing | None:
    """`positions[t]` must be decided before `moves[t]` begins. None where either never changes."""
    if len(moves) < 3 or positions.min() == positions.max() or moves.min() == moves.max():
        return None
    scores = shift_scores(positions, moves)
    # A position moved a little earlier has seen the move that it is paired with, and one moved a
    # little later keeps part of its skill. Neither is a sample of luck.
    near = int(NEAR * len(scores))
    shifted = scores[1 + near : len(scores) - near]
    as_good = np.count_nonzero(shifted >= scores[0] - 1e-9)
    return Timing(float(scores[0]), shifted, float(1 + as_good) / (1 + len(shifted)))


def shift_grid(bars: int) -> tuple[int, int]:
    """How many shifts, and the bars from one to the next. Together they cover the bars."""
    # A stride that shared a factor with the day would keep too many positions at their own hour.
    stride = next(s for s in count(-(-bars // MOST_SHIFTS)) if gcd(s, CALENDAR) == 1)
    shifts = -(-bars // stride)
    granule = 2 ** max(shifts.bit_length() - 5, 0)  # a length that the FFT is quick at
    return -(-shifts // granule) * granule, stride


def shift_scores(positions: Floats, moves: Floats) -> Floats:
    """Σ p·m / √Σ (p·m)² for each circular shift of p, with both measured from their means.

    The means take out the drift. The divisor keeps a strategy that is in the market only at
    volatile times from standing out by the size of its luck.
    """
    shifts, stride = shift_grid(len(moves))
    p, m = (_centred(series, shifts, stride) for series in (positions, moves))
    spectra = np.zeros((2, shifts // 2 + 1), complex)
    step = max(CELLS_AT_ONCE // shifts, 1)
    for first in range(0, stride, step):
        some_p, some_m = (grid[:, first : first + step].T.copy() for grid in (p, m))
        for spectrum, power in zip(spectra, (1, 2), strict=True):
            spectrum += (np.fft.rfft(some_p**power).conj() * np.fft.rfft(some_m**power)).sum(0)
    gains, variances = np.fft.irfft(spectra, shifts)
    return np.asarray(gains / np.sqrt(np.maximum(variances, 1e-12 * variances.max())))


def _centred(series: Floats, shifts: int, stride: int) -> Floats:
    """Padded with zeros, and folded so that a shift by `stride` bars is a shift by one row."""
    grid = np.zeros(shifts * stride)
    np.subtract(series, series.mean(), out=grid[: len(series)])
    return grid.reshape(shifts, stride)
