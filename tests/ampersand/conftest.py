import pytest
import torch

from rejoinder.training.job import Job
from rejoinder.training.reference.ampersand.recipe import train
from tests.ampersand import toy


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """A folder laid out like the public corpora, with a base model in it."""
    folder = tmp_path_factory.mktemp("toy")
    toy.write_threads(folder / "structure" / "cmv.train.jsonl.gz", map(toy.labelled, range(60)))
    toy.write_threads(folder / "structure" / "cmv.test.jsonl.gz", map(toy.labelled, range(100, 106)))
    toy.write_threads(folder / "unlabelled" / "toy.jsonl.gz", map(toy.unlabelled, range(100)))
    toy.write_treebank(folder / "rst")
    torch.manual_seed(0)
    toy.write_base(folder / "base")
    return folder


@pytest.fixture(scope="session")
def job(toy_data):
    return Job(
        out=toy_data / "model",
        train={"toy": list(map(toy.labelled, range(60)))},
        unlabelled={"toy": list(map(toy.unlabelled, range(100)))},
        base=str(toy_data / "base"),
        rst=toy_data / "rst",
        epochs=10,
        device="cpu",
    )


@pytest.fixture(scope="session")
def trained(job):
    train(job)
    return job.out


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Threads only slow so small a network down."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
