"""One request to an OpenAI-compatible server. The SDK does the waiting and retrying."""

import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from rejoinder.errors import ModelError
from rejoinder.extras import needs_extra
from rejoinder.mining.llm.answers import Answer, Token
from rejoinder.mining.llm.endpoint import OPENAI, Endpoint

RETRIES = 4
CONNECT_SECONDS = 10

_NO_CREDIT = "insufficient_quota"
_TOO_LONG = re.compile(r"context.(?:length|size|window)|maximum model length|prompt is too long", re.IGNORECASE)
_CROWDED = "Context size has been exceeded"
_WINDOW = re.compile(r"(?:n_ctx['\"]: |maximum context length is (?:only )?)(\d+)")


class TooLong(Exception):
    """A prompt does not fit the model's window, whose size is given if the server let it show."""

    def __init__(self, window: int | None = None) -> None:
        self.window = window


class Crowded(TooLong):
    """llama.cpp's slots share one memory. When it fills, every running request fails, however short."""


class Complaint(ModelError):
    """The server rejected a request, which might pass with other parameters."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said


class _Logprob(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: "list[_Logprob] | None" = None


class _Logprobs(BaseModel):
    content: list[_Logprob] | None = None


class _Function(BaseModel):
    arguments: Any = ""


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The parts of a reply that are used. The SDK's own classes check nothing, and servers differ."""

    choices: list[_Choice] = Field(min_length=1)
    usage: Counts | None = None


class Server:
    def __init__(self, model: str, endpoint: Endpoint, timeout: float) -> None:
        if endpoint.url == OPENAI and not endpoint.key:
            raise ModelError("set OPENAI_API_KEY to use OpenAI, or name your own server with --base-url")
        with needs_extra("llm"):
            import openai

        self.model = model
        self.endpoint = endpoint
        self.timeout = timeout
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_mark_hopeless]}),
        )

    def send(self, request: dict[str, Any]) -> tuple[Answer, Counts]:
        import openai

        where = self.endpoint.shown
        try:
            body = self._client.post("/chat/completions", body={"model": self.model, **request}, cast_to=bytes)
            completion = _Completion.model_validate_json(body)
        except openai.APITimeoutError:
            raise ModelError(
                f"{where} did not answer in {self.timeout:g} s; raise --llm-timeout or lower --llm-parallel"
            ) from None
        except openai.APIConnectionError:
            raise ModelError(f"{where} cannot be reached; start the server, or correct --base-url") from None
        except openai.APIStatusError as error:
            if error.code in ("content_filter", "invalid_prompt"):
                return Answer(refused=True), Counts()
            raise self._failure(error.status_code, error.body) from None
        except ValidationError:
            raise ModelError(f"{where} sent no chat completion; check --base-url, which mostly ends in /v1") from None
        return _answer_in(completion.choices[0]), completion.usage or Counts()

    def _failure(self, status: int, body: object) -> Exception:
        whole = self.endpoint.without_secrets(str(body))
        said = self.endpoint.without_secrets(str(body.get("message", body))) if isinstance(body, dict) else whole
        words = "".join(filter(str.isprintable, " ".join(said.split())))[:200]
        opening = f"{self.endpoint.shown} answered {status} ({words})"
        if status == 401:
            # Servers quote a part of the key here.
            return ModelError(f"{self.endpoint.shown} wants a valid key; set {self.endpoint.key_variable}")
        if status == 404:
            return ModelError(f"{opening}; check the name {self.model!r} and --base-url, which mostly ends in /v1")
        if status == 402 or _NO_CREDIT in whole:
            return ModelError(f"{opening}; add credit to the account and run again")
        if status in (429, 503):
            return ModelError(f"{opening}; wait, then run again with a lower --llm-parallel")
        if _CROWDED in whole:
            return Crowded()
        if status == 413 or _TOO_LONG.search(whole):
            window = _WINDOW.search(whole)
            return TooLong(int(window[1]) if window else None)
        parameter = body.get("param") if isinstance(body, dict) else None
        return Complaint(f"{opening}; check the server's log and that it serves chat models", f"{parameter} {said}")


def _mark_hopeless(response: Any) -> None:
    """Tell the SDK not to retry the errors that it takes to be passing, but that waiting does not cure."""
    if response.is_error:
        response.read()
        if _NO_CREDIT in response.text or _TOO_LONG.search(response.text):
            response.headers["x-should-retry"] = "false"


def _answer_in(choice: _Choice) -> Answer:
    message = choice.message
    if message.refusal or choice.finish_reason == "content_filter":
        return Answer(refused=True)
    calls = "\n".join(str(call.function.arguments) for call in message.tool_calls or [])
    tokens = [Token(step.token, _options(step)) for step in (choice.logprobs and choice.logprobs.content) or []]
    return Answer(calls or message.content or "", tokens, cut=choice.finish_reason == "length")


def _options(step: _Logprob) -> dict[str, float]:
    # With no alternatives to weigh it against, any label would seem certain.
    options = [*step.top_logprobs, step] if step.top_logprobs else []
    return {option.token: option.logprob for option in options if option.logprob is not None}
