"""Every table, as a data frame and as a file."""

import csv
import io
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import networkx
import pandas
import polars
import pyarrow.parquet
import pytest

import rejoinder
from rejoinder.cli.writing_options import TABLE_NAMES
from rejoinder.errors import InputError
from rejoinder.export import to_bytes
from rejoinder.export.tables import arrow
from rejoinder.export.tables.catalogue import TABLES
from rejoinder.export.tables.people import CAUTION
from rejoinder.insight.freshness import stamped
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import Statement
from tests.export.samples import HOSTILE, analysed, chain, hostile


def rows(name, threads=None):
    return rejoinder.table(threads or analysed(), name, to="arrow").to_pylist()


def picked(name, columns):
    return [tuple(row[column] for column in columns.split()) for row in rows(name)]


def test_the_help_and_the_manual_list_every_table():
    assert TABLE_NAMES.split(", ") == list(TABLES)
    manual = (Path(__file__).parents[2] / "docs/tables.md").read_text(encoding="utf-8")
    assert [name for name, table in TABLES.items() if f"`{' '.join(list(table.columns)[1:])}`" not in manual] == []


@pytest.mark.parametrize("name", TABLES)
def test_a_table_reads_back_equal_in_pandas_polars_and_duckdb(name, tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "_GROUP_ROWS", 5)
    threads = [analysed(), hostile(), analysed()]
    [path] = rejoinder.write(threads, tmp_path / "table.parquet", table=name)
    expected = rows(name, threads)
    assert expected
    assert list(expected[0]) == list(TABLES[name].columns)
    pandas.testing.assert_frame_equal(pandas.read_parquet(path), rejoinder.table(threads, name))
    assert pyarrow.Table.from_pandas(pandas.read_parquet(path)).to_pylist() == expected
    assert polars.read_parquet(path).equals(rejoinder.table(threads, name, to="polars"))
    assert polars.read_parquet(path).to_dicts() == expected
    assert duckdb.read_parquet(str(path)).fetchall() == [tuple(row.values()) for row in expected]
    header, *lines = csv.reader(io.StringIO(to_bytes(threads, "csv", table=name).decode("utf-8-sig"), newline=""))
    assert (header, len(lines)) == (list(expected[0]), len(expected))


def test_text_is_untouched_and_types_survive_gaps():
    posts = rejoinder.table([hostile(), analysed()])
    assert list(posts.text[: len(HOSTILE)]) == HOSTILE
    assert (str(posts.votes.dtype), str(posts.parent_inferred.dtype)) == ("Int64", "boolean")
    assert (posts.id[len(HOSTILE)], posts.time[len(HOSTILE)]) == ("1850000000000000001", datetime(2026, 3, 1, 10))
    assert list(rejoinder.table([], "people")) == list(TABLES["people"].columns)


def test_posts_have_their_theme_and_say_which_parents_are_inferred():
    assert picked("posts", "theme_rank theme parent_inferred parent_by")[3:6] == [
        (2, "Air", False, None),
        (None, None, False, None),
        (1, "=Fairness", True, "model"),
    ]
    assert picked("themes", "theme posts people quote")[0] == ("=Fairness", 3, 3, "A ban is unfair.")


def test_an_inferred_parent_is_still_inferred_after_a_trip_through_csv(tmp_path):
    [thread] = rejoinder.read(*rejoinder.write(analysed(), tmp_path / "posts.csv"))
    said = [[(it.id, it.parent, it.parent_by, it.author) for it in each.posts] for each in (thread, analysed())]
    assert sorted(said[0]) == sorted(said[1])


def test_an_unsure_count_has_its_interval_and_no_bare_number():
    assert picked("statements", "leader people_for people_for_low people_for_high share_for share_for_high") == [
        ("for", 3, 3, 4, 0.75, 1),
        (None, None, 0, 3, None, 0.9),
    ]
    thread = analysed()
    thread.insight.statements.reverse()
    [row] = rows("threads", stamped(thread))
    assert (row["leader"], row["share_for"], row["share_for_low"], row["share_for_high"]) == (None, None, 0.1, 0.9)


def test_a_post_that_was_not_read_has_no_side():
    assert picked("sides", "post side sure p_for")[3:6] == [
        ("4", "for", True, 0.9),
        ("5", None, False, None),
        ("6", "neither", False, 0.1),
    ]


def test_people():
    assert picked("people", "author posts themes sides sure attacks_given attacks_received support_received") == [
        ("marta_k", 2, ["=Fairness"], ["for", "for"], False, 1, 1, 1),
        ("Oluwaseun", 1, ["=Fairness"], ["against", None], False, 1, 1, 0),
        ("dev", 2, ["=Fairness", "Air"], ["for", None], True, 1, 0, 0),
        ("lin99", 1, [], [None, "against"], False, 0, 1, 0),
    ]
    assert picked("positions", "statement author side checked")[-1] == ("Buses are fine.", "lin99", "against", True)
    assert ",'=Fairness; Air," in to_bytes(analysed(), "csv", table="people").decode()


def test_nothing_is_counted_where_nothing_was_found():
    thread = analysed()
    for post in thread.posts:
        post.polarity = None
    thread.insight = Insight(statements=[Statement(text="Tabs.", neither=["2"])])
    assert {(row["attacks_given"], row["support_received"]) for row in rows("people", thread)} == {(None, None)}
    [row] = rows("statements", thread)
    assert (row["people_for"], row["share_for"], row["share_for_low"]) == (0, None, None)


def test_the_network_is_signed_and_joins_people_across_threads():
    ties = picked("network", "source target sign inferred")
    assert ties[2:] == [("dev", "marta_k", 1, 0), ("lin99", "marta_k", 0, 0), ("dev", "lin99", -1, 1)]
    written = to_bytes([analysed(), analysed(), hostile()], "graphml", table="network")
    graph = networkx.read_graphml(io.BytesIO(written))
    assert CAUTION.encode() in written
    assert graph.nodes["p1"] == {"label": "marta_k", "posts": 4, "threads": 2}
    assert graph.edges["p2", "p1"].items() >= {"attack": 2, "weight": 2, "sign": -1}.items()
    assert len(graph) == 4 + len(HOSTILE)


@pytest.mark.parametrize("name", TABLES)
def test_an_anonymised_table_names_nobody(name):
    table = rejoinder.table(analysed(), name, to="arrow", anonymize=True).to_pylist()
    assert table
    assert not [word for word in ("marta", "Oluwaseun", "lin99", "town-1") if word in str(table)]


def test_convert_writes_every_table_and_warns_about_people(cli, tmp_path):
    done = cli(
        "convert", "-", "-o", f"{tmp_path}/out/", "--to", "parquet", "--table", "all", stdin=analysed().to_json()
    )
    assert done.stderr.strip() == CAUTION
    assert {file.name for file in (tmp_path / "out").iterdir()} == {f"{name}.parquet" for name in TABLES}
    assert pyarrow.parquet.read_table(tmp_path / "out/themes.parquet").to_pylist() == rows("themes")


@pytest.mark.parametrize(
    ("file", "table", "message"),
    [
        ("out.csv", "authors", "not a table; choose from posts"),
        ("out.html", "people", "not a format of tables"),
        ("out.csv", "all", "name a folder"),
        ("out.csv", "themes", "find them with `rejoinder mine`"),
    ],
)
def test_a_table_that_cannot_be_written_says_why(file, table, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rejoinder.write(chain(2), tmp_path / file, table=table)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_csv_works_and_parquet_names_it(tmp_path):
    run = "import sys; sys.modules.update(pyarrow=None, pandas=None); from rejoinder.cli import main; main()"
    for file, code, said in (("out.csv", 0, CAUTION), ("out.parquet", 1, "pip install '.[tables]'")):
        command = [sys.executable, "-c", run, "convert", "-", "--table", "people", "-o", tmp_path / file]
        done = subprocess.run(command, input=analysed().to_json(), capture_output=True)
        assert (done.returncode, said in done.stderr.decode()) == (code, True)
