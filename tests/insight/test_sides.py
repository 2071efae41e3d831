"""Sides and counts from given evidence. No model runs here."""

import random

import pytest

from rejoinder.export.pruning import without_neutral_branches
from rejoinder.export.summary.markdown import render
from rejoinder.export.summary.sides import amount, basis, verdict
from rejoinder.insight import analyse, refreshed
from rejoinder.insight.sides import counted, counting, opening_position
from rejoinder.insight.sides.checks import in_sample_order
from rejoinder.insight.sides.fit import shipped
from rejoinder.insight.sides.people import people_of
from rejoinder.thread import Tree, parse
from rejoinder.thread.statements import Check, Statement
from tests.insight.threads import SHOPS, TITLE, car_ban, sided_car_ban, sure, thread_of, with_chances, words_of

pytestmark = pytest.mark.usefixtures("plain_fit")


def crowd(size, *texts, title="A headline", **fields):
    """A root and replies to it, each by another person."""
    texts = [*texts, *["Some words."] * (size - len(texts))]
    rows = [(str(n), "root", f"u{n}", text, sure("neutral", 0.4)) for n, text in enumerate(texts)]
    return thread_of(("root", None, "op", title, None), *rows, title=title, **fields)


def ids(start, end):
    return [str(number) for number in range(start, end)]


def first(thread):
    return analyse(thread).insight.statements[0]


def test_people_are_counted_and_not_posts():
    statement = first(sided_car_ban())
    assert {"air", "air2", "air3"} <= {*statement.for_}
    assert len(statement.for_) > statement.count.for_.value
    assert (statement.count.people, statement.count.against.value) == (8, 2)


def test_the_document_keeps_both_lists_and_fields_of_its_own():
    thread = car_ban().to_dict() | {"insight": {"statements": [{"text": TITLE, "for": ["air"], "opposite": "No."}]}}
    [stored] = analyse(parse(thread)).to_dict()["insight"]["statements"]
    assert (stored["for"], stored["against"], stored["opposite"]) == (["air"], [], "No.")
    assert (stored["count"]["rests_on"], stored["count"]["for"]) == ("labels", {"value": 1, "low": 1, "high": 1})


@pytest.mark.parametrize("seed", range(5))
def test_the_shipped_fit_treats_a_statement_and_its_opposite_alike(seed, monkeypatch):
    monkeypatch.setattr(counting, "shipped", shipped)
    tree, chance = Tree(car_ban()), random.Random(seed)
    chances = {post: (chance.random() / 2, chance.random() / 2)[:: chance.choice([1, -1])] for post in tree.posts}
    one = counted(tree, Statement(text="Yes.", by="model", chances=chances))
    other = counted(tree, Statement(text="No.", by="model", chances={post: it[::-1] for post, it in chances.items()}))
    assert (one.for_, one.against, one.sure) == (other.against, other.for_, other.sure)
    assert one.count.share.low == pytest.approx(1 - other.count.share.high, abs=0.2)


def test_a_clear_lead_is_told_with_its_interval():
    count = first(with_chances(crowd(60), TITLE, ids(0, 3), ids(3, 60))).count
    assert count.leader == "against"
    assert count.against.low < count.against.value == 57 <= count.against.high
    assert verdict(count).startswith("Most are against: about 95% (")


def test_a_close_count_has_no_leader_and_no_bare_number():
    thread = with_chances(crowd(35), TITLE, ids(0, 18), ids(18, 35), chance=0.8)
    count = first(thread).count
    assert count.leader is None
    assert amount(count, count.for_) == f"{count.for_.low:.0f} to {count.for_.high:.0f}"
    assert "Too uncertain to say which side leads" in render([thread])
    assert "about" not in render([thread]).partition("For or against")[2].partition("Rests on")[0]


def test_a_statement_that_nobody_speaks_to():
    statement = first(with_chances(car_ban(), "Cats make better pets than dogs."))
    assert (statement.for_, statement.against, statement.count.leader) == ([], [], None)
    assert verdict(statement.count) == "Nobody was found to take a side on it."


def test_people_who_were_not_read_could_be_on_either_side():
    thread = with_chances(crowd(60), TITLE, ids(0, 10))
    chances = thread.insight.statements[0].chances
    for post in ids(10, 60):
        del chances[post]
    count = first(thread).count
    assert (count.unread, count.leader) == (50, None)
    assert verdict(count).startswith("Not counted")


def test_an_llm_outranks_the_model_but_makes_no_side_sure():
    said = dict.fromkeys(ids(0, 30), "against")
    statement = first(with_chances(crowd(30), TITLE, ids(0, 30), llm="large", llm_sides=said))
    assert (statement.against, statement.sure, statement.count.rests_on) == (ids(0, 30), [], "llm")
    assert "large" in basis(statement, statement.count)


def test_only_sure_posts_are_quoted_for_a_side():
    thread = analyse(sided_car_ban())
    [statement] = thread.insight.statements
    assert SHOPS in [words_of(thread, quote) for quote in statement.quotes]
    assert f"**Against:** “{SHOPS}”" in render([thread])
    unsure = with_chances(crowd(2, SHOPS, SHOPS), TITLE, ["0"], ["1"], chance=0.5)
    assert not first(unsure).quotes
    assert "**Against:**" not in render([unsure])


def test_edits_are_counted_again_without_the_model():
    thread = analyse(sided_car_ban())
    assert without_neutral_branches(thread).insight.statements[0].count.people == 7
    posts = {post.id: post for post in thread.posts}
    posts["shops"].argumentative = False
    posts["air"].polarity, posts["air"].by = "attack", "person"
    assert refreshed(thread).insight.statements[0].against == ["air", "walk"]


def checked(thread, truth, size):
    people = in_sample_order(people_of(Tree(thread)))[:size]
    checks = [Check(post=person[0].id, side=truth.get(person[0].id, "neither")) for person in people]
    return counted(Tree(thread), thread.insight.statements[0].model_copy(update={"checks": checks}))


def test_checks_correct_a_model_that_has_the_sides_backwards():
    truth = dict.fromkeys(ids(0, 100), "for") | dict.fromkeys(ids(100, 120), "against")
    thread = with_chances(crowd(150), TITLE, ids(100, 120), ids(0, 100))
    assert (checked(thread, truth, 5).count.rests_on, first(thread).count.leader) == ("model", "against")
    count = checked(thread, truth, 30).count
    assert (count.rests_on, count.checks, count.leader) == ("checks", 30, "for")
    whole = checked(thread, truth, 151)
    assert (whole.for_, whole.count.for_.low, whole.count.for_.high) == (ids(0, 100), 100, 100)
    assert verdict(whole.count) == "Most are for: 83% of those who take a side."


@pytest.mark.parametrize("accuracy", [0, 0.5, 0.9])
def test_checked_intervals_hold_however_poor_the_model(accuracy):
    chance, sides, thread, held = random.Random(1), ["for", "against", "neither"], crowd(100), 0
    for _ in range(100):
        truth = dict(zip(ids(0, 100), chance.choices(sides, [chance.random() for _ in sides], k=100), strict=True))
        guess = {post: side if chance.random() < accuracy else chance.choice(sides) for post, side in truth.items()}
        with_chances(thread, TITLE, *([post for post in guess if guess[post] == side] for side in sides[:2]))
        pro, con = (list(truth.values()).count(side) for side in sides[:2])
        share = checked(thread, truth, 30).count.share
        held += share.low <= round(pro / (pro + con), 3) <= share.high
    assert held >= 85


def test_the_sample_keeps_its_order_as_people_join():
    before, after = ([it[0].id for it in in_sample_order(people_of(Tree(crowd(size))))] for size in (30, 40))
    assert before == [post for post in after if post in before] != ["root", *ids(0, 30)]


def test_an_acronym_is_no_verdict_outside_its_community():
    texts = ["I disagree. The NTA is fair.", "NTA exams stop the rich.", "A terrible idea. Without the NTA, no."]
    thread = crowd(3, *texts, title="Entrance exams should be abolished")
    assert opening_position(Tree(thread)) == "Entrance exams should be abolished"
    statement = first(with_chances(thread, thread.title, [], ids(0, 3), opening=True))
    assert (statement.against, statement.count.declared) == (ids(0, 3), 0)


def test_verdicts_count_as_declared_whatever_the_model_says():
    thread = crowd(12, *["NTA, she was rude."] * 10, "> NTA\n\nYTA.", "NTA or YTA? Hard.", title="AITA for leaving?")
    statement = first(with_chances(thread, opening_position(Tree(thread)), [], ids(0, 10), opening=True))
    assert (statement.for_, statement.against, statement.sure) == (ids(0, 10), ["10"], ids(0, 11))
    assert (statement.count.rests_on, statement.count.leader) == ("votes", "for")
    assert "10 for, 1 against" in basis(statement, statement.count)


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Concept ACK", "for"),
        ("Tested on Arm. utACK 3f2a1c9", "for"),
        ("+1, we need this", "for"),
        ("**NACK**, it breaks old nodes.", "against"),
        ("-1", "against"),
        ("-10% speed is a lot", None),
        ("> NACK\n\nWhy?", None),
        ("I was about to ACK this, but it fails.", None),
        ("```\nACK\n```", None),
    ],
)
def test_the_votes_of_a_code_review(text, side):
    thread = crowd(1, text, title="Add CMake", platform="github", url="https://github.com/a/b/pull/1")
    statement = first(with_chances(thread, opening_position(Tree(thread)), opening=True))
    assert statement.sides.get("0") == side


def test_a_changed_vote_counts_as_the_last_one():
    thread = crowd(3, "NACK", "NACK, still.", "ACK now.", platform="github", url="https://github.com/a/b/pull/1")
    for post in thread.posts[1:]:
        post.author = "ann"
    statement = first(with_chances(thread, "Merge it.", opening=True))
    assert (statement.for_, statement.against, statement.count.declared_for) == (["root", "2"], [], 1)


def test_votes_bear_only_on_what_was_voted_on_or_its_opposite():
    thread = crowd(10, *["NTA."] * 10, title="AITA for leaving?")
    assert first(with_chances(thread, "Leaving was wrong.", [], ids(0, 8))).against == ids(0, 10)
    assert first(with_chances(thread, "Cats make better pets.")).count.declared == 0


@pytest.mark.parametrize(
    ("title", "position"),
    [
        ("CMV: Soup counts as a drink", "Soup counts as a drink"),
        ("Soup counts as a drink, change my mind.", "Soup counts as a drink"),
        ("Schools should start later", "Schools should start later"),
        ("Should schools start later?", None),
        ("Postgres 19 released", None),
    ],
)
def test_the_position_of_an_opening_post(title, position):
    assert opening_position(Tree(crowd(1, "+1", title=title))) == position
