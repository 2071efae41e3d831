"""The three stages of reading one thread, each within the window."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from rejoinder.mining.llm import tokens
from rejoinder.mining.llm.chat import Chat
from rejoinder.mining.llm.prompts import Prompt, as_data
from rejoinder.mining.llm.server import TooLong
from rejoinder.mining.llm.whole_thread import prompts
from rejoinder.mining.llm.whole_thread.findings import Camps, Draft, Findings, Named, findings_in, placings
from rejoinder.mining.llm.whole_thread.memory import Memory
from rejoinder.mining.llm.whole_thread.transcript import GLIMPSE, Transcript
from rejoinder.mining.llm.whole_thread.vetting import SENTENCE_CHARACTERS, Vetting
from rejoinder.mining.thread_stages import Outline, Placing, Question, StageFailed
from rejoinder.thread import Post, voice
from rejoinder.thread.overview import Overview

# Beyond this, an LLM loses track of the posts that it has listed.
MOST_POSTS = 300
SMALLEST_BUDGET = 2000
LONGEST_POST = 600
LONGEST_SAMPLE = 12_000
# With more posts missing than this, counts would mislead.
MOST_UNREAD = 0.05

Run = Callable[[Iterable[Callable[[], None]]], None]


class Unusable(StageFailed):
    """Asking the same again would not help."""


class Refused(Unusable):
    pass


class ChatStages:
    """`run` carries out tasks side by side, and `check_open` raises once nothing more may be sent."""

    def __init__(
        self,
        name: str,
        question: Question,
        transcript: Transcript,
        chat: Chat,
        memory: Memory,
        run: Run,
        check_open: Callable[[], None],
    ) -> None:
        self._name = name
        self._question = question
        self._transcript = transcript
        self._chat = chat
        self._memory = memory
        self._run = run
        self._check_open = check_open
        self._vetting = Vetting(transcript)
        self._root = question.tree.root
        insight = question.tree.thread.insight
        self._drafts = [(it.name, self._among(it.posts)) for it in (insight.themes if insight else ())]

    def outline(self) -> Outline:
        if not (outline := self._memory.outline() or self._read_at_once()):
            outline = self._outline_in(self._ask_sampled(self._outline_prompt, share=0.4)[0])
            self._memory.keep_outline(outline)
        return outline

    def sort(self, outline: Outline) -> dict[str, Placing]:
        def known() -> dict[str, Placing]:
            return {it.id: placing for it in self._transcript.posts if (placing := self._memory.placing(outline, it))}

        found = known()
        theme_of = {post.id: place for place, (_, posts) in enumerate(self._drafts) for post in posts}
        new = [post for post in self._transcript.posts if post.id not in found]
        new.sort(key=lambda post: theme_of.get(post.id, -1))
        failures: list[StageFailed] = []
        if new:
            self._run(partial(self._sort_batch, outline, batch, failures) for batch in self._packed(outline, new))
            found = known()
        if len(found) < (1 - MOST_UNREAD) * len(self._transcript.posts) - 1:
            raise failures[0]
        return found

    def overview(self, outline: Outline, placings: Mapping[str, Placing]) -> Overview:
        if not (overview := self._memory.overview(outline)):
            findings, shown = self._ask_sampled(partial(self._overview_prompt, outline, placings), share=0.4)
            overview = self._overview_in(findings.overview, shown)
            self._memory.keep_overview(outline, overview)
        return overview

    def _read_at_once(self) -> Outline | None:
        """Ask for everything, if the thread fits. The later stages then find their answers in the memory."""
        transcript, question = self._transcript, self._question
        if len(transcript.posts) > MOST_POSTS:
            return None
        drafts = [
            f"Draft theme {as_data(name)}, as in posts {', '.join(map(str, list(transcript.by_number(posts))[:3]))}"
            for name, posts in self._drafts
        ]
        lines = [*drafts, self._opening(3 * LONGEST_POST), *self._lines(transcript.replies, LONGEST_POST)]
        prompt = prompts.everything(question, lines, len(transcript.posts))
        if tokens.needed(prompt) > self._chat.budget:
            return None
        try:
            findings = self._ask(prompt)
            outline, sides = self._outline_in(findings), self._sides_in(findings, len(question.statements))
        except (TooLong, Unusable):
            return None
        themes = [[n for it in findings.themes if self._plain(it) == name for n in it.posts] for name in outline.themes]
        proposed = {self._plain(camps): camps for camps in findings.proposed}
        sides += [proposed[text] for text in outline.statements[len(sides) :]]
        if any(themes) or self._is_rehearsal:
            self._memory.keep_placings(outline, placings(transcript.by_number(transcript.posts), themes, sides))
        self._memory.keep_outline(outline)
        with suppress(Unusable):
            self._memory.keep_overview(outline, self._overview_in(findings.overview, transcript.replies))
        return outline

    def _outline_prompt(self, room: int) -> tuple[Prompt, list[Post]]:
        grouped = {post.id for _, posts in self._drafts for post in posts}
        groups = [(f"Draft theme {as_data(name)}", posts) for name, posts in self._drafts]
        groups.append(("Other posts", [post for post in self._transcript.replies if post.id not in grouped]))
        return self._sampled(partial(prompts.outline, self._question), groups, room, most_tokens=70)

    def _overview_prompt(
        self, outline: Outline, placings: Mapping[str, Placing], room: int
    ) -> tuple[Prompt, list[Post]]:
        placed = [(post, placings[post.id]) for post in self._transcript.replies if post.id in placings]
        themes = [(name, [it for it, at in placed if at.theme == place]) for place, name in enumerate(outline.themes)]
        themes.sort(key=lambda theme: -_people(theme[1]))
        groups = [(f"Theme {as_data(name)}, people: {_people(posts)}", posts) for name, posts in themes]
        counts = []
        for place, text in enumerate(outline.statements):
            pro, con = ([it for it, at in placed if at.sides[place] == side] for side in ("for", "against"))
            counts.append(f"Statement {as_data(text)}, people for: {_people(pro)}, against: {_people(con)}")
        return self._sampled(lambda lines: prompts.overview([*counts, *lines]), groups, room, most_tokens=90)

    def _sampled(
        self, write: Callable[[list[str]], Prompt], groups: list[tuple[str, list[Post]]], room: int, most_tokens: int
    ) -> tuple[Prompt, list[Post]]:
        """A prompt with the opening and, under each group's heading, up to `room` tokens of its posts in all."""
        groups = [(f"{heading}, posts: {len(posts)}. Among them:", posts) for heading, posts in groups if posts]
        lines = [self._opening(self._chat.budget // 12)]
        spare = self._chat.budget - tokens.needed(write([*lines, *(heading for heading, _ in groups)]))
        chosen = self._transcript.sample([posts for _, posts in groups], min(room, spare), most_tokens)
        for (heading, _), posts in zip(groups, chosen, strict=True):
            lines += [heading, *self._lines(posts, most_tokens)]
        return write(lines), [post for posts in chosen for post in posts]

    def _ask_sampled(
        self, write: Callable[[int], tuple[Prompt, list[Post]]], share: float
    ) -> tuple[Findings, list[Post]]:
        room = min(max(1500, round(share * self._transcript.size)), LONGEST_SAMPLE)
        for _ in range(4):
            self._check_budget()
            prompt, shown = write(room)
            with suppress(TooLong):
                return self._ask(prompt), shown
            room = min(room, tokens.estimate(prompt.messages)) // 2
        raise Unusable(_TOO_SMALL)

    def _packed(self, outline: Outline, posts: Sequence[Post]) -> Iterator[list[Post]]:
        self._check_budget()
        frame = tokens.needed(self._sorting_prompt(outline, []))
        answer = prompts.list_tokens(1, len(outline.statements))[0]
        batch: list[Post] = []
        shown: set[str] = set()
        size = frame
        for post in posts:
            own = self._transcript.cost(post, self._longest_post) + answer
            parent = self._transcript.parent(post)
            context = self._transcript.cost(parent, GLIMPSE) + 2 if parent else 0
            if batch and (len(batch) == MOST_POSTS or size + own + context > self._chat.budget):
                yield batch
                batch, shown, size = [], set(), frame
            size += own + (0 if post.parent in shown else context)
            batch.append(post)
            shown |= {post.id, post.parent or ""}
        yield batch

    def _sorting_prompt(self, outline: Outline, posts: Sequence[Post]) -> Prompt:
        transcript = self._transcript
        opening = self._opening(self._chat.budget // 12)
        lines = {0: opening if self._root in posts else f"({opening})"}
        for parent in filter(None, map(transcript.parent, posts)):
            lines[transcript.number[parent.id]] = f"({transcript.line(parent, GLIMPSE)})"
        lines |= {n: transcript.line(post, self._longest_post) for n, post in transcript.by_number(posts).items() if n}
        return prompts.sorting(outline, [lines[number] for number in sorted(lines)], len(posts))

    def _sort_batch(self, outline: Outline, posts: list[Post], failures: list[StageFailed], tries: int = 2) -> None:
        try:
            findings = self._ask(self._sorting_prompt(outline, posts))
            keys = [prompts.theme_key(place) for place in range(len(outline.themes))]
            if not (findings.sorted.keys() & keys or self._is_rehearsal):
                raise Unusable(_NO_ANSWER)
            themes = [findings.sorted.get(key, []) for key in keys]
            sides = self._sides_in(findings, len(outline.statements))
        except (TooLong, Unusable) as failure:
            # Halves get past one post that is refused. A model that cannot do the task is soon left alone.
            tries -= not isinstance(failure, TooLong | Refused)
            if len(posts) == 1 or not tries or len(failures) > MOST_UNREAD * len(self._transcript.posts):
                failures += [failure if isinstance(failure, Unusable) else Unusable(_TOO_SMALL)] * len(posts)
                return
            for half in (posts[: len(posts) // 2], posts[len(posts) // 2 :]):
                self._sort_batch(outline, half, failures, tries)
        else:
            self._memory.keep_placings(outline, placings(self._transcript.by_number(posts), themes, sides))

    def _outline_in(self, findings: Findings) -> Outline:
        themes = list(dict.fromkeys(filter(None, map(self._plain, findings.themes))))[: prompts.MOST_THEMES]
        if not themes:
            raise Unusable(_NO_ANSWER)
        given = list(self._question.statements)
        proposed = [text for text in dict.fromkeys(map(self._plain, findings.proposed)) if text and text not in given]
        return Outline(themes, given + proposed[: prompts.MOST_PROPOSED * self._question.propose])

    def _sides_in(self, findings: Findings, statements: int) -> list[Camps]:
        keys = [prompts.statement_key(place) for place in range(statements)]
        if not (findings.sides.keys() >= set(keys) or self._is_rehearsal):
            raise Unusable(_NO_ANSWER)
        return [findings.sides.get(key, Camps()) for key in keys]

    def _overview_in(self, drafts: Sequence[Draft], shown: Sequence[Post]) -> Overview:
        citable = self._transcript.by_number([*shown, *[self._root] * bool(self._root.text.strip())])
        passed = filter(None, (self._vetting.sentence(draft, citable) for draft in drafts[: prompts.MOST_SENTENCES]))
        sentences = list({sentence.text: sentence for sentence in passed}.values())
        if not (sentences or self._is_rehearsal):
            raise Unusable("none of its sentences passed the checks" if drafts else _NO_ANSWER)
        dropped, read = len(drafts) - len(sentences), len(self._transcript.posts)
        return Overview(by=self._name, sentences=sentences, dropped=dropped, read=read)

    def _ask(self, prompt: Prompt) -> Findings:
        self._check_open()
        answer = self._chat.ask(prompt)
        if self._is_rehearsal:
            return _MADE_UP
        if answer.refused:
            raise Refused("it refused to answer")
        if not (findings := findings_in(answer)):
            raise Unusable(_NO_ANSWER)
        return findings

    def _check_budget(self) -> None:
        if self._chat.budget < SMALLEST_BUDGET:
            is_cap = self._chat.budget == (self._chat.ledger.cap or 0) // 2
            raise StageFailed(f"--max-tokens must be at least {2 * SMALLEST_BUDGET} for that" if is_cap else _TOO_SMALL)

    def _plain(self, written: Named | Camps) -> str | None:
        if isinstance(written, Named):
            return self._vetting.plain(written.name)
        return self._vetting.plain(written.text, SENTENCE_CHARACTERS // 2)

    def _opening(self, most_tokens: int) -> str:
        return self._transcript.line(self._root, min(most_tokens, 3 * LONGEST_POST))

    def _lines(self, posts: Iterable[Post], most_tokens: int) -> list[str]:
        return [self._transcript.line(post, most_tokens) for post in posts]

    def _among(self, ids: Iterable[str]) -> list[Post]:
        return [self._question.tree.posts[id] for id in ids if self._transcript.number.get(id)]

    @property
    def _longest_post(self) -> int:
        return min(LONGEST_POST, self._chat.budget // 10)

    @property
    def _is_rehearsal(self) -> bool:
        return self._chat.server is None


_NO_ANSWER = "its answer could not be used"
_TOO_SMALL = "its window is too small"
_MADE_UP = Findings(
    themes=[Named(name=f"The name of theme {n}, about as long as any") for n in range(7)],
    proposed=[Camps(text=f"This is statement {n}, which is about as long as most of them are.") for n in range(2)],
    sorted={prompts.theme_key(n): list(range(n, 10_000, 8)) for n in range(7)},
)


def _people(posts: Iterable[Post]) -> int:
    return len(set(map(voice, posts)))
