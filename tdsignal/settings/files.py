"""Settings in YAML files: read with line numbers for the errors, and written to be read again."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from tdsignal.errors import SettingsError
from tdsignal.settings.declared import SPECS
from tdsignal.settings.layers import known_name, parse_one
from tdsignal.settings.values import plain

FORMAT_VERSION = 1
MAX_BYTES = 256_000
MAX_DEPTH = 8
MAX_VALUES = 100_000  # counted with aliases expanded


@dataclass(frozen=True)
class Entry:
    """A YAML value and where it stands. Scalars stay text, for each setting's kind to read."""

    value: "str | list[Entry] | dict[str, Entry]"
    path: Path
    line: int

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this entry's file and line in front of a SettingsError raised inside."""
        try:
            yield
        except SettingsError as error:
            raise SettingsError(f"{self.path}, line {self.line}: {error}") from None

    def raw(self) -> Any:
        if isinstance(self.value, dict):
            return {key: entry.raw() for key, entry in self.value.items()}
        return [entry.raw() for entry in self.value] if isinstance(self.value, list) else self.value

    def named(self, known: Iterable[str]) -> "dict[str, Entry]":
        """This mapping's entries under their canonical names, each of which must be `known`."""
        if not isinstance(self.value, dict):
            with self.blamed():
                raise SettingsError("Expected lines of the form `name: value`.")
        entries: dict[str, Entry] = {}
        for key, entry in self.value.items():
            with entry.blamed():
                _add_once(entries, known_name(key, known), entry)
        return entries

    def setting(self, name: str) -> Any:
        """This entry as a canonical value of setting `name`; paths start at the file's folder."""
        with self.blamed():
            if name != "instruments" and not isinstance(self.value, str):
                raise SettingsError(f"{name} takes one value. To try several, list it under sweep.")
            value = parse_one(name, self.raw())
        return self.path.parent / value if isinstance(value, Path) else value


def _add_once(entries: dict[str, Entry], key: str, entry: Entry) -> None:
    if key in entries:
        raise SettingsError(f"{key} is already set on line {entries[key].line}: remove one.")
    entries[key] = entry


def _entry(node: Node, path: Path, line: int, depth: int, counter: Iterator[int]) -> Entry:
    if depth > MAX_DEPTH or next(counter) > MAX_VALUES:
        raise RecursionError
    if isinstance(node, ScalarNode):
        empty = node.style is None and node.value in ("null", "Null", "NULL", "~")
        return Entry("" if empty else node.value, path, line)
    if not isinstance(node, MappingNode):
        items = [_entry(n, path, n.start_mark.line + 1, depth + 1, counter) for n in node.value]
        return Entry(items, path, line)
    entries: dict[str, Entry] = {}
    for key, value in node.value:
        entry = _entry(value, path, key.start_mark.line + 1, depth + 1, counter)
        with entry.blamed():
            _add_once(entries, key.value if isinstance(key, ScalarNode) else "?", entry)
    return Entry(entries, path, line)


def _read_yaml(path: Path) -> Entry:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{path} is over {MAX_BYTES:,} bytes, too large for settings.")
    text = str(from_bytes(content).best() or "")
    try:
        root = YAML(typ="base", pure=True).compose(text.expandtabs(2))
        if root is None:
            raise SettingsError(f"{path} holds no settings. Write lines such as `symbol: GBPUSD`.")
        return _entry(root, path, 1, 0, count())
    except RecursionError:
        limits = f"{MAX_DEPTH} levels or {MAX_VALUES:,} values, aliases included"
        raise SettingsError(f"{path} goes past {limits}. Simplify it.") from None
    except (YAMLError, ValueError, AssertionError) as error:
        if isinstance(error, SettingsError):
            raise
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise SettingsError(
            f"{where} is not valid YAML: {problem}. Check the indentation, brackets and quotes."
        ) from None


def read_settings(path: Path, extra: Iterable[str] = ()) -> tuple[dict[str, Any], dict[str, Entry]]:
    """A file's layer of settings, and its entries for the `extra` keys that the caller reads."""
    root, extra = _read_yaml(path), tuple(extra)
    if isinstance(root.value, dict) and (version := root.value.pop("format", None)):
        with version.blamed():
            if version.value != str(FORMAT_VERSION):
                raise SettingsError(
                    f"This version reads format {FORMAT_VERSION}: upgrade tdsignal."
                )
    entries = root.named((*SPECS, "instruments", *extra))
    layer = {name: entry.setting(name) for name, entry in entries.items() if name not in extra}
    return layer, {name: entry for name, entry in entries.items() if name in extra}


def settings_yaml(layer: Mapping[str, Any]) -> str:
    """A layer as YAML. Paths are absolute, so the file can be moved."""
    values = {
        name: plain(value.resolve() if isinstance(value, Path) else value)
        for name, value in layer.items()
    }
    text = io.StringIO()
    YAML().dump({"format": FORMAT_VERSION, **values}, text)
    return text.getvalue()
