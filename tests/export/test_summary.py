import io
import json
import re

from rich.console import Console
from rich.text import Text

from rejoinder.export.summary.ascii_text import encodable
from rejoinder.export.summary.terminal import show
from rejoinder.insight import with_themes
from rejoinder.thread import Gap
from tests.export.samples import analysed
from tests.insight.threads import SALES, SHOPS, TITLE, car_ban, thread_of


def summary(*threads, width=200, **console):
    out = io.StringIO()
    show(threads, Console(file=out, width=width, **console))
    return out.getvalue()


def test_counts_come_first_and_then_key_points():
    text = summary(car_ban())
    assert text.startswith(f"{TITLE}\n10 posts by 8 people\nReplies: 4 support, 4 attack, 1 neutral\n")
    assert text.index("Key points") < text.index(f"“{SHOPS}” — cat") < text.index(f"rebuttal “{SALES}” — eve")
    assert text.index("Key points") < text.index("Concessions")
    assert "lacks" not in text
    assert "not judged" not in text


def test_what_is_missing_and_what_was_not_judged():
    thread = car_ban()
    thread.gaps = [Gap(reason="not fetched", count=1200), Gap(reason="not fetched", count=34)]
    thread.posts[9].polarity, thread.posts[9].unjudged = None, "the token cap was reached"
    thread.posts[9].text = "Je ne suis pas du tout d'accord, parce que les magasins du centre vont tous fermer."
    assert "This copy lacks 1,234 posts (not fetched)." in summary(thread)
    assert "1 reply was not judged, because the token cap was reached." in summary(thread)
    thread.posts[9].unjudged = "not in English (fr)"
    assert "2 replies were not judged, because the exchange is not in English." in summary(thread, thread)
    thread.gaps.append(Gap(reason="too deep"))
    assert "at least 1,234 posts (1,234 not fetched; too deep)" in summary(thread)
    del thread.gaps[:2]
    assert "This copy lacks some posts (too deep)." in summary(thread)


def test_nothing_in_a_thread_can_control_the_terminal():
    noise = "\x1b[2J\x1b]0;x\x07\x9b31m\u202e\x08 [bold red]x[/] :smile:"
    thread = car_ban()
    thread.title += noise
    thread.gaps = [Gap(reason=noise)]
    for post in thread.posts:
        post.text, post.author, post.url = post.text + noise, noise + post.id, f"https://example.org/{noise}"
    thread = with_themes(thread, [(noise, ["air", "shops"])], by=noise)
    assert "[bold red]x[/] :smile:" in summary(thread)
    coloured = summary(thread, force_terminal=True, color_system="standard", legacy_windows=False)
    assert "https://example.org/%1B" in coloured
    ours = r"\x1b\[[\d;]*m|\x1b\]8;[ -~]*\x1b\\"
    for text in (summary(thread), summary(thread, thread), re.sub(ours, "", coloured)):
        assert text.replace("\n", "").isprintable()


def test_lines_fit_a_narrow_terminal():
    assert max(map(len, summary(car_ban(), width=40).splitlines())) <= 40


def test_a_terminal_without_unicode():
    out = io.TextIOWrapper(io.BytesIO(), "ascii")
    show([car_ban()], Console(file=out, width=200))
    assert f'"{SHOPS}" - cat'.encode() in out.buffer.getvalue()
    assert b"?" not in out.buffer.getvalue()


def test_only_the_marks_that_an_encoding_lacks_are_replaced():
    text = Text.assemble(("“Café… 猫…”", "bold"), (" — cat…", "dim"))
    assert encodable(text, "ascii").plain == '"Caf?... ?..." - cat...'
    assert encodable(text, "cp1252").plain == "“Café… ?…” — cat…"
    assert encodable(text, "utf-8") == text
    assert encodable(text, "ascii")[-6:-3].markup == "[dim]cat[/dim]"


def test_many_threads_give_totals_and_the_largest():
    text = summary(*[thread_of(("0", None, "op", "Hello", None))] * 999, car_ban())
    assert text.startswith("1,000 threads\n1,009 posts\n")
    assert re.search(rf"^{TITLE} +10 +\d", text, re.MULTILINE)
    assert "--table threads" in text
    assert len(text.splitlines()) < 50


def test_several_threads_compare_a_row_each():
    def thread(title, attacks):
        replies = [(str(n), "0", f"p{n}", "Hm.", "attack" if n <= attacks else "support") for n in range(1, 11)]
        return thread_of(("0", None, "op", title, None), *replies).model_copy(update={"title": title})

    text = summary(thread("Calm", 1), thread("Heated", 8), analysed())
    assert re.search(r"^Calm +11 +11 +90% +10%", text, re.MULTILINE)
    assert re.search(r"^Heated +11 +11 +20% +80%", text, re.MULTILINE)
    assert re.search(r"^Ban cars downtown +7 +4 +“Ban cars.”", text, re.MULTILINE), "five replies give no share"
    assert "too uncertain: 10 to 90% for" in text


def test_a_thread_with_no_replies_or_no_text():
    assert summary(thread_of(("0", None, None, "", None))).startswith("t\n1 post\n")


def test_the_demo_is_mined_summarised_and_written(cli, tmp_path):
    done = cli("demo", "-o", tmp_path / "demo.json", "--anonymize")
    assert done.returncode == 0
    assert done.stdout.startswith("Our library should abolish late fees\n24 posts by 13 people")
    assert "What it is about" in done.stdout
    assert "hollis" not in done.stdout
    assert json.loads((tmp_path / "demo.json").read_text())["insight"]["key_points"]


def test_a_bare_source_is_summarised(cli):
    done = cli("-", "--keep", "polarity", stdin=car_ban().to_json())
    assert done.returncode == 0
    assert "Replies: 4 support, 4 attack, 1 neutral" in done.stdout


def test_a_format_on_standard_output_comes_without_the_summary(cli):
    assert json.loads(cli("-", "--to", "json", stdin=car_ban().to_json()).stdout)["title"] == TITLE
