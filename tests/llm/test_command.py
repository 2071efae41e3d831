import json

import click
import pytest
from click.testing import CliRunner

from rejoinder.cli import rejoinder
from rejoinder.cli.llm_options import llm_options
from rejoinder.mining.llm import STRATEGIES
from tests.llm.scripted import error, label_of


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "mined.jsonl"
    path.write_text("earlier work")
    return path


@pytest.fixture
def mine(server, thread, tmp_path, output):
    source = tmp_path / "cars.jsonl"
    source.write_bytes(thread.to_json())

    def run(*options, llm=("--llm", "scripted", "--base-url", server.url)):
        arguments = ["mine", str(source), "-o", str(output), "--layers", "polarity", *llm, *options]
        return CliRunner().invoke(rejoinder, arguments, catch_exceptions=False)

    return run


def replies_in(output):
    return json.loads(output.read_bytes())["posts"][1:]


def test_mining_reports_its_tokens_and_a_rerun_gives_the_same_bytes(mine, server, output):
    done = mine("--strategy", "batched")
    assert done.exit_code == 0
    assert "scripted: replies 7 (cached 0, N/A 0); requests 1; tokens " in done.stderr
    assert all(post["polarity"] == label_of(post["text"]) for post in replies_in(output))
    first = output.read_bytes()
    assert "requests 0; tokens 0 in" in mine("--strategy", "batched").stderr
    assert output.read_bytes() == first
    assert server.url.encode() not in first


def test_the_cascade_is_the_default(mine, server, output):
    assert mine("--threshold", "0").exit_code == 0
    assert not server.requests
    assert json.loads(output.read_bytes())["mined"]["settings"]["llm"]["strategy"] == "cascade"


def test_a_dry_run_sends_and_writes_nothing(mine, server, output):
    done = mine("--strategy", "isolated", "--dry-run")
    assert done.exit_code == 0
    assert "requests 7; tokens about " in done.stdout
    assert not server.requests
    assert output.read_text() == "earlier work"


def test_the_cap_keeps_the_results_and_fails(mine, server, output):
    done = mine("--strategy", "isolated", "--max-tokens", "900")
    assert done.exit_code == 1
    assert "--max-tokens was reached" in done.stderr
    assert {post.get("unjudged") for post in replies_in(output)} == {None, "the token cap was reached"}
    assert server.billed <= 900


def test_a_failing_server_leaves_the_output_alone(mine, server, output):
    server.behave = lambda _: error(404, "no such model")
    done = mine("--strategy", "batched")
    assert done.exit_code == 1
    assert "no such model" in done.stderr
    assert output.read_text() == "earlier work"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--threshold", "nan"], "--threshold must be from 0 to 1"),
        (["--max-tokens", "0"], "--max-tokens must be above 0"),
        (["--llm-parallel", "0"], "--llm-parallel must be"),
        (["--llm", "person"], "--llm needs the name"),
        (["--base-url", "no address"], "--base-url must be an address"),
    ],
)
def test_bad_options(mine, options, message):
    done = mine(*options)
    assert done.exit_code == 1
    assert message in done.stderr


def test_llm_options_need_an_llm(mine):
    assert "--binary is about an LLM; name one with --llm" in mine("--binary", llm=()).stderr


def test_the_help_offers_every_strategy():
    command = click.command("any")(llm_options(lambda llm: None))
    assert next(option for option in command.params if option.name == "strategy").type.choices == STRATEGIES
