"""PolArg's EntailmentService: the polarity of pairs of texts, over gRPC."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from rejoinder.errors import InputError, ModelError
from rejoinder.extras import needs_extra
from rejoinder.miner import Miner
from rejoinder.mining.llm import LLM, Pair
from rejoinder.mining.llm.strategies import CAPPED
from rejoinder.mining.obstacles import NO_TEXT
from rejoinder.mining.protocols import Verdict
from rejoinder.server.settings import bears, check_token, is_loopback

with needs_extra("grpc"):
    import grpc
    from arg_services.mining.v1beta import entailment_pb2, entailment_pb2_grpc
    from grpc_reflection.v1alpha import reflection

    from rejoinder.server.grpc_service.messages import (
        LLMOptions,
        PastLimit,
        llm_options_in,
        pairs_in,
        queries_in,
        response_to,
    )

MAX_REQUEST_BYTES = 64 * 2**20
WORKERS = 16
MAX_CALLS = 256

SERVICE = entailment_pb2.DESCRIPTOR.services_by_name["EntailmentService"].full_name


class NoLLM(InputError):
    """A client asked for an LLM, and the operator named none."""


def start(address: str, miner: Miner, llm: LLM | None = None, *, token: str | None = None) -> grpc.Server:
    """Serve at HOST:PORT, or at a bare PORT on this machine only, until the server's `stop` is called.

    `llm` is the only LLM that clients can reach, and only those that send `llm_options` do.
    With a `token`, every call must bear it. Any address but loopback needs one.
    """
    address = _with_host(address)
    check_token(token, f"--grpc {address!r}" if is_exposed(address) else None)
    server = grpc.server(
        ThreadPoolExecutor(WORKERS, "rejoinder-grpc"),
        interceptors=[_Gate(token)] if token else [],
        # By default a second server would share a busy port, and get some of the first one's calls.
        options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES), ("grpc.so_reuseport", 0)],
        maximum_concurrent_rpcs=MAX_CALLS,
    )
    entailment_pb2_grpc.add_EntailmentServiceServicer_to_server(EntailmentService(miner, llm), server)
    reflection.enable_server_reflection([SERVICE, reflection.SERVICE_NAME], server)
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise InputError(f"cannot listen at {address}; choose a free port and an address of this machine") from None
    server.start()
    return server


def is_exposed(address: str) -> bool:
    """Whether other machines could reach a service at this address."""
    return not is_loopback(_with_host(address).rpartition(":")[0].strip("[]"))


class _Gate(grpc.ServerInterceptor):  # type: ignore[misc]
    """Refuses every call that lacks the token, reflection too, without reading its request."""

    def __init__(self, token: str) -> None:
        self._token = token

    def intercept_service(
        self, proceed: Callable[[grpc.HandlerCallDetails], grpc.RpcMethodHandler], call: grpc.HandlerCallDetails
    ) -> grpc.RpcMethodHandler:
        if bears(dict(call.invocation_metadata).get("authorization", ""), self._token):
            return proceed(call)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(requests: object, context: grpc.ServicerContext) -> None:
    why = "this server needs its token; send it as the metadata authorization: Bearer TOKEN"
    context.abort(grpc.StatusCode.UNAUTHENTICATED, why)


class EntailmentService:
    def __init__(self, miner: Miner, llm: LLM | None) -> None:
        self.miner = Miner(miner.model, workers=miner.workers) if miner.llm else miner
        self.llm = llm

    def Entailments(
        self, request: entailment_pb2.EntailmentsRequest, context: grpc.ServicerContext
    ) -> entailment_pb2.EntailmentsResponse:
        try:
            options = llm_options_in(request)
            llm = self._llm_for(options, context) if options else None
            queries = queries_in(request)
            pairs = pairs_in(request, queries)
            verdicts = self._verdicts(pairs, llm, context)
        except NoLLM as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
        except PastLimit as error:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))
        except InputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        except ModelError as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
        return response_to(queries, verdicts)

    def _llm_for(self, options: LLMOptions, context: grpc.ServicerContext) -> LLM:
        if self.llm is None:
            raise NoLLM("this server has no LLM; leave llm_options out, or start the server with --llm NAME")
        binary = self.llm.binary if options.include_neutral is None else not options.include_neutral
        llm = self.llm.variant(strategy=options.strategy or self.llm.strategy, binary=binary)
        # Nobody should pay for the answers to a client that has gone.
        if not context.add_callback(llm.close):
            llm.close()
        return llm

    def _verdicts(self, pairs: Sequence[Pair], llm: LLM | None, context: grpc.ServicerContext) -> list[Verdict]:
        if not (llm and llm.strategy in ("isolated", "contextualized")):
            pairs = [pair._replace(context=()) for pair in pairs]
        readable = [pair for pair in dict.fromkeys(pairs) if pair.claim.strip() and pair.premise.strip()]
        if llm and llm.strategy != "cascade":
            verdicts = llm.ask(readable)
        else:
            verdicts = self.miner.judge(_while_active(readable, context))
            if len(verdicts) < len(readable):
                context.abort(grpc.StatusCode.CANCELLED, "the call was cancelled")
            verdicts = llm.review(readable, verdicts) if llm else verdicts
        if CAPPED in verdicts:
            raise PastLimit("the server has reached its --max-tokens; restart it, or leave llm_options out")
        found = dict(zip(readable, verdicts, strict=True))
        return [found.get(pair, Verdict(unjudged=NO_TEXT.reason)) for pair in pairs]


def _while_active(pairs: Sequence[Pair], context: grpc.ServicerContext) -> Iterator[tuple[str, str]]:
    return ((pair.claim, pair.premise) for pair in takewhile(lambda _: context.is_active(), pairs))


def _with_host(address: str) -> str:
    host, _, port = address.strip().rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 2**16) or "/" in host:
        raise InputError(f"{address!r} is not an address; give --grpc a port or HOST:PORT, such as 127.0.0.1:50100")
    return f"{host or '127.0.0.1'}:{port}"
