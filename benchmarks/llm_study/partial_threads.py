"""Partial threads rebuilt from labelled pairs, so that strategies which use context have some."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rejoinder import Post, Thread, read


def sample(path: Path, pairs: int) -> list[Thread]:
    """Random threads with at least two replies each, until they hold this many pairs or none is left."""
    threads = [thread for thread in _joined(read(path)) if len(thread.posts) > 2]
    random.Random(0).shuffle(threads)
    chosen = []
    while threads and pairs > 0:
        chosen.append(threads.pop())
        pairs -= len(chosen[-1].posts) - 1
    return chosen


def _joined(pairs: Iterable[Thread]) -> Iterator[Thread]:
    """Pairs of one conversation belong together where they share a post's text."""
    conversations = defaultdict(list)
    for pair in pairs:
        conversations[pair.to_dict()["group"]].append(pair)
    for members in conversations.values():
        replies = {pair.posts[1].text: pair for pair in members}
        roots = {pair.posts[0].text: pair for pair in members if pair.posts[0].text not in replies}
        for text, first in roots.items():
            posts = [Post(id="0", parent=None, text=text)]
            for parent in posts:
                for reply in (pair.posts[1] for pair in replies.values() if pair.posts[0].text == parent.text):
                    posts.append(reply.model_copy(update={"id": str(len(posts)), "parent": parent.id}))
            yield first.model_copy(update={"posts": posts})
