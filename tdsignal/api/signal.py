"""`tdsignal.signal`."""

import time
from typing import Any

from tdsignal.api.inputs import AnyPath, Data, read_inputs
from tdsignal.research.market import Supplied
from tdsignal.research.signal import latest_call
from tdsignal.settings import resolve


def signal(data: Data = None, *, config: AnyPath | None = None, **settings: Any) -> dict[str, Any]:
    """The call for the last closed bar, after bringing stored bars up to date. Ignores `end`."""
    inputs = read_inputs(data, config, settings)
    supplied = Supplied(inputs.frame, inputs.signals)
    return latest_call(resolve(*inputs.layers), supplied, int(time.time()))
