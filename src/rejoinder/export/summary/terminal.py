"""The summary that the terminal shows."""

from collections.abc import Iterable, Iterator
from heapq import heappush, heappushpop

from rich.console import Console
from rich.style import Style
from rich.text import Text

from rejoinder.export.summary.ascii_text import encodable
from rejoinder.export.summary.caveats import Caveats
from rejoinder.export.summary.digest import Counts, Digest, Entry, Lengths, Said, counted
from rejoinder.export.summary.overview import Written, written
from rejoinder.export.summary.side_by_side import side_by_side
from rejoinder.export.summary.sides import with_sides
from rejoinder.thread import Thread

LENGTHS = Lengths(key_points=5, premises=1, contested=2, unanswered=0, concessions=2)
LISTED_THREADS = 30
MAX_WIDTH = 110

# Blue and yellow stay apart for readers who cannot tell red from green, and a word always goes with the colour.
_COLOURS = {"support": "blue", "for": "blue", "attack": "yellow", "against": "yellow", None: "dim"}
_INDENT = 4


class Summary:
    """Takes threads as they pass, and keeps only the largest few, so that any number of them fit on a screen."""

    def __init__(self) -> None:
        self.threads = 0
        self._counts = Counts()
        self._caveats = Caveats()
        self._largest: list[tuple[int, int, Thread]] = []

    def add(self, thread: Thread) -> Thread:
        self.threads += 1
        self._counts.add(thread)
        self._caveats.add(thread)
        keep = heappush if len(self._largest) < LISTED_THREADS else heappushpop
        keep(self._largest, (len(thread.posts), -self.threads, thread))
        return thread

    def show(self, console: Console | None = None) -> None:
        """Print one thread in full, or several side by side."""
        console = console or Console()
        digests = [Digest(thread) for _, _, thread in sorted(self._largest, reverse=True)]
        paragraphs = _one(digests[0], self._caveats) if self.threads == 1 else self._totals(len(digests))
        width = min(max(console.width, 30), MAX_WIDTH)
        lines = Text("\n").join(line for lead, body in paragraphs for line in _hanging(console, lead, body, width))
        console.print(lines, soft_wrap=True)
        if self.threads > 1:
            console.print(side_by_side(digests, console.encoding, width), width=width)

    def _totals(self, listed: int) -> Iterator["_Paragraph"]:
        yield _line(counted(self.threads, "thread"), "bold")
        yield from _counts(self._counts.facts(), self._caveats)
        if self.threads > listed:
            yield _line(f"These are the {listed} largest. For a row on each, add -o threads.csv --table threads")
        yield _line("")


def show(threads: Iterable[Thread], console: Console | None = None) -> None:
    """Print the summary of the threads."""
    summary = Summary()
    for thread in threads:
        summary.add(thread)
    summary.show(console)


# What opens the first line, and the text that wraps beside it.
_Paragraph = tuple[Text, Text]


def _one(digest: Digest, caveats: Caveats) -> Iterator[_Paragraph]:
    yield _line(digest.title, Style(bold=True, link=digest.url))
    yield from _counts(digest.facts, caveats)
    if overview := written(digest):
        yield from _overview(overview)
    for _, heading, entries, lines in with_sides(digest, digest.sections(LENGTHS), quotes=1):
        yield from (_line(""), _line(heading, "bold underline"), *map(_line, lines))
        for number, entry in enumerate(entries, 1):
            yield _line("")
            yield from _entry(number, entry)


def _overview(overview: Written) -> Iterator[_Paragraph]:
    prose = Text()
    for sentence in overview.sentences:
        prose.append(f"{sentence.text} ")
        for citation in sentence.citations:
            prose.append(f"[{citation.number}]", Style(dim=True, link=citation.url))
        prose.append(" ")
    sources = (Text(f"[{it.number}] {it.name}", Style(dim=True, link=it.url)) for it in overview.sources)
    yield from (_line(""), _line("Overview", "bold underline"), _line(overview.credit, "dim"), _line(""))
    yield from ((Text(), prose), _line(""), (Text(), Text(" ").join(sources)))


def _counts(facts: list[str], caveats: Caveats) -> Iterator[_Paragraph]:
    yield from (_line(fact, "dim") for fact in facts)
    yield from (_line(caveat, "yellow") for caveat in caveats.sentences())


def _entry(number: int, entry: Entry) -> Iterator[_Paragraph]:
    side = Text.assemble((f"{entry.side.upper()} ", f"bold {_COLOURS[entry.side]}")) if entry.side else Text()
    if entry.name:
        yield _numbered(number), Text.assemble((entry.name, "bold"), (f"  {entry.note}", "dim"))
        yield Text(" " * _INDENT), _quoted(entry.lead)
    else:
        yield _numbered(number), side + _quoted(entry.lead, "bold")
        if entry.note:
            yield Text(" " * _INDENT), Text(entry.note, "dim")
    for said in entry.under:
        yield Text.assemble(" " * _INDENT, (f"{said.label:<9}", _COLOURS[said.tone])), _quoted(said)


def _quoted(said: Said, style: str = "") -> Text:
    author = (f" — {said.author}" if said.author else "", "dim")
    return Text.assemble((f"“{said.text}”", style), author, style=Style(link=said.url))


def _numbered(number: int) -> Text:
    return Text(f"{number}. ".rjust(_INDENT))


def _line(text: str, style: str | Style = "") -> _Paragraph:
    return Text(), Text(text, style)


def _hanging(console: Console, lead: Text, body: Text, width: int) -> Iterator[Text]:
    for place, line in enumerate(encodable(body, console.encoding).wrap(console, width - lead.cell_len)):
        line.rstrip()
        yield Text.assemble(" " * lead.cell_len if place else lead, line)
