import os
import socket

import pytest

from rejoinder.corpus.job import mine_corpus
from rejoinder.corpus.shard_mining import MinerSpec, mine_elsewhere
from rejoinder.errors import InputError, ModelError
from tests.corpus.cluster import ENVIRONMENT, is_mining, kill, two_nodes
from tests.corpus.dumps import contents, interleaved, save, start, submission, wait_until


def test_two_nodes_write_the_local_bytes_though_one_is_killed_at_work(tmp_path):
    dump, folder = save(tmp_path / "RC", interleaved(16, 3)), tmp_path / "ray"
    with two_nodes() as cluster:
        arguments = dump, "-o", folder, "--shard-posts", 1, "--ray", cluster.address
        with start(*arguments, env=os.environ | ENVIRONMENT) as run:
            wait_until(lambda: is_mining(cluster.second), run)
            kill(cluster.second)
            _, said = run.communicate(timeout=300)
    assert run.returncode == 0, said
    mine_corpus(dump, tmp_path / "local", shard_posts=1)
    assert contents(folder) == contents(tmp_path / "local")


def test_a_wrong_address_fails_at_once_and_starts_no_cluster(tmp_path):
    dump = save(tmp_path / "RC", [submission("s")])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{deaf.getsockname()[1]}"
        for address, words in {
            "local": "not a Ray address",
            "": "not a Ray address",
            closed: "nothing answers",
        }.items():
            with pytest.raises(InputError, match=words):
                mine_corpus(dump, tmp_path / "out", ray=address)
    assert not (tmp_path / "out").exists()


def test_a_node_with_another_model_refuses_to_mine():
    with pytest.raises(ModelError, match="same on every node"):
        mine_elsewhere(b"", {}, MinerSpec(None, (), ("polarity",), (), "cpu", "other", "0.1.0"), 1)
