import json
import signal
import subprocess
import sys

import pytest

import rejoinder
from rejoinder.cli.writing_options import write_threads
from rejoinder.errors import InputError
from rejoinder.export.destinations import Destination
from rejoinder.live.ticker import Ticker
from rejoinder.live.watch import Watch
from rejoinder.sources.fetch import Poller
from tests.live.helpers import PATIENCE, eventually
from tests.platforms import Reply


@pytest.fixture
def out(tmp_path):
    return tmp_path / "thread.json"


@pytest.fixture
def watch(model, story, out):
    """Runs the watcher, making one of `steps` happen on the platform before each later poll."""

    writing = {
        "output": out,
        "to": None,
        "table": None,
        "level": "post",
        "open": False,
        "anonymize": False,
        "prune_neutral": False,
    }

    def run(*steps, link=story.link):
        with Poller(link) as poller:
            poll, pending = poller.poll, iter([lambda: None, *steps])
            poller.poll = lambda: (next(pending)(), poll())[1]
            watcher = Watch(
                model.miner, Ticker(), lambda thread: write_threads([thread], writing), Destination(out, None)
            )
            watcher.run(poller, 0.001, len(steps) + 1)
        return next(rejoinder.read(out))

    return run


def afresh(miner, link):
    return miner.mine(next(rejoinder.read(link))).to_json()


def mark(out, post, **fields):
    document = json.loads(out.read_text())
    next(it for it in document["posts"] if it["id"] == str(post)).update(fields)
    out.write_text(json.dumps(document))


def test_only_what_changed_is_read_again(watch, story, model, capsys):
    added = []

    def reply():
        model.posts.clear()
        added.append(story.site.comment(story.agreed, "Not true.\x1b[31m [bold]Most shops closed.", "di"))

    watch(reply, lambda: None)
    assert model.posts == [str(added[0])]
    printed = capsys.readouterr().out
    assert "di to bo: Not true." in printed
    assert "[bold]Most" in printed
    assert "\x1b" not in printed
    assert "1 new. Now 5 posts" in printed


@pytest.mark.parametrize("platform", ["hackernews", "reddit", "bluesky", "lobsters"])
def test_the_result_equals_mining_the_final_thread(watch, platforms, miner, platform):
    site = getattr(platforms, platform)
    root = site.story("Schools should ban phones")
    first = site.comment(root, "No. Parents need to reach their children.")
    second = site.comment(first, "They can call the office, as they always did.")
    third = site.comment(root, "Yes. Phones ruin attention.")
    result = watch(
        lambda: site.comment(second, "The office never answers."),
        lambda: setattr(site.items[first], "text", "I agree now. Lessons are calmer without them."),
        lambda: setattr(site.items[second], "deleted", True),
        lambda: site.comment(third, "There is no evidence of that."),
        link=site.link(root),
    )
    assert result.to_json() == afresh(miner, site.link(root))


def test_it_outlasts_an_outage(watch, story, platforms, miner, capsys):
    def break_down():
        story.site.comment(story.root, "Nobody asked the people who live there.")
        platforms.fault("/v0/", Reply(b"<html>", 502), times=4)

    assert watch(break_down, lambda: None).to_json() == afresh(miner, story.link)
    assert "HTTP 502" in capsys.readouterr().err


def test_it_resumes_from_its_file_with_a_persons_labels(watch, story, model, out):
    watch()
    mark(out, story.agreed, polarity="attack", by="person", scores=None, quotable=True)
    new = story.site.comment(story.buses, "Not on Sundays.")
    model.posts.clear()
    posts = {post.id: post for post in watch(lambda: mark(out, story.buses, polarity="neutral", by="person")).posts}
    assert set(model.posts) <= {str(new), str(story.agreed), str(story.buses)}
    assert posts[str(new)].polarity
    assert posts[str(story.agreed)].quotable
    assert [(posts[str(it)].polarity, posts[str(it)].by) for it in (story.agreed, story.buses)] == [
        ("attack", "person"),
        ("neutral", "person"),
    ]


def test_a_label_that_an_edit_undoes_is_kept_in_a_copy(watch, story, out):
    watch()
    mark(out, story.agreed, polarity="attack", by="person", scores=None)
    before = out.read_bytes()
    story.site.items[story.agreed].text = "Never mind."
    assert all(post.by != "person" for post in watch().posts)
    assert out.with_name("thread.json.bak").read_bytes() == before


@pytest.mark.parametrize("content", ['{"id": "other", "posts": [{"id": "1", "parent": null, "text": "Hi"}]}', "notes"])
def test_another_file_is_not_overwritten(watch, out, content):
    out.write_text(content)
    with pytest.raises(InputError, match=r"thread\.json"):
        watch()
    assert out.read_text() == content


def test_the_command_follows_until_it_is_stopped(story, out, miner):
    command = [sys.executable, "-m", "rejoinder", "watch", story.link, "-o", out, "--interval", "0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            eventually(out.exists)
            story.site.comment(story.buses, "Not on Sundays.", "di")
            eventually(lambda: "Sundays" in out.read_text())
        finally:
            process.send_signal(signal.SIGTERM)
        printed = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0, printed
    assert "The city should ban cars downtown" in printed
    assert "di to cy: Not on Sundays." in printed
    assert next(rejoinder.read(out)).to_json() == afresh(miner, story.link)


def test_the_last_check_finds_an_edit_that_the_polls_missed(story, model, miner):
    last = story.site.bush(story.root, 25)[-1]
    results = []
    watcher = Watch(model.miner, Ticker(), results.append)
    with Poller(story.link) as poller:
        poll = poller.poll
        poller.poll = lambda: (poll(), setattr(story.site.items[last], "text", "Edited."))[0]
        watcher.run(poller, 0.001, 2)
    assert len(results) == 1
    watcher.conclude(lambda: next(rejoinder.read(story.link)))
    assert results[-1].to_json() == afresh(miner, story.link)


def test_anonymised_output_names_nobody(story, model, capsys):
    watcher = Watch(model.miner, Ticker(anonymize=True), lambda thread: None)
    with Poller(story.link) as poller:
        watcher.update(poller.poll())
        story.site.comment(story.buses, "Not on Sundays.", "dimitri")
        watcher.update(poller.poll())
    printed = capsys.readouterr().out
    assert "Not on Sundays." in printed
    assert "dimitri" not in printed


def test_a_list_cannot_be_watched(cli, platforms):
    done = cli("watch", "https://news.ycombinator.com/news")
    assert (done.returncode, "give the link of one" in done.stderr) == (1, True)
