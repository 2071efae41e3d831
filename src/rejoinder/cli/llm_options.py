"""The options for a second opinion from an LLM."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values, bundle

if TYPE_CHECKING:
    from rejoinder.mining.llm import LLM
    from rejoinder.mining.protocols import SecondOpinion
    from rejoinder.thread import Thread

# The values are `LLM`'s arguments. It checks them and holds their defaults.
_OPTIONS = (
    click.Option(["--llm"], metavar="NAME", help="Send posts to this LLM for their polarity."),
    click.Option(["--base-url"], metavar="URL", help="Its OpenAI-compatible server.  [default: OpenAI]"),
    click.Option(
        ["--strategy"],
        type=click.Choice(["cascade", "isolated", "sequential", "contextualized", "batched"], case_sensitive=False),
        help="How to ask it.  [default: cascade, which sends only what the local model is unsure of]",
    ),
    click.Option(["--binary"], is_flag=True, help="Allow it only support and attack."),
    click.Option(["--spell-emoji", "emoji"], is_flag=True, help="Spell emoji out for it."),
    click.Option(["--threshold"], type=float, help="The cascade asks where the local score is below this."),
    click.Option(["--dry-run"], is_flag=True, help="Estimate its tokens; send and write nothing."),
    click.Option(["--max-tokens"], type=int, help="Stop asking before this total, and keep the results."),
    click.Option(["--llm-context", "context"], type=int, help="Its window in tokens.  [default: 4096]"),
    click.Option(["--llm-parallel", "parallel"], type=int, help="Requests at once.  [default: 4]"),
    click.Option(["--llm-timeout", "timeout"], type=float, help="Seconds to wait for an answer.  [default: 600]"),
    click.Option(["--no-llm-cache", "no_cache"], is_flag=True, help="Neither use nor store answers on disk."),
)
llm_options = bundle("llm", *_OPTIONS)

_DRY_RUN_COMMANDS = ("mine", "summary")


class _Estimated(Exception):
    """Ends a dry run from inside the writing of its output, which is then left as it was."""


@contextmanager
def consulting(llm: Values) -> Iterator[LLM | None]:
    """Yield the LLM that the options name, if any, and report its token use when the block ends."""
    given = {name: value for name, value in llm.items() if value is not None and value is not False}
    if "llm" not in given:
        if flag := next((option.opts[0] for option in _OPTIONS if option.name in given), None):
            raise click.UsageError(f"{flag} is about an LLM; name one with --llm NAME")
        yield None
        return
    if "dry_run" in given and click.get_current_context().command.name not in _DRY_RUN_COMMANDS:
        raise click.UsageError("--dry-run does not work with this command; use `rejoinder mine SOURCE --dry-run`")

    from rejoinder.mining.llm import LLM

    with closing(LLM(given.pop("llm"), cache=not given.pop("no_cache", False), **given)) as second_opinion:
        try:
            yield second_opinion
        except _Estimated:
            click.echo(_estimate(second_opinion))
            return
        finally:
            if not second_opinion.dry_run and (second_opinion.usage.asked or second_opinion.usage.requests):
                click.echo(_bill(second_opinion), err=True)
    if second_opinion.usage.capped:
        raise click.ClickException(
            f"--max-tokens was reached with {second_opinion.usage.capped:,} replies not yet asked about. "
            "The results so far are kept; run again, with the same cap or a higher one, to go on"
        )


def unless_dry_run(second_opinion: SecondOpinion | None, mined: Iterable[Thread]) -> Iterator[Thread]:
    """Pass mined threads on. A dry run passes none, and leaves the `consulting` block when all are counted."""
    if not (second_opinion and second_opinion.settings.get("dry_run")):
        yield from mined
        return
    for _ in mined:
        pass
    raise _Estimated


def _bill(llm: LLM) -> str:
    used = llm.usage
    unanswered = "kept the local label" if llm.strategy == "cascade" else "N/A"
    return (
        f"{llm.name}: replies {used.asked:,} (cached {used.cached:,}, {unanswered} {used.unanswered:,}); "
        f"requests {used.requests:,}; tokens {used.input_tokens:,} in, {used.output_tokens:,} out"
    )


def _estimate(llm: LLM) -> str:
    used = llm.usage
    return (
        f"Dry run, nothing sent. {llm.name}: replies {used.asked:,} (cached {used.cached:,}); "
        f"requests {used.requests:,}; tokens about {used.input_tokens:,} in, {used.output_tokens:,} out"
    )
