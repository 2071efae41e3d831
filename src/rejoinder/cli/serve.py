"""`rejoinder serve`"""

import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from rejoinder.cli.bundles import Values
from rejoinder.cli.llm_options import consulting, llm_options
from rejoinder.cli.mining_options import mining_options
from rejoinder.cli.watch import interval_option
from rejoinder.extras import needs_extra

_GRACE_SECONDS = 2


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but this machine's loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8750, show_default=True, help="0 takes a free one.")
@click.option("--open", "open_page", is_flag=True, help="Open the app in the browser.")
@click.option("--token", envvar="REJOINDER_TOKEN", show_envvar=True, help="Admit only those who give this secret.")
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME[:PORT]",
    help="Let links reach this host, even at a private address. Repeat it for more.",
)
@click.option("--share-keys", is_flag=True, help="With a token, let its holders use your keys to the platforms.")
@click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where threads and corrections are kept.  [default: library.sqlite in your data folder]",
)
@click.option("--max-upload", type=click.IntRange(1, 500), default=50, show_default=True, help="In MB, unpacked.")
@click.option("--queue", type=click.IntRange(1, 1000), default=64, show_default=True, help="The most jobs to hold.")
@interval_option
@click.option("--grpc", metavar="ADDRESS", help="Serve gRPC here, and the web app only if --host or --port is given.")
@mining_options
@llm_options
def command(open_page: bool, grpc: str | None, mining: Values, llm: Values, **web: Any) -> None:
    """Run the web app and its HTTP API."""
    from rejoinder.miner import Miner

    source_of = click.get_current_context().get_parameter_source
    wants_web = not grpc or open_page or any(source_of(name) != ParameterSource.DEFAULT for name in ("host", "port"))
    if wants_web:
        from rejoinder.server.settings import Settings

        settings = Settings(**web)
        with needs_extra("serve"):
            from rejoinder.server.web.running import run

    def announce(address: str) -> None:
        click.echo(f"Rejoinder is at {address} (Ctrl-C stops it)", err=True)
        if open_page:
            click.launch(address)

    with consulting(llm, whole_thread=True) as second_opinion, ExitStack() as running, suppress(KeyboardInterrupt):
        miner = Miner(**mining, llm=second_opinion)
        if grpc:
            from rejoinder.server.grpc_service import is_exposed, start

            # PolArg's client sends no token, so one that is set for the web app must not shut it out of loopback.
            service = start(grpc, miner, second_opinion, token=web["token"] if is_exposed(grpc) else None)
            running.callback(lambda: service.stop(_GRACE_SECONDS).wait())
            click.echo(f"The gRPC service is at {grpc}", err=True)
        if wants_web:
            run(settings, miner, announce)
        while not wants_web:
            time.sleep(3600)
