"""Whom each comment answers, where the source does not say."""

from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.export import to_bytes
from rejoinder.mining.replies import with_parents
from rejoinder.thread import PERSON, SOURCE, Post, Thread, check, has_inferred_parent

SAID = [
    ("oda", "Close Mill Street to cars\n\nThe pavements are too narrow for prams."),
    ("pim", "Shops there would lose their deliveries, and the bakery could not survive that."),
    ("rue", "The library should stay reachable by bus, whatever we decide."),
    ("sol", "I like the proposal."),
    ("oda", "> Shops there would lose their deliveries\n\nVans could still come before ten."),
    ("tam", "@rue the bus would go by the bypass."),
]


def flat(said=SAID, **changes):
    posts = [
        Post(id=str(n), parent="0" if n else None, author=author, text=text) for n, (author, text) in enumerate(said)
    ]
    posts = [post.model_copy(update=changes.get(f"p{post.id}", {})) for post in posts]
    return check(Thread(id="t", flat=True, posts=posts))


def parents(thread):
    return [post.parent for post in thread.posts]


def test_a_comment_is_judged_against_the_one_that_it_quotes_or_names(miner):
    thread = flat()
    mined = miner.mine(thread)
    assert parents(mined) == [None, "0", "0", "0", "1", "2"]
    assert all(map(has_inferred_parent, mined.posts[1:]))
    assert mined.posts[4].scores == miner.mine(flat(p4={"parent": "1"})).posts[4].scores
    assert miner.mine(mined) == miner.mine(thread, previous=mined) == mined
    assert thread == flat()
    assert b"For 5 replies the source does not say" in to_bytes(mined, "markdown")


def test_parents_from_a_person_or_the_source_stay_and_so_does_one_that_a_label_is_about():
    for given_ in ({"parent_by": PERSON}, {"parent_by": SOURCE}, {"parent": "3"}, {"polarity": "attack", "by": PERSON}):
        thread = flat(p4=given_)
        assert with_parents(thread).posts[4] == thread.posts[4]
    assert with_parents(flat().model_copy(update={"flat": False})).posts == flat().posts


def test_answers_that_were_given_apart_stay_under_their_question():
    answers = ["Yes, close it to cars.", "No, you are wrong to close it.", "I agree, thanks.", "But why? No."] * 5
    for authors in ([None] * 21, [f"r{n}" for n in range(21)]):
        assert set(parents(with_parents(flat(list(zip(authors, ["Close it?", *answers], strict=True)))))[1:]) == {"0"}


def test_a_reply_stays_within_its_own_part_of_a_thread():
    inside = {"parent": "2", "within": "2"}
    said = [*SAID[:5], ("tam", "@sol why do you like it?")]
    thread = flat(said, p3=inside, p4=inside, p5=inside).model_copy(update={"flat": False})
    found = parents(with_parents(thread))
    assert (found[:4], found[4] in ("2", "3"), found[5]) == ([None, "0", "0", "2"], True, "3")


def test_nothing_is_put_below_a_post_that_is_left_out_unless_a_person_did_that():
    assert with_parents(flat(p1={"argumentative": False})).posts[4].parent != "1"
    assert with_parents(flat(p1={"argumentative": False, "by": PERSON})).posts[4].parent == "1"


_PHRASES = st.sampled_from([text for _, text in SAID] + ["", "@pim no.", "> whatever we decide\n\nYes", "Oda, why?"])
_SAID = st.lists(st.tuples(st.sampled_from(["oda", "pim", "rue", None]), _PHRASES), min_size=3, max_size=14)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_SAID, st.data())
def test_growing_and_correcting_move_no_other_comment_and_make_no_cycle(said, data):
    whole = check(with_parents(flat(said)))
    assert with_parents(whole) == whole
    assert with_parents(flat(said[:-1])).posts == whole.posts[:-1]
    moved, target = data.draw(st.lists(st.integers(1, len(said) - 1), min_size=2, max_size=2, unique=True))
    corrected = check(with_parents(flat(said, **{f"p{moved}": {"parent": str(target), "parent_by": PERSON}})))
    assert corrected.posts[moved].parent == str(target)
    if target < moved:
        assert all(a == b for n, (a, b) in enumerate(zip(corrected.posts, whole.posts, strict=True)) if n != moved)
