import pytest

from rejoinder.insight import analyse
from tests.insight.threads import add_link, add_unit, sure, thread_of


def chain(*polarities, root="Cats are better than dogs", title=None):
    replies = [(str(n), str(n - 1), f"u{n}", "Some words.", label) for n, label in enumerate(polarities, 1)]
    return thread_of(("0", None, "op", root, None), *replies, title=title)


def test_an_attack_on_an_attack_is_for_the_root_with_growing_doubt():
    stance = analyse(chain(*[sure("attack")] * 4)).insight.stance
    leads = [stance[str(n)].pro - stance[str(n)].con for n in range(5)]
    assert [lead > 0 for lead in leads] == [True, False, True, False, True]
    assert [abs(lead) for lead in leads] == sorted({abs(lead) for lead in leads}, reverse=True)
    assert (stance["1"].pro, stance["1"].con) == (0.05, 0.9)


def test_labels_without_scores_are_certain_for_one_step_only():
    stance = analyse(chain("attack", "attack", "support")).insight.stance
    assert [(stance[post].pro, stance[post].con) for post in "123"] == [(0, 1), (0.9, 0), (0.81, 0)]


@pytest.mark.parametrize("middle", ["neutral", sure("neutral", 0.4), None])
def test_a_neutral_or_unjudged_reply_breaks_the_chain(middle):
    assert set(analyse(chain("support", middle, "support")).insight.stance) == {"0", "1"}


def test_a_persons_label_overrules_the_scores_left_beside_it():
    thread = chain(sure("support"))
    thread.posts[1].polarity, thread.posts[1].by = "attack", "person"
    assert analyse(thread).insight.stance["1"].con == 1


def test_a_corpus_with_only_links_has_stances():
    thread = chain(None)
    add_link(thread, add_unit(thread, "1", "Some words"), add_unit(thread, "0", "Cats are better"), "attack")
    assert analyse(thread).insight.stance["1"].con == 1


def test_a_declared_verdict_outranks_the_model():
    thread = chain(sure("support"), root="AITA for eating the cake?")
    thread.posts[1].text = "> NTA\n\nYTA, it was her birthday."
    assert analyse(thread).insight.stance["1"].con == 1


@pytest.mark.parametrize(
    ("title", "two_sided"),
    [
        ("Ban cars downtown", True),
        ("Schools should start later", True),
        ("CMV: Soup counts as a drink", True),
        ("Postgres 19 released", False),
        ("Minister says schools should start later", False),
        ("Should schools start later?", False),
        ("Show HN: A tool you should try", False),
    ],
)
def test_only_a_root_that_takes_a_position_has_sides(title, two_sided):
    thread = chain(sure("attack"), root=f"{title}\n\nhttps://example.org/story", title=title)
    assert analyse(thread).insight.two_sided is two_sided
