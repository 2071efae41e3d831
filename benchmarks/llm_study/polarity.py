"""PolArg's table and the cascade's threshold, from recorded answers."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.llm_study.partial_threads import sample
from benchmarks.llm_study.recording import Recording, any_labels
from rejoinder import Post, Thread, Tree, read
from rejoinder.evaluation import blind
from rejoinder.mining.llm import LLM, Usage
from rejoinder.mining.llm.pairs import pairs_in
from rejoinder.mining.protocols import Verdict

SAMPLED = ("reddit", "x", "wikitalk")
# Dev has fewer pairs that share a post, so all of them are taken.
PAIRS_EACH = {"dev": 100, "test": 67}
DANISH = ("reddit-8agt1s", "reddit-b2xrgd", "reddit-8k6lcb")


def pairs(data: Path, split: str) -> list[Thread]:
    files = (data / "polarity" / f"{name}.{split}.jsonl.gz" for name in SAMPLED)
    return [thread for path in files for thread in sample(path, PAIRS_EACH[split])]


def danish(data: Path) -> list[Thread]:
    return [thread for thread in read(data / "languages" / "danish.dev.jsonl.gz") if thread.id in DANISH]


def replies_in(tree: Tree) -> list[Post]:
    return [post for post in tree.walk() if (above := tree.parent(post)) and above.text.strip() and post.text.strip()]


def answered(gold: Sequence[Thread], strategy: str, recording: Recording) -> tuple[list[dict[str, Verdict]], Usage]:
    """Each thread's verdicts by post id. The cascade is asked about every reply, so that any threshold can be tried."""
    with recording.served(any_labels) as url:
        llm = LLM("recorded", base_url=url, strategy=strategy, cache=False, parallel=1)
        verdicts = []
        for tree in (Tree(blind(thread)) for thread in gold):
            replies = replies_in(tree)
            asked = list(pairs_in(tree, replies, with_context=strategy == "contextualized"))
            verdicts.append({reply.id: verdict for reply, verdict in zip(replies, llm.ask(asked), strict=True)})
    return verdicts, llm.usage
