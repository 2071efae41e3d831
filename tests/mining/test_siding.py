"""Statements through the miner and the command line, with the shipped model."""

import json
from types import SimpleNamespace

import pytest

import rejoinder
from rejoinder.errors import InputError
from rejoinder.miner import Miner
from rejoinder.thread import Post, Thread
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import Check, Statement

BAN = "Cars should be banned downtown."
BUSES = "Buses should be free."


def street(title=BAN, more=()):
    texts = [
        "Yes, ban them. Cars should be banned downtown.",
        "No. Cars should not be banned, it is a bad idea.",
        *more,
    ]
    replies = [Post(id=str(n), parent="0", author=f"u{n}", text=text) for n, text in enumerate(texts, 1)]
    return Thread(id="t", title=title, posts=[Post(id="0", parent=None, author="op", text=title), *replies])


def texts(thread):
    return [statement.text for statement in thread.insight.statements]


@pytest.fixture
def asked(miner, monkeypatch):
    """The (post, statement) pairs that the model is asked about."""
    pairs, real = [], miner.model.side
    monkeypatch.setattr(miner.model, "side", lambda *it: pairs.append((it[1].id, it[2])) or real(*it))
    return pairs


def test_the_opening_posts_position_is_the_default(miner):
    [statement] = miner.mine(street()).insight.statements
    assert (statement.text, statement.opening, statement.by) == (BAN, True, miner.model.name)
    assert (statement.for_, statement.against) == (["0", "1"], ["2"])


def test_news_costs_no_reading_of_sides(miner, asked):
    assert (texts(miner.mine(street("Council publishes traffic report"))), asked) == ([], [])


def test_given_statements_take_the_defaults_place(miner):
    assert texts(Miner(miner.model, statements=[BUSES, f" {BUSES}\n"]).mine(street(), statements="A.")) == [BUSES, "A."]
    assert texts(rejoinder.mine(street(), statements=[BUSES])) == [BUSES]


def test_only_new_posts_and_new_statements_are_read(miner, asked):
    before, after = miner.mine(street()), street(more=["When is the vote?"])
    afresh = miner.mine(after, statements=[BAN, BUSES])
    asked.clear()
    assert miner.mine(after, statements=[BAN, BUSES], previous=before).to_json() == afresh.to_json()
    assert sorted(asked) == sorted([("3", BAN), *((post, BUSES) for post in "0123")])


def test_kept_statements_are_predicted_afresh_unless_a_person_gave_their_sides(miner):
    thread = street()
    given = Statement(text=BUSES, against=["1"], by="person")
    thread.insight = Insight(statements=[Statement(text=BAN, for_=["2"], neither=["1"]), given])
    ban, buses = Miner(miner.model, keep=["statements"]).mine(thread).insight.statements
    assert (ban.against, ban.neither, ban.by) == (["2"], [], miner.model.name)
    assert (buses.against, buses.by, buses.count.rests_on) == (["1"], "person", "labels")
    assert thread.insight.statements[0].for_ == ["2"]


def test_a_persons_checks_outlast_mining(miner):
    mined = miner.mine(street(), statements=[BUSES, "A."])
    mined.insight.statements[0].checks = [Check(post="2", side="for")]
    again = miner.mine(mined)
    assert texts(again) == [BAN, BUSES]
    assert "2" in again.insight.statements[1].for_


def test_a_model_without_sides_leaves_them_to_the_shipped_one(miner):
    model = miner.model
    plain = Miner(SimpleNamespace(name="plain", hash="0", reach=model.reach, obstacle=model.obstacle, read=model.read))
    assert texts(plain.mine(street())) == []
    assert plain.mine(street(), statements=BAN).insight.statements[0].by == model.name


def test_a_statement_in_another_language_is_not_read(miner):
    [statement] = miner.mine(street(), statements="Следует запретить машины в центре города.").insight.statements
    assert (statement.for_, statement.against, statement.count.unread) == ([], [], 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"statements": [" "]}, "no words"),
        ({"statements": ["word " * 100]}, "300 characters"),
        ({"statements": map(str, range(21))}, "limit of 20"),
        ({"statements": [BAN], "layers": ["polarity"]}, "'insight'"),
    ],
)
def test_bad_statements_are_refused(miner, options, cause):
    with pytest.raises(InputError, match=cause):
        Miner(miner.model, **options)


def test_the_command_line(cli, tmp_path):
    source, out = tmp_path / "thread.json", tmp_path / "out.json"
    source.write_bytes(street().to_json())
    result = cli(source, "--statement", BAN, "--statement", BUSES, "-o", out)
    assert f"For or against: “{BUSES}”" in result.stdout
    assert [it["text"] for it in json.loads(out.read_bytes())["insight"]["statements"]] == [BAN, BUSES]
