"""The summary as Markdown, to paste into notes or an article."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from rejoinder.export.summary.caveats import caveats
from rejoinder.export.summary.digest import Digest, Entry, Lengths, Said
from rejoinder.export.summary.overview import Written, written
from rejoinder.export.summary.sides import with_sides
from rejoinder.thread import Thread

LENGTHS = Lengths(key_points=10, premises=2, contested=5, unanswered=3, concessions=10)

# CommonMark's inline markup, and what GitHub adds: tables, strikethrough, mathematics, mentions, emoji and bare links.
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$@]|:(?=\S)|(?<=\bwww)\.")
# What would make a list of a paragraph that opens with it.
_BLOCK_MARK = re.compile(r"\A(?:\d+(?=[.)] )|(?=[-+] ))")


def render(threads: Iterable[Thread]) -> str:
    """Each thread under a heading of its own."""
    return "\n".join("\n\n".join(_blocks(Digest(thread))) + "\n" for thread in threads)


def _blocks(digest: Digest) -> Iterator[str]:
    yield f"# {_link(_escaped(digest.title), digest.url)}"
    cautions = (f"**{_escaped(caution)}**" for caution in caveats(digest.thread))
    yield "\n".join(f"- {line}" for line in [*digest.facts, *cautions])
    if overview := written(digest):
        yield from _overview(overview)
    for _, heading, entries, lines in with_sides(digest, digest.sections(LENGTHS), quotes=2):
        yield f"## {_escaped(heading)}"
        yield from map(_escaped, lines)
        yield from (_entry(number, entry) for number, entry in enumerate(entries, 1))
    yield "*Rejoinder chose and labelled these quotes. Read each in its thread before you cite it.*"


def _overview(overview: Written) -> Iterator[str]:
    yield from ("## Overview", f"*{_escaped(overview.credit)}*")
    prose = " ".join(
        f"{_escaped(sentence.text)} " + "".join(_link(f"\\[{it.number}\\]", it.url) for it in sentence.citations)
        for sentence in overview.sentences
    )
    yield _BLOCK_MARK.sub(r"\g<0>\\", prose, count=1)
    yield "Sources: " + ", ".join(f"\\[{it.number}\\] {_link(_escaped(it.name), it.url)}" for it in overview.sources)


def _entry(number: int, entry: Entry) -> str:
    marker = f"{number}. "
    side = f"**{entry.side.capitalize()}:** " if entry.side else ""
    note = f" *({entry.note})*" if entry.note else ""
    under = (f"{' ' * len(marker)}- {said.label.capitalize()}: {_quoted(said)}" for said in entry.under)
    if entry.name:
        quote = f"{' ' * len(marker)}- {_quoted(entry.lead)}"
        return "\n".join([f"{marker}**{_escaped(entry.name)}**{note}", quote, *under])
    return "\n".join([f"{marker}{side}{_quoted(entry.lead)}{note}", *under])


def _quoted(said: Said) -> str:
    source = _escaped(said.author) if said.author else "source" if said.url else ""
    return f"“{_escaped(said.text)}”" + (f" — {_link(source, said.url)}" if source else "")


def _link(label: str, url: str | None) -> str:
    return f"[{label}]({escape(url)})" if url else label


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
