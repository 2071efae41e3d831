"""The shared inputs that each stand for a way to misread a file."""

import pytest

import rejoinder
from rejoinder.errors import InputError
from tests.sources.helpers import only

CHAIN, PAIR = "oda(pim(oda))", "oda(pim)"
# Each thread's authors. "-" is a placeholder, and "?" a post that has no author.
TREES = {
    "aif-folder": "?(?)",
    "algolia-root.json": CHAIN,
    "author-column-name.csv": "alice(bobby_tables(dave Émilie) carol(frank(carol)))",
    "author-object.json": "anna(bob)",
    "bdfr.json": CHAIN,
    "comment-id-equals-thread-id.csv": "-(? ?)",
    "convokit-null-conversation": f"{PAIR} rue(sol)",
    "convokit-self-reply": "oda(-(rue) pim(oda))",
    "discord.json": PAIR,
    "github-comments.json": f"-({PAIR})",
    "id-na.csv": f"{PAIR} rue(sol)",
    "kialo-contra.txt": "?(? ?(?))",
    "map.argdown": "?(?(?) ?)",
    "mastodon-self-replies.context.json": "a(-(c(c)))",
    "nested-replies.json": CHAIN,
    "no-parent-column.csv": "-(participant-0 participant-4)",
    "parent-in-id.csv": "-(pim(oda)) -(sol)",
    "pipermail.txt": "Oda(Pim)",
    "posts-and-comments": CHAIN,
    "posts-key.json": "?(?)",
    "prefixed-columns.csv": "?(pim(oda))",
    "reddit-deleted-escaped.csv": "-(oda(- - pim))",
    "reddit-nested-comments.json": CHAIN,
    "retweet.jsonl": "oda_k",
    "slack.json": "U1(U2)",
    "top-level-comments.csv": "-(oda pim(oda) rue)",
    "twarc.csv": "oda_k(pim_r)",
    "url-is-thread.csv": "-(pim(oda) rue)",
    "x-v1-search.json": "oda_k(pim_r)",
    "youtube-api.json": "-(@oda(@pim))",
    "youtube-downloader.jsonl": "-(@oda(@pim))",
    "yt-dlp.info.json": "Millbrook TV(@oda(@pim) @rue)",
}
# The first posts' values of one field.
VALUES = [
    ("algolia-root.json", "time", ["2023-11-14T22:13:20Z"]),
    ("kialo-contra.txt", "polarity", [None, "attack", "support", "attack"]),
    ("map.argdown", "polarity", [None, "attack", "attack", "support"]),
    ("prefixed-columns.csv", "time", [None, "2023-11-14T22:13:20Z"]),
    ("prefixed-columns.csv", "votes", [None, 5, 2]),
    ("serial-dates.csv", "time", ["2024-03-04T10:30:00Z"] * 2),
    ("twarc.csv", "votes", [12, 3]),
]
# Words from the text of the post at a place.
TEXTS = [
    ("html-text.csv", 1, "don't agree.\n\n> Ban cars\n\n"),
    ("kialo-question.txt", 0, "banned?\n\nWhat should"),
    ("posts-and-comments", 0, "Street?\n\nThe town"),
    ("prefixed-columns.csv", 0, "Close Mill Street?"),
    ("reddit-body-under-text.json", 0, "Street?\n\nThe town"),
    ("reddit-deleted-escaped.csv", 4, "> The town should close Mill Street to cars.\n\nBread & milk"),
    ("retweet.jsonl", 0, "empty all day."),
    ("selftext.csv", 0, "Ban cars\n\nThey are"),
    ("twarc.csv", 0, "cars.\n\nBikes & buses"),
]


@pytest.fixture
def faults(corpora):
    return corpora / "faults"


def authors(thread):
    tree = rejoinder.Tree(thread)

    def of(post):
        below = " ".join(map(of, tree.replies[post.id]))
        return (post.author or ("-" if post.missing else "?")) + (below and f"({below})")

    return of(tree.root)


@pytest.mark.parametrize("name", TREES)
def test_every_post_has_its_author_and_its_place(faults, name):
    assert " ".join(map(authors, rejoinder.read(faults / name))) == TREES[name]


@pytest.mark.parametrize(("name", "field", "values"), VALUES)
def test_times_votes_and_labels(faults, name, field, values):
    assert [getattr(post, field) for post in only(faults / name).posts][: len(values)] == values


@pytest.mark.parametrize(("name", "place", "words"), TEXTS)
def test_texts_are_whole_and_clean(faults, name, place, words):
    assert words in only(faults / name).posts[place].text


def test_parents_that_are_authors_are_refused(faults):
    with pytest.raises(InputError, match=r"no parent .* is the id of a row"):
        only(faults / "parent-is-author.csv")
