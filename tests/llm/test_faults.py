"""The ways in which OpenAI, Ollama, llama.cpp and vLLM differ and fail."""

import json
import socket
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from rejoinder import RejoinderError
from rejoinder.mining.llm import LLM, STRATEGIES, Pair
from rejoinder.mining.llm.cache import default_path
from rejoinder.mining.llm.strategies import UNUSABLE
from tests.llm.scripted import Reply, data_in, error, label_of, prompt_tokens, right_answers, running, says, some_pairs

AT_ONCE = [("retry-after-ms", "1")]


def assert_all_right(llm, pairs):
    assert [verdict.polarity for verdict in llm.ask(pairs)] == [label_of(pair.premise) for pair in pairs]


def failure(llm):
    with pytest.raises(RejoinderError) as caught:
        llm.ask(some_pairs(2))
    assert str(caught.value).isprintable()
    return str(caught.value)


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_busy_server_is_asked_again(server, status):
    server.script = [lambda _: error(status, "busy", AT_ONCE)] * 2
    assert_all_right(server.llm(), some_pairs(3))
    assert len(server.requests) == 3


def test_a_timeout_is_retried_and_then_named(server, monkeypatch):
    released = threading.Event()
    server.script = [lambda request: (released.wait(30), says(request))[1]] * 2
    with monkeypatch.context() as patch:
        patch.setattr("rejoinder.mining.llm.server.RETRIES", 0)
        assert "did not answer in 0.5 s; raise --llm-timeout" in failure(server.llm(timeout=0.5))
    assert_all_right(server.llm(timeout=0.5), some_pairs(2))
    released.set()


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (error(429, "slow down", AT_ONCE), "lower --llm-parallel", 5),
        (error(429, "slow down", [("retry-after", "3600")]), "wait, then run again", 1),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "add credit", 1),
        (error(404, "model 'scripted' not found"), "check the name 'scripted'", 1),
        (error(401, "Incorrect API key provided: sk-h***sh"), "set REJOINDER_LLM_KEY", 1),
        (Reply(400, {"message": "odd\n\x1b[2J sk-hush", "code": 400}), "400 (odd [2J ***)", 1),
        (Reply(200, "<html>Welcome</html>"), "sent no chat completion", 1),
        (Reply(200, {"choices": []}), "sent no chat completion", 1),
    ],
)
def test_lasting_failures_take_one_line_without_the_key(server, monkeypatch, reply, message, requests):
    monkeypatch.setenv("REJOINDER_LLM_KEY", "sk-hush")
    server.behave = lambda _: reply
    said = failure(server.llm())
    assert message in said and "sk-h" not in said
    assert len(server.requests) == requests


def test_a_server_that_is_not_running_is_named_without_its_password(monkeypatch):
    monkeypatch.setattr("rejoinder.mining.llm.server.RETRIES", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}/v1"
        assert failure(LLM("m", base_url=f"http://me:hush@{place}")).startswith(f"http://{place} cannot be reached")


def test_answers_from_before_a_failure_are_not_paid_for_again(server):
    server.script = [says, lambda _: error(404, "gone")]
    failure(server.llm("isolated", parallel=1))
    llm = server.llm("isolated")
    assert_all_right(llm, some_pairs(2))
    assert llm.usage.requests == 1


def test_openais_key_goes_only_to_its_own_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hush")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with running() as other:
        other.llm().ask(some_pairs(1))
        server.llm(base_url=None).ask(some_pairs(1))
    assert (other.keys, server.keys) == (["Bearer none"], ["Bearer sk-hush"])


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " "])
def test_addresses_as_people_paste_them(server, ending):
    assert_all_right(server.llm(base_url=server.url + ending), some_pairs(1))


def test_cut_json_and_invented_ids_are_asked_for_again_with_the_answers_so_far(server):
    server.script = [
        lambda request: says(request, json.dumps(right_answers(request))[:45], finish="length"),
        lambda request: says(request, {"6-5": "neutral", "2-1": "attack", "7-8": "support", "77-1": "support"}),
    ]
    assert_all_right(server.llm(), some_pairs(5))
    last = server.requests[2]
    assert data_in(last["messages"][1])["answers_so_far"] == {"2-1": "support", "4-3": "attack", "6-5": "neutral"}
    assert last["response_format"]["json_schema"]["schema"]["required"] == ["8-7", "10-9"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_usable_answer_is_counted_and_never_guessed(server, strategy):
    server.behave = lambda request: says(request, "It does not support the claim.")
    llm = server.llm(strategy)
    assert set(llm.ask(some_pairs(8))) == {(None, None, None, "the LLM gave no usable answer")}
    assert llm.usage.unanswered == 8
    assert len(server.requests) <= 8
    server.behave = says
    assert_all_right(server.llm(strategy), some_pairs(8))


def test_a_failure_that_an_old_cache_holds_is_asked_again(server):
    server.llm().ask(some_pairs(2))
    with closing(sqlite3.connect(default_path(), isolation_level=None)) as cache:
        cache.execute("UPDATE answers SET verdict = ?", [json.dumps(UNUSABLE)])
    assert_all_right(server.llm(), some_pairs(2))


@pytest.mark.parametrize(
    "refuse",
    [
        lambda request: says(request, "", refusal="I cannot help."),
        lambda request: says(request, finish="content_filter"),
        lambda _: error(400, "The prompt was filtered", code="content_filter"),
    ],
)
def test_one_refused_post_does_not_cost_the_batch(server, refuse):
    server.behave = lambda request: refuse(request) if "Claim 5 " in str(request) else says(request)
    reasons = [verdict.unjudged for verdict in server.llm().ask(some_pairs(16))]
    assert reasons == [None] * 5 + ["the LLM refused to answer"] + [None] * 10


WINDOW = 1024
OVERFLOWS = {
    "openai": lambda _: error(400, "Your input exceeds the limit.", code="context_length_exceeded"),
    "llama.cpp": lambda _: error(400, "too big", type="exceed_context_size_error", n_ctx=WINDOW, code=400),
    "old llama.cpp": lambda _: error(500, "too big", type="exceed_context_size_error", n_ctx=WINDOW, code=500),
    "vllm": lambda _: Reply(400, {"message": f"This model's maximum context length is {WINDOW} tokens.", "code": 400}),
    "ollama": lambda request: says(request, all_attack(right_answers(request)), read=WINDOW // 2),
}


def all_attack(answers):
    return dict.fromkeys(answers, "attack") if isinstance(answers, dict) else "attack"


@pytest.mark.parametrize("strategy", ["batched", "cascade", "sequential"])
@pytest.mark.parametrize("kind", OVERFLOWS)
def test_an_overflow_shortens_the_prompt_and_no_cut_prompt_counts(server, kind, strategy):
    server.behave = lambda request: OVERFLOWS[kind](request) if prompt_tokens(request) > WINDOW else says(request)
    llm = server.llm(strategy, parallel=1)
    assert_all_right(llm, some_pairs(16, words=90))
    overflows = sum(prompt_tokens(request) > WINDOW for request in server.requests)
    assert overflows == 1 or (kind == "openai" and overflows > 1)
    assert llm.usage.tokens == server.billed


@pytest.mark.parametrize("kind", OVERFLOWS)
def test_a_pair_too_long_for_the_window_is_unjudged_until_the_window_grows(server, kind):
    server.behave = lambda request: OVERFLOWS[kind](request) if prompt_tokens(request) > WINDOW else says(request)
    pairs = [Pair("Cars are bad. " * 1500, "Yes."), *some_pairs(2)]
    assert [verdict.unjudged for verdict in server.llm().ask(pairs)] == ["too long for the LLM's context", None, None]
    server.behave = says
    assert_all_right(server.llm(), pairs)


def test_a_huge_post_is_not_sent(server):
    assert server.llm().ask([Pair("word " * 100_000, "Yes")])[0].unjudged == "too long for the LLM's context"
    assert not server.requests


def test_a_reasoning_models_rules_are_learned_from_its_errors(server):
    def reasoning_model(request):
        if "max_tokens" in request:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request:
            return error(400, "Only the default (1) is supported.", param="temperature", code="unsupported_value")
        if "logprobs" in request or "top_logprobs" in request:
            return error(403, "You are not allowed to request logprobs from this model")
        if "reasoning_effort" in request:
            return error(400, "Unsupported value: 'none'", param="reasoning_effort")
        return says(request, "", finish="length") if request["max_completion_tokens"] < 1000 else says(request)

    server.behave = reasoning_model
    llm = server.llm("isolated")
    assert_all_right(llm, some_pairs(8))
    learning = len(server.requests)
    assert_all_right(llm, some_pairs(9))
    assert len(server.requests) == learning + 1


def test_a_thinking_model_is_asked_not_to_think(server):
    server.behave = lambda request: (
        says(request) if request.get("reasoning_effort") == "none" else says(request, "<think>Hm", finish="length")
    )
    assert_all_right(server.llm("isolated"), some_pairs(2))
    assert all(request["temperature"] == 0 and request["max_tokens"] < 100 for request in server.requests)


@pytest.mark.parametrize("strategy", ["isolated", "batched"])
@pytest.mark.parametrize("context", [None, 2048])
def test_unmarked_thoughts_get_the_room_that_the_window_has(server, strategy, context):
    thoughts = "Okay, the premise attacks the claim. But wait"

    def vllm(request):
        if prompt_tokens(request) + request["max_tokens"] > 2048:
            return Reply(400, {"message": "This model's maximum context length is 2048 tokens.", "code": 400})
        if request["max_tokens"] < 600:
            return says(request, thoughts, finish="length")
        return says(request, f"{thoughts}, no.</think>{json.dumps(right_answers(request))}")

    server.behave = vllm
    assert_all_right(server.llm(strategy, context=context), some_pairs(24, words=60))


def test_thoughts_that_never_end_give_no_label(server):
    server.behave = lambda request: says(request, "Okay, the premise attacks the claim. But wait", finish="length")
    assert server.llm("isolated").ask(some_pairs(1)) == [UNUSABLE]


def test_slots_that_share_a_memory_get_fewer_requests_at_once(server):
    running = []

    def llama_cpp(request):
        company = {id(request)}
        running.append(company)
        for other in list(running):
            other.add(id(request))
            company |= other
        time.sleep(0.02)
        running[:] = [other for other in running if other is not company]
        if len(company) > 1 or "Claim 5 " in str(request):
            return error(500, "Context size has been exceeded.", type="server_error")
        return says(request)

    server.behave = llama_cpp
    reasons = [verdict.unjudged for verdict in server.llm("isolated").ask(some_pairs(12))]
    assert reasons == [None] * 5 + ["too long for the LLM's context"] + [None] * 6


@pytest.mark.parametrize("has_tools", [True, False])
def test_a_server_without_schemas_gets_a_tool_or_else_the_prompt_alone(server, has_tools):
    def behave(request):
        if "response_format" in request:
            return error(400, "'response_format' of type 'json_schema' is not supported with this model.")
        if "tools" not in request:
            return says(request, f"Here you are:\n```json\n{json.dumps(right_answers(request), indent=2)}\n```")
        if not has_tools:
            return error(400, "tools param requires --jinja flag")
        assert request["tool_choice"] == "required"
        call = {"function": {"name": "labels", "arguments": json.dumps(right_answers(request))}}
        return says(request, "", finish="tool_calls", tool_calls=[call])

    server.behave = behave
    assert_all_right(server.llm(), some_pairs(4))
    assert ("tools" in server.requests[-1]) == has_tools


def test_a_server_that_reports_no_usage_is_counted_by_estimate(server):
    server.behave = lambda request: Reply(200, {"choices": says(request).body["choices"]})
    llm = server.llm()
    assert_all_right(llm, some_pairs(20))
    assert llm.usage.input_tokens == pytest.approx(prompt_tokens(server.requests[0]), rel=0.3)
