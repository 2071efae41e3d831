"""The tables of a mined corpus, in the tools that people open them with."""

import re
import shutil
from pathlib import Path

import duckdb
import pandas
import polars
import pytest

import rejoinder
from rejoinder.corpus import runners
from rejoinder.corpus.job import mine_corpus
from rejoinder.errors import InputError
from tests.corpus.dumps import TABLES, contents, documents, interleaved, query, save


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    return save(tmp_path_factory.mktemp("dump") / "RC", interleaved(4, 6))


@pytest.fixture(scope="module")
def corpus(dump):
    mine_corpus(dump, dump.parent / "corpus", shard_posts=10)
    return dump.parent / "corpus"


def test_the_threads_are_those_that_mine_gives(corpus, dump, miner):
    assert documents(rejoinder.read(corpus)) == documents(miner.pipe(rejoinder.read(dump)))


def test_the_tables_say_what_the_documents_do(corpus):
    threads = list(rejoinder.read(corpus))
    posts = [(thread.id, post.id, post.text, post.polarity) for thread in threads for post in thread.posts]
    units = [(unit.id, unit.role) for thread in threads for unit in thread.units]
    links = [(link.source, link.target, link.kind) for thread in threads for link in thread.links]
    points = [(thread.id, point.quote.post) for thread in threads for point in thread.insight.key_points]
    assert query(corpus, "SELECT thread, id, text, polarity FROM posts") == posts
    assert query(corpus, "SELECT id, role FROM units") == units != []
    assert query(corpus, "SELECT source, target, kind FROM links") == links != []
    assert query(corpus, "SELECT thread, post FROM key_points") == points != []
    totals = "SELECT sum(posts), sum(support + attack + neutral + unjudged), sum(units), sum(links) FROM threads"
    assert query(corpus, totals) == [(28, 24, len(units), len(links))]


@pytest.mark.parametrize("table", TABLES)
def test_pandas_and_polars_open_the_folders(corpus, table):
    [(rows,)] = query(corpus, f"SELECT count(*) FROM {table}")
    assert len(pandas.read_parquet(corpus / table)) == len(polars.read_parquet(corpus / table)) == rows


@pytest.mark.parametrize("table", sorted({*TABLES} - {"documents", "threads"}))
def test_a_table_is_the_one_that_python_gives(corpus, table):
    assert polars.read_parquet(corpus / table).equals(rejoinder.table(rejoinder.read(corpus), table, to="polars"))


def test_a_rerun_adds_the_tables_that_a_corpus_lacks(corpus, dump, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    shutil.rmtree(copy / "people")
    polars.read_parquet(copy / "posts/000000.parquet").drop("theme").write_parquet(copy / "posts/000000.parquet")
    mine_corpus(dump, copy, shard_posts=10)
    assert contents(copy) == contents(corpus)
    (copy / "documents/000001.parquet").unlink()
    with pytest.raises(InputError, match=r"000001\.parquet is missing"):
        mine_corpus(dump, copy, shard_posts=10)


def test_the_queries_in_the_manual_run(corpus, monkeypatch):
    queries = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/corpus.md").read_text(), re.DOTALL)
    monkeypatch.chdir(corpus.parent)
    assert len([duckdb.sql(sql).fetchall() for sql in queries]) == 3


def test_several_processes_write_the_same_bytes(corpus, dump, tmp_path, monkeypatch):
    monkeypatch.setattr(runners, "cores", lambda: 8)
    monkeypatch.setattr(runners, "_SHARDS_PER_PROCESS", 1)
    mine_corpus(dump, tmp_path, shard_posts=10)
    assert contents(tmp_path) == contents(corpus)


def test_layers_that_are_left_out_give_empty_tables(dump, tmp_path):
    mine_corpus(dump, tmp_path, sample=1, mining={"layers": "polarity"})
    assert query(tmp_path, "SELECT count(polarity) FROM posts") == [(6,)]
    assert query(tmp_path, "SELECT thread FROM units UNION SELECT thread FROM key_points") == []


def test_one_thread_becomes_a_report(corpus, tmp_path, cli):
    done = cli("convert", corpus, "--thread", "reddit-s2", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert done.returncode == 0
    assert "Ban cars in s2" in page
    assert "Ban cars in s1" not in page


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(file.read_bytes()[:-20])])
def test_a_lost_shard_is_not_passed_over(corpus, tmp_path, harm):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    harm(copy / "documents/000001.parquet")
    with pytest.raises(InputError, match=r"000001\.parquet is missing or damaged"):
        list(rejoinder.read(copy))
