import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from rejoinder.cli import rejoinder
from tests.sources.helpers import document


@pytest.mark.parametrize(("word", "hint"), [("covert", "`rejoinder convert`"), ("help", "`rejoinder --help`")])
def test_a_mistyped_command_runs_nothing(cli, tmp_path, word, hint):
    (tmp_path / "t.json").write_text(json.dumps(document()))
    done = cli(word, "t.json", "-o", "out.csv", cwd=tmp_path)
    assert done.returncode == 2
    assert hint in done.stderr
    assert not (tmp_path / "out.csv").exists()


def test_a_file_whose_name_is_close_to_a_command_is_a_source(cli, tmp_path):
    (tmp_path / "covert").write_text(json.dumps(document()))
    assert json.loads(cli("covert", "-o", "-", cwd=tmp_path).stdout)["id"] == "t"


def test_being_stopped_leaves_the_output_as_it_was_and_no_draft(tmp_path):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    command = [sys.executable, "-m", "rejoinder", "convert", "-", "-o", output]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while process.poll() is None and list(tmp_path.iterdir()) == [output]:
            time.sleep(0.05)
        process.terminate()
        assert process.wait(30) == 1
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("number", ["nan", "inf", "1e308", "-1"])
@pytest.mark.parametrize(
    "words",
    [
        "train t.json -o model --epochs",
        "watch t.json --interval",
        "mine t.json --llm any --dry-run --threshold",
        "mine t.json --llm any --dry-run --llm-timeout",
    ],
)
def test_a_number_that_is_out_of_every_range_is_refused(words, number):
    done = CliRunner().invoke(rejoinder, [*words.split(), number])
    assert isinstance(done.exception, SystemExit)
    assert words.split()[-1] in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("stream", "words", "side"), [(0, "convert -", "input"), (1, "convert t.json", "output"), (1, "t.json", "output")]
)
def test_a_closed_stream_is_named(cli, tmp_path, stream, words, side):
    (tmp_path / "t.json").write_text(json.dumps(document()))
    done = cli(*words.split(), cwd=tmp_path, preexec_fn=lambda: os.close(stream))
    assert done.returncode == 1
    assert done.stderr == f"Error: standard {side} is closed; leave it open, or name a file\n"


def test_streams_that_are_not_needed_may_be_closed(cli, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(document()))
    assert cli("t.json", "-o", "out.json", cwd=tmp_path, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert json.loads((tmp_path / "out.json").read_bytes())["mined"]
