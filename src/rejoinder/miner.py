"""The whole analysis: a model's labels, an optional second opinion, and the insight that follows."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.insight import analyse
from rejoinder.mining.labelling import Labelling, given_labels, set_verdict, unchanged_posts
from rejoinder.mining.loading import load_model
from rejoinder.mining.protocols import Model, Reading, SecondOpinion, Verdict
from rejoinder.parallel import cores, ordered_map
from rejoinder.thread import Post, Provenance, Thread, Tree, check

LABELS = ("polarity", "units", "links")
LAYERS = (*LABELS, "insight")

OnPost = Callable[[Post], None]
OnError = Callable[[Thread, Exception], None]


class Miner:
    """Mines threads. One miner can serve several threads of a program at once, and they take turns.

    Args:
        model: A folder made by `rejoinder train`, or a loaded model. By default the shipped one.
        llm: A second opinion on polarity, such as `rejoinder.mining.llm.LLM`.
        keep: Layers to take from the input: polarity, units, links. Links bring their units.
        layers: Layers to produce: polarity, units, links, insight.
        device: "cpu" or "cuda".
        workers: Posts to read at once. By default one per core.
    """

    def __init__(
        self,
        model: str | Path | Model | None = None,
        *,
        llm: SecondOpinion | None = None,
        keep: Collection[str] = (),
        layers: Collection[str] = LAYERS,
        device: str = "cpu",
        workers: int | None = None,
    ) -> None:
        self.keep = _layers(keep, LABELS)
        self.layers = _layers(layers, LAYERS)
        self.model = load_model(model, device) if model is None or isinstance(model, str | Path) else model
        self.llm = llm
        self.workers = workers or cores()
        self._readers = ThreadPoolExecutor(self.workers, "rejoinder-reader")
        self._miners = ThreadPoolExecutor(self.workers + 1, "rejoinder-miner")

    @property
    def provenance(self) -> Provenance:
        """What this miner records in each thread."""
        settings = {
            "keep": self.keep or None,
            "layers": self.layers if self.layers != list(LAYERS) else None,
            "llm": self.llm and self.llm.settings,
        }
        used = {name: value for name, value in settings.items() if value is not None}
        unfinished = bool(self.llm and self.llm.exhausted)
        return Provenance(model=self.model.name, hash=self.model.hash, settings=used, unfinished=unfinished)

    def can_build_on(self, previous: Thread) -> bool:
        """Whether an earlier result's labels are those that this miner would give."""
        return previous.mined is not None and previous.mined == self.provenance and not previous.mined.unfinished

    def mine(self, thread: Thread, *, previous: Thread | None = None, on_post: OnPost | None = None) -> Thread:
        """Return a mined copy of the thread.

        Args:
            previous: This miner's result for an earlier state of the thread. Only what changed is mined again.
            on_post: Called with each post, in reading order, once the model has labelled it.
        """
        if not isinstance(thread, Thread):
            raise TypeError(f"this takes a Thread, not a {type(thread).__name__}; loop over `rejoinder.read(source)`")
        predict = [layer for layer in self.layers if layer not in self.keep]
        mined = self._label(check(given_labels(thread, self.keep)), predict, previous, on_post)
        mined.mined = self.provenance
        return analyse(mined) if "insight" in self.layers else mined

    def pipe(
        self, threads: Iterable[Thread], *, on_post: OnPost | None = None, on_error: OnError | None = None
    ) -> Iterator[Thread]:
        """Mine a stream of threads, in order, keeping every core busy however small they are.

        Args:
            on_error: Called, in order, with each thread that fails and its error. The stream goes on without it.
        """

        def attempt(thread: Thread) -> tuple[Thread, Exception | None]:
            try:
                return self.mine(thread, on_post=on_post), None
            except Exception as error:
                return thread, error

        with closing(ordered_map(self._miners, attempt, threads, self.workers + 2)) as results:
            for thread, error in results:
                if error is None:
                    yield thread
                elif on_error:
                    on_error(thread, error)
                else:
                    raise error

    def judge(self, pairs: Iterable[tuple[str, str]]) -> list[Verdict]:
        """The polarity of each (parent, reply) pair of texts."""

        def judge_pair(pair: tuple[str, str]) -> Verdict:
            if isinstance(pair, str):
                raise TypeError("this takes a list of (parent, reply) pairs; put a single pair in a list")
            above, below = pair
            posts = [Post(id="parent", parent=None, text=above), Post(id="reply", parent="parent", text=below)]
            given = check(given_labels(Thread(id="pair", posts=posts), ()))
            reply = self._label(given, ["polarity"], None, None).posts[1]
            return Verdict(reply.polarity, reply.scores, reply.by, reply.unjudged)

        return list(ordered_map(self._miners, judge_pair, pairs, self.workers + 2))

    def _label(self, given: Thread, predict: list[str], previous: Thread | None, on_post: OnPost | None) -> Thread:
        labelling = Labelling(given, predict, self.model)
        tree = labelling.tree
        same: set[str] = set()
        if previous and self.can_build_on(previous):
            earlier = Tree(previous)

            def keeps_units(post: Post) -> bool:
                reading = self.model.read(tree, post) if labelling.wants_reading(post) else None
                return labelling.units_of(post, reading) == earlier.units_in[post.id]

            same = unchanged_posts(tree, Tree(given_labels(previous, self.keep)), self.model.reach, keeps_units)
        changed = [post for post in tree.walk() if post.id not in same]

        def read(post: Post) -> Reading:
            return self.model.read(tree, post)

        readings = ordered_map(self._readers, read, filter(labelling.wants_reading, changed), 3 * self.workers)
        for post in tree.walk():
            if post.id in same:
                labelling.copy(post, earlier)
            else:
                labelling.label(post, next(readings) if labelling.wants_reading(post) else None)
            if on_post:
                on_post(post)
        if self.llm and (replies := [post for post in changed if labelling.can_reconsider(post)]):
            for reply, verdict in self.llm.reconsider(tree, replies).items():
                set_verdict(tree.posts[reply], verdict)
        return labelling.finish()


def mine(thread: Thread) -> Thread:
    """Return a copy of the thread, mined with the shipped model."""
    return _default_miner().mine(thread)


@cache
def _default_miner() -> Miner:
    return Miner()


def _layers(names: Collection[str], known: tuple[str, ...]) -> list[str]:
    chosen = {name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)} - {""}
    if unknown := chosen - set(known):
        raise InputError(f"{min(unknown)!r} is not a layer; choose from {', '.join(known)}")
    if "links" in chosen:
        chosen.add("units")
    return [name for name in known if name in chosen]
