"""Nothing here opens a connection: names come from a dictionary, and requests end in a list."""

import httpx
import pytest

from rejoinder.errors import RejoinderError
from rejoinder.server.web.guard import Guard
from rejoinder.sources.fetch import read_url
from tests.server.helpers import serving

PUBLIC = "93.184.216.34"
STATUS = {"id": "1", "in_reply_to_id": None, "content": "<p>Ban cars.</p>", "account": {"acct": "ann"}}


class Network:
    def __init__(self, names, redirect=None):
        self.names, self.redirect, self.requests = names, redirect, []

    def resolve(self, host):
        return self.names.get(host, [host])

    def answer(self, request):
        self.requests.append(request)
        if self.redirect and len(self.requests) == 1:
            return httpx.Response(302, headers={"Location": self.redirect})
        return httpx.Response(200, json={"descendants": []} if request.url.path.endswith("context") else STATUS)

    def guard(self, *allowed):
        return Guard(allowed, self.resolve, lambda: httpx.MockTransport(self.answer))

    def read(self, link="https://social.example/@ann/1", allowed=()):
        return list(read_url(link, transport=self.guard(*allowed)))


def test_a_public_host_is_reached_at_the_address_that_was_checked():
    network = Network({"social.example": [PUBLIC]})
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    network.resolve = lambda host: next(answers)
    assert network.read()[0].posts[0].text == "Ban cars."
    sent = {(it.url.host, it.headers["host"], it.extensions["sni_hostname"]) for it in network.requests}
    assert sent == {(PUBLIC, "social.example", "social.example")}


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1"),
        *("64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_a_private_address_is_refused_by_link_by_name_and_by_redirect(address):
    literal = f"[{address}]" if ":" in address else address
    for network, link, requests in [
        (Network({}), f"http://{literal}/@ann/1", 0),
        (Network({"social.example": [PUBLIC, address]}), "https://social.example/@ann/1", 0),
        (Network({"social.example": [PUBLIC]}, f"http://{literal}/"), "https://social.example/@ann/1", 1),
    ]:
        with pytest.raises(RejoinderError, match="private address"):
            network.read(link)
        assert len(network.requests) == requests


def test_a_redirect_cannot_leave_the_web():
    network = Network({"social.example": [PUBLIC]}, "ftp://social.example/notes")
    with pytest.raises(RejoinderError, match="other than a web address"):
        network.read()


def test_the_operator_allows_a_host_and_no_other():
    names = {"social.example": ["10.0.0.5"], "wiki.example": ["10.0.0.5"]}
    assert Network(names).read(allowed=["Social.Example"])
    assert Network(names).read(allowed=["social.example:443"])
    with pytest.raises(RejoinderError, match=r"--allow-host social\.example:443"):
        Network(names).read(allowed=["social.example:3000"])
    with pytest.raises(RejoinderError, match=r"wiki\.example is at a private address"):
        Network(names, "https://wiki.example/").read(allowed=["social.example"])


def test_the_next_address_is_tried_when_one_is_down():
    network = Network({"social.example": ["2606:2800:220:1::1", PUBLIC]})
    answer = network.answer

    def only_ipv4(request):
        if ":" in request.url.host:
            raise httpx.ConnectError("no route")
        return answer(request)

    network.answer = only_ipv4
    assert network.read()


def test_the_app_reads_no_file_and_no_private_host(miner, tmp_path):
    path = tmp_path / "thread.txt"
    path.write_text("A private note.")
    network = Network({"social.example": ["10.0.0.5"]})
    with serving(miner, network.guard) as app:
        for link in (str(path), path.as_uri(), "-"):
            assert "not a web link" in app.post("/threads", json={"url": link}).json()["detail"]
        id = app.ask("POST", "/threads", json={"url": "https://social.example/@ann/1"})["id"]
        assert "private address" in app.ready(id, "failed")["problem"]
    assert network.requests == []
