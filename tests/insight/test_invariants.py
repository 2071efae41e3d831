import json
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.export.summary.markdown import render
from rejoinder.insight import analyse, insight_of, quotes_in
from rejoinder.insight.passages import passages
from rejoinder.thread import Link, Post, Thread, Unit, check, parse
from tests.insight.threads import AIR, SALES, SHOPS, car_ban, thread_of

PIECES = [
    AIR,
    SHOPS,
    SALES,
    "It is wrong.",
    "You're right.",
    "!delta",
    "> ",
    "- ",
    "1. ",
    "```",
    "\n",
    " ",
    "🐋",
    "@a ",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join)
chance = st.floats(0, 1)


@st.composite
def threads(draw):
    posts, units, links = [], [], []
    for number in range(draw(st.integers(1, 8))):
        post = Post(
            id=str(number),
            parent=str(draw(st.integers(0, number - 1))) if number else None,
            author=draw(st.sampled_from([None, "a", "b", "c"])),
            text=draw(texts),
            polarity=draw(st.sampled_from([None, "support", "attack", "attack", "neutral"])),
            scores=draw(st.none() | st.dictionaries(st.sampled_from(["support", "attack", "neutral"]), chance)),
            by=draw(st.sampled_from([None, "model", "person"])),
        )
        posts.append(post)
        cuts = sorted(draw(st.sets(st.integers(0, len(post.text)), max_size=4)))
        for start, end in zip(cuts[::2], cuts[1::2], strict=False):
            role = draw(st.sampled_from(["main_claim", "claim", "premise"]))
            unit = Unit(id=f"u{len(units)}", post=post.id, start=start, end=end, role=role)
            if units and draw(st.booleans()):
                target, polarity = draw(st.sampled_from(units)).id, draw(st.sampled_from(["support", "attack"]))
                links.append(Link(source=unit.id, target=target, polarity=polarity, score=draw(st.none() | chance)))
            units.append(unit)
    return check(Thread(id="t", posts=draw(st.permutations(posts)), units=units, links=links))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(threads())
def test_any_sound_thread_gives_sound_insight(thread):
    before = thread.to_json()
    analysed = analyse(thread)
    insight = analysed.insight
    lengths = {post.id: len(post.text) for post in thread.posts}
    units = {unit.id: unit for unit in thread.units}
    for quote in quotes_in(insight):
        assert 0 <= quote.start < quote.end <= lengths[quote.post]
        assert quote.unit is None or units[quote.unit].post == quote.post
    assert all(min(s.pro, s.con) >= 0 and s.pro + s.con <= 1.001 for s in insight.stance.values())
    assert insight.strength.keys() == units.keys()
    assert all(0 <= strength <= 1 for strength in insight.strength.values())
    assert insight.two_sided or not any(point.side for point in insight.key_points)
    for one, other in combinations((point.quote for point in insight.key_points), 2):
        assert one.post != other.post or one.end <= other.start or other.end <= one.start
    assert thread.to_json() == before
    assert parse(json.loads(analysed.to_json())).insight == insight
    assert render([analysed]).startswith("# ")


def test_the_cache_changes_nothing():
    passages.cache_clear()
    assert analyse(car_ban()).to_json() == analyse(analyse(car_ban())).to_json()


def test_a_chain_five_thousand_deep():
    replies = [(str(n), str(n - 1), f"u{n % 2}", SALES if n % 2 else SHOPS, "attack") for n in range(1, 5000)]
    insight = analyse(thread_of(("0", None, "u0", SHOPS, None), *replies)).insight
    assert insight.contested[0].posts > 4900
    assert len(insight.stance) < 100


def test_a_post_of_a_hundred_thousand_characters():
    thread = car_ban()
    thread.posts[4].text = f"{SHOPS} " * 900 + "a" * 50_000
    assert analyse(thread).insight.contested[0].claim.end < 1000


def test_insight_that_quotes_a_removed_post_is_worked_out_again():
    thread = analyse(car_ban())
    assert insight_of(thread) is thread.insight
    thread.posts = [post for post in thread.posts if post.id != "walk"]
    assert "walk" not in {quote.post for quote in quotes_in(insight_of(thread))}
