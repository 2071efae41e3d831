"""A fault in the miner costs the thread that met it, and no other."""

import pytest

from rejoinder import Miner
from rejoinder.corpus.job import mine_corpus
from rejoinder.errors import InputError, ModelError
from tests.corpus.dumps import UNMINED, balances, ids, interleaved, rejects, save


@pytest.fixture
def run(tmp_path, monkeypatch):
    dump, mine = save(tmp_path / "dump.jsonl", interleaved(3, 2)), Miner.mine

    def run(error=None, *failing):
        def faulty(miner, thread, **options):
            if thread.id.removeprefix("reddit-") in failing:
                raise error
            return mine(miner, thread, **options)

        monkeypatch.setattr(Miner, "mine", faulty)
        return mine_corpus(dump, tmp_path / "out", mining=UNMINED)

    return run


def test_a_thread_that_cannot_be_mined_is_set_aside(run, tmp_path):
    ledger = run(IndexError("too far\nand more"), "s1")
    assert ids(tmp_path / "out") == ["reddit-s0", "reddit-s2"]
    reason = "mining failed (IndexError: too far); report this as a bug"
    assert rejects(tmp_path / "out") == [{"thread": "reddit-s1", "reason": reason}]
    assert (ledger.rejects, ledger.left_out["broken"]) == (1, 3)
    assert balances(ledger)


def test_a_run_fails_if_every_thread_does(run):
    with pytest.raises(InputError, match="IndexError: too far"):
        run(IndexError("too far"), "s0", "s1", "s2")


@pytest.mark.parametrize("error", [ModelError("no GPU"), MemoryError()])
def test_a_failure_of_the_machine_is_left_for_a_rerun(run, error):
    with pytest.raises(type(error)):
        run(error, "s1")
    assert run().threads == 3
