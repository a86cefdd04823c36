import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from benchmarks.series import random_bars, write_csv
from tdsignal.cli.main import cli

ROOT = Path(__file__).parent.parent
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own working folder and bar store, and no way out to the network."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TDSIGNAL_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1,localhost")


@pytest.fixture(scope="session")
def shared():
    """The folder of real bars and exports beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "market").is_dir():
        pytest.skip("needs the real bars in ../shared, which are not part of the project")
    return folder


@pytest.fixture
def run():
    """Run a command line in this process, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def bars_file(tmp_path):
    """A clean file of 3,000 hourly bars with momentum, so that the default learner trades."""
    return write_csv(random_bars(3000, seed=11, momentum=0.25), tmp_path / "GBPUSD_1h.csv")


@pytest.fixture
def spawn():
    """Start `python -m tdsignal ...`, or another module; whatever still runs is killed after."""
    started = []

    def spawn(*arguments, module="tdsignal", **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        started.append(
            subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], **pipes)
        )
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()
