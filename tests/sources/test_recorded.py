"""Recorded replies and exports: every post in them, found without the readers, is in a thread."""

import json
from contextlib import suppress

import pytest
from xopen import xopen

import rejoinder
from rejoinder.sources.assembly import ABSENT
from rejoinder.sources.formats.bluesky import post_id
from tests.sources.helpers import lacking, only

# By folder: the id of a JSON object, if it is a post.
POST_IDS = {
    "hackernews": lambda o: o["id"],
    "reddit": lambda o: ("body" in o or "selftext" in o) and o["name"],
    "pushshift": lambda o: ("t1_" if "body" in o else "t3_") + o["id"],
    "bluesky": lambda o: "replyCount" in o and "record" in o and post_id(o["uri"]),
    "mastodon": lambda o: "in_reply_to_id" in o and o["id"],
    "discourse": lambda o: "cooked" in o and o["post_number"],
    "lobsters": lambda o: o["short_id"],
    "convokit": lambda o: o["speaker"] and o["id"],
    "x": lambda o: not is_repost(o) and (o["id_str"] if "full_text" in o else o["conversation_id"] and o["id"]),
    "github": lambda o: o["event"] == "commented" and o["id"],
    "youtube": lambda o: o["kind"] == "youtube#comment" and o["id"],
}
# Posts that come along with others, and are not part of their thread.
ASIDE = ("includes", "quoted_status", "embed", "crosspost_parent_list")


def is_repost(post):
    return "retweeted_status" in post or any(it["type"] == "retweeted" for it in post.get("referenced_tweets", ()))


def ids_in(path, identify):
    with xopen(path) as file:
        text = file.read()
    stack, found = [], set()
    for part in [text] if path.suffix == ".json" else text.split("\n"):
        with suppress(ValueError):
            stack.append(json.loads(part))
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            with suppress(KeyError):
                found.add(str(identify(value)))
            stack.extend(inner for key, inner in value.items() if key not in ASIDE)
        elif isinstance(value, list):
            stack.extend(value)
    return found - {"False"}


@pytest.mark.parametrize("platform", POST_IDS)
def test_every_post_of_every_file_is_read(corpora, platform):
    pattern = "*/utterances.jsonl" if platform == "convokit" else "**/*.[jb][sz]*"
    paths = sorted((corpora / "threads" / platform).glob(pattern))
    assert paths
    for path in paths:
        errors = []
        posts = [post for thread in rejoinder.read(path, on_error=errors.append) for post in thread.posts]
        held, expected = {post.id for post in posts if post.missing != ABSENT}, ids_in(path, POST_IDS[platform])
        assert expected
        assert expected <= held, path.name
        assert ["line 8" in str(error) for error in errors] == [True] * ("with_error" in path.name)


@pytest.mark.parametrize("name", ["3hahrw", "n49rw"])
def test_saved_expansions_fill_reddits_stubs(corpora, name):
    folder = corpora / "threads" / "reddit"
    paths = sorted(folder.glob(f"{name}.*"))
    listing, whole = only(folder / f"{name}.json"), only(paths)
    assert {post.id for post in whole.posts} == {post for path in paths for post in ids_in(path, POST_IDS["reddit"])}
    # What is left was listed in stubs, but Reddit did not give it when asked.
    assert 0 < lacking(whole) < lacking(listing) / 5


def test_discourse_pages_that_overlap_are_one_topic_that_counts_the_rest(corpora):
    thread = only(sorted((corpora / "threads" / "discourse").glob("t_2108*")))
    assert sum(post.missing != ABSENT for post in thread.posts) + lacking(thread) == 446
    assert thread.posts[0].text.startswith(thread.title)


def test_a_convokit_folder_has_its_titles(corpora):
    threads = list(rejoinder.read(corpora / "threads" / "convokit"))
    assert len(threads) == 50
    assert all(thread.posts[0].text.startswith(thread.title) for thread in threads)
