"""Between the messages of arg_services.mining.v1beta and Rejoinder's pairs and verdicts."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from arg_services.mining.v1beta import entailment_pb2 as messages
from google.protobuf.json_format import MessageToDict

from rejoinder.errors import InputError
from rejoinder.mining.llm import Neighbour, Pair
from rejoinder.mining.protocols import Verdict
from rejoinder.thread.checks import MAX_POST_CHARACTERS

MAX_ADUS_FOR_ALL_PAIRS = 100
MAX_QUERIES = 100_000
MAX_CONTEXT = 32
# Over all queries: a small request can name one long text many times.
MAX_CHARACTERS = 200_000_000

_TYPES = {
    None: messages.ENTAILMENT_TYPE_UNSPECIFIED,
    "support": messages.ENTAILMENT_TYPE_ENTAILMENT,
    "attack": messages.ENTAILMENT_TYPE_CONTRADICTION,
    "neutral": messages.ENTAILMENT_TYPE_NEUTRAL,
}
_RELATIONS = {
    messages.ENTAILMENT_CONTEXT_TYPE_PARENT: "parent of the claim",
    messages.ENTAILMENT_CONTEXT_TYPE_CHILD: "reply to the premise",
    messages.ENTAILMENT_CONTEXT_TYPE_SIBLING: "sibling of the claim or the premise",
}
_OPTION_TYPES = {"strategy": str, "include_neutral": bool, "use_llama": bool}


class PastLimit(InputError):
    """A request is larger than the service takes."""


class LLMOptions(NamedTuple):
    """All that a client may choose. The model and its server are the operator's choice alone."""

    strategy: str | None
    include_neutral: bool | None


def llm_options_in(request: messages.EntailmentsRequest) -> LLMOptions | None:
    field = request.extras.fields.get("llm_options")
    if field is None or field.HasField("null_value"):
        return None
    if not field.HasField("struct_value"):
        raise InputError('llm_options must be an object, such as {"strategy": "batched"}')
    try:
        options = {name: value for name, value in MessageToDict(field.struct_value).items() if value is not None}
    except ValueError:
        raise InputError("llm_options holds a number that is not finite; remove it") from None
    for name, value in options.items():
        if not isinstance(value, _OPTION_TYPES.get(name, ())):
            raise InputError(
                f"llm_options cannot take this {name[:40]!r}; "
                "it takes strategy (text), include_neutral and use_llama (true or false)"
            )
    return LLMOptions(options.get("strategy"), options.get("include_neutral"))


def queries_in(request: messages.EntailmentsRequest) -> Sequence[messages.EntailmentQuery]:
    """The request's queries, or with none every ordered pair of its ADUs, by premise id and then claim id."""
    if len(request.query) > MAX_QUERIES:
        raise PastLimit(f"{len(request.query):,} queries is past the limit of {MAX_QUERIES:,}; send several requests")
    if request.query:
        return list(request.query)
    if len(request.adus) > MAX_ADUS_FOR_ALL_PAIRS:
        raise PastLimit(
            f"all pairs of {len(request.adus):,} ADUs is past the limit of {MAX_ADUS_FOR_ALL_PAIRS} ADUs; "
            "name the pairs in query"
        )
    ids = permutations(sorted(request.adus), 2)
    return [messages.EntailmentQuery(premise_id=premise, claim_id=claim) for premise, claim in ids]


def pairs_in(request: messages.EntailmentsRequest, queries: Sequence[messages.EntailmentQuery]) -> list[Pair]:
    texts: dict[str, str] = {id: adu.text for id, adu in request.adus.items()}

    def text_of(id: str) -> str:
        if id not in texts:
            raise InputError(f"a query names {id[:80]!r}, which is not in adus; add it or correct the id")
        if len(texts[id]) > MAX_POST_CHARACTERS:
            raise PastLimit(f"ADU {id[:80]!r} is past the limit of {MAX_POST_CHARACTERS:,} characters; split it")
        return texts[id]

    def pair_of(query: messages.EntailmentQuery) -> Pair:
        if len(query.context) > MAX_CONTEXT:
            raise PastLimit(f"a query's context is past the limit of {MAX_CONTEXT} ADUs; keep the nearest")
        # The last neighbours are the first to go when a prompt is too long.
        by_weight = sorted(query.context, key=lambda near: -near.weight)
        context = (Neighbour(_RELATIONS.get(near.type, "nearby post"), text_of(near.adu_id)) for near in by_weight)
        return Pair(text_of(query.claim_id), text_of(query.premise_id), tuple(context))

    pairs = [pair_of(query) for query in queries]
    size = sum(len(pair.claim) + len(pair.premise) + sum(len(near.text) for near in pair.context) for pair in pairs)
    if size > MAX_CHARACTERS:
        raise PastLimit(f"the queries' texts are past the limit of {MAX_CHARACTERS:,} characters; send fewer at once")
    return pairs


def response_to(
    queries: Sequence[messages.EntailmentQuery], verdicts: Sequence[Verdict]
) -> messages.EntailmentsResponse:
    """One entailment for each query, in order. `extras` counts who answered, and why some have no answer."""
    response = messages.EntailmentsResponse()
    for query, verdict in zip(queries, verdicts, strict=True):
        entailment = response.entailments.add(
            type=_TYPES[verdict.polarity], premise_id=query.premise_id, claim_id=query.claim_id
        )
        for label, score in (verdict.scores or {}).items():
            entailment.predictions.add(type=_TYPES[label], probability=score)
    response.extras["by"] = Counter(verdict.by for verdict in verdicts if verdict.by)
    response.extras["unjudged"] = Counter(verdict.unjudged for verdict in verdicts if verdict.unjudged)
    return response
