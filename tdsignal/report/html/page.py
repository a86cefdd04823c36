"""Fill a template, with the styles and scripts inlined."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from tdsignal import __version__
from tdsignal.folders import read_cached, write_cached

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
        bytecode_cache=_CompiledTemplates(),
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


class _CompiledTemplates(BytecodeCache):
    """Compiling the templates takes several times as long as filling them."""

    def load_bytecode(self, bucket: Bucket) -> None:
        if compiled := read_cached(f"templates/{bucket.key}"):
            bucket.bytecode_from_string(compiled)

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_cached(f"templates/{bucket.key}", bucket.bytecode_to_string())


def _read(*names: str) -> Markup:
    return Markup("\n".join((HERE / name).read_text("utf-8") for name in names))


def _hash(script: str) -> str:
    """How a Content-Security-Policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
