"""Which examples each network learns from."""

import random
import signal
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from itertools import accumulate, repeat

from tokenizers import Tokenizer

from rejoinder.evaluation.truth import group_of, has_structure
from rejoinder.mining.default.tokens import Lexer
from rejoinder.parallel import cores
from rejoinder.thread import Polarity, Thread
from rejoinder.training.default.examples import Example, class_weights, examples_of
from rejoinder.training.default.variations import hidden_quotes, varied_pairs
from rejoinder.training.job import Job

SCORER_THREADS = 250
"""How many threads of each corpus with units are kept from the student, so that the link scorer sees fair outputs."""
HIDDEN_QUOTES = 3000
HELD_PASSES = 1000
"""How many passes without a label fine-tuning takes from each source."""
_POSTS_WORTH_PROCESSES = 5000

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
            threads = self._outside_dev(corpus)
            chance.shuffle(threads)
            enough = bisect(list(accumulate(len(thread.posts) for thread in threads)), 5 * HELD_PASSES)
            examples += held(self._build(threads[: enough + 1], None))
        for name, corpus in self.job.train.items():
            built = _distinct(self._build(corpus, class_weights(corpus)))
            examples += held([example for example in built if not example.is_labelled])
            examples += _repeated([example for example in built if example.is_labelled], self._turns(name))
        return _distinct(sorted(examples, key=lambda example: example.is_labelled))

    def labelled(self) -> list[Example]:
        """Every label, and the links that hidden quotations give."""
        quoted = self._build(list(hidden_quotes(self._unlabelled)), class_weights([]), every_post=False)
        examples = [example for example in quoted if example.shows_a_link][:HIDDEN_QUOTES]
        for name, corpus in self.job.train.items():
            built = _distinct(self._build(corpus, class_weights(corpus), every_post=False))
            examples += _repeated(built, self._turns(name))
        return examples

    def for_lessons(self) -> list[Example]:
        """Unlabelled threads, and the labelled ones and their variations with the labels left off."""
        kept_back = {group_of(thread) for threads in self.for_scorer.values() for thread in threads}
        examples = self._build([thread for thread in self._unlabelled if group_of(thread) not in kept_back], None)
        for corpus in self.job.train.values():
            threads = [thread for thread in corpus if group_of(thread) not in kept_back]
            varied = self._build([*threads, *varied_pairs(threads)], None)
            # There is no unlabelled text like the three-class corpora, so they come round twice.
            examples += _repeated(varied, 2 if "neutral" in class_weights(corpus) else 1)
        return _distinct(examples)

    @cached_property
    def _held_out(self) -> set[str]:
        return {group_of(thread) for corpus in self.job.dev.values() for thread in corpus}

    @cached_property
    def _unlabelled(self) -> list[Thread]:
        return [thread for corpus in self.job.unlabelled.values() for thread in self._outside_dev(corpus)]

    def _outside_dev(self, corpus: Sequence[Thread]) -> list[Thread]:
        return [thread for thread in corpus if group_of(thread) not in self._held_out]

    def _turns(self, name: str) -> int:
        """Units are scarce, so a corpus that has them comes round more often."""
        return 1 if name not in self.for_scorer else 2 if len(self.job.train[name]) > SCORER_THREADS else 4

    def _build(self, threads: Sequence[Thread], weights: Weights, every_post: bool = True) -> list[Example]:
        if sum(len(thread.posts) for thread in threads) < _POSTS_WORTH_PROCESSES:
            return _examples(threads, self.tokenizer, weights, every_post)
        shares = [threads[start::64] for start in range(64)]
        # A forked worker inherits the command's handler, and would outlive the pool's order to stop.
        with ProcessPoolExecutor(cores(), None, signal.signal, (signal.SIGTERM, signal.SIG_DFL)) as pool:
            built = pool.map(_examples, shares, repeat(self.tokenizer), repeat(weights), repeat(every_post))
            return [example for examples in built for example in examples]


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
