import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.live.corrections import (
    BranchCorrection,
    DismissalCorrection,
    LinkCorrection,
    ParentCorrection,
    PolarityCorrection,
    RoleCorrection,
    UnlinkCorrection,
    Words,
    corrected,
    corrections_in,
    selected_words,
    without_corrections,
)
from rejoinder.thread import Post, Thread, Unit, check, unit_id

ROOT = "Ban cars. They are loud."
REPLY = "A ban is unfair. Many people in this town cannot walk as far as the shops."


def thread(reply=REPLY, parent="1"):
    posts = [Post(id="1", parent=None, text=ROOT), Post(id="2", parent="1", text="Yes.")]
    return Thread(id="t", posts=[*posts, Post(id="3", parent=parent, text=reply)])


def words(post, start, end, role="claim"):
    unit = Unit(id=unit_id(post, start, end), post=post, start=start, end=end, role=role, by="model")
    return Words(unit=unit, text={"1": ROOT, "3": REPLY}[post][start:end])


BAN, LOUD, UNFAIR, WALK = words("1", 0, 9, "main_claim"), words("1", 10, 24), words("3", 0, 16), words("3", 17, 74)
ATTACK = PolarityCorrection(post="3", parent="1", text=REPLY, polarity="attack")


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        (thread(), True),
        (thread(REPLY.replace("shops", "stores")), True),
        (thread(f"{REPLY}\n\nEdit: I mean the old people, mostly, and those with small children."), True),
        (thread("I was wrong, and a ban is a fine idea."), False),
        (thread(f"{REPLY} Or so they say, but none of it is true."), False),
        (thread(""), False),
        (thread(parent="2"), False),
    ],
)
def test_a_polarity_holds_while_the_post_says_the_same(now, holds):
    result, lapsed = corrected(now, [ATTACK])
    assert (result.posts[2].by, lapsed) == (("person", []) if holds else (None, [0]))
    assert now.posts[2].by is None


def test_units_and_links_follow_their_words():
    corrections = [
        RoleCorrection(words=WALK, role="premise"),
        LinkCorrection(source=WALK, target=UNFAIR, polarity="support"),
    ]
    result, lapsed = corrected(thread(f"Hm. {REPLY}"), corrections)
    assert lapsed == []
    assert {(unit.id, unit.role, unit.by) for unit in result.units} == {
        ("3:21-78", "premise", "person"),
        ("3:4-20", "claim", "model"),
    }
    assert [(link.source, link.target, link.by) for link in result.links] == [("3:21-78", "3:4-20", "person")]
    assert corrected(thread(REPLY.replace("unfair", "fine")), corrections).lapsed == [1]


@pytest.mark.parametrize(("beside", "targets"), [([], [LOUD]), ([BAN], [BAN, LOUD])])
def test_a_link_replaces_all_but_those_that_it_names(beside, targets):
    first = LinkCorrection(source=UNFAIR, target=BAN, polarity="attack")
    second = LinkCorrection(source=UNFAIR, target=LOUD, polarity="attack", beside=beside)
    assert [link.target for link in corrected(thread(), [first, second]).thread.links] == [it.unit.id for it in targets]


def test_a_resized_unit_keeps_its_links_and_a_dismissed_one_loses_them():
    link = LinkCorrection(source=WALK, target=UNFAIR, polarity="support")
    shorter = RoleCorrection(words=selected_words(thread().posts[2], 2, 16), role="claim")
    assert [(it.source, it.target) for it in corrected(thread(), [link, shorter]).thread.links] == [
        ("3:17-74", "3:2-16")
    ]
    result = corrected(thread(), [link, DismissalCorrection(words=UNFAIR)]).thread
    assert (result.links, result.posts[2].dismissed) == ([], [(0, 16)])


def test_a_label_under_an_inferred_parent_holds_until_a_person_moves_the_post():
    judged = PolarityCorrection(post="3", parent="2", parent_by="model", text=REPLY, polarity="attack")
    post = corrected(thread(), [judged]).thread.posts[2]
    assert (post.parent, post.parent_by, post.by) == ("2", "model", "person")
    result, lapsed = corrected(thread(), [judged, ParentCorrection(post="3", parent="1")])
    assert (result.posts[2].parent, result.posts[2].by, lapsed) == ("1", None, [0])


def test_there_is_one_main_claim():
    corrections = [RoleCorrection(words=it, role="main_claim") for it in (BAN, LOUD)]
    assert [unit.role for unit in corrected(thread(), corrections).thread.units] == ["claim", "main_claim"]


ANY_WORDS = st.sampled_from([BAN, LOUD, UNFAIR, WALK, words("3", 5, 28), selected_words(thread().posts[2], 10, 40)])
ANY_CORRECTION = st.one_of(
    st.just(ATTACK),
    st.builds(BranchCorrection, post=st.sampled_from("234"), argumentative=st.booleans()),
    st.builds(RoleCorrection, words=ANY_WORDS),
    st.builds(LinkCorrection, source=ANY_WORDS, target=ANY_WORDS, beside=st.lists(ANY_WORDS, max_size=2)),
    st.builds(DismissalCorrection, words=ANY_WORDS),
    st.builds(UnlinkCorrection, source=ANY_WORDS),
    st.builds(ParentCorrection, post=st.sampled_from("1234"), parent=st.sampled_from("1234")),
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(ANY_CORRECTION, max_size=10), st.sampled_from([REPLY, f"So. {REPLY}", REPLY[17:], REPLY * 2, ""]))
def test_any_corrections_give_a_sound_thread_that_carries_them(corrections, reply):
    result = check(corrected(thread(reply), corrections).thread)
    again, lapsed = corrected(thread(reply), corrections_in(result))
    assert lapsed == []
    assert again.posts == result.posts
    assert sorted(map(repr, again.links)) == sorted(map(repr, result.links))
    assert corrections_in(check(without_corrections(result))) == []
