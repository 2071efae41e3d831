import socket
import subprocess
import sys

import grpc

from rejoinder import Miner
from tests.live.helpers import PATIENCE
from tests.llm.scripted import error, running
from tests.server.helpers import document, serving

WITHOUT_THE_EXTRA = "import sys; sys.modules.update(fastapi=None, uvicorn=None); from rejoinder.cli import main; main()"


def test_only_the_web_app_needs_its_extra():
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, "serve"]
    assert "pip install '.[serve]'" in subprocess.run(command, capture_output=True, text=True).stderr
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with subprocess.Popen([*command, "--grpc", address], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert address in process.stderr.readline()
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                grpc.channel_ready_future(channel).result(PATIENCE)
        finally:
            process.terminate()
        assert process.wait(PATIENCE) == 0


def test_an_llm_that_fails_can_be_tried_again(miner):
    with running() as llm, serving(Miner(miner.model, llm=llm.llm("isolated"))) as app:
        works, llm.behave = llm.behave, lambda request: error(404, "no such model")
        id = app.upload(document(2))
        assert app.ready(id, "failed")["problem"]
        llm.behave = works
        app.ask("POST", f"/threads/{id}/refresh")
        assert app.ready(id)["problem"] is None
        assert [post.polarity for post in app.thread(id).posts] == [None, "support", "neutral"]


def test_a_result_cut_short_by_the_token_cap_is_not_built_on(miner):
    with running() as llm, serving(Miner(miner.model, llm=llm.llm("isolated", max_tokens=1))) as app:
        id = app.upload(document(2))
        assert "--max-tokens" in app.ready(id)["problem"]
        assert app.thread(id).mined.unfinished
