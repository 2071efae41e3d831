"""The options for a second opinion from an LLM."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.cli.reading_options import printable

if TYPE_CHECKING:
    from rejoinder.mining.llm import LLM, Usage
    from rejoinder.mining.protocols import SecondOpinion
    from rejoinder.thread import Thread

# The values are `LLM`'s arguments. It checks them and holds their defaults.
_OPTIONS = (
    click.Option(
        ["--llm"], metavar="NAME", help="Send posts to this LLM, for an overview, themes, sides and polarity."
    ),
    click.Option(["--base-url"], metavar="URL", help="Its OpenAI-compatible server.  [default: OpenAI]"),
    click.Option(
        ["--whole-thread/--no-whole-thread"],
        default=None,
        help="Have it read every post, not only give polarity.  [default: for one thread, but not for several]",
    ),
    click.Option(
        ["--strategy"],
        type=click.Choice(["cascade", "isolated", "sequential", "contextualized", "batched"], case_sensitive=False),
        help="How to ask it for polarity.  [default: cascade, which sends only what the local model is unsure of]",
    ),
    click.Option(["--binary"], is_flag=True, help="Allow it only support and attack."),
    click.Option(["--spell-emoji", "emoji"], is_flag=True, help="Spell emoji out for it."),
    click.Option(["--threshold"], type=float, help="The cascade asks where the local score is below this."),
    click.Option(["--dry-run"], is_flag=True, help="Estimate its tokens; send and write nothing."),
    click.Option(["--max-tokens"], type=int, help="Stop asking before this total, and keep the results."),
    click.Option(["--llm-context", "context"], type=int, help="Its window in tokens.  [default: 4096; OpenAI 32768]"),
    click.Option(["--llm-parallel", "parallel"], type=int, help="Requests at once.  [default: 4]"),
    click.Option(["--llm-timeout", "timeout"], type=float, help="Seconds to wait for an answer.  [default: 600]"),
    click.Option(["--no-llm-cache", "no_cache"], is_flag=True, help="Neither use nor store answers on disk."),
)
llm_options = bundle("llm", *_OPTIONS)

_DRY_RUN_COMMANDS = ("mine", "summary")
# From this many tokens on, the reading of a thread is announced.
_COSTLY = 3000


class _Estimated(Exception):
    """Ends a dry run from inside the writing of its output, which is then left as it was."""


@contextmanager
def consulting(llm: Values, *, whole_thread: bool = False) -> Iterator[LLM | None]:
    """Yield the LLM that the options name, if any, and report its token use when the block ends.

    Args:
        whole_thread: Whether it reads whole threads where the options do not say.
    """
    given = {name: value for name, value in llm.items() if value is not None and value is not False}
    if "llm" not in given:
        if flag := next((option.opts[0] for option in _OPTIONS if option.name in given), None):
            raise click.UsageError(f"{flag} is about an LLM; name one with --llm NAME")
        yield None
        return
    if "dry_run" in given and click.get_current_context().command.name not in _DRY_RUN_COMMANDS:
        raise click.UsageError("--dry-run does not work with this command; use `rejoinder mine SOURCE --dry-run`")

    from rejoinder.mining.llm import LLM

    name = given.pop("llm")
    given["whole_thread"] = whole_thread if llm["whole_thread"] is None else llm["whole_thread"]
    given |= {"on_estimate": partial(_announce, name), "on_failure": lambda cause: _say(f"{name}: {cause}")}
    with closing(LLM(name, cache=not given.pop("no_cache", False), **given)) as second_opinion:
        try:
            yield second_opinion
        except _Estimated:
            click.echo(_estimate(second_opinion))
            return
        finally:
            if not second_opinion.dry_run and (second_opinion.usage.asked or second_opinion.usage.requests):
                click.echo(_bill(second_opinion), err=True)
    if second_opinion.exhausted:
        used = second_opinion.usage
        left = [f"{used.capped:,} replies not yet asked about"] * bool(used.capped)
        left += [f"{used.threads_capped:,} of {used.threads:,} threads not yet read whole"] * bool(used.threads_capped)
        raise click.ClickException(
            f"--max-tokens was reached with {' and '.join(left)}. "
            "The results so far are kept; run again, with the same cap or a higher one, to go on"
        )


def whole_by_default(llm: LLM, threads: Iterable[Thread]) -> Iterable[Thread]:
    """Have a lone thread read whole, and give the threads back. The cost of reading many is the user's to choose."""
    rest = iter(threads)
    first = list(islice(rest, 2))
    if len(first) > 1:
        _say("Of several threads, the LLM gives only polarity. Add --whole-thread for overviews, themes and sides.")
    llm.whole_thread = len(first) == 1
    return chain(first, rest)


def unless_dry_run(second_opinion: SecondOpinion | None, mined: Iterable[Thread]) -> Iterator[Thread]:
    """Pass mined threads on. A dry run passes none, and leaves the `consulting` block when all are counted."""
    if not (second_opinion and second_opinion.settings.get("dry_run")):
        yield from mined
        return
    for _ in mined:
        pass
    raise _Estimated


def _say(line: str) -> None:
    from tqdm import tqdm

    tqdm.write(printable(line), sys.stderr)


def _announce(name: str, estimate: Usage) -> None:
    if estimate.tokens >= _COSTLY:
        _say(
            f"{name}: reading the whole thread takes about {round(estimate.tokens, -2):,} tokens "
            f"(requests {estimate.requests:,}); --no-whole-thread leaves it out"
        )


def _threads(used: Usage) -> str:
    return f"whole threads {used.threads:,}; " if used.threads else ""


def _bill(llm: LLM) -> str:
    used = llm.usage
    unanswered = "kept the local label" if llm.strategy == "cascade" else "N/A"
    return (
        f"{llm.name}: replies {used.asked:,} (cached {used.cached:,}, {unanswered} {used.unanswered:,}); "
        f"{_threads(used)}requests {used.requests:,}; tokens {used.input_tokens:,} in, {used.output_tokens:,} out"
    )


def _estimate(llm: LLM) -> str:
    used = llm.usage
    return (
        f"Dry run, nothing sent. {llm.name}: replies {used.asked:,} (cached {used.cached:,}); "
        f"{_threads(used)}requests {used.requests:,}; tokens about {used.input_tokens:,} in, {used.output_tokens:,} out"
    )
