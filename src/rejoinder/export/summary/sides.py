"""What a reader is told about each statement. No number is given without its doubt."""

from collections.abc import Iterator

from rejoinder.export.summary.ballots import ballots
from rejoinder.export.summary.digest import Digest, Entry, Section, counted, one_line, unmet
from rejoinder.insight.sides.checks import ENOUGH
from rejoinder.thread.statements import CAMPS, Count, Estimate, Statement


def with_sides(digest: Digest, sections: list[Section], quotes: int) -> list[Section]:
    """The sections, with one for each statement after the themes, or else one of claims to ask about.

    Participants' own votes come first, where there are any.
    """
    insight = digest.insight
    sides = [_section(digest, statement, quotes) for statement in insight.statements if statement.count]
    if not sides and insight.divisive and digest.thread.mined:
        offers = [Entry(digest.said(claim), []) for claim in insight.divisive]
        shown = [said for section in sections for entry in section.entries for said in (entry.lead, *entry.under)]
        # The advice needs one example, even if the reader has met them all.
        offers = unmet(offers, shown, len(offers)) or offers[:1]
        advice = 'To count the people for and against one of these, or a sentence of your own, add --statement "…"'
        sides = [Section("sides", "Claims that divide people", offers, [advice])]
    place = sum(section.kind == "themes" for section in sections)
    return [*ballots(digest, quotes + 2), *sections[:place], *sides, *sections[place:]]


def lines(statement: Statement) -> list[str]:
    """The statement's count in words."""
    if (count := statement.count) is None or is_unread(count):
        return [verdict(count)] if count else []
    sides = f"{amount(count, count.for_)} for, {amount(count, count.against)} against"
    return [verdict(count), f"Of {counted(count.people, 'person')}: {sides}.", basis(statement, count)]


def origin(statement: Statement) -> str | None:
    """Where a statement came from, if the reader did not give it."""
    if statement.proposed:
        return f"proposed by {one_line(statement.llm or 'an LLM')}"
    return "from the opening post" if statement.opening else None


def verdict(count: Count) -> str:
    """Which side leads, in a sentence."""
    if is_unread(count):
        return "Not counted: the model reads only English. An LLM can count it, or a person's checks."
    if not count.for_.value + count.against.value:
        return "Nobody was found to take a side on it."
    if count.leader is None and _is_exact(count.share):
        return "The sides are even."
    if count.leader is None:
        low, high = _percent(count.share.low), _percent(count.share.high)
        return f"Too uncertain to say which side leads: {low} to {high}% of those who take a side are for."
    share = count.share
    if count.leader == "against":
        share = Estimate(value=1 - share.value, low=1 - share.high, high=1 - share.low)
    value, low, high = map(_percent, (share.value, share.low, share.high))
    amount = f"{value}%" if _is_exact(share) else f"about {value}% ({low} to {high}%)"
    return f"Most are {count.leader}: {amount} of those who take a side."


def brief_verdict(count: Count) -> str:
    """The verdict for a cell of a table."""
    if is_unread(count):
        return "not counted"
    if not count.for_.value + count.against.value:
        return "no sides found"
    share = count.share
    low, high = (1 - share.high, 1 - share.low) if count.leader == "against" else (share.low, share.high)
    span = f"{_percent(low)}%" if _is_exact(share) else f"{_percent(low)} to {_percent(high)}%"
    if count.leader:
        return f"most {count.leader}: {span}"
    return "even" if _is_exact(share) else f"too uncertain: {span} for"


def amount(count: Count, people: Estimate) -> str:
    """How many are on a side. Where no side is known to lead, that is only a range."""
    if _is_exact(people):
        return f"{people.value:,.0f}"
    span = f"{people.low:,.0f} to {people.high:,.0f}"
    return f"about {people.value:,.0f} ({span})" if count.leader else span


def basis(statement: Statement, count: Count) -> str:
    """What the count rests on."""
    return " ".join(_basis(statement, count))


def is_unread(count: Count) -> bool:
    return count.rests_on != "checks" and count.leader is None and 2 * count.unread > count.people


def _basis(statement: Statement, count: Count) -> Iterator[str]:
    checks = f"a person's checks of {count.checks:,} of the {counted(count.people, 'person')}"
    yield {
        "labels": "Rests on the labels that came with the thread.",
        "checks": f"Rests on {checks}" + (", drawn at random." if count.checks < count.people else "."),
        "votes": "Rests on declared votes, and on the model for the rest.",
        "llm": f"Rests on an LLM ({one_line(statement.llm or '')}), whose accuracy was not measured.",
        "model": "Rests on the model's reading.",
    }[count.rests_on]
    if count.declared:
        against = count.declared - count.declared_for
        yield f"Votes in so many words: {count.declared_for:,} for, {against:,} against."
    if count.rests_on != "checks":
        if count.checks:
            yield f"{counted(count.checks, 'check')} so far; it takes {min(ENOUGH, count.people)} to correct it."
        if count.unread:
            yield f"It could not read {counted(count.unread, 'person')}."
    if count.unnamed:
        yield f"Each post with no author counts as a person ({count.unnamed:,})."
    if not (_is_exact(count.for_) and _is_exact(count.against)):
        yield "Ranges are meant to hold nine times in ten."


def _section(digest: Digest, statement: Statement, quotes: int) -> Section:
    heading = f"For or against: “{one_line(statement.text)}”" + (f" ({it})" if (it := origin(statement)) else "")
    sides = statement.sides
    shown = [
        Entry(digest.said(quote), [], side=camp)
        for camp in CAMPS
        for quote in [quote for quote in statement.quotes if sides.get(quote.post) == camp][:quotes]
    ]
    # Quotes from one side alone would read as if the other had nothing to say.
    unquoted = {*sides.values()} & {*CAMPS} - {entry.side for entry in shown} if shown else set()
    gaps = [f"No quote {camp} it is both clear and sure enough to show." for camp in unquoted]
    return Section("sides", heading, shown, [*lines(statement), *gaps])


def _is_exact(estimate: Estimate) -> bool:
    return estimate.low == estimate.high


def _percent(share: float) -> int:
    return round(100 * share)
