import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.errors import InputError
from rejoinder.mining.reference.ampersand.pairs import MAX_GAP, REACH, Pair, Rule, one_way, pairs_from, target_ranks
from rejoinder.text.sentences import Span
from rejoinder.thread import Link, Post, Thread, Tree, Unit
from rejoinder.thread.checks import find_cycle
from rejoinder.training.reference.ampersand.examples import propositions
from rejoinder.training.reference.ampersand.rst import read_treebank, score_relations
from rejoinder.training.reference.ampersand.tuning import Scored, tune

ROLES = {"m": "main_claim", "c": "claim", "p": "premise"}


def chain(*texts):
    """A chain of posts in which each letter is a unit."""
    posts = [Post(id=str(n), parent=str(n - 1) if n else None, text=text) for n, text in enumerate(texts)]
    units = [
        Unit(id=f"{post.id}.{at}", post=post.id, start=at, end=at + 1, role=ROLES[letter])
        for post in posts
        for at, letter in enumerate(post.text)
    ]
    return Tree(Thread(id="t", posts=posts, units=units))


def pairs(tree, post, scope):
    return list(pairs_from(tree, tree.posts[post], tree.units_in, scope))


def named(found):
    return [(pair.source.id, pair.target.id, pair.distance) for pair in found]


def link(source, target, score):
    return Link(source=str(source), target=str(target), polarity="support", score=score)


def test_premises_pair_within_their_post_and_claims_with_the_posts_above():
    tree = chain("mp", "cpc")
    assert named(pairs(tree, "1", "intra")) == [("1.1", "1.0", 1), ("1.1", "1.2", -1)]
    assert named(pairs(tree, "1", "inter")) == [(s, t, 1) for s in ("1.0", "1.2") for t in ("0.0", "0.1")]
    assert pairs(tree, "0", "inter") == []


def test_the_pairs_of_a_unit_are_bounded_however_deep_or_long_the_thread():
    deep = chain("m", *["c"] * 5000)
    assert [pair.distance for pair in pairs(deep, "5000", "inter")] == [*range(1, REACH + 1), 5000]
    assert len(pairs(chain("c" * 500 + "p" + "c" * 500), "0", "intra")) == 2 * MAX_GAP


def test_a_window_admits_only_the_units_just_before_the_source():
    found = pairs(chain("cccpc"), "0", "intra")
    assert [pair.target.id for pair in found if Rule(window=2).admits(pair)] == ["0.1", "0.2"]


def test_the_summary_keeps_its_best_units_and_the_main_claim():
    tree = chain("mccp", "c")
    ranks = target_ranks(tree.units_in["0"], {Span(0, 1): 0.1, Span(1, 2): 0.2, Span(2, 4): 0.9})
    kept = [pair.target.id for pair in pairs(tree, "1", "inter") if Rule(top=2).admits(pair, ranks[pair.target.id])]
    assert kept == ["0.0", "0.2", "0.3"]


def test_either_classifier_makes_a_link():
    rule = Rule(threshold=0.5, discourse_threshold=0.7)
    assert [rule.accepts(*scores) for scores in ((0.6, 0), (0, 0.7), (0.4, 0.6))] == [True, True, False]


def test_of_two_units_that_target_each_other_the_surer_link_stays():
    assert one_way([link(1, 2, 0.6), link(2, 1, 0.9), link(3, 1, 0.1)]) == [link(2, 1, 0.9), link(3, 1, 0.1)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.floats(0, 1)))
def test_the_constraint_leaves_no_cycle_and_drops_nothing_without_one(scores):
    links = [link(*ends, score) for ends, score in scores.items()]
    kept = one_way(links)
    assert not find_cycle(kept)
    assert (kept == links) == (not find_cycle(links))


def test_tuning_finds_the_window_and_thresholds_that_separate_the_links():
    unit = chain("c").units["0.0"]
    cases = [(1, 0.8, 0.1, True), (2, 0.1, 0.6, True), (2, 0.4, 0.1, False), (3, 0.9, 0.6, False)]
    scored = [Scored(Pair(unit, unit, distance), first, second) for distance, first, second, _ in cases]
    rule, f1 = tune(scored, [case[-1] for case in cases], [Rule(window=n) for n in (1, 2, 3)], discourse=True)
    assert (rule.window, rule.discourse_threshold, f1) == (2, 0.6, 1)
    assert 0.4 < rule.threshold <= 0.8


def test_what_lies_outside_units_and_quotes_is_neither_claim_nor_premise():
    text = "> Quoted words are here.\n\nHello to you all. Ban cars, because they stink, as I like to say."
    units = [
        Unit(id=role, post="0", start=text.index(said), end=text.index(said) + len(said), role=role)
        for said, role in (("Ban cars", "claim"), ("they stink", "premise"))
    ]
    tree = Tree(Thread(id="t", posts=[Post(id="0", parent=None, text=text)], units=units))
    found = [(text[slice(*span)], role) for span, role in propositions(tree, tree.root).items()]
    assert found == [("Hello to you all.", 2), ("Ban cars", 0), ("they stink", 1), ("as I like to say.", 2)]


def test_a_relation_joins_clauses_within_a_sentence_and_whole_sentences_otherwise(tmp_path):
    rows = [
        (1, "If it rains ,", 1, 2, "contingency-condition_r"),
        (2, "we do n't go .", 1, 0, "ROOT"),
        (3, "Mud is bad .", 2, 2, "explanation-justify_r"),
    ]
    for name in "ab":
        lines = ("{}\t{}\t0\t_\t_\tlen=4|sid={}\t{}\t{}\t_\t_\r\n".format(*row) for row in rows)
        (tmp_path / f"{name}.rsd").write_text("\ufeff" + "".join(lines))
    assert read_treebank(tmp_path).train == [
        (("If it rains ,", "we don't go ."), "contingency"),
        (("If it rains , we don't go .", "Mud is bad ."), "explanation"),
    ]
    (tmp_path / "c.rsd").write_text("<rst/>")
    with pytest.raises(InputError, match=r"c\.rsd is not in"):
        read_treebank(tmp_path)


def test_a_relation_scores_about_as_often_as_it_is_a_link():
    linked = [n % 10 < 8 for n in range(200)] + [n % 10 < 1 for n in range(200)]
    assert score_relations([0] * 200 + [1] * 200, linked, 3)[:2] == pytest.approx([0.8, 0.1], abs=0.03)
