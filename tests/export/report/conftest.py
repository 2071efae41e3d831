import pytest

from rejoinder.export.report import render
from tests.browser import browser, page  # noqa: F401


@pytest.fixture
def report(tmp_path):
    """Writes a report of the threads, and gives its address."""

    def write(*threads):
        path = tmp_path / "report.html"
        path.write_text(render(threads), encoding="utf-8")
        return path.as_uri()

    return write


@pytest.fixture
def show(page, report):  # noqa: F811
    """Opens a report of the threads. By the end of the test the page must have asked for nothing else."""

    def open_report(*threads):
        page.goto(report(*threads))
        return page

    yield open_report
    assert {url.partition("#")[0].rpartition("/")[2] for url in page.requests} <= {"report.html"}
