"""The output folder: files arrive whole or not at all, and never replace a user's own."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tdsignal.errors import InputError, TdsignalError
from tdsignal.folders import locked

# Lists a hash of each file that a command wrote, so that a later run knows what it may replace.
MANIFEST = ".tdsignal"
STAGING = ".tdsignal-writing-"


def _signature(command: str, path: Path) -> str:
    with path.open("rb") as file:
        return f"{command} {path.name} {hashlib.file_digest(file, 'sha256').hexdigest()}"


@dataclass(frozen=True)
class Folder:
    path: Path
    command: str
    overwrite: bool = False

    def check(self, names: Iterable[str], inputs: Iterable[Path | None] = ()) -> None:
        """Refuse now what `write` could not do, or should not."""
        nearest = next(filter(os.path.lexists, (self.path, *self.path.absolute().parents)))
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.path}: {error.strerror}. Give --out a folder of your own."
            ) from None
        existing = [self.path / name for name in names if (self.path / name).exists()]
        for path in existing:
            if path.is_dir() or any(i and i.exists() and path.samefile(i) for i in inputs):
                raise InputError(f"The results would replace {path}. Give --out another folder.")
        if not self.overwrite:
            ours = self._listed()
            for path in existing:
                if _signature(self.command, path) not in ours:
                    raise InputError(
                        f"{path} is not as tdsignal {self.command} left it, so it is kept. "
                        "Give --out another folder, or add --overwrite."
                    )

    @contextmanager
    def turn(self, names: Iterable[str]) -> Iterator[None]:
        """The time in which to `write`. The folder may have changed while the work was done."""
        try:
            with locked(self.path):
                self.check(names)
                for left_by_a_kill in self.path.glob(f"{STAGING}*"):
                    shutil.rmtree(left_by_a_kill, ignore_errors=True)
                yield
        except OSError as error:
            raise TdsignalError(
                f"Cannot write in {self.path}: {error.strerror or error}. Free some space, or "
                "close the programs that have its files open, and run again."
            ) from None

    def write(
        self, writers: Mapping[str, Callable[[Path], object]], outdated: Iterable[str] = ()
    ) -> None:
        """Have each function write its file, then remove the outdated and move them into place."""
        staging = Path(tempfile.mkdtemp(prefix=STAGING, dir=self.path))
        try:
            self._stage(staging, writers)
            for name in outdated:
                (self.path / name).unlink(missing_ok=True)
            for name in (MANIFEST, *writers):
                (staging / name).replace(self.path / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _stage(self, staging: Path, writers: Mapping[str, Callable[[Path], object]]) -> None:
        def written(name: str) -> str:
            writers[name](staging / name)
            return _signature(self.command, staging / name)

        with ThreadPoolExecutor() as pool:
            signatures = list(pool.map(written, writers))
        # Old lines stay, so that a run killed between two moves leaves only files that are listed.
        lines = self._listed()[-200:] + signatures
        (staging / MANIFEST).write_text("\n".join(lines), "utf-8")

    def _listed(self) -> list[str]:
        manifest = self.path / MANIFEST
        return manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
