"""Who may call the service. Servers here listen on loopback only, which some tests pass off as another address."""

from types import SimpleNamespace

import grpc
import pytest
from arg_services.mining.v1beta.entailment_pb2_grpc import EntailmentServiceStub
from click.testing import CliRunner
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from rejoinder.cli import serve
from rejoinder.errors import InputError
from rejoinder.server import grpc_service
from rejoinder.server.grpc_service import is_exposed, start
from tests.grpc_service.test_entailments import free_port, request

TOKEN = "a-secret-of-some-length"
OK, REFUSED = grpc.StatusCode.OK, grpc.StatusCode.UNAUTHENTICATED


def channel_to(port):
    return grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])


def status(port, authorization=None):
    metadata = [("authorization", authorization)] if authorization else []
    with channel_to(port) as channel:
        return EntailmentServiceStub(channel).Entailments.future(request([("blank", "ban")]), 60, metadata).code()


def test_which_addresses_others_can_reach():
    assert not any(map(is_exposed, ["50100", ":50100", "127.0.0.1:50100", "localhost:50100", "[::1]:50100"]))
    assert all(map(is_exposed, ["0.0.0.0:50100", "[::]:50100", "192.0.2.1:50100", "mining.example:50100"]))


@pytest.mark.parametrize(("token", "words"), [(None, "set REJOINDER_TOKEN"), ("", "16 or more"), ("abc", "16 or more")])
def test_an_exposed_service_does_not_start_without_a_good_token(miner, monkeypatch, token, words):
    monkeypatch.setattr(grpc_service, "is_loopback", lambda host: False)
    with pytest.raises(InputError, match=words):
        start(str(free_port()), miner, token=token)


def test_every_call_needs_the_token(miner):
    server = start(str(port := free_port()), miner, token=TOKEN)
    try:
        assert [status(port, given) for given in (None, TOKEN, "Bearer", f"Bearer {TOKEN}x")] == [REFUSED] * 4
        assert status(port, f"Bearer {TOKEN}") == OK
        with channel_to(port) as channel, pytest.raises(grpc.RpcError, match="needs its token"):
            ProtoReflectionDescriptorDatabase(channel).get_services()
    finally:
        server.stop(None)


@pytest.mark.parametrize(("is_loopback", "without_token"), [(True, OK), (False, REFUSED)])
def test_the_command_asks_for_its_token_only_beyond_loopback(monkeypatch, is_loopback, without_token):
    port, seen = free_port(), []

    def call_and_stop(seconds):
        seen.extend([status(port), status(port, f"Bearer {TOKEN}")])
        raise KeyboardInterrupt

    monkeypatch.setattr(grpc_service, "is_loopback", lambda host: is_loopback)
    monkeypatch.setattr(serve, "time", SimpleNamespace(sleep=call_and_stop))
    assert CliRunner().invoke(serve.command, ["--grpc", str(port)], env={"REJOINDER_TOKEN": TOKEN}).exit_code == 0
    assert seen == [without_token, OK]
