"""The output folder: who may write to it, and how a step's result gets there whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout

from rejoinder.corpus.ledger import REJECTS, Ledger, Reject
from rejoinder.errors import InputError
from rejoinder.sources.formats.corpus_folder import MANIFEST, VERSION, claims_folder, read_manifest

Recipe = dict[str, dict[str, Any]]
"""Everything that decides the content of a corpus, by topic."""

_LOCK = ".rejoinder-lock"
_WORK = ".rejoinder-work"


class Folder:
    """A step, such as "shard-12", is done once its ledger is stored, which comes after all its other files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / _WORK
        self.manifest: dict[str, Any] = {}
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; name a new folder")
        if claims_folder(path):
            read_manifest(path)
        elif path.is_dir() and {file.name for file in path.iterdir()} - {_LOCK, _WORK}:
            raise InputError(f"{path} holds other files; name a new or empty folder")

    @contextmanager
    def locked(self, recipe: Recipe, files: list[str]) -> Iterator[Self]:
        """Begin a corpus, or go on with one that has the same recipe."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is writing to {self.path}; wait for it, or name another folder") from None
        with lock:
            if claims_folder(self.path):
                self.manifest = read_manifest(self.path)
                self._check(json.loads(json.dumps(recipe)))
            else:
                self.clear_work()
                self._record(version=VERSION, files=files, recipe=recipe, finished=False, shards=None, ledger=None)
            yield self

    @contextmanager
    def writing(self, path: Path) -> Iterator[IO[bytes]]:
        """Yield a file that appears at `path` once it is safely on disk.

        The draft is kept away from the tables, where one left by a killed run would be read as more rows.
        """
        draft = self.work / f"draft-{path.name}"
        draft.parent.mkdir(exist_ok=True)
        with draft.open("wb") as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        path.parent.mkdir(exist_ok=True)
        draft.replace(path)

    def write(self, path: Path, content: bytes) -> None:
        with self.writing(path) as out:
            out.write(content)

    def file(self, step: str, extension: str) -> Path:
        return self.work / f"{step}.{extension}"

    def is_done(self, step: str) -> bool:
        return self.file(step, "done").exists()

    def finish_step(self, step: str, ledger: Ledger, rejects: Sequence[Reject] = ()) -> None:
        if rejects:
            ledger.rejects += len(rejects)
            self.write(self.file(step, "rejects"), b"".join(reject.to_line() for reject in rejects))
        self.write(self.file(step, "done"), ledger.model_dump_json().encode())

    def total(self, steps: Iterable[str]) -> Ledger:
        total = Ledger()
        for step in steps:
            total.add(Ledger.model_validate_json(self.file(step, "done").read_bytes()))
        return total

    def rejects(self, steps: Iterable[str]) -> Iterator[bytes]:
        for step in steps:
            if (file := self.file(step, "rejects")).exists():
                with file.open("rb") as lines:
                    yield from lines

    def finish(self, steps: list[str], shards: int) -> None:
        with self.writing(self.path / REJECTS) as out:
            out.writelines(self.rejects(steps))
        self._record(finished=True, shards=shards, ledger=self.total(steps).model_dump())

    def abandon(self, tables: Iterable[Path]) -> None:
        """Remove a corpus that came out empty, so that the folder can be used for the next try."""
        tables = list(tables)
        self.clear_work()
        for file in tables:
            file.unlink(missing_ok=True)
        for table in {file.parent for file in tables}:
            if not any(table.iterdir()):
                table.rmdir()
        (self.path / MANIFEST).unlink()

    def clear_work(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)

    def _record(self, **changes: Any) -> None:
        self.manifest |= changes
        self.write(self.path / MANIFEST, json.dumps(self.manifest, indent=1).encode() + b"\n")

    def _check(self, recipe: Recipe) -> None:
        for topic, now in recipe.items():
            before = self.manifest["recipe"].get(topic, {})
            if changed := sorted(name for name in now.keys() | before.keys() if now.get(name) != before.get(name)):
                raise InputError(
                    f"{self.path} was made with other {topic} ({', '.join(changed).replace('_', '-')}); "
                    f"name a new folder, or repeat the run that its {MANIFEST} describes"
                )
