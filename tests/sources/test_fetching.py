"""Each platform from a link."""

import json
import os
import time

import pytest

import rejoinder
from rejoinder.errors import FetchError, InputError
from rejoinder.sources.fetch import Poller, read_url
from rejoinder.thread import Tree
from tests.platforms import Reply
from tests.sources.helpers import lacking, only

SITES = ["hackernews", "reddit", "x", "bluesky", "mastodon", "discourse", "lobsters"]


def pairs(thread):
    tree = Tree(thread)
    return sorted((tree.parent(post).text, post.text) for post in thread.posts if post.parent)


def grow(site):
    """A discussion that is deeper and wider than any platform gives in one reply."""
    story = site.story("Cars & cities")
    site.comment(story, "> Cars <b>& cities\n\nNo. " + "Really. " * 40 + "End.")
    site.bush(story, 30, width=25)
    site.bush(site.chain(story, 45)[-1], 50)
    return story


@pytest.mark.parametrize("name", SITES)
def test_a_link_gives_every_post_under_its_parent(platforms, name):
    site = getattr(platforms, name)
    thread = only(site.link(grow(site)))
    assert pairs(thread) == sorted(
        (site.items[item.parent].text, item.text) for item in site.items.values() if item.parent
    )
    assert (thread.platform, thread.gaps) == (name, [])


@pytest.mark.parametrize("name", ["hackernews", "reddit", "bluesky", "mastodon"])
def test_a_link_to_a_reply_gives_its_subtree(platforms, name):
    site = getattr(platforms, name)
    story = site.story("Topic")
    site.comment(story, "Elsewhere")
    top = site.chain(story, 30)[2]
    thread = only(f"{site.link(story)}{top}/" if name == "reddit" else site.link(top))
    assert [post.text for post in thread.posts] == [f"Step {step}." for step in range(2, 30)]
    assert thread.gaps == []


@pytest.mark.parametrize("name", [*SITES, "github"])
def test_a_post_that_is_not_there_is_an_error_that_names_the_link(platforms, name):
    site = getattr(platforms, name)
    link = site.link(site.story("Gone"))
    site.items.clear()
    with pytest.raises(FetchError, match="check the link") as caught:
        only(link)
    assert str(caught.value).startswith(link)


@pytest.mark.parametrize("name", [*SITES, "github"])
def test_a_reply_of_another_shape_is_an_error(platforms, name):
    site = getattr(platforms, name)
    platforms.fault("/", Reply(["surprise"]), times=9)
    with pytest.raises(FetchError):
        only(site.link(site.story("Topic")))


@pytest.mark.parametrize("name", ["hackernews", "reddit", "x", "bluesky", "mastodon", "discourse"])
def test_the_limit_cuts_the_same_posts_each_time_and_is_recorded(platforms, name):
    site = getattr(platforms, name)
    link = site.link(grow(site))
    thread = only(link, fetch_limit=40)
    assert len(thread.posts) < len(site.items)
    assert any("limit of 40" in gap.reason for gap in thread.gaps)
    assert only(link, fetch_limit=40) == thread


@pytest.mark.parametrize("name", [*SITES, "github"])
def test_a_poll_sees_new_replies(platforms, name):
    site = getattr(platforms, name)
    story = site.story("Topic")
    first = site.comment(story, "First")
    with Poller(site.link(story)) as poller:
        before = poller.poll()
        site.comment(first, "Second")
        after = poller.poll()
    assert pairs(before) == [("Topic", "First")]
    assert pairs(after) == [("First", "Second"), ("Topic", "First")]


def test_hacker_news_lists(platforms):
    for title in "ABC":
        platforms.hackernews.comment(platforms.hackernews.story(title), "Reply")
    for page, api in [("", "top"), ("best", "best"), ("ask", "ask")]:
        threads = list(rejoinder.read(f"news.ycombinator.com/{page}", stories=2))
        assert [(thread.title, len(thread.posts)) for thread in threads] == [("A", 2), ("B", 2)]
        assert f"/v0/{api}stories.json" in [request.path for request in platforms.requests]
    with pytest.raises(InputError, match="many threads"):
        Poller("https://news.ycombinator.com/best")


def test_hacker_news_nulls_and_failures_leave_counted_gaps_that_a_poll_fills(platforms):
    site = platforms.hackernews
    story = site.story("Topic")
    null, failing, deleted = (site.comment(story, "Reply") for _ in range(3))
    site.chain(failing, 2)
    site.comment(deleted, "Orphan")
    site.items[deleted].deleted = True
    platforms.fault(f"/{null}.", Reply(None))
    platforms.fault(f"/{failing}.", Reply(b"<html>Oops</html>", 500), times=4)
    with Poller(site.link(story)) as poller:
        thread = poller.poll()
        assert [post.missing for post in thread.posts] == [None, "deleted", None]
        assert lacking(thread) == 4
        assert {gap.reason for gap in thread.gaps} == {"not fetched, as a request failed"}
        assert "HTTP 500" in poller.shortfall
        assert poller.poll() == only(site.link(story))
        assert (poller.shortfall, poller.cost) == (None, None)


def test_a_hacker_news_poll_costs_a_fraction_of_the_thread(platforms):
    site = platforms.hackernews
    story = site.story("Topic")
    comments = site.bush(story, 300)

    def cost():
        platforms.requests.clear()
        return poller.poll(), len(platforms.requests)

    with Poller(site.link(story)) as poller:
        assert cost()[1] == 301
        assert cost()[1] == 21
        site.comment(comments[-5], "To a young comment")
        thread, requests = cost()
        assert (len(thread.posts), requests <= 70) == (302, True)
        site.comment(comments[100], "To an old comment")
        assert len(cost()[0].posts) == 303


def test_a_dying_server_is_not_asked_for_every_item(platforms):
    site = platforms.hackernews
    story = site.story("Topic")
    site.bush(story, 600, width=600)
    platforms.fault("/item/", Reply(status=404), times=9999, after=1)
    assert lacking(only(site.link(story))) == 600
    assert len(platforms.requests) < 150


def test_reddit_expands_100_ids_at_a_time_one_request_after_another(platforms):
    site = platforms.reddit
    story = site.story("Topic")
    site.bush(story, 400, width=250)
    thread = only(site.link(story))
    assert (len(thread.posts), thread.gaps, platforms.most_at_once) == (401, [], 1)
    assert all(request.headers["user-agent"].startswith("python:rejoinder:") for request in platforms.requests)


def test_reddit_goes_on_past_removed_comments_while_the_stub_shrinks(platforms):
    site = platforms.reddit
    story = site.story("Topic")
    comments = site.bush(story, 100, width=100)
    site.expanded, site.removed = 20, set(comments[20:70])
    assert len(only(f"https://www.reddit.com/gallery/{story}").posts) == 51
    site.expanded = 0
    assert lacking(only(site.link(story))) == 80


def test_a_discourse_topic_too_long_to_list_its_posts_is_paged(platforms):
    site = platforms.discourse
    site.mega = 50
    story = site.story("Topic")
    site.bush(story, 109)
    link = site.link(story).replace("/t/", "/n/")
    cut = only(link, fetch_limit=40)
    assert (len(cut.posts), lacking(cut), "limit of 40" in cut.gaps[0].reason) == (40, 70, True)
    with Poller(link) as poller:
        assert len(poller.poll().posts) == 110
        site.comment(story, "New")
        platforms.requests.clear()
        thread = poller.poll()
    assert (len(thread.posts), thread.gaps, len(platforms.requests)) == (111, [], 2)


@pytest.mark.parametrize(
    "links",
    [
        ("https://old.reddit.com/r/a/comments/Ab1/title/?utm_source=x", "redd.it/ab1", "reddit.com/comments/ab2"),
        ("https://twitter.com/a/status/12?s=20", "x.com/i/status/12#top", "x.com/a/status/13"),
        ("https://f.example/t/title/7/3", "https://F.example/n/other/7", "https://g.example/t/title/7"),
    ],
)
def test_links_to_one_thread_have_one_identity(links):
    first, same, other = (Poller(link).identity for link in links)
    assert first == same != other


def test_reddit_without_keys_says_how_to_save_the_thread(platforms, monkeypatch):
    link = platforms.reddit.link(platforms.reddit.story("Topic"))
    with pytest.raises(FetchError, match=r"comments/1001\.json.* in a browser"):
        list(read_url(link, use_keys=False))
    assert platforms.requests == []
    monkeypatch.setenv("REDDIT_CLIENT_SECRET", "mistyped")
    with pytest.raises(FetchError, match="rejects REDDIT_CLIENT_ID") as caught:
        only(link)
    assert "mistyped" not in str(caught.value)


def test_reddit_does_not_take_the_whole_thread_for_an_unknown_comment(platforms):
    site = platforms.reddit
    story = site.story("Topic")
    site.comment(story, "Reply")
    with pytest.raises(FetchError, match="no comment zzz"):
        only(site.link(story) + "zzz")


def test_x_stays_within_its_default_limit_and_says_the_price(platforms):
    story = platforms.x.story("Topic")
    platforms.x.bush(story, 700, width=700)
    notes = []
    thread = only(platforms.x.link(story), on_note=notes.append)
    assert (platforms.x.billed, len(thread.posts), lacking(thread)) == (500, 500, 201)
    assert "at most 500 posts, about $2.50" in notes[0]
    assert thread.posts[0].author == "op"


def test_an_x_poll_pays_only_for_new_posts(platforms):
    site = platforms.x
    story = site.story("Topic")
    site.bush(story, 30)
    with Poller(site.link(story)) as poller:
        poller.poll()
        site.comment(story, "New")
        assert len(poller.poll().posts) == len(poller.poll().posts) == site.billed == 32


def test_x_with_the_other_field_names_from_a_link_to_a_reply(platforms):
    site = platforms.x
    site.noun = "post"
    reply = site.chain(site.story("Topic"), 3)[-1]
    assert pairs(only(site.link(reply))) == [("Step 0.", "Step 1."), ("Step 1.", "Step 2."), ("Topic", "Step 0.")]


def test_x_counts_expanded_parents_and_users_against_the_limit(platforms):
    site = platforms.x
    site.noun = "post"
    story = site.story("Topic")
    site.chain(story, 200)
    with Poller(site.link(story), fetch_limit=100) as poller:
        thread = poller.poll()
        assert 50 < site.billed <= 100
        assert poller.cost == pytest.approx((site.billed * 0.005, 0.5, 0.005))
    assert not any(post.author.startswith("id-") for post in thread.posts if post.text)
    assert any("limit of 100" in gap.reason for gap in thread.gaps)


def test_an_x_search_keeps_to_the_days_that_its_token_reaches(platforms):
    site = platforms.x
    site.has_archive = False
    site.comment(site.story("Topic"), "About bicycles")
    link, notes = "https://x.com/search?q=bicycles", []
    assert len(only(link, until=time.strftime("%FT%TZ", time.gmtime(site.clock + 60))).posts) == 2
    assert len(only(link, since="2020-01-01", on_note=notes.append).posts) == 2
    assert "older matches are missing" in notes[1]
    with pytest.raises(FetchError, match="only the last seven days"):
        only(link, until="2020-01-01")


def test_an_old_x_conversation_needs_the_archive(platforms):
    site = platforms.x
    site.clock -= 86_400 * 400
    story = site.story("Topic")
    site.chain(story, 3)
    assert len(only(site.link(story)).posts) == 4
    site.has_archive = False
    assert "seven days" in only(site.link(story)).gaps[0].reason


def test_an_x_search_gives_the_conversations_of_matches_in_its_range(platforms):
    site = platforms.x
    for title in ("Early", "Wanted", "Late"):
        site.chain(site.comment(site.story(title), "About bicycles"), 2)
        site.clock += 3600
    since, until = (time.strftime("%FT%TZ", time.gmtime(site.clock - back)) for back in (9000, 5000))
    thread = only("https://x.com/search?q=bicycles", since=since, until=until)
    assert [post.text for post in thread.posts] == ["Wanted", "About bicycles", "Step 0.", "Step 1."]
    with pytest.raises(InputError, match="--since 01/02/2025 is not a date"):
        only("https://x.com/search?q=bicycles", since="01/02/2025")


def test_x_keeps_what_was_paid_for_when_the_credit_ends(platforms):
    story = platforms.x.story("Topic")
    platforms.x.bush(story, 150, width=150)
    platforms.fault("/search/", Reply(status=402), after=1)
    notes = []
    thread = only(platforms.x.link(story), on_note=notes.append)
    assert (len(thread.posts), lacking(thread)) == (101, 50)
    assert "no credit" in notes[1]


def test_bluesky_counts_a_vanished_reply_without_asking_again(platforms):
    site = platforms.bluesky
    story = site.story("Topic")
    site.items[site.comment(story, "Gone")].deleted = True
    assert (lacking(only(site.link(story))), len(platforms.requests)) == (1, 1)


def test_mastodon_counts_what_is_cut_and_sends_a_token_only_to_its_own_server(platforms, monkeypatch):
    site = platforms.mastodon
    story = site.story("Topic")
    site.bush(story, 75, width=75)
    monkeypatch.setenv("MASTODON_TOKEN", "toot-secret")
    monkeypatch.setenv("MASTODON_SERVER", "social.example")
    assert lacking(only(site.link(story))) == 15
    assert not any("authorization" in request.headers for request in platforms.requests)
    monkeypatch.setenv("MASTODON_SERVER", platforms.address)
    assert only(site.link(story)).gaps == []


@pytest.mark.parametrize("kind", ["pull", "discussions"])
def test_github_gives_every_page_of_every_kind_of_comment(platforms, kind):
    site = platforms.github
    site.kind = kind
    story = site.story("Topic")
    first, *replies = site.chain(story, 3)
    site.bush(story, 200, width=200)
    thread = only(site.link(story) + "/files?w=1#top")
    assert (thread.id, thread.flat, thread.gaps) == ("github-town-streets-1001", kind == "pull", [])
    assert sorted(post.text for post in thread.posts) == sorted(item.text for item in site.items.values())
    assert [post.within.lstrip("r") for post in thread.posts if post.within] == [str(first)] * len(replies)
    assert "limit of 50" in only(site.link(story), fetch_limit=50).gaps[0].reason


def test_a_github_token_is_optional_and_goes_only_to_github(platforms, monkeypatch):
    link = platforms.github.link(platforms.github.story("Topic"))
    platforms.fault("/repos/", Reply(status=403))
    with pytest.raises(FetchError, match="set GITHUB_TOKEN"):
        only(link)
    monkeypatch.setenv("GITHUB_TOKEN", "gh-secret")
    only(link)
    assert platforms.requests[-1].headers["authorization"] == "Bearer gh-secret"
    with pytest.raises(FetchError):
        only(f"{platforms.address}/town/streets/pull/1", format="github")
    assert platforms.requests[-1].path.startswith("/api/v3/")
    assert "authorization" not in platforms.requests[-1].headers


@pytest.mark.parametrize("given", ["{path}", "file://{path}", "-", "http://", "https://[", "{address}/blog/post"])
def test_read_url_takes_nothing_but_links_to_threads(platforms, saved, given):
    path = saved("thread.txt", "Private.")
    with pytest.raises(InputError, match="link"):
        list(read_url(given.format(path=path, address=platforms.address)))
    assert platforms.requests == []


def test_a_password_in_a_link_is_not_repeated(platforms):
    with pytest.raises(InputError) as caught:
        only(platforms.address.replace("//", "//me:hunter2@") + "/t/topic/1")
    assert "hunter2" not in str(caught.value)


def test_the_command_line_reads_a_link(platforms, cli):
    story = platforms.x.story("Topic")
    platforms.x.bush(story, 30, width=30)
    done = cli("convert", platforms.x.link(story), "--fetch-limit", 21, "-o", "-", env=os.environ)
    assert (done.returncode, len(json.loads(done.stdout)["posts"])) == (0, 21)
    assert "at most 21 posts" in done.stderr
    assert "x-secret" not in done.stdout + done.stderr
