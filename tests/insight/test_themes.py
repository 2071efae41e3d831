import json
from itertools import cycle, islice

import pytest
from click.testing import CliRunner

from rejoinder.export import report
from rejoinder.export.summary.markdown import render
from rejoinder.insight import analyse, with_themes
from rejoinder.insight.themes import membership
from rejoinder.insight.themes.candidates import Finder
from rejoinder.insight.themes.phrases import phrases
from rejoinder.thread import Post, Tree
from rejoinder.thread.insight import Dispute, Quote
from tests.insight.threads import TITLE, sure, thread_of, words_of

TOPICS = {
    "air": [
        "Air pollution from car exhaust gives children asthma.",
        "Diesel exhaust is the main source of air pollution near schools.",
        "Air pollution and smog damage the lungs of children.",
        "Asthma rates fall when exhaust fumes and air pollution go down.",
        "Smog from exhaust fumes makes the air unfit to breathe.",
    ],
    "shops": [
        "Small shops will lose their customers without parking spaces.",
        "Small shops on pedestrian streets gain customers, so parking spaces are not needed.",
        "Customers will drive to the mall, and small shops will close.",
        "Shop owners always overestimate how many customers need parking spaces.",
        "Retail sales in small shops depend on customers who walk.",
    ],
    "bus": [
        "Public transport needs more buses before any ban.",
        "The buses are too slow and the trams stop at midnight.",
        "Bus lanes would make public transport faster than driving.",
        "Cheaper fares would fill the buses and trams.",
        "Public transport only works with frequent buses and trains.",
    ],
}
GERMAN = {
    "miete": "Die Mieten in der Innenstadt sind für viele Familien einfach nicht mehr zu bezahlen, sagt Nummer {}.",
    "bahn": "Die Straßenbahn fährt abends viel zu selten und ist außerdem ständig verspätet, meint Nummer {}.",
}


def discussion(topics=TOPICS):
    rows = [("root", None, "op", TITLE, None)]
    for topic, texts in topics.items():
        for n, text in enumerate(texts):
            polarity = sure("attack" if (topic, n) == ("shops", 1) else "neutral")
            rows.append((f"{topic}{n}", f"{topic}0" if n in (1, 2) else "root", f"{topic}-{n}", text, polarity))
    return thread_of(*rows, ("joke", "root", "gus", "lol", sure("neutral")), title=TITLE)


def by_topic(thread):
    return {theme.posts[0].rstrip("0123456789"): theme for theme in thread.insight.themes}


def grown(thread, *replies):
    posts = [Post(id=id, parent=parent, author=id, text=text) for id, parent, text in replies]
    return thread.model_copy(update={"posts": thread.posts + posts, "insight": None})


def test_posts_on_one_subject_are_a_named_theme_across_branches():
    themes = by_topic(analyse(discussion()))
    assert {topic: theme.posts for topic, theme in themes.items()} == {
        topic: [f"{topic}{n}" for n in range(5)] for topic in TOPICS
    }
    for topic, words in (("air", "air pollution"), ("shops", "shops"), ("bus", "public transport")):
        assert words in themes[topic].name.lower()
        assert themes[topic].quote.post in themes[topic].posts
    assert [themes[topic].disputed_by for topic in TOPICS] == [0, 1, 0]


def test_a_name_is_not_taken_from_one_post_or_from_an_author():
    aside = "Ask Zorblat. Zorblat says that Sword Coast, the famous Sword Coast, has less smog and air pollution."
    thread = discussion(TOPICS | {"air": [f"{text} Zorblat agrees." for text in TOPICS["air"]] + [aside]})
    thread.posts[-2].author = "Zorblat Jones"
    theme = by_topic(analyse(thread))["air"]
    assert "air5" in theme.posts
    assert "air pollution" in theme.name.lower()
    assert "Sword" not in theme.name
    assert "Zorblat" not in theme.name


def test_themes_are_sized_and_ranked_in_people():
    thread = discussion()
    thread.posts[2].author = thread.posts[1].author
    assert [(theme.posts[0], theme.people) for theme in analyse(thread).insight.themes][-1] == ("air0", 4)


def test_a_small_thread_has_none():
    assert analyse(discussion({"air": TOPICS["air"]})).insight.themes == []


def test_a_branch_that_is_left_out_leaves_its_theme_and_can_come_back():
    before = analyse(discussion())
    thread = before.model_copy(deep=True)
    thread.posts[4].argumentative = False
    without = analyse(thread, previous=before)
    assert "air3" not in by_topic(without)["air"].posts
    assert analyse(before, previous=without).insight.themes == before.insight.themes


def test_a_new_comment_joins_a_theme_and_nothing_else_moves():
    before = analyse(discussion())
    thread = grown(before, ("new", "root", "Night buses and trams are what public transport lacks."))
    after = analyse(thread, previous=before)
    expected = {
        topic: (it.id, it.name, it.posts + ["new"] * (topic == "bus")) for topic, it in by_topic(before).items()
    }
    assert {topic: (it.id, it.name, it.posts) for topic, it in by_topic(after).items()} == expected


def test_a_thread_that_has_grown_gains_themes_and_the_old_ones_keep_their_ids():
    before = analyse(discussion())
    wheelchairs = [f"Disabled people in wheelchairs need a permit, as {n} of my friends do." for n in range(5)]
    after = analyse(
        grown(before, *((f"chair{n}", "root", text) for n, text in enumerate(wheelchairs))), previous=before
    )
    assert by_topic(after).keys() == {*TOPICS, "chair"}
    assert all(by_topic(after)[topic].id == theme.id for topic, theme in by_topic(before).items())


def test_given_themes_survive_and_take_in_only_new_posts():
    named = with_themes(discussion(), [("Lungs", ["air0", "air1", "gone"]), ("Trade", ["air1", "shops0"])], by="llm")
    assert [(it.name, it.posts, it.by) for it in analyse(named).insight.themes] == [
        ("Lungs", ["air0", "air1"], "llm"),
        ("Trade", ["shops0"], "llm"),
    ]
    after = analyse(grown(named, ("new", "air0", "Exhaust gave my children asthma.")), previous=named)
    assert after.insight.themes[0].posts == ["air0", "air1", "new"]
    assert "Named by llm" in render([after])


def test_posts_beyond_those_compared_join_the_themes(monkeypatch):
    monkeypatch.setattr(membership, "COMPARED", 24)
    themes = by_topic(analyse(discussion({topic: list(islice(cycle(it), 20)) for topic, it in TOPICS.items()})))
    assert sum(len(theme.posts) for theme in themes.values()) >= 40
    assert all(post.startswith(topic) for topic, theme in themes.items() for post in theme.posts)


def test_another_language_gets_themes_and_no_claims():
    thread = analyse(discussion({topic: [text.format(n) for n in range(6)] for topic, text in GERMAN.items()}))
    assert by_topic(thread).keys() == GERMAN.keys()
    for topic, theme in by_topic(thread).items():
        assert all(part.lower() in GERMAN[topic].lower() for part in theme.name.split(", "))
        assert words_of(thread, theme.quote).startswith("Die ")
    assert thread.insight.key_points == thread.insight.contested == []


@pytest.mark.parametrize(
    ("language", "text", "term", "part"),
    [
        ("es", "El cambio climático es culpa nuestra, dice el vecino {}.", "cambio climático", "cambio"),
        ("zh", "{}：贼喊捉贼！", "贼喊捉贼", "喊捉"),
    ],
)
def test_in_another_language_words_that_recur_together_are_not_split(language, text, term, part):
    tree = Tree(discussion({"topic": [text.format(n) for n in range(4)]}))
    posts = tree.thread.posts[1:5]
    texts = Finder(tree, posts, language).candidates(posts).texts
    assert part not in texts
    assert any(term in it for it in texts)


def test_a_report_of_an_unmined_thread_has_its_themes():
    thread = discussion()
    for post in thread.posts:
        post.polarity = post.scores = None
    assert "These 3 themes cover" in report.render([thread])


def test_themes_lead_the_summary_in_place_of_key_points():
    summary = render([analyse(discussion())])
    assert "These 3 themes cover 15 of 16 replies" in summary
    assert "*(5 people in 5 posts; 1 of them disagreed with another)*" in summary
    assert "Key points" not in summary


def test_a_quote_is_not_shown_again_in_part():
    thread = analyse(discussion())
    theme = by_topic(thread)["shops"]
    part = theme.quote.model_copy(update={"end": theme.quote.end - 1})
    other = Quote(post="joke", start=0, end=3)
    thread.insight.contested = [Dispute(claim=part, attacks=[other], supports=[], attackers=1, supporters=0, posts=1)]
    assert render([thread]).count(words_of(thread, part)) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Unit files are simpler than shell scripts.", {"unit files", "files", "shell scripts", "scripts"}),
        ("They need the loss of habitat to stop.", {"loss", "loss of habitat", "habitat"}),
        ("The drivers were droppedAs for kernels", {"drivers", "kernels"}),
        ("We saw Blue Origin at https://example.org/big-rockets", {"Blue Origin"}),
    ],
)
def test_phrases_are_whole_noun_phrases(text, expected):
    assert {" ".join(phrase.words) for phrase in phrases(text, None)} == expected


def test_the_fitting_commands_write_every_network(tmp_path):
    pytest.importorskip("torch")
    from rejoinder.insight.network import WEIGHTS
    from rejoinder.training.insight import naming, quotes, themes

    def lines(name, rows):
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return str(tmp_path / name)

    ids, thread = [f"t{n}" for n in range(5)], discussion()
    source = lines("threads.jsonl", (thread.to_dict() | {"id": id} for id in ids))
    reference = {"themes": [{"name": topic, "posts": [f"{topic}{n}" for n in range(5)]} for topic in TOPICS]}
    labels = lines("themes.labels.jsonl", ({"id": id, "insight": reference} for id in ids))
    graded = [[post.id, 0, len(post.text), 0 if post.id == "joke" else 3] for post in thread.posts[1:]]
    grades = lines("quotes.jsonl", ({"id": id, "quotes": graded} for id in ids))
    group = {
        "posts": [f"air{n}" for n in range(5)],
        "phrases": {"air pollution": 2, "smog": 1},
        "names": [[["air pollution"], 2], [["children", "smog"], 0]],
        "quotes": [["air0", 0, len(TOPICS["air"][0]), 2]],
    }
    groups = lines("groups.jsonl", ({"id": id, **group} for id in ids))
    out = tmp_path / "out"
    out.mkdir()
    runs = (themes.main, [labels, source]), (naming.main, [groups, source]), (quotes.main, [source, "--grades", grades])
    for command, arguments in runs:
        CliRunner().invoke(command, [*arguments, "-o", str(out)], catch_exceptions=False)
    for shipped in WEIGHTS.glob("*.json"):
        fitted, stored = (json.loads(path.read_text()) for path in (out / shipped.name, shipped))
        assert shipped.stem == "cues" or len(fitted["mean"]) == len(stored["mean"])
