"""Which examples each network learns from."""

import random
import signal
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import TypeVar

from tokenizers import Tokenizer

from rejoinder.evaluation.truth import group_of, has_structure, has_truth
from rejoinder.mining.default.tokens import Lexer
from rejoinder.parallel import cores
from rejoinder.thread import Polarity, Thread
from rejoinder.training.default import questions
from rejoinder.training.default.examples import Example, class_weights, examples_of
from rejoinder.training.default.questions import Question
from rejoinder.training.default.variations import hidden_quotes, varied_pairs
from rejoinder.training.job import Job

SCORER_THREADS = 250
"""How many threads of each corpus with units are kept from the student, so that the link scorer sees fair outputs."""
HIDDEN_QUOTES = 3000
HELD_PASSES = 1000
"""How many passes without a label fine-tuning takes from each source."""
LESSON_POSTS = 70_000
"""How many posts of each unlabelled source the teacher reads."""
NEAREST, CLAIMS, MOTIONS, UNRELATED = 45_000, 20_000, 4000, 2000
"""How many questions of each made-up kind there are."""
_WORTH_PROCESSES = 5000

Item = TypeVar("Item")

Weights = dict[Polarity, float] | None


class Curriculum:
    def __init__(self, job: Job, tokenizer: Tokenizer) -> None:
        self.job = job
        self.tokenizer = tokenizer
        structured = {name: list(filter(has_structure, corpus)) for name, corpus in job.train.items()}
        self.for_scorer = {name: threads[:SCORER_THREADS] for name, threads in structured.items() if threads}

    def corrections(self) -> list[Example]:
        """For fine-tuning: every label, and a sample of other posts for the base model's lessons to hold in place."""
        chance = random.Random(0)

        def held(examples: list[Example]) -> list[Example]:
            return chance.sample(examples, min(len(examples), HELD_PASSES))

        examples = []
        for corpus in self.job.unlabelled.values():
            examples += held(self._build(self._drawn(corpus, 5 * HELD_PASSES), None))
        for name, corpus in self.job.train.items():
            built = _distinct(self._build(list(filter(has_truth, corpus)), class_weights(corpus)))
            examples += held([example for example in built if not example.is_labelled])
            examples += _repeated([example for example in built if example.is_labelled], self._turns(name))
        return _distinct(sorted(examples, key=lambda example: example.is_labelled))

    def sides(self) -> list[Example]:
        """Every post that is labelled with a side, as many that take none, and some with an unrelated statement."""
        asked = self._asked(1)
        return self._ask(asked + questions.unrelated(asked, UNRELATED))

    def labelled(self) -> list[Example]:
        """Every label, and the links that hidden quotations give."""
        quoted = self._build(list(hidden_quotes(self._unlabelled)), class_weights([]), every_post=False)
        examples = [example for example in quoted if example.shows_a_link][:HIDDEN_QUOTES]
        for name, corpus in self.job.train.items():
            built = _distinct(self._build(corpus, class_weights(corpus), every_post=False))
            examples += _repeated(built, self._turns(name))
        return examples + self.sides() + self._ask(_sample(self._motions, MOTIONS))

    def for_lessons(self) -> list[Example]:
        """Unlabelled threads, and the labelled ones and their variations with the labels left off."""
        kept_back = {group_of(thread) for threads in self.for_scorer.values() for thread in threads}
        drawn = [thread for corpus in self.job.unlabelled.values() for thread in self._drawn(corpus, LESSON_POSTS)]
        examples = self._build([thread for thread in drawn if group_of(thread) not in kept_back], None)
        for corpus in self.job.train.values():
            threads = [thread for thread in corpus if group_of(thread) not in kept_back and has_truth(thread)]
            varied = self._build([*threads, *varied_pairs(threads)], None)
            # There is no unlabelled text like the three-class corpora, so they come round twice.
            examples += _repeated(varied, 2 if _is_three_class(corpus) else 1)
        return _distinct(examples) + self._ask(self._for_side_lessons())

    def _for_side_lessons(self) -> list[Question]:
        """These keep their labels, which the student learns beside the lessons."""
        asked = self._asked(3)
        known = {question.tree.thread.id for question in asked}
        pairs = [corpus for corpus in self.job.train.values() if _is_three_class(corpus)]
        every = {thread.id: thread for corpus in [*pairs, self._unlabelled] for thread in corpus}
        others = [thread for thread in every.values() if thread.id not in known]
        made_up = questions.nearest(others, asked, NEAREST) + _sample(list(questions.claims_nearby(others)), CLAIMS)
        return asked + made_up + self._motions + questions.unrelated(asked, 4 * UNRELATED)

    def _asked(self, neither_per_side: float) -> list[Question]:
        by_corpus = (list(questions.asked_in(corpus)) for corpus in self.job.train.values())
        return [question for asked in by_corpus for question in questions.thinned(asked, neither_per_side)]

    @cached_property
    def _motions(self) -> list[Question]:
        corpora = (corpus for corpus in self.job.train.values() if not _is_three_class(corpus))
        return [question for corpus in corpora for question in questions.motions(corpus)]

    def _drawn(self, corpus: Sequence[Thread], posts: int) -> list[Thread]:
        """Whole threads at random, until they hold this many posts."""
        threads = self._outside_dev(corpus)
        random.Random(0).shuffle(threads)
        return threads[: bisect(list(accumulate(len(thread.posts) for thread in threads)), posts) + 1]

    @cached_property
    def _held_out(self) -> set[str]:
        return {group_of(thread) for corpus in self.job.dev.values() for thread in corpus} | self.job.held_out

    @cached_property
    def _unlabelled(self) -> list[Thread]:
        return [thread for corpus in self.job.unlabelled.values() for thread in self._outside_dev(corpus)]

    def _outside_dev(self, corpus: Sequence[Thread]) -> list[Thread]:
        return [thread for thread in corpus if group_of(thread) not in self._held_out]

    def _turns(self, name: str) -> int:
        """Units are scarce, so a corpus that has them comes round more often."""
        return 1 if name not in self.for_scorer else 2 if len(self.job.train[name]) > SCORER_THREADS else 4

    def _build(self, threads: Sequence[Thread], weights: Weights, every_post: bool = True) -> list[Example]:
        build = partial(_examples, tokenizer=self.tokenizer, weights=weights, every_post=every_post)
        return _in_processes(build, threads, sum(len(thread.posts) for thread in threads))

    def _ask(self, asked: Sequence[Question]) -> list[Example]:
        return _in_processes(partial(_side_examples, tokenizer=self.tokenizer), asked, len(asked))


def _in_processes(build: Callable[[Sequence[Item]], list[Example]], items: Sequence[Item], size: int) -> list[Example]:
    if size < _WORTH_PROCESSES:
        return build(items)
    shares = [items[start:end] for start, end in pairwise(len(items) * share // 64 for share in range(65))]
    # A forked worker inherits the command's handler, and would outlive the pool's order to stop.
    with ProcessPoolExecutor(cores(), None, signal.signal, (signal.SIGTERM, signal.SIG_DFL)) as pool:
        return [example for examples in pool.map(build, shares) for example in examples]


def _side_examples(asked: Iterable[Question], tokenizer: Tokenizer) -> list[Example]:
    lexer = Lexer(tokenizer)
    return [questions.example_of(lexer, question) for question in asked]


def _sample(items: list[Item], count: int) -> list[Item]:
    """In their order, so that a thread's questions stay together."""
    return [items[place] for place in sorted(random.Random(0).sample(range(len(items)), min(count, len(items))))]


def _is_three_class(corpus: Sequence[Thread]) -> bool:
    return "neutral" in class_weights(corpus)


def _examples(threads: Iterable[Thread], tokenizer: Tokenizer, weights: Weights, every_post: bool) -> list[Example]:
    lexer = Lexer(tokenizer)
    return [example for thread in threads for example in examples_of(lexer, thread, weights, every_post)]


def _repeated(examples: list[Example], turns: int) -> list[Example]:
    for example in examples:
        example.turns = turns
    return examples


def _distinct(examples: Iterable[Example]) -> list[Example]:
    """Of examples with the same tokens, the last."""
    return list({example.ids.tobytes(): example for example in examples}.values())


def texts(job: Job) -> Iterator[str]:
    """A sample of the job's text, to choose a vocabulary by."""
    for corpus in [*job.train.values(), *job.unlabelled.values()]:
        yield from [post.text for thread in corpus for post in thread.posts][:30_000]
