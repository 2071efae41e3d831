"""Following one thread in the terminal, and keeping a file up to date with it."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from rejoinder.errors import FetchError, InputError, ModelError
from rejoinder.export import file_name
from rejoinder.export.destinations import Destination
from rejoinder.export.summary.digest import counted
from rejoinder.live.changes import changes, with_own_fields, with_unfetched
from rejoinder.live.corrections import Correction, corrected, corrections_in, without_corrections
from rejoinder.live.polling import Fault, later_polls
from rejoinder.live.ticker import Ticker
from rejoinder.miner import Miner
from rejoinder.mining.labelling import given_labels
from rejoinder.sources import read
from rejoinder.sources.fetch import Poller
from rejoinder.sources.formats import hackernews
from rejoinder.thread import Thread


class Watch:
    """Mines each new state of a thread and passes it to `save`.

    If `destination` is a document, it is also the memory: a run resumes from it, and takes up a person's changes to it.
    """

    def __init__(
        self, miner: Miner, ticker: Ticker, save: Callable[[Thread], None], destination: Destination | None = None
    ) -> None:
        self._miner = miner
        self._ticker = ticker
        self._save = save
        self._destination = destination
        self._path: Path | None = None
        self._written: tuple[int, int] | None = None
        self._fetched: Thread | None = None
        self._mined: Thread | None = None
        self._corrections: list[Correction] = []
        self._is_current = False
        self._may_lack_edits = False

    def run(self, poller: Poller, interval: float | None = None, polls: int | None = None) -> None:
        """Follow the thread until interrupted. Only the first poll may fail for good, as a wrong link does."""
        first = poller.poll()
        self._path = _document_path(self._destination, first)
        self.update(first)
        if polls != 1:
            self._ticker.note(f"Watching, every {interval or poller.interval:g} s. Ctrl-C stops.")
        outcomes = islice(later_polls(poller, first, interval), polls and polls - 1)
        while self._can_go_on and (outcome := next(outcomes, None)):
            if isinstance(outcome, Fault):
                self._ticker.note(f"{outcome.error}. Trying again in {outcome.retry_in:g} s.")
                continue
            self._may_lack_edits = outcome.platform == hackernews.PLATFORM
            try:
                self.update(outcome)
            except ModelError as error:
                self._ticker.note(f"{error}. Trying again at the next poll.")

    @property
    def _can_go_on(self) -> bool:
        """False once an LLM's token cap is reached."""
        return self._mined is not None and self._miner.can_build_on(self._mined)

    def conclude(self, fetch_whole: Callable[[], Thread]) -> None:
        """A poll of Hacker News looks at only some of the old comments, so the last word is a whole fetch's."""
        if self._may_lack_edits and self._can_go_on:
            self._ticker.note("Checking every comment for edits, one last time. Ctrl-C skips this.")
            try:
                self.update(fetch_whole())
            except FetchError as error:
                self._ticker.note(f"{error}. The result is that of the last poll.")

    def update(self, fetched: Thread) -> None:
        self._take_up_file(fetched.id)
        if self._fetched:
            fetched = with_own_fields(self._fetched, with_unfetched(self._fetched, fetched))
        if self._is_current and fetched == self._fetched:
            return
        self._fetched, self._is_current = fetched, False
        given = corrected(fetched, self._corrections).thread
        with self._ticker.mining(given, changes(self._mined, given), early=not self._miner.llm) as on_post:
            self._mined = self._miner.mine(given, previous=self._mined, on_post=on_post)
        self._save(self._mined)
        self._written, self._is_current = _stamp(self._path), True
        self._ticker.show(self._mined)

    def _take_up_file(self, thread_id: str) -> None:
        if self._path is None or (stamp := _stamp(self._path)) == self._written:
            return
        self._is_current = False
        if stamp is None or not self._path.stat().st_size:
            return
        try:
            held = list(islice(read(self._path, format="document"), 2))
        except InputError as error:
            raise InputError(f"cannot resume, and will not overwrite: {error}") from None
        if [thread.id for thread in held] != [thread_id]:
            raise InputError(f"{self._path} holds something other than thread {thread_id}; name another file with -o")
        self._mined, self._fetched = held[0], given_labels(without_corrections(held[0]), ())
        self._corrections, self._written = corrections_in(held[0]), stamp
        self._ticker.note(f"Resuming from {self._path}, which has {counted(len(held[0].posts), 'post')}.")


def _document_path(destination: Destination | None, thread: Thread) -> Path | None:
    if destination is None or destination.path is None or destination.format.name not in ("json", "jsonl"):
        return None
    if destination.is_folder:
        return destination.path / file_name(thread, destination.format.name)
    return destination.path if destination.path.is_file() or not destination.path.exists() else None


def _stamp(path: Path | None) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path and path.exists() else None
