"""Long arrays for the page: thinned with their extremes kept, and packed small."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.settings.batch import Rows

MOST_POINTS = 60_000  # on a time axis
THINNED_POINTS = 30_000  # fewer, as each then has a low and a high as well

Array = NDArray[Any]
Packed = dict[str, Any]


def packed(values: Array, digits: int = 0) -> Packed:
    """Finite values to `digits` decimals, as the narrowest whole numbers above their lowest."""
    steps = np.rint(values * np.float64(10.0**digits))
    base, top = (float(steps.min()), float(steps.max())) if len(steps) else (0.0, 0.0)
    kind = next((f"u{size}" for size in (1, 2, 4) if top - base < 256**size), "f8")
    base = 0.0 if kind == "f8" else base
    content = base64.b64encode((steps - base).astype(f"<{kind}").data).decode()
    return {"packed": content, "kind": kind, "base": base, "digits": digits}


@dataclass(frozen=True)
class Groups:
    """Runs of neighbouring bars, each of which becomes one point."""

    bars: int

    @property
    def size(self) -> int:
        return 1 if self.bars <= MOST_POINTS else -(-self.bars // THINNED_POINTS)

    @cached_property
    def _firsts(self) -> Rows:
        return np.arange(0, self.bars, self.size)

    @cached_property
    def _stops(self) -> Rows:
        return np.minimum(self._firsts + self.size, self.bars)

    def first(self, values: Array) -> Array:
        return values[:: self.size]

    def last(self, values: Array) -> Array:
        return values[self._stops - 1]

    def low(self, values: Array) -> Array:
        return values if self.size == 1 else np.minimum.reduceat(values, self._firsts)

    def high(self, values: Array) -> Array:
        return values if self.size == 1 else np.maximum.reduceat(values, self._firsts)

    def mean(self, values: Array) -> Array:
        if self.size == 1:
            return values
        sums: Array = np.add.reduceat(values, self._firsts, dtype=np.float32)
        return sums / (self._stops - self._firsts)

    def curve(self, values: Array, digits: int) -> dict[str, Packed]:
        """Where each group ends, and the range that it covered on the way."""
        parts = (self.last,) if self.size == 1 else (self.last, self.low, self.high)
        return {part.__name__: packed(part(values), digits) for part in parts}


def some_rows(most: int, *columns: Array) -> Rows:
    """At most `most` rows, in order: half from the ends of each column, half evenly spaced."""
    count = len(columns[0])
    if count <= most:
        return np.arange(count)
    kept = np.zeros(count, np.bool_)
    kept[np.linspace(0, count - 1, most // 2).astype(np.intp)] = True
    tail = most // (4 * len(columns))
    for column in columns:
        order = np.argpartition(column, (tail, count - tail))
        kept[order[:tail]] = kept[order[-tail:]] = True
    return np.flatnonzero(kept)
