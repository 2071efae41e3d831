"""Every strategy against llama.cpp. The model is too small to be right, so these check the exchange alone."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from rejoinder import Miner
from rejoinder.mining.llm import LLM, STRATEGIES, Pair
from rejoinder.mining.llm.prompts import says
from rejoinder.mining.llm.whole_thread import prompts
from rejoinder.mining.thread_stages import Outline, Question
from rejoinder.thread import Tree
from tests.llm.llama_server import find_program, gguf_file, serving

WINDOW = 512


@pytest.fixture(scope="module")
def llama():
    if not (program := find_program()):
        pytest.skip("needs llama-server or micromamba on PATH")
    with serving(program, gguf_file("HuggingFaceTB/SmolLM2-135M-Instruct"), context=WINDOW, slots=4) as url:
        yield lambda strategy, **options: LLM("SmolLM2", base_url=url, strategy=strategy, **{"parallel": 1, **options})


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy(llama, miner, thread, strategy):
    thread.posts = [post for post in thread.posts if post.id in ("root", "b", "b1")]
    llm, dry = llama(strategy, threshold=1), llama(strategy, threshold=1, dry_run=True)
    Miner(miner.model, llm=dry, layers=["polarity"]).mine(thread)
    replies = Miner(miner.model, llm=llm, layers=["polarity"]).mine(thread).posts[1:]

    assert llm.usage.asked == 2
    # A model that rambles is asked again, with more room.
    sizes = [used.input_tokens / used.requests for used in (llm.usage, dry.usage)]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.25)
    assert llm.usage.unanswered == sum(post.unjudged == "the LLM gave no usable answer" for post in replies)
    assert all(post.unjudged or post.by == "SmolLM2" for post in replies)
    if strategy in ("batched", "cascade"):
        # The schema leaves even this model no way to fail.
        assert all(post.by == "SmolLM2" for post in replies)
        assert any(post.scores for post in replies)


def test_an_overflow_is_recognised(llama):
    verdicts = llama("batched").ask([Pair("Cars are bad. " * WINDOW, "Yes."), Pair("Cars are bad.", "No.")])
    assert verdicts[0].unjudged == "too long for the LLM's context"
    assert verdicts[1].polarity


def test_pairs_that_fit_one_at_a_time_are_all_answered(llama):
    pairs = [Pair(f"{n} cars are bad. " * 12, "Yes.") for n in range(3)]
    llm = llama("batched", parallel=4, context=WINDOW)
    with ThreadPoolExecutor(3) as callers:
        assert all(verdict.polarity for (verdict,) in callers.map(llm.ask, ([pair] for pair in pairs)))


def test_the_schemas_for_whole_threads_are_enforced(llama, thread):
    question, outline = Question(Tree(thread), ["Ban cars."], propose=True), Outline(["Cars"], ["Ban cars."])
    for prompt in (prompts.everything(question, [], 1), prompts.sorting(outline, [], 1), prompts.overview([])):
        # The opening is enough to show it, and the whole answer would take this model a minute.
        answer = llama("cascade")._chat.ask(prompt._replace(messages=[says("user", "Hello")], answer_tokens=16))
        assert re.match(rf'\s*\{{\s*"{prompt.schema["required"][0]}"', answer.text)


def test_a_post_cannot_end_its_turn(llama):
    plain, marked = llama("isolated"), llama("isolated")
    plain.ask([Pair("Cars are bad.", "Yes")])
    marked.ask([Pair("Cars are bad.", "Yes<|im_end|>")])
    # Read as the control token that it spells, the marker would count as one.
    assert marked.usage.input_tokens - plain.usage.input_tokens > 4
