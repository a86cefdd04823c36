"""What a sweep and a walk-forward do alike: read the plan, and say how it is to be run."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tdsignal.api.inputs import AnyPath, Data, Inputs, read_inputs
from tdsignal.errors import SettingsError
from tdsignal.report.folder import Folder
from tdsignal.research.sweep.plan import PLAN_KEYS, Plan, make_plan
from tdsignal.research.sweep.runner import Running
from tdsignal.settings.values import whole

MAX_JOBS = 1024


def read_plan(
    source: Data, config: AnyPath | None, keywords: Mapping[str, Any]
) -> tuple[Plan, Inputs]:
    """`source` is the plan if it names a YAML file, and the bars otherwise."""
    if isinstance(source, str | Path) and Path(source).suffix.lower() in (".yaml", ".yml"):
        if config is not None:
            raise SettingsError(f"{source} and config are both settings files: give one of them.")
        source, config = None, source
    inputs = read_inputs(source, config, keywords, PLAN_KEYS)
    return make_plan(inputs.layers, inputs.entries), inputs


@contextmanager
def running(
    plan: Plan,
    folder: Folder | None,
    jobs: int | None,
    scheduler: str | None,
    progress: bool,
    permutations: int = 0,
) -> Iterator[Running]:
    jobs = None if jobs is None else whole(1, MAX_JOBS).parse("jobs", jobs)
    if scheduler and not re.fullmatch(r"((tcp|tls|ucx|wss?)://)?[^/\s]+:\d+", str(scheduler)):
        raise SettingsError(f"scheduler must look like tcp://host:8786, not {scheduler!r}.")
    again = f", and again on {permutations:,} shuffles" * bool(permutations)
    logging.getLogger("tdsignal").info(f"{plan.configs:,} configurations{again}")
    how = Running(jobs=jobs, scheduler=scheduler)
    if folder:
        how = how._replace(folder=folder.path, overwrite=folder.overwrite)
    if not progress:
        yield how
        return
    from tdsignal.report.terminal.progress import progress as progress_bar

    with progress_bar(plan.configs * (1 + permutations)) as advance:
        yield how._replace(progress=advance)
