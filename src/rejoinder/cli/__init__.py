"""The command line. Command modules import only click until they run, which keeps `--help` quick."""

import gc
import os
import signal
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from rejoinder.errors import RejoinderError

# Each is a module of this package with a click command named `command`.
COMMANDS = ("summary", "mine", "convert", "demo", "watch", "serve", "corpus", "sample", "evaluate", "train", "distant")


class Commands(click.Group):
    """Takes a first word that is not a command as a source to summarise, and prints failures as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = import_module(f"rejoinder.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            _refuse_mistyped(args[0], ctx)
            args = ["summary", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RejoinderError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}; check the path and run again") from None


def _refuse_mistyped(word: str, context: click.Context) -> None:
    """Taken for a missing source, a mistyped command would let the other sources be mined and the output replaced."""
    if word.isalpha() and not os.path.lexists(word):
        close = get_close_matches(word.lower(), (*COMMANDS, "--help", "--version"), 1)
        hint = f"did you mean `rejoinder {close[0]}`?" if close else "give a command, a link, a file, a folder or -"
        raise click.UsageError(f"{word!r} is neither a command nor a file; {hint}", context)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    subcommand_metavar="SOURCE | COMMAND [ARGS]...",
)
@click.version_option(package_name="rejoinder")
def rejoinder() -> None:
    """Turn an online discussion into an argument graph.

    SOURCE is a link, a file, a folder, or - for standard input. Try `rejoinder demo`.
    """


def _fill_closed_streams() -> None:
    """The next file to be opened would take a closed stream's number, and get what is written to that stream."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    if sys.stderr is None:
        sys.stderr = os.fdopen(2, "w", errors="backslashreplace", closefd=False)


def main() -> None:
    _fill_closed_streams()
    # Being told to stop unwinds like Ctrl-C, so that no draft is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Reading makes many objects and no garbage. Searching them as often as Python would takes a third of the time.
    gc.set_threshold(100_000)
    rejoinder(sys.argv[1:], prog_name="rejoinder")
