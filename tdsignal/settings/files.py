"""Settings in YAML files: read with line numbers for the errors, and written to be read again."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from tdsignal.errors import SettingsError
from tdsignal.settings.declared import SPECS
from tdsignal.settings.entries import Entry
from tdsignal.settings.values import plain

FORMAT_VERSION = 1
MAX_BYTES = 256_000
MAX_DEPTH = 8
MAX_VALUES = 100_000  # counted with aliases expanded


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
        entry.add_to(entries, key.value if isinstance(key, ScalarNode) else "?")
    return Entry(entries, path, line)


def _read_yaml(path: Path) -> Entry:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{path} is over {MAX_BYTES:,} bytes, too large for settings.")
    # Text pasted from a web page has no-break spaces where YAML wants plain ones.
    text = re.sub(r"(?<![^\s:,-])\xa0", " ", str(from_bytes(content).best() or ""))
    try:
        root = YAML(typ="base", pure=True).compose(text.expandtabs(2))
        if root is None:
            raise SettingsError(f"{path} holds no settings. Write lines such as `symbol: GBPUSD`.")
        return _entry(root, path, 1, 0, count())
    except RecursionError:
        limits = f"{MAX_DEPTH} levels or {MAX_VALUES:,} values, aliases included"
        raise SettingsError(f"{path} goes past {limits}. Simplify it.") from None
    except SettingsError:
        raise
    except (YAMLError, ValueError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise SettingsError(
            f"{where} is not valid YAML: {problem}. Check the indentation, brackets and quotes."
        ) from None


def read_settings(path: Path, extra: Iterable[str] = ()) -> tuple[dict[str, Any], dict[str, Entry]]:
    """A file's layer of settings, and its entries for the `extra` keys that the caller reads."""
    root, extra = _read_yaml(path), tuple(extra)
    version = root.value.pop("format", None) if isinstance(root.value, dict) else None
    if version and version.value != str(FORMAT_VERSION):
        version.refuse(f"This version reads format {FORMAT_VERSION}: upgrade tdsignal.")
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
