import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.export import FORMATS, LEVELS, to_bytes
from rejoinder.export.anonymity import anonymized
from rejoinder.insight import analyse, refreshed, with_themes
from rejoinder.thread import Tree, parse, unit_id
from rejoinder.thread.insight import Insight
from rejoinder.thread.overview import Overview, Sentence, checksum
from rejoinder.thread.record import Record
from tests.export.samples import debate, threads


def disguised(thread):
    return parse(next(anonymized([thread])).to_dict())


def rewritten(text, *authors):
    """The text as a reply to the first author. The others post elsewhere in the thread."""
    posts = [{"id": str(n), "parent": "0" if n else None, "author": name, "text": ""} for n, name in enumerate(authors)]
    return disguised(parse({"id": "t", "posts": [*posts, {"id": "reply", "parent": "0", "text": text}]})).posts[-1].text


@pytest.mark.parametrize(
    ("text", "authors", "expected"),
    [
        ("@Ann, ask @stranger. @ann!", ["ann"], "@user1, ask @user2. @user1!"),
        ("/u/some-one and u/Big\\_Al said", ["Big_Al"], "/u/user2 and u/user1 said"),
        ("@ann@social.example and @ann", ["ann@social.example"], "@user1 and @user1"),
        ("cc @ann.bsky.social.", ["ann.bsky.social"], "cc @user1."),
        ("write to jo.doe+x@mail.example.", ["ann"], "write to user2."),
        ("As Oluwaseun's post and lin99 say", ["ann", "oluwaseun", "lin99"], "As user2's post and user3 say"),
        ("Thanks, Jane Doe.", ["ann", "Jane Doe"], "Thanks, user2."),
        ("Thanks dang, the annual cat show", ["dang", "cat", "ann"], "Thanks user1, the annual cat show"),
        ("(https://x.com/ann/status/12), https://old.reddit.com/user/bo.", ["ann"], "([link]), [link]."),
        ("https://social.example/@bo/1 https://bsky.app/profile/bo.example/post/3k", ["ann"], "[link] [link]"),
        ("https://news.ycombinator.com/user?id=bo reddit.com/r/a/comments/b/c/d", ["ann"], "[link] [link]"),
        ("https://github.com/oluwaseun/tool", ["oluwaseun"], "[link]"),
        ("you/me, the EU/UK deal, 3 @ $5, https://example.org/menu/a", ["ann"], None),
        ("a b c", ["a", "b"], None),
        ("As someone said, it sounds odd. Someone's pocket! Sounds fine.", ["someone", "sounds", "Someone"], None),
        ("A diamond is hard, says a random guy. Will you mark it?", ["diamond", "RandomGuy", "Will Mark"], None),
        ("Thanks guys, thanks a lot! He is a doctor.", ["nice_guys", "Sir_FartAlot", "a_doctor"], None),
        ("Firebase and Google win", ["ann", "firebase_fan", "Google"], None),
        (
            "As etiam points out, and as sounds says",
            ["ann", "etiam", "sounds"],
            "As user2 points out, and as user3 says",
        ),
        ("Maria, ask Ms Gonzalez or TOM.", ["ann", "María González", "Tom Hill"], "user2, ask Ms user2 or user3."),
        (
            "Mark never asks Dr Baker. I like Mark Baker",
            ["ann", "Mark Baker"],
            "user2 never asks Dr user2. I like user2",
        ),
        ("Sorry, Brooke.\n\n> Berry\n", ["Anderson,Brooke", "Berry Hill"], "Sorry, user1.\n\n> user2\n"),
        ("My tool: https://github.com/brry/tool, Jo.Doe at Uni.CA", ["ann"], "My tool: [link], user2"),
        ("Hi Maria, I asked.", ["ann", "maria_g77"], "Hi user2, I asked."),
        ("Tom is right", ["ann", "Tom Hill", "Tom Reed"], "[name] is right"),
        ("Tom is right", ["Tom Hill", "Tom Reed"], "user1 is right"),
        ("我同意王小明的看法", ["ann", "王小明"], "我同意user2的看法"),
        ("https://a.example/in/tom-whitfield twhitfield.example/blog", ["Tom Whitfield"], "[link] [link]"),
        ("/r/cars/comments/ab12/x/ https://f.example/t/why/2108/67 /t/why/2108", ["ann"], "[link] [link] [link]"),
        ("https://m.example/web/statuses/1092 https://github.com/a/b/pull/1#issuecomment-5", ["ann"], "[link] [link]"),
        ("jdoe at mail.example, <@!8812>, look at example.org", ["ann"], "user2, <@!user3>, look at example.org"),
    ],
)
def test_mentions(text, authors, expected):
    assert rewritten(text, *authors) == (expected or text)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("to", [name for name, format in FORMATS.items() if format.available and not format.is_binary])
def test_no_format_holds_a_name_or_a_way_to_it(to, level):
    written = to_bytes(debate(), to, level=level, anonymize=True).decode().lower()
    assert ("user1" if to == "network" else "ban cars downtown") in written
    assert not [name for name in ("marta", "oluwaseun", "lin99", "1850000000000000001", "town-1") if name in written]


def test_units_links_gaps_and_insight_follow_the_text():
    original = debate()
    thread = disguised(original)
    tree = Tree(thread)
    assert [post.author for post in thread.posts] == ["user1", "user2", "user1", "user3", "user4", "user3", None]
    assert [tree.text_of(unit) for unit in thread.units[1:5]] == [
        "A ban is unfair.",
        "Many people cannot walk far.",
        "Buses would still run, u/user2.",
        "They kneel at the kerb.",
    ]
    assert (thread.links[0].source, thread.links[0].target, len(thread.links)) == ("2:7-23", "1:0-17", 5)
    assert thread.insight.key_points[0].quote.model_dump() == {"post": "2", "start": 7, "end": 23, "unit": "2:7-23"}
    assert (thread.insight.strength, thread.insight.stance) == ({"2:7-23": 0.6}, original.insight.stance)
    assert original == debate()


def test_links_to_the_threads_own_site_and_its_ids_go():
    text = "https://forum.example/x https://mirror.example/?p=8812 9912345678 https://other.example/7 cost 8812"
    posts = [{"id": "8812", "parent": None, "text": "Hi"}, {"id": "9912345678", "parent": "8812", "text": text}]
    thread = disguised(parse({"id": "t", "url": "https://www.forum.example/a", "posts": posts}))
    assert thread.posts[1].text == "[link] [link] [link] https://other.example/7 cost 8812"


def test_a_field_added_to_the_insight_is_disguised_without_being_named():
    class Finding(Record):
        words: str
        people: list[str]
        posts: dict[str, list[str]]

    class Richer(Insight):
        findings: list[Finding]

    thread, root = debate(), "1850000000000000001"
    found = Finding(words="What Oluwaseun told lin99", people=["marta_k"], posts={root: [root]}, note="marta_k")
    thread.insight = Richer(findings=[found])
    [finding] = next(anonymized([thread])).insight.findings
    assert finding.model_dump() == {"words": "What user2 told user4", "people": ["user1"], "posts": {"1": ["1"]}}


def test_statements_themes_and_dismissed_words_follow_the_disguise(miner):
    root = "1850000000000000001"
    thread = miner.mine(debate(), statements=["Oluwaseun is right about cars."])
    thread.posts[1].dismissed = [(9, 25)]
    thread = disguised(with_themes(thread, [("What lin99 asks", [root, "5", "6"])], by="person"))
    assert thread.posts[1].text[slice(*thread.posts[1].dismissed[0])] == "A ban is unfair."
    assert "user2 is right about cars." in [statement.text for statement in thread.insight.statements]
    assert "What user4 asks" in [theme.name for theme in thread.insight.themes]
    assert not [it for it in (root, "Oluwaseun", "lin99") if it in thread.to_json().decode()]
    assert refreshed(thread) is thread


def test_an_overview_rests_on_the_disguised_posts():
    thread = debate()
    sentence = Sentence(text="Oluwaseun finds a ban unfair.", posts=["2"], basis=checksum([thread.posts[1].text]))
    thread.insight.overview = Overview(by="llm", sentences=[sentence])
    [kept] = analyse(disguised(thread)).insight.overview.sentences
    assert kept.text == "user2 finds a ban unfair."
    assert kept.basis != sentence.basis


def test_one_person_has_one_number_in_every_thread():
    other = parse({"id": "t", "posts": [{"id": "1", "parent": None, "author": "lin99", "text": "Hello @new"}]})
    first, second = anonymized([debate(), other])
    assert (second.posts[0].author, second.posts[0].text) == (first.posts[4].author, "Hello @user5")
    assert first.id != second.id


@settings(derandomize=True, max_examples=150, deadline=None)
@given(threads(st.lists(st.sampled_from(["@ann", "u/bob_1", "bob_1", " ", "é", "@", "x.com/ann/1"])).map(" ".join)))
def test_any_cut_through_a_mention_leaves_a_sound_document(original):
    original.posts[0].author = "bob_1"
    thread = disguised(original)
    assert all(unit.id == unit_id(unit.post, unit.start, unit.end) for unit in thread.units)
    assert b"ann" not in thread.to_json()
    assert b"bob" not in thread.to_json()
    for before, after in zip(Tree(original).walk(), Tree(thread).walk(), strict=True):
        assert (before.polarity, before.text.count("é")) == (after.polarity, after.text.count("é"))
