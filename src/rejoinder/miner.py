"""The whole analysis: a model's labels, an optional second opinion, and the insight that follows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import cast

from rejoinder.errors import InputError
from rejoinder.insight import analyse
from rejoinder.insight.close_reading import read_closely
from rejoinder.insight.sides import opening_position
from rejoinder.mining.labelling import Labelling, given_labels, set_verdict, unchanged_posts
from rejoinder.mining.loading import load_model
from rejoinder.mining.protocols import Model, Reading, SecondOpinion, SideReader, Verdict
from rejoinder.mining.replies import with_parents
from rejoinder.mining.siding import Siding, asked, distinct, is_persons, stored
from rejoinder.mining.thread_stages import ThreadReader
from rejoinder.parallel import cores, ordered_map
from rejoinder.thread import Post, Provenance, Thread, Tree, check
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import Statement

LABELS = ("polarity", "units", "links")
LAYERS = (*LABELS, "insight")
KEEPABLE = (*LABELS, "statements")

Statements = str | Iterable[str | Statement]
OnPost = Callable[[Post], None]
OnError = Callable[[Thread, Exception], None]


class Miner:
    """Mines threads. One miner can serve several threads of a program at once, and they take turns.

    Args:
        model: A folder made by `rejoinder train`, or a loaded model. By default the shipped one.
        llm: A second opinion on polarity, such as `rejoinder.mining.llm.LLM`, which can also read the whole thread.
        statements: Sentences to count the people for and against. By default the opening post's position, if any.
        keep: Layers to take from the input: polarity, units, links, statements. Links bring their units. Of a
            statement only the text is taken, unless a person gave its sides.
        layers: Layers to produce: polarity, units, links, insight.
        device: "cpu" or "cuda".
        workers: Posts to read at once. By default one per core.
    """

    def __init__(
        self,
        model: str | Path | Model | None = None,
        *,
        llm: SecondOpinion | None = None,
        statements: Statements = (),
        keep: Collection[str] = (),
        layers: Collection[str] = LAYERS,
        device: str = "cpu",
        workers: int | None = None,
    ) -> None:
        self.keep = _layers(keep, KEEPABLE)
        self.layers = _layers(layers, LAYERS)
        self.statements = asked(statements)
        self._check_can_count(self.statements or "statements" in self.keep)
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

    def mine(
        self,
        thread: Thread,
        *,
        statements: Statements = (),
        previous: Thread | None = None,
        on_post: OnPost | None = None,
    ) -> Thread:
        """Return a mined copy of the thread.

        Args:
            statements: More of them, for this thread alone.
            previous: This miner's result for an earlier state of the thread. Only what changed is mined again.
            on_post: Called with each post, in reading order, once the model has labelled it.
        """
        if not isinstance(thread, Thread):
            raise TypeError(f"this takes a Thread, not a {type(thread).__name__}; loop over `rejoinder.read(source)`")
        predict = [layer for layer in self.layers if layer not in self.keep]
        given = with_parents(check(given_labels(thread, self.keep)))
        chosen = self._statements(Tree(given), stored(thread), asked(statements))
        mined = self._label(given, predict, previous, on_post, chosen)
        if "insight" in self.layers:
            mined = analyse(mined, previous=previous)
            if isinstance(self.llm, ThreadReader):
                mined = read_closely(mined, self.llm)
        mined.mined = self.provenance
        return mined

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

    def _check_can_count(self, wanted: object) -> None:
        if wanted and "insight" not in self.layers:
            raise InputError("sides on a statement are part of the layer 'insight'; add that to the layers")

    def _statements(self, tree: Tree, held: list[Statement], more: list[Statement]) -> list[Statement]:
        self._check_can_count(more)
        chosen = [*self.statements, *more, *(held if "statements" in self.keep else ())]
        opening = opening_position(tree)
        # A model that reads no sides should not have to wait for another one unasked.
        if opening and not chosen and "insight" in self.layers and isinstance(self.model, SideReader):
            chosen = [Statement(text=opening)]
        every = distinct([*chosen, *filter(is_persons, held)])
        return [statement.model_copy(update={"opening": statement.text == opening}) for statement in every]

    @cached_property
    def _side_reader(self) -> SideReader:
        return self.model if isinstance(self.model, SideReader) else cast(SideReader, load_model())

    def _label(
        self,
        given: Thread,
        predict: list[str],
        previous: Thread | None,
        on_post: OnPost | None,
        statements: Sequence[Statement] = (),
    ) -> Thread:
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

        siding = Siding(tree, statements, self._side_reader, stored(previous), same) if statements else None
        to_read = {post.id for post in changed if labelling.wants_reading(post)}
        to_visit = to_read | {post.id for post in given.posts if siding and siding.wants(post)}

        def visit(post: Post) -> Reading | None:
            reading = self.model.read(tree, post) if post.id in to_read else None
            if siding:
                siding.read(post)
            return reading

        visits = ordered_map(self._readers, visit, (it for it in tree.walk() if it.id in to_visit), 3 * self.workers)
        for post in tree.walk():
            reading = next(visits) if post.id in to_visit else None
            if post.id in same:
                labelling.copy(post, earlier)
            else:
                labelling.label(post, reading)
            if on_post:
                on_post(post)
        if self.llm and (replies := [post for post in changed if labelling.can_reconsider(post)]):
            for reply, verdict in self.llm.reconsider(tree, replies).items():
                set_verdict(tree.posts[reply], verdict)
        mined = labelling.finish()
        mined.insight = Insight(statements=siding.finish()) if siding else None
        return mined


def mine(thread: Thread, *, statements: Statements = ()) -> Thread:
    """Return a copy of the thread, mined with the shipped model."""
    return _default_miner().mine(thread, statements=statements)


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
