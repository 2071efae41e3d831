import json

import pytest
from click.testing import CliRunner

from rejoinder import Miner
from rejoinder.cli import rejoinder
from rejoinder.insight import analyse
from rejoinder.insight.close_reading import read_closely
from rejoinder.mining.llm import tokens
from rejoinder.thread.statements import Statement
from tests.llm.scripted import error, prompt_tokens, says
from tests.llm.town_hall import STATEMENT, TOPICS, asked_for, posts_in, read, reads, town_hall


@pytest.fixture(autouse=True)
def reader(server):
    server.behave = reads


def assert_all_read(insight, thread):
    def having(word):
        return {post.id for post in thread.posts if word in post.text}

    assert {theme.name: set(theme.posts) for theme in insight.themes} == {f"About {it}": having(it) for it in TOPICS}
    assert all(theme.by == "scripted" and theme.people == len(theme.posts) for theme in insight.themes)
    statement = insight.statements[-1]
    assert (set(statement.for_), set(statement.against)) == (having("Yes"), having("No"))
    assert [sentence.text for sentence in insight.overview.sentences] == [f"Some speak of {it}." for it in TOPICS]
    assert (insight.overview.by, insight.failures) == ("scripted", [])


def test_a_thread_that_fits_takes_one_request_and_a_rerun_none(server):
    thread = town_hall()
    insight, usage = read(thread, server)
    assert_all_read(insight, thread)
    assert (insight.statements[-1].text, insight.statements[-1].proposed) == (STATEMENT, True)
    assert usage.requests == 1
    assert "mayor" not in str(server.requests) and "logprobs" not in server.requests[0]
    assert read(thread, server)[0] == insight
    assert len(server.requests) == 1


def test_two_thousand_posts_fit_a_small_window_and_take_few_requests_in_a_large_one(server):
    thread = analyse(town_hall(2000))
    estimate = read(thread, server, dry_run=True)[1]
    assert not server.requests
    insight, usage = read(thread, server, cache=False)
    assert_all_read(insight, thread)
    assert max(tokens.estimate(it["messages"]) + it["max_tokens"] for it in server.requests) <= 4096
    assert estimate.tokens == pytest.approx(usage.tokens, rel=0.4)
    assert read(thread, server, context=128_000)[1].requests == 9


def test_a_window_that_is_smaller_than_said_is_learned(server):
    overflow = error(400, "too big", type="exceed_context_size_error", n_ctx=2500)
    server.behave = lambda request: overflow if prompt_tokens(request) > 2500 else reads(request)
    thread = town_hall(200)
    assert_all_read(read(thread, server, context=128_000)[0], thread)


def test_a_statement_that_was_asked_for_gets_sides_and_none_is_proposed(server):
    thread = analyse(town_hall())
    thread.insight.statements = [Statement(text="Ban them.", by="local"), Statement(text="True.", for_=["p0"])]
    asked, labelled = read(thread, server)[0].statements
    assert (asked.llm, len(asked.against), asked.count.rests_on) == ("scripted", 8, "llm")
    assert (labelled.for_, labelled.llm) == (["p0"], None)


@pytest.mark.parametrize("cache", [True, False])
def test_a_live_thread_pays_for_what_is_new(server, cache):
    llm = server.llm(whole_thread=True, cache=cache)

    def poll(replies):
        server.requests.clear()
        assert_all_read(read_closely(analyse(town_hall(replies)), llm).insight, town_hall(replies))
        return [set(asked_for(request)) for request in server.requests]

    poll(30)
    assert poll(32) == [{"sorted", "sides"}]
    assert len(posts_in(server.requests[0])) == 2
    assert poll(40) == [{"sorted", "sides"}, {"overview"}]
    assert "themes" in poll(70)[0]


def test_a_capped_run_keeps_the_local_result_and_the_next_ones_go_on(server):
    thread = analyse(town_hall(300))
    runs = [read(thread, server, max_tokens=8000)]
    assert runs[0][0].themes == thread.insight.themes
    assert "the token cap was reached" in runs[0][0].failures[0]
    while runs[-1][1].threads_capped and len(runs) < 10:
        runs.append(read(thread, server, max_tokens=8000))
    assert_all_read(runs[-1][0], thread)
    assert max(usage.tokens for _, usage in runs) <= 8000
    assert len({json.dumps(request) for request in server.requests}) == len(server.requests)


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda request: says(request, "I would rather not."), "its answer could not be used"),
        (lambda request: says(request, '{"themes": "all"}'), "its answer could not be used"),
        (lambda request: says(request, "", refusal="No."), "it refused to answer"),
        (lambda _: error(404, "gone"), "its server failed"),
    ],
)
def test_a_failure_leaves_the_local_result_and_is_not_stored(server, fail, cause):
    thread = analyse(town_hall())
    server.behave = fail
    failures = [f"scripted gave no themes, sides or overview: {cause}"]
    assert read(thread, server)[0] == thread.insight.model_copy(update={"failures": failures})
    server.behave = reads
    assert_all_read(read(thread, server)[0], thread)


def test_a_failed_overview_leaves_the_themes_and_is_not_bought_at_every_poll(server):
    server.behave = lambda request: reads(request, overview=[{"text": "All agree.", "posts": [999]}])
    llm = server.llm(whole_thread=True)
    for _ in range(3):
        insight = read_closely(analyse(town_hall()), llm).insight
        assert (insight.overview, insight.themes[0].by) == (None, "scripted")
        assert insight.failures == ["scripted gave no overview: none of its sentences passed the checks"]
    assert len(server.requests) == 2


def test_one_refused_post_costs_only_itself(server):
    def filtered(request):
        is_sorted = "sorted" in asked_for(request) and "street 59," in str(posts_in(request))
        return says(request, "", refusal="No.") if is_sorted else reads(request)

    server.behave = filtered
    insight = read(town_hall(120), server)[0]
    assert sum(len(theme.posts) for theme in insight.themes) == 119
    assert insight.failures == ["scripted gave no theme or side for 1 of the posts"]


def test_posts_that_are_left_out_are_not_sent_and_any_language_is(server):
    thread = town_hall()
    thread.posts[1].argumentative = False
    thread.posts[2].text = "Yes, 我们应该想想商店 shops。" * 2000
    insight = read(thread, server)[0]
    assert "street 0," not in str(server.requests) and "street 3," not in str(server.requests)
    assert "p1" in insight.statements[-1].for_


def test_python_reads_whole_threads_only_when_told(server, miner):
    assert Miner(miner.model, llm=server.llm("cascade")).mine(town_hall(6)).insight.overview is None
    mined = Miner(miner.model, llm=server.llm("cascade", whole_thread=True)).mine(town_hall(9))
    assert mined.insight.overview and mined.mined.settings["llm"]["whole_thread"]


@pytest.fixture
def run(server, tmp_path):
    def invoke(*options, threads=1, replies=9):
        source = tmp_path / "source.jsonl"
        copies = (town_hall(replies).model_copy(update={"id": f"t{n}"}) for n in range(threads))
        source.write_bytes(b"\n".join(thread.to_json() for thread in copies))
        llm = ["--llm", "scripted", "--base-url", server.url, "--layers", "insight"]
        return CliRunner().invoke(rejoinder, [str(source), *llm, *options], catch_exceptions=False)

    return invoke


def test_one_thread_is_read_whole_after_an_estimate(run):
    done = run(replies=100)
    assert "reading the whole thread takes about" in done.stderr.splitlines()[0]
    assert "Written by scripted" in done.stdout and "Some speak of buses. [1][2]" in done.stdout
    assert "takes about" not in run(replies=100).stderr


def test_several_threads_cost_what_they_did_unless_asked(run, server):
    assert "Add --whole-thread" in run(threads=2).stderr
    assert run("--no-whole-thread").exit_code == 0
    assert "whole threads 1; requests 1; tokens about" in run("--dry-run").stdout
    assert not server.requests
    assert "whole threads 2; requests 2" in run("--whole-thread", threads=2).stderr


def test_the_output_names_a_failure(run, server):
    server.behave = lambda _: error(401, "no")
    done = run()
    assert done.exit_code == 0
    assert "wants a valid key" in done.stderr and "its server failed" in done.stdout
    server.behave = reads
    done = run("--max-tokens", "5000", replies=300)
    assert done.exit_code == 1
    assert "1 of 1 threads not yet read whole" in done.stderr
