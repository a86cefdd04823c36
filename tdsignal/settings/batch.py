"""Many configurations held by column, so that a sweep does no Python work for each one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tdsignal.settings.declared import Settings
from tdsignal.settings.layers import overlay

Rows = NDArray[np.intp]


class Axis(NamedTuple):
    """One varying setting: its distinct canonical values, and which one each row takes."""

    values: Sequence[Any] | NDArray[Any]
    picks: NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Batch:
    """`size` configurations that equal `base` except along `axes`.

    Where an axis is a sizing rule, `base` has that same rule in force.
    """

    base: Settings
    axes: Mapping[str, Axis] = field(default_factory=dict)
    size: int = 1

    @classmethod
    def of(cls, base: Settings, **columns: Sequence[Any]) -> "Batch":
        """A batch from equally long lists of canonical values."""
        axes = {}
        for name, column in columns.items():
            places = {value: place for place, value in enumerate(dict.fromkeys(column))}
            axes[name] = Axis(list(places), np.array([places[value] for value in column]))
        first_row = {name: column[0] for name, column in columns.items()}
        size = max((len(column) for column in columns.values()), default=1)
        return cls(overlay(base, first_row), axes, size)

    def column(
        self, name: str, convert: Callable[[Any], Any] = float, dtype: DTypeLike | None = None
    ) -> NDArray[Any]:
        """A setting's value in every row. `convert` runs once for each distinct value."""
        if name not in self.axes:
            return np.array([convert(getattr(self.base, name))], dtype).repeat(self.size, axis=0)
        values, picks = self.axes[name]
        if len(values) > self.size:
            return np.array([convert(values[pick]) for pick in picks.tolist()], dtype)
        return np.array([convert(value) for value in values], dtype)[picks]

    def values(self, row: int) -> dict[str, Any]:
        return {name: values[picks[row]] for name, (values, picks) in self.axes.items()}

    def settings(self, row: int) -> Settings:
        return overlay(self.base, self.values(row))

    def take(self, rows: Rows | slice) -> "Batch":
        axes = {name: Axis(values, picks[rows]) for name, (values, picks) in self.axes.items()}
        size = len(range(self.size)[rows]) if isinstance(rows, slice) else len(rows)
        return Batch(self.base, axes, size)

    def classes(self, names: Iterable[str]) -> tuple[Rows, Rows]:
        """Number the rows so that those which agree on `names` share a class.

        Returns the first row of each class, and each row's class. Classes are in the order of
        their picks, with the first name changing slowest.
        """
        key, span = np.zeros(self.size, np.int64), 1
        for values, picks in (self.axes[name] for name in names if name in self.axes):
            if span * len(values) >= 2**62:
                key, span = np.unique(key, return_inverse=True)[1], self.size
            key, span = key * len(values) + picks, span * len(values)
        _, firsts, classes = np.unique(key, return_index=True, return_inverse=True)
        return firsts, classes

    def groups(self, names: Iterable[str]) -> Iterator[Rows]:
        """The rows of each class in turn."""
        _, classes = self.classes(names)
        order = np.argsort(classes, kind="stable")
        yield from np.split(order, np.cumsum(np.bincount(classes))[:-1])
