"""Is it timing? The positions against the same positions shifted in time."""

from itertools import count
from math import gcd
from typing import NamedTuple

import numpy as np

from tdsignal.research.luck.sharpe import NORMAL, Floats

MOST_SHIFTS = 16_384
CALENDAR = 2 * 3 * 5 * 7  # the factors of the bars in an hour, a day and a week
NEAR = 0.02  # of the run, on each side of no shift
ALIKE = 0.5  # correlation with the unshifted positions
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
    scores, likeness = shift_scores(positions, moves)
    # A position moved a little earlier has seen the move that it is paired with. One moved a
    # little later, or by whole days if it follows the clock, keeps its skill. These are not luck.
    near = int(NEAR * len(scores))
    far = slice(1 + near, len(scores) - near)
    score, shifted = float(scores[0]), scores[far][likeness[far] < ALIKE]
    counted = (1 + int(np.count_nonzero(shifted >= score - 1e-9))) / (1 + len(shifted))
    # Slow or repeating positions have few shifts that really differ, and can top those by chance.
    return Timing(score, shifted, max(counted, NORMAL.cdf(-score)))


def shift_grid(bars: int) -> tuple[int, int]:
    """How many shifts, and the bars from one to the next. Together they cover the bars."""
    # A stride that shared a factor with the day would keep too many positions at their own hour.
    stride = next(s for s in count(-(-bars // MOST_SHIFTS)) if gcd(s, CALENDAR) == 1)
    shifts = -(-bars // stride)
    granule = 2 ** max(shifts.bit_length() - 5, 0)  # a length that the FFT is quick at
    return -(-shifts // granule) * granule, stride


def shift_scores(positions: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """Each circular shift's score, and the correlation of its positions with the unshifted ones.

    The score is Σ p·m / √Σ (p·m)², with positions p and moves m measured from their means, which
    takes out the drift. The divisor keeps a strategy that is in the market only at volatile times
    from standing out by the size of its luck.
    """
    shifts, stride = shift_grid(len(moves))
    grids = [_centred(series, shifts, stride) for series in (positions, moves)]
    spectra = np.zeros((3, shifts // 2 + 1), complex)
    step = max(CELLS_AT_ONCE // shifts, 1)
    for first in range(0, stride, step):
        some = np.stack([grid[:, first : first + step].T for grid in grids])
        (p, m), (p_squared, m_squared) = np.fft.rfft(some), np.fft.rfft(some * some)
        for spectrum, pair in zip(spectra, ((p, m), (p_squared, m_squared), (p, p)), strict=True):
            spectrum += (pair[0].conj() * pair[1]).sum(axis=0)
    gains, variances, overlaps = np.fft.irfft(spectra, shifts)
    return gains / np.sqrt(np.maximum(variances, 1e-12 * variances.max())), overlaps / overlaps[0]


def _centred(series: Floats, shifts: int, stride: int) -> Floats:
    """Padded with zeros, and folded so that a shift by `stride` bars is a shift by one row."""
    grid = np.zeros(shifts * stride)
    np.subtract(series, series.mean(), out=grid[: len(series)])
    return grid.reshape(shifts, stride)
