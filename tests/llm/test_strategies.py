import math
import threading

import pytest

from rejoinder import Miner, RejoinderError, Tree
from rejoinder.mining.llm import STRATEGIES, Pair
from tests.llm.scripted import data_in, label_of, prompt_tokens, right_answers, says, some_pairs


def judged(llm, thread):
    return llm.reconsider(Tree(thread), thread.posts[1:])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_reply_gets_its_own_answer_and_a_rerun_is_free(server, thread, strategy):
    llm = server.llm(strategy)
    verdicts = judged(llm, thread)
    assert verdicts == {post.id: (label_of(post.text), None, "scripted", None) for post in thread.posts[1:]}
    assert llm.usage.tokens == server.billed
    assert llm.usage.requests == (1 if strategy in ("batched", "cascade") else 7)

    again = server.llm(strategy)
    assert judged(again, thread) == verdicts
    assert len(server.requests) == llm.usage.requests
    assert (again.usage.tokens, again.usage.cached, again.usage.cached_tokens) == (0, 7, server.billed)


def test_isolated_requests_run_side_by_side(server):
    together = threading.Barrier(3, timeout=20)
    server.behave = lambda request: (together.wait(), says(request))[1]
    assert all(verdict.polarity for verdict in server.llm("isolated", parallel=3).ask(some_pairs(6)))


def test_sequential_holds_earlier_answers_and_drops_the_oldest(server):
    pairs = some_pairs(30)
    server.llm("sequential", context=600).ask(pairs)
    assert [message["content"] for message in server.requests[2]["messages"][2::2]] == ["support", "attack"]
    held = [data_in(message)["premise"] for message in server.requests[-1]["messages"][1::2]]
    assert 1 < len(held) < 30
    assert held == [pair.premise for pair in pairs[-len(held) :]]
    assert max(map(prompt_tokens, server.requests)) < 600


def test_contextualized_shows_the_longest_neighbours(server, thread):
    tree = Tree(thread)
    server.llm("contextualized").reconsider(tree, [tree.posts["b1"]])
    assert data_in(server.requests[0]["messages"][1])["context"] == [
        {"parent of the claim": tree.posts["root"].text},
        {"reply to the premise": tree.posts["b1y"].text},
        {"sibling of the premise": tree.posts["b2"].text},
        {"sibling of the claim": tree.posts["a"].text},
    ]


def test_context_leaves_out_excluded_posts_and_what_does_not_fit(server, thread):
    tree = Tree(thread)
    tree.posts["b1y"].argumentative = False
    tree.posts["a"].text *= 2000
    server.llm("contextualized").reconsider(tree, [tree.posts["b1"]])
    context = data_in(server.requests[0]["messages"][1])["context"]
    assert [text for near in context for text in near.values()] == [tree.posts[id].text for id in ("root", "b1x", "b2")]


def test_batches_hold_at_most_fifty_pairs_under_a_strict_schema(server):
    server.llm(context=100_000, parallel=1).ask(some_pairs(120))
    assert [len(right_answers(request)) for request in server.requests] == [50, 50, 20]
    form = server.requests[0]["response_format"]["json_schema"]
    assert form["strict"] and form["schema"]["additionalProperties"] is False
    assert form["schema"]["required"] == list(form["schema"]["properties"]) == list(right_answers(server.requests[0]))


@pytest.mark.parametrize("strategy", ["batched", "cascade"])
def test_batches_fit_ollamas_default_window(server, strategy):
    server.llm(strategy).ask(some_pairs(60, words=200))
    assert 3 < len(server.requests) < 8
    assert all(prompt_tokens(request) + request["max_tokens"] <= 4096 for request in server.requests)


def test_a_grown_thread_pays_only_for_its_new_pairs(server):
    pairs = some_pairs(12)
    server.llm().ask(pairs[::2])
    server.llm().ask(pairs + pairs)
    assert [len(right_answers(request)) for request in server.requests] == [6, 6]


def test_the_cache_tells_settings_apart_and_holds_no_text_or_key(server, tmp_path, monkeypatch):
    monkeypatch.setenv("REJOINDER_LLM_KEY", "sk-hush")
    for options in ({}, {"binary": True}, {"strategy": "isolated"}, {"cache": False}):
        server.llm(**options).ask(some_pairs(1))
    assert len(server.requests) == 4
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("llm-answers-v1.*"))
    assert b"support" in stored and b"Claim" not in stored and b"hush" not in stored


def test_a_damaged_cache_is_named(server, tmp_path):
    path = tmp_path / "home" / "cache" / "llm-answers-v1.sqlite"
    path.parent.mkdir(parents=True)
    path.write_text("not a database" * 100)
    with pytest.raises(RejoinderError, match=r"llm-answers-v1\.sqlite cannot be used.*delete it"):
        server.llm().ask(some_pairs(1))


def score_all(thread, unsure):
    for post in thread.posts[1:]:
        top = 0.4 if post.id in unsure else 0.9
        post.polarity, post.by = "neutral", "local"
        post.scores = {"support": (1 - top) * 0.55, "attack": (1 - top) * 0.45, "neutral": top}


def test_cascade_sends_only_unsure_replies_and_each_text_once(server, thread):
    score_all(thread, unsure={"b", "b1", "b2"})
    verdicts = judged(server.llm("cascade"), thread)
    assert {id for id, verdict in verdicts.items() if verdict.by == "scripted"} == {"b", "b1", "b2"}
    assert verdicts["a"] == ("neutral", thread.posts[1].scores, "local", None)
    [request] = server.requests
    assert [request["messages"][1]["content"].count(post.text) for post in thread.posts] == [1, 0, 1, 0, 1, 1, 0, 0]


def test_cascade_keeps_the_local_label_where_the_llm_has_none(server, thread):
    score_all(thread, unsure={"b"})
    server.behave = lambda request: says(request, "Sorry?")
    llm = server.llm("cascade")
    assert judged(llm, thread)["b"].by == "local"
    assert (llm.usage.asked, llm.usage.unanswered) == (1, 1)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_binary_never_offers_or_gives_neutral(server, thread, strategy):
    score_all(thread, unsure=())
    verdicts = judged(server.llm(strategy, binary=True), thread)
    assert verdicts["b"].polarity == "attack"
    assert all(verdict.polarity != "neutral" for verdict in verdicts.values())
    assert "neutral" not in str(server.requests)


def test_a_batch_takes_each_pairs_scores_from_its_own_tokens(server):
    def step(token, **others):
        return {"token": token, "logprob": math.log(1 - sum(others.values())), "top_logprobs": options(others)}

    def options(others):
        return [{"token": token, "logprob": math.log(p)} for token, p in others.items()]

    steps = [
        step('{"2-1": "'),
        step("support", attack=0.1),
        step('", "4-3": "'),
        step("attack", neutral=0.3),
        step('"}'),
    ]
    server.behave = lambda request: says(request, logprobs=steps)
    assert [verdict.scores for verdict in server.llm().ask(some_pairs(2))] == [
        {"support": 0.9, "attack": 0.1, "neutral": 0},
        {"support": 0, "attack": 0.7, "neutral": 0.3},
    ]


def test_emoji_are_spelled_out_on_request(server):
    for emoji in (False, True):
        server.llm("isolated", emoji=emoji).ask([Pair("Cats", "Yes 👎")])
    assert [data_in(request["messages"][1])["premise"] for request in server.requests] == [
        "Yes 👎",
        "Yes :thumbs_down:",
    ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_dry_run_sends_nothing_and_comes_close(server, strategy):
    pairs = some_pairs(20, words=60)
    dry, real = server.llm(strategy, dry_run=True), server.llm(strategy)
    assert not any(verdict.polarity for verdict in dry.ask(pairs))
    assert not server.requests
    real.ask(pairs)
    assert dry.usage.requests == real.usage.requests
    assert dry.usage.tokens == pytest.approx(real.usage.tokens, rel=0.25)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_cap_holds_and_reruns_finish_without_paying_twice(server, strategy):
    pairs = some_pairs(24, words=90)
    answered = 0
    while answered < len(pairs):
        llm, billed = server.llm(strategy, max_tokens=2500), server.billed
        verdicts = llm.ask(pairs)
        assert 0 < server.billed - billed <= 2500
        assert llm.usage.cached == answered
        answered = sum(verdict.polarity is not None for verdict in verdicts)
        assert llm.usage.capped == len(pairs) - answered
    assert llm.usage.cached
    assert llm.usage.tokens + llm.usage.cached_tokens == server.billed


def test_a_capped_thread_says_so_and_is_finished_later(server, miner, thread):
    capped = Miner(miner.model, llm=server.llm("isolated", max_tokens=900), layers=["polarity"]).mine(thread)
    assert capped.mined.settings["llm"]["capped"]
    finished = Miner(miner.model, llm=server.llm("isolated"), layers=["polarity"]).mine(thread, previous=capped)
    assert all(post.polarity for post in finished.posts[1:])
    assert len(server.requests) == 7


def test_closing_stops_further_requests(server):
    llm = server.llm("isolated", parallel=1)
    server.behave = lambda request: (llm.close(), says(request))[1]
    with pytest.raises(RejoinderError, match="closed"):
        llm.ask(some_pairs(10))
    assert len(server.requests) == 1


@pytest.mark.parametrize("said", ["support", "attack", "neutral"])
def test_links_follow_the_llms_polarity(server, miner, thread, said):
    server.behave = lambda request: says(request, said)
    mined = Miner(miner.model, llm=server.llm("isolated"), layers=["polarity", "links"]).mine(thread)
    tree = Tree(mined)
    assert mined.mined.settings["llm"] == {"name": "scripted", "strategy": "isolated"}
    linked = 0
    for post in mined.posts[1:]:
        assert (post.polarity, post.by, post.scores) == (said, "scripted", None)
        links = [link for unit in tree.units_in[post.id] for link in tree.links_from[unit.id]]
        sides = {link.polarity for link in links if tree.units[link.target].post == post.parent}
        assert not sides or said in sides
        linked += bool(sides)
    assert linked == 0 if said == "neutral" else linked >= 4
