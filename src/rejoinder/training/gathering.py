"""Reading the sources that `rejoinder train` is given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rejoinder.errors import InputError
from rejoinder.evaluation.truth import (
    blind,
    given_statements,
    group_of,
    has_structure,
    has_truth,
    true_replies,
    why_no_labels,
)
from rejoinder.mining.loading import MANIFEST
from rejoinder.sources import read
from rejoinder.thread import Thread, parse
from rejoinder.training.job import Corpora, Job

LABELS_SUFFIX = ".labels.jsonl"
"""Marks documents whose posts have only ids and labels, because their text is not ours to publish."""


def gather(
    train: Sequence[str],
    dev: Sequence[str],
    unlabelled: Sequence[str],
    *,
    out: Path,
    hold_out: Sequence[str] = (),
    **settings: Any,
) -> Job:
    job = Job(out, {}, unlabelled={source: list(read(source)) for source in unlabelled}, **settings)
    if out.is_dir() and any(out.iterdir()) and not (job.checkpoints.is_dir() or (out / MANIFEST).exists()):
        raise InputError(f"{out} holds other files; name a new or empty folder")
    texts = {thread.id: thread for corpus in job.unlabelled.values() for thread in corpus}
    job.train.update(_labelled(train, texts))
    job.dev.update(_labelled(dev, texts))
    held_out = frozenset(group_of(thread) for source in hold_out for thread in _threads(source, texts))
    return replace(job, held_out=held_out)


def _threads(source: str, texts: dict[str, Thread]) -> list[Thread]:
    if source.endswith(LABELS_SUFFIX):
        return with_text(source, texts)
    threads = list(read(source))
    texts.update({thread.id: blind(thread) for thread in threads if thread.id not in texts})
    return threads


def _labelled(sources: Sequence[str], texts: dict[str, Thread]) -> Corpora:
    corpora = {}
    for source in sources:
        threads = _threads(source, texts)
        corpora[source] = [thread for thread in threads if has_truth(thread) or given_statements(thread)]
        if not corpora[source]:
            raise InputError(f"{source} {why_no_labels(threads)}, or use --unlabelled")
        if not any(map(_has_labelled_text, corpora[source])):
            raise InputError(f"the labelled replies in {source} have no text; add it, or name another source")
    return corpora


def _has_labelled_text(thread: Thread) -> bool:
    return bool(
        has_structure(thread) or given_statements(thread) or any(it.text.strip() for it in true_replies(thread))
    )


def with_text(source: str, threads: Mapping[str, Thread]) -> list[Thread]:
    """The threads of a labels file. One that lists no posts has them all."""
    joined = []
    for number, line in enumerate(Path(source).read_bytes().splitlines(), 1):
        try:
            labels = json.loads(line)
            thread = threads[labels["id"]].to_dict()
            posts = {post["id"]: post for post in thread["posts"]}
            listed = [posts[post["id"]] | post for post in labels.get("posts", thread["posts"])]
            joined.append(parse(thread | labels | {"posts": listed}))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{source}, line {number}: its text is missing; name it with --unlabelled") from None
    return joined
