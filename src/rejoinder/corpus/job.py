"""A whole run, from dumps to tables, which goes on from wherever an earlier one stopped."""

import json
import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing, nullcontext
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rejoinder.corpus import sharding
from rejoinder.corpus.cluster import connected, on_cluster
from rejoinder.corpus.dumps import Dump, find_dumps
from rejoinder.corpus.folder import Folder, Recipe
from rejoinder.corpus.ledger import BROKEN, Ledger, counted
from rejoinder.corpus.parquet_tables import STORED, rebuilt
from rejoinder.corpus.progress import Progress
from rejoinder.corpus.runners import on_this_machine
from rejoinder.corpus.scanning import scan
from rejoinder.corpus.selection import Selection
from rejoinder.corpus.shard_mining import MinerSpec
from rejoinder.corpus.sharding import cut_shards, shard_step
from rejoinder.errors import InputError
from rejoinder.miner import Miner
from rejoinder.sources.formats.corpus_folder import table_file
from rejoinder.sources.options import Options

_LOG = logging.getLogger("rejoinder.corpus")


def mine_corpus(
    dumps: str | Path | Iterable[str | Path],
    folder: str | Path,
    *,
    subreddits: Collection[str] = (),
    since: str | None = None,
    until: str | None = None,
    filters: Mapping[str, Any] | None = None,
    sample: int | None = None,
    seed: int = 0,
    mining: Mapping[str, Any] | None = None,
    ray: str | None = None,
    shard_posts: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    on_note: Callable[[str], None] = _LOG.info,
    progress: bool = False,
) -> Ledger:
    """Mine the dumps into the folder, and return where their posts went. The options are those of the command.

    Args:
        filters: The arguments of `Filters`, such as {"min_posts": 5}.
        mining: The `model` (a folder), `statements`, `keep`, `layers` and `device` of a `Miner`.
    """
    selection = Selection.checked(subreddits, since, until, filters or {}, sample, seed)
    options = Options(format=format, encoding=encoding, on_note=on_note)
    output = Folder(Path(folder))
    found = find_dumps([dumps] if isinstance(dumps, str | Path) else dumps, output.path, options)
    miner, spec = _miner(**(mining or {}), on_cluster=ray is not None)
    with (
        nullcontext() if ray is None else connected(ray, spec.device, on_note),
        output.locked(_recipe(found, options, selection, spec, progress), [dump.name for dump in found]),
    ):
        if output.manifest["finished"]:
            on_note(f"{folder} is finished already")
        else:
            scans = {f"dump-{number}": dump for number, dump in enumerate(found)}
            scan(scans, output, selection, options, progress)
            sizes = cut_shards(list(scans), output, selection, shard_posts, progress)
            _mine(sizes, output, selection, None if ray else miner, spec, on_note, progress)
            _finish([*scans, sharding.STEP, *map(shard_step, range(len(sizes)))], len(sizes), output)
        _complete(output)
        output.clear_work()
        return Ledger.model_validate(output.manifest["ledger"])


def _miner(
    model: str | Path | None = None, device: str = "cpu", *, on_cluster: bool, **layers: Any
) -> tuple[Miner, MinerSpec]:
    # The machine that drives a cluster only checks the model, and need have no GPU.
    miner = Miner(model, device="cpu" if on_cluster else device, **layers)
    folder = str(Path(model).resolve()) if model else None
    chosen = tuple(miner.keep), tuple(miner.layers), tuple(statement.text for statement in miner.statements)
    spec = MinerSpec(folder, *chosen, device, miner.model.hash, version("rejoinder"))
    return miner, spec


def _recipe(dumps: list[Dump], options: Options, selection: Selection, spec: MinerSpec, shown: bool) -> Recipe:
    digests = []
    with Progress("Checking", sum(dump.size for dump in dumps), "B", shown) as bar:
        for dump in dumps:
            digests.append(dump.digest())
            bar.advance(dump.size)
    chosen = asdict(selection)
    return {
        "inputs": {"content": digests, "format": [dump.format for dump in dumps], "encoding": options.encoding},
        "filters": chosen.pop("filters") | chosen,
        "model settings": {"model": spec.hash, "keep": spec.keep, "layers": spec.layers, "device": spec.device}
        | ({"statements": spec.statements} if spec.statements else {}),
        "software": {"version": spec.version},
    }


def _mine(
    sizes: list[int],
    output: Folder,
    selection: Selection,
    miner: Miner | None,
    spec: MinerSpec,
    on_note: Callable[[str], None],
    shown: bool,
) -> None:
    """Mine the unfinished shards: with this miner, or else on the cluster."""
    waiting = [shard for shard in range(len(sizes)) if not output.is_done(shard_step(shard))]
    if len(waiting) < len(sizes):
        on_note(f"Going on: {len(sizes) - len(waiting):,} of {counted(len(sizes), 'shard')} already finished")
    shards = ((shard, output.file(shard_step(shard), "rows").read_bytes()) for shard in waiting)
    done = sum(sizes) - sum(sizes[shard] for shard in waiting)
    with Progress("Mining", sum(sizes), " posts", shown, done) as bar:
        if miner:
            results = on_this_machine(shards, len(waiting), selection.filters, miner, spec, lambda _: bar.advance())
        else:
            results = on_cluster(shards, selection.filters, spec)
        with closing(results):
            for shard, mined in results:
                for table, content in mined.tables.items():
                    output.write(table_file(output.path, table, shard), content)
                output.finish_step(shard_step(shard), mined.ledger, mined.rejects)
                output.file(shard_step(shard), "rows").unlink()
                done += sizes[shard]
                bar.reach(done)


def _finish(steps: list[str], shards: int, output: Folder) -> None:
    ledger = output.total(steps)
    if ledger.threads:
        output.finish(steps, shards)
        return
    first = next((json.loads(line) for line in output.rejects(steps)), None)
    output.abandon(_tables(output, shards))
    if ledger.left_out.keys() - {BROKEN}:
        raise InputError(f"no thread is left (left out {', '.join(ledger.removals())}); loosen the filters")
    if first:
        raise InputError(": ".join(first[part] for part in ("source", "place", "reason") if part in first))
    raise InputError("there are no posts in the dumps; check them")


def _complete(output: Folder) -> None:
    for shard in range(output.manifest["shards"]):
        files = {table: table_file(output.path, table, shard) for table in STORED}
        if lost := {table for table, file in files.items() if not file.is_file()}:
            tables = rebuilt(output.path, shard)
            # The lost ones come last, so that a run that stops here does this shard again.
            for table in sorted(tables, key=lost.__contains__):
                output.write(files[table], tables[table])


def _tables(output: Folder, shards: int) -> list[Path]:
    return [table_file(output.path, table, shard) for shard in range(shards) for table in STORED]
