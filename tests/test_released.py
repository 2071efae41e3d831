"""What users stored with an earlier release opens whole."""

import io
import json
import shutil

import pyarrow.parquet
import pytest

import rejoinder
from rejoinder.corpus.parquet_tables import rebuilt
from rejoinder.export import FORMATS, to_bytes
from tests.server.helpers import serving


@pytest.fixture(params=["74dece6"])
def stored(request, corpora, tmp_path):
    return shutil.copytree(corpora / "released" / request.param, tmp_path / "stored")


@pytest.mark.parametrize("name", ["mined.json", "mined.arguebuf.json"])
def test_a_document_comes_back_as_it_was_and_in_every_format(stored, name):
    [thread] = rejoinder.read(stored / name)
    assert json.loads(to_bytes(thread, "json")) == json.loads((stored / "mined.json").read_bytes())
    for format in (format for format in FORMATS.values() if not format.needs_graphviz):
        assert to_bytes(thread, format.name, anonymize=True)


def test_a_corpus_gives_every_document(stored):
    documents = pyarrow.parquet.read_table(stored / "corpus" / "documents")["document"].to_pylist()
    assert documents
    assert [thread.to_dict() for thread in rejoinder.read(stored / "corpus")] == list(map(json.loads, documents))


def test_a_corpus_gives_the_tables_that_it_holds_and_the_newer_ones(stored):
    tables = rebuilt(stored / "corpus", 0)
    assert pyarrow.parquet.read_table(io.BytesIO(tables["people"])).num_rows
    for name in ("posts", "units", "links", "key_points", "threads"):
        old = pyarrow.parquet.read_table(stored / "corpus" / name)
        assert pyarrow.parquet.read_table(io.BytesIO(tables[name])).select(old.column_names).equals(old)


def test_a_library_keeps_its_thread_and_corrections_when_it_is_mined_again(stored, miner):
    with serving(miner, library=stored / "library.sqlite") as app:
        id = "006b97212edc3798"
        for _ in range(2):
            app.ready(id)
            thread = app.thread(id)
            posts = {post.id: post for post in thread.posts}
            assert (len(posts), posts["15"].polarity, posts["15"].by) == (24, "attack", "person")
            assert not posts["22"].argumentative
            assert [(unit.id, unit.role) for unit in thread.units if unit.by == "person"] == [("2:66-117", "claim")]
            assert [(it.source, it.target) for it in thread.links if it.by == "person"] == [("6:0-14", "1:67-118")]
            assert len(app.ask("GET", f"/threads/{id}/corrections")) == 4
            app.ask("POST", f"/threads/{id}/refresh")
