"""What `rejoinder train` hands to a recipe."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rejoinder.thread import Thread

Corpora = dict[str, list[Thread]]
"""Threads by the name of their source."""


@dataclass(frozen=True)
class Job:
    """Labels that fail `is_truth` are predictions, and are not learned from. None means the recipe's own default."""

    out: Path
    train: Corpora
    dev: Corpora = field(default_factory=dict)
    unlabelled: Corpora = field(default_factory=dict)
    base: str | None = None
    teacher: str | None = None
    adapter: Path | None = None
    rst: Path | None = None
    epochs: float | None = None
    device: str | None = None
    held_out: frozenset[str] = frozenset()
    """Groups that must not be read even without their labels."""

    @property
    def checkpoints(self) -> Path:
        """Where a recipe keeps what lets a rerun go on from where it stopped."""
        return self.out / "checkpoints"

    def checkpoint(self, name: str, *settings: object) -> Path:
        """The path of a checkpoint, named after all that it depends on, so that no other run resumes it."""
        inputs = hashlib.sha256(
            repr((self._data_hash, self.base, self.teacher, self.adapter, sorted(self.held_out), settings)).encode()
        ).hexdigest()
        return self.checkpoints / name.replace(".", f"-{inputs[:8]}.")

    @cached_property
    def _data_hash(self) -> str:
        digest = hashlib.sha256()
        for corpora in (self.train, self.dev, self.unlabelled):
            for corpus in corpora.values():
                digest.update(b"\n".join(thread.to_json() for thread in corpus) + b"\n\n")
            digest.update(b"\n")
        return digest.hexdigest()
