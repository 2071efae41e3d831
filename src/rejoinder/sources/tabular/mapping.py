"""Which column of a table means what. Names propose, and the cells decide."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.columns import (
    COMMENT,
    MESSAGE,
    OPENING,
    PAGE,
    REPLY,
    is_question,
    names_text_alone,
    plain,
    senses,
)
from rejoinder.sources.plumbing.rows import is_export
from rejoinder.sources.tabular import cells
from rejoinder.sources.tabular.hidden_links import REPLY_KINDS, is_in_reading_order, is_path, points_back, separator_in
from rejoinder.sources.tabular.table import Table

NONE = "none"
"""Given as a column's name, it says that there is no such column."""

_OF_FORMS = re.compile(r"respondent|responseid|completiontime|emailaddress|recordeddate")
_ANSWERS = re.compile(r"answer|response|feedback|review|opinion|idea|suggestion")

Value = TypeVar("Value")


class Columns:
    """The mapping of one table.

    `own` gives the columns for each meaning of a row's own post; the first that is filled counts. `opening` gives those
    that repeat, on each row, the post that was commented on. `questions` are the free-text columns of a survey.
    """

    def __init__(self, table: Table, given: Mapping[str, str], *, by_content: bool) -> None:
        self.table = table
        self.own: dict[str, list[str]] = {}
        self.opening: dict[str, str] = {}
        self.questions: list[str] = []
        self.separator = ""
        """What joins a parent's id to the rest of its reply's, where the parent is inside the id."""
        self.given = self._named(given)
        filled = (name for name in table.names if table.sample(name) or plain(name) in ("text", "selftext"))
        self._free = {name: None for name in filled if name not in self.given.values()}
        self.own = {meaning: [name] for meaning, name in self.given.items() if name}
        if is_export(table.names) and self._free.pop("parent_by", "") is None:
            self.own["parent_by"] = ["parent_by"]
        self._find_text(by_content)
        if "text" in self.own or self.questions or any(map(self._candidates, ("title", "id", "url"))):
            self._find_links()
            self._find_thread()
            self._find_opening()
            self._find_attributes()
            self._find_hidden_links()

    def first(self, meaning: str) -> str:
        return self.own[meaning][0] if meaning in self.own else ""

    def values(self, meaning: str) -> list[str]:
        """Each row's value for a meaning."""
        return self.table.first_filled(self.own.get(meaning, []))

    def subject(self, meaning: str, sense: str = "") -> str:
        """Whose the column is by its name, such as "comment" or "post"."""
        found = senses(self.first(meaning)).get(sense or meaning)
        return found.subject if found else ""

    @property
    def left(self) -> list[str]:
        """The columns that hold something and are not read, prose first."""
        names = [name for name in self._free if self.table.sample(name) and not self._is_index(name)]
        return [*sorted(names, key=lambda name: not self.table.is_prose(name)), *self.table.unread]

    def _is_index(self, name: str) -> bool:
        return name in ("column 1", "Unnamed: 0") and not self.table.has_words(name)

    @property
    def has_links(self) -> bool:
        return bool(self.separator or self.own.keys() & {"parent", "path", "depth"})

    @property
    def are_answers(self) -> bool:
        """Whether the rows were written apart, as to a survey, and so answer nothing but the question."""
        return bool(self.questions or self._is_form() or _ANSWERS.search(plain(self.first("text"))))

    def _is_form(self) -> bool:
        return any(_OF_FORMS.search(plain(name)) for name in self.table.names)

    @cached_property
    def threads(self) -> list[str]:
        """Each row's thread, as a key that other tables share."""
        names = [""] * len(self.table.rows) if self._each_row_opens() else self.values("thread")
        keys = {name: cells.page_of(name) if "/" in name else cells.bare(cells.key(name)) for name in set(names)}
        return [keys[name] for name in names]

    def _named(self, given: Mapping[str, str]) -> dict[str, str]:
        """The given names that this table has, as it spells them."""
        spelled = {plain(name): name for name in reversed(self.table.names)} | {NONE: ""}
        found = {meaning: n if n in self.table.names else spelled.get(plain(n)) for meaning, n in given.items()}
        return {meaning: name for meaning, name in found.items() if name is not None}

    def _candidates(self, meaning: str, among: Iterable[str] | None = None) -> list[str]:
        """The free columns whose names can have this meaning: those named like the text first, the opening's last."""
        own = self.subject("text")

        def order(name: str) -> tuple[int, int]:
            subject, rank = senses(name)[meaning]
            if subject and (subject == own or subject in COMMENT):
                return -(subject == own), rank
            return 1 if not subject or subject in MESSAGE else 3 if subject in REPLY else 2, rank

        return sorted((name for name in among or self._free if meaning in senses(name)), key=order)

    def _is_openings(self, name: str, meaning: str) -> bool:
        subject = senses(name)[meaning].subject
        return subject in OPENING and subject != self.subject("text")

    def _take(self, meaning: str, names: list[str]) -> None:
        """Take the first column, and with it those that are filled only where it is not."""
        if meaning in self.given or not names:
            return
        self.own[meaning] = taken = [names[0]]
        taken.extend(name for name in names[1:] if all(self.table.are_exclusive(name, other) for other in taken))
        for name in taken:
            self._free.pop(name, None)
        twin = next((name for name in self._free if plain(name) in (plain(names[0]), plain(names[0]) + "2")), "")
        is_twin = twin and (twin.endswith(" (2)") or not twin.endswith("2"))
        if meaning in ("text", "parent") and is_twin and self.table.column(twin) != self.table.column(names[0]):
            raise InputError(f"two columns are called {names[0]!r}; rename or remove one")

    def _find_text(self, by_content: bool) -> None:
        table = self.table
        if "text" in self.given:
            self.questions = [name for name in self.own.get("text", ()) if is_question(name)]
            return
        named = self._named_texts()
        is_certain = bool(named) and names_text_alone(named[0])
        prose = [name for name in self._free if not senses(name) and table.is_prose(name)] if by_content else []
        asked = [name for name in prose if is_question(name)]
        if asked and not is_certain and not any("parent" in senses(name) for name in table.names):
            self.questions = [name for name in table.names if name in asked or (name in named and table.is_prose(name))]
        elif named and not (prose and self._is_doubtful(named[0])):
            self._take("text", named)
            # Such as the short text, for rows that have no full text.
            spare = [name for name in named[1:2] if names_text_alone(name) and name in self._free]
            is_needed = table.first_filled(named[:1] + spare) != table.column(named[0])
            if is_certain and is_needed and senses(spare[0])["text"].subject == self.subject("text"):
                self.own["text"] += spare
        elif by_content and not self._has_titled_posts():
            worded = [name for name in self._free if table.has_words(name) and not senses(name)]
            prose = prose or [name for name in worded if is_question(name) or len(table.names) == 1]
            best = sorted(prose, key=lambda name: -sum(map(len, set(table.column(name)))))[:1]
            is_form = self._is_form() or (len(prose) > 1 and plain(table.names[0]) == "timestamp")
            self.questions = prose if is_form else [name for name in best if is_question(name)]
            self._take("text", [] if self.questions else best)
        for name in self.questions:
            del self._free[name]

    def _named_texts(self) -> list[str]:
        """The columns whose names and cells suit the text, likeliest first."""
        table = self.table
        named = [name for name in self._candidates("text") if self._can_be_text(name)]
        distinct = {name: len(set(table.column(name)) - {""}) for name in named}
        most = max((distinct[name] for name in named if table.is_prose(name)), default=0)

        def order(name: str) -> tuple[bool, ...]:
            # A column called `comment` beside one called `text` is somebody's note, unless the text is repeated.
            is_note = plain(name) in ("comment", "comments") and any(
                plain(other) in ("text", "body") and distinct[other] >= distinct[name] for other in named
            )
            return self._is_doubtful(name), self._is_openings(name, "text"), distinct[name] < most / 9, is_note

        named = sorted(named, key=order)
        twins = [name for name in named[1:] if table.column(name) == table.column(named[0])]
        return [name for name in twins if self._is_openings(name, "text")][:1] + named

    def _is_doubtful(self, name: str) -> bool:
        """Whether it may be something else than text, as `status` or `remarks` may."""
        is_sure = names_text_alone(name) or senses(name)["text"].subject in (*COMMENT, *REPLY, *OPENING)
        return not is_sure and not self.table.is_prose(name)

    def _can_be_text(self, name: str) -> bool:
        if plain(name) in ("text", "body", "selftext"):
            return True
        # A column called `post` may hold the post's id.
        return self.table.has_words(name) and ("id" not in senses(name) or self.table.words(name) > 1.5)

    def _has_titled_posts(self) -> bool:
        return bool(self._candidates("title")) and bool(self._candidates("count"))

    def _find_links(self) -> None:
        """Take the id and the parent that agree best."""
        table = self.table
        offered = [*self._free, *self.own.get("thread", ())]
        ids = self.own.get("id") or [name for name in self._candidates("id", offered) if table.words(name) < 1.5]
        ids = [name for name in ids if name in self._free or "id" in self.given or self._is_unique(name)]
        parents = self.own.get("parent") or self._candidates("parent", table.names)
        parents = [name for name in parents if "text" not in senses(name) or table.words(name) < 1.5]
        own_ids = [name for name in ids if "id" in self.given or not self._is_openings(name, "id")]
        if self.subject("text") in REPLY and len(own_ids) > 1:
            parents += [name for name in own_ids[1:] if senses(name)["id"].subject in COMMENT]
        if "parent" in self.given and not self.given["parent"]:
            parents = []
        if "id" in self.given and not self.given["id"]:
            ids = own_ids = []
        unique = [name for name in ids if name not in own_ids and self._is_unique(name)]
        if parents and not own_ids and "id" not in self.given:
            unique += filter(self._is_unique, [name for name in self._free if not senses(name)][:40])
        pairs = [(id, parent) for id in own_ids + unique for parent in parents if id != parent]
        matches = {pair: self._matches(*pair) for pair in pairs if len(pairs) > 1 or not own_ids}
        if any(matches.values()):
            best = max(matches, key=matches.__getitem__)
            own_ids, parents = [best[0], *own_ids], [best[1], *parents]
        elif not own_ids and self.subject("text") not in COMMENT and len(table.rows) > 1:
            own_ids = [name for name in unique[:1] if name in ids]
        self._take("parent", [name for name in dict.fromkeys(parents) if name not in own_ids[:1]])
        if "id" not in self.given:
            self._take("id", [name for name in dict.fromkeys(own_ids) if name not in self.own.get("parent", ())])

    def _is_unique(self, name: str) -> bool:
        column = self.table.column(name)
        return len(set(column)) >= len(column) * 0.95 and self.table.words(name) < 1.5

    def _matches(self, id: str, parent: str) -> int:
        """How many rows would answer another row."""
        ids, parents = ([cells.bare(cells.key(cell)) for cell in self.table.column(name)] for name in (id, parent))
        known = set(ids) - {""}
        return sum(theirs in known and theirs != own for own, theirs in zip(ids, parents, strict=True))

    def _find_thread(self) -> None:
        table = self.table
        named = [name for name in self._free if (sense := senses(name).get("id")) and sense.subject in OPENING]
        named = [name for name in named if table.words(name) < 1.5 and senses(name)["id"].subject != "parent"]
        named.sort(key=lambda name: (plain(name) != "thread", senses(name)["id"].subject in PAGE))
        self._take("thread", named[:1])
        if "thread" in self.own or "thread" in self.given or self.questions:
            return
        texts = [name for name in self._candidates("text") if self._is_openings_text(name)]
        for name in (*(name for name in self._candidates("title") if self._is_openings(name, "title")), *texts):
            table.fill_down(name)
        said = sum(map(bool, self.values("text"))) or len(table.rows)
        texts = [name for name in texts if "parent" not in self.own or senses(name)["text"].subject != "parent"]
        for name in (*self._candidates("url"), *self._candidates("title"), *texts):
            column = [cells.page_of(cell) if "url" in senses(name) else cell for cell in table.column(name)]
            filled = list(filter(None, column))
            is_shared = len(set(filled)) <= len(filled) * 0.75 or name in texts
            is_of_a_page = "url" in senses(name) and self.subject("text") in COMMENT and len(column) < 10
            is_the_rows_own = self._holds_kinds(name) or any(cell[:3].lower() == "re:" for cell in filled)
            if len(filled) >= said * 0.9 and (is_shared or is_of_a_page) and not is_the_rows_own:
                self.own["thread"] = [name]
                return

    def _is_openings_text(self, name: str) -> bool:
        sample = self.table.sample(name)
        is_repeated = self.subject("text") in COMMENT and len(set(sample)) < len(sample) * 0.9
        return self._is_openings(name, "text") or (is_repeated and names_text_alone(name))

    def _holds_kinds(self, name: str) -> bool:
        return bool({plain(cell[:20]) for cell in self.table.sample(name)} & REPLY_KINDS)

    def _find_opening(self) -> None:
        """Take the columns that say the same on each row of a thread."""
        table = self.table
        is_of_posts = self.subject("text") in OPENING and "thread" not in self.own
        if not ("text" in self.own or self.questions) or is_of_posts or self._each_row_opens():
            return
        for meaning in ("title", "text"):
            for name in self._candidates(meaning):
                column = table.column(name)
                is_repeated = len(set(column) - {""}) < sum(map(bool, column)) and not self._holds_kinds(name)
                is_named = self._is_openings_text(name) if meaning == "text" else self._is_openings(name, meaning)
                is_named &= senses(name)[meaning].subject != "parent"
                is_its = is_named or name == self.first("thread") or (is_repeated and meaning == "title")
                if is_its and meaning not in self.given and table.has_words(name) and self._is_constant(name):
                    self.opening.setdefault(meaning, name)
            self._free.pop(self.opening.get(meaning, ""), None)

    def _each_row_opens(self) -> bool:
        return "thread" in self.own and self.first("thread") == self.first("id")

    def _is_constant(self, name: str) -> bool:
        return self.table.is_constant(name, self.threads)

    def _find_attributes(self) -> None:
        table = self.table
        is_ours = is_export(table.names)
        if is_ours or self._candidates("polarity"):
            for meaning in ("polarity", "by"):
                self._take(meaning, self._candidates(meaning))
        self._take("missing", self._candidates("missing"))
        self._take("title", [name for name in self._candidates("title") if name != self.first("thread")])
        self._take_for_both("author", self._is_author)
        self._take_for_both("time", self._is_time)
        self._take_for_both("votes", lambda name: _mostly(table.sample(name), cells.whole_number))
        self._take_for_both("url", lambda name: name != self.first("thread") and "/" in table.sample(name)[0])
        if "url" in senses(self.first("thread")) and not self._is_constant(self.first("thread")):
            self.own.setdefault("url", [self.first("thread")])
        self._free.pop(self.first("thread"), None)
        if "time" in self.own:
            clocks = [name for name in self._candidates("time") if _mostly(table.sample(name), cells.CLOCK.fullmatch)]
            self._take("clock", clocks[:1])
        if plain(self.first("author")).endswith("firstname"):
            self._take("surname", self._candidates("surname")[:1])
        self._take("language", [name for name in self._candidates("language") if len(table.sample(name)[0]) < 7])
        self._take("kind", [name for name in self._candidates("kind") if self._holds_kinds(name)][:1])
        for meaning in ("repost", "spam"):
            self._take(meaning, self._candidates(meaning)[:1])

    def _take_for_both(self, meaning: str, fits: Callable[[str], bool]) -> None:
        """Take the row's own column for an attribute, and the opening post's."""
        named = self._candidates(meaning)
        fitting = [name for name in named if fits(name)]
        varying = [name for name in fitting if not self._is_constant(name)]
        own = [name for name in fitting if name in varying or not self._is_openings(name, meaning)]
        if "text" not in self.own and not self.questions:
            own = fitting
        if meaning == "author":
            own.sort(key=lambda name: (bool(self.opening) and name not in varying, not self.table.has_words(name)))
            own += [name for name in fitting if name not in own and own and self.table.are_exclusive(name, own[0])]
        elif meaning == "time":
            own.sort(key=lambda name: all(cell[11:] == "00:00:00Z" for cell in self._times(name) if cell))
        if not own and meaning in ("time", "votes"):
            # What is unclear is kept as text.
            own = [name for name in named if not self._is_openings(name, meaning)]
        self._take(meaning, own)
        is_marked = bool(self.subject(meaning)) or (meaning == "author" and self.first(meaning) in varying)
        for name in fitting:
            is_its = self._is_openings(name, meaning) or (is_marked and plain(name) in ("author", "score", "url"))
            if is_its and name in self._free and name not in varying and (self.opening or meaning == "url"):
                self.opening[meaning] = name
                del self._free[name]
                break

    def _is_author(self, name: str) -> bool:
        # Reddit's `name` is the post's id.
        return not all(cell.startswith(("t1_", "t3_")) or cell in ("True", "False") for cell in self.table.sample(name))

    def _is_time(self, name: str) -> bool:
        return _mostly(self._times(name), lambda time: time)

    def _times(self, name: str) -> list[str | None]:
        return [cells.time(cell, day_first=True) for cell in self.table.sample(name)[:20]]

    def _find_hidden_links(self) -> None:
        """Without a parent column, look for the parent in a path, in another column, in the id, and in the order."""
        if "parent" in self.own or "parent" in self.given or self.questions:
            return
        table = self.table
        unknown = [name for name in self._free if senses(name).keys() <= {"id"} and table.words(name) <= 1][:40]
        # Some exports number the comments in one column, and their replies in the next.
        halves = [list(pair) for pair in pairwise(unknown[:3]) if table.are_exclusive(*pair)]
        for names in [self.own.get("id", []), *([name] for name in unknown), *halves]:
            if names and not self.separator and (separator := separator_in(table, self.threads, names)):
                self.separator = separator
                self.own["id"] = names
        for id in self.own.get("id", [])[:1] or [name for name in unknown if self._is_unique(name)][:2]:
            paths = [name for name in self._candidates("path") if is_path(table, name, id)]
            parents = [name for name in unknown if name != id and points_back(table, name, id)]
            if not self.has_links and (paths or parents):
                self._take("path" if paths else "parent", (paths or parents)[:1])
                self.own.setdefault("id", [id])
        for name in self.own.get("id", ()):
            self._free.pop(name, None)
        depths = [name for name in self._candidates("depth") if not table.has_words(name)] + self.own.get("kind", [])
        if not self.has_links and (
            ordered := [name for name in depths if is_in_reading_order(table, self.threads, name)]
        ):
            self._take("depth", ordered[:1])


def _mostly(values: list[Value], test: Callable[[Value], object]) -> bool:
    return sum(test(value) is not None for value in values[:50]) >= len(values[:50]) / 2
