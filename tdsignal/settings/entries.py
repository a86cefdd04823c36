"""Values from a YAML file or a Python call, which know where they stand when one is refused."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from tdsignal.errors import SettingsError
from tdsignal.settings.layers import known_name, parse_one
from tdsignal.settings.values import Kind

MAX_VALUES = 1_000_000  # of one setting in a sweep


@dataclass(frozen=True)
class Entry:
    """A scalar, or a list or dict of entries. YAML's scalars stay text, for a Kind to read."""

    value: Any
    path: Path | None = None
    line: int = 0

    @classmethod
    def of(cls, value: Any) -> "Entry":
        if isinstance(value, Mapping):
            return cls({str(key): cls.of(item) for key, item in value.items()})
        single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
        if single or not isinstance(value, Iterable):
            return cls(value)
        items = list(islice(value, MAX_VALUES + 1))
        if len(items) > MAX_VALUES:
            raise SettingsError(f"A setting can take {MAX_VALUES:,} values at most. List fewer.")
        return cls([cls(item) for item in items])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this entry's file and line in front of a SettingsError raised inside."""
        try:
            yield
        except SettingsError as error:
            self.refuse(str(error))

    def refuse(self, message: str) -> NoReturn:
        where = f"{self.path}, line {self.line}: " if self.path else ""
        raise SettingsError(where + message) from None

    def raw(self) -> Any:
        if isinstance(self.value, dict):
            return {key: entry.raw() for key, entry in self.value.items()}
        return [entry.raw() for entry in self.value] if isinstance(self.value, list) else self.value

    def named(self, known: Iterable[str]) -> "dict[str, Entry]":
        """This mapping's entries under their canonical names, each of which must be `known`."""
        if not isinstance(self.value, dict):
            self.refuse("Expected lines of the form `name: value`.")
        entries: dict[str, Entry] = {}
        for key, entry in self.value.items():
            with entry.blamed():
                name = known_name(key, known)
            entry.add_to(entries, name)
        return entries

    def add_to(self, entries: "dict[str, Entry]", key: str) -> None:
        if key in entries:
            self.refuse(f"{key} is a duplicate of line {entries[key].line}: remove one of them.")
        entries[key] = self

    def read(self, name: str, kind: Kind) -> Any:
        with self.blamed():
            return kind.parse(name, self.raw())

    def setting(self, name: str) -> Any:
        """This entry as a canonical value of setting `name`; paths start at the file's folder."""
        if name != "instruments" and isinstance(self.value, list | dict):
            self.refuse(f"{name} takes one value here. To try several, list them under sweep.")
        with self.blamed():
            value = parse_one(name, self.raw())
        return self.path.parent / value if self.path and isinstance(value, Path) else value
