"""Time whole processes, and print tables. Needs Linux or macOS, for each process's peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PEERS = ROOT / "benchmarks" / "peers"
# The peers may live in an environment of their own.
PEER_PYTHON = os.environ.get("PEER_PYTHON", sys.executable)
TDSIGNAL = (sys.executable, "-m", "tdsignal")
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "PYTHONPATH": str(ROOT),
    "RAPTORBT_NO_VERSION_CHECK": "1",  # or it calls home on import
}
# A child starts with its parent's peak memory, so a small process stands between.
_WATCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print("\\n", time.perf_counter() - began, usage.ru_maxrss)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(*command, **environment):
    watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
    done = subprocess.run(watched, env=ENVIRONMENT | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    output, seconds, peak = (
        done.stdout.rsplit(maxsplit=2) if done.stdout.split()[2:] else ("", *done.stdout.split())
    )
    return Run(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), output)


def side_by_side(commands, rounds):
    """Each command's median run. They take turns, so that a busy spell hits all alike."""
    runs = [[timed(*command) for command in commands] for _ in range(rounds + 1)][1:]
    return [sorted(own)[rounds // 2] for own in zip(*runs, strict=True)]


def best_seconds(function, rounds=5):
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def in_scratch(main):
    """Run `main` in an empty folder, with a bar store of its own."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TDSIGNAL_STORE"] = ENVIRONMENT["TDSIGNAL_STORE"] = str(Path(folder, "store"))
        try:
            main()
        finally:
            os.chdir(before)


def heading(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
