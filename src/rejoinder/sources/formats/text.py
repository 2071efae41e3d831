"""Prose, as a thread of one post."""

from collections.abc import Iterator

from rejoinder.errors import InputError
from rejoinder.sources.assembly import told_apart
from rejoinder.sources.markup import plain_text
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread import Post, Thread, check


def claims(source: Input) -> bool:
    return source.suffix == ".txt" and not source.is_json


def read(source: Input) -> Iterator[Thread]:
    text = plain_text(source.text())
    if "\0" in text:
        raise InputError("this is binary data, not text; save the text as UTF-8")
    yield told_apart(check(Thread(id=source.stem, posts=[Post(id="1", parent=None, text=text)])))
