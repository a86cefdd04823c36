"""Fill a template, with the styles and scripts inlined."""

import base64
import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tdsignal import __version__
from tdsignal.folders import cache_folder

HERE = Path(__file__).parent
LIBRARY = "vendor/lightweight-charts.standalone.production.js"
STYLES = ("theme", "layout", "pieces", "charts", "tables")
# They share one scope, and each may use those before it.
SCRIPTS = (
    *("basics", "theme", "painters", "marks", "timeline", "account", "learner"),
    *("plots", "table", "trades", "heatmap", "start"),
)


def render(template: str, **parts: Any) -> str:
    return _environment().get_template(f"{template}.html").render(parts)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_compiled_templates(),
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    scripts = [_read(LIBRARY), _read(*(f"scripts/{name}.js" for name in SCRIPTS))]
    environment.globals.update(
        version=__version__,
        style=_read(*(f"styles/{name}.css" for name in STYLES)),
        scripts=scripts,
        script_hashes=" ".join(map(_hash, scripts)),
    )
    return environment


def _compiled_templates() -> FileSystemBytecodeCache | None:
    """Compiling the templates takes several times as long as filling them."""
    folder = cache_folder() / "templates"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


def _read(*names: str) -> Markup:
    return Markup("\n".join((HERE / name).read_text("utf-8") for name in names))


def _hash(script: str) -> str:
    """How a Content-Security-Policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
