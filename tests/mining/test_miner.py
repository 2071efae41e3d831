import os
import subprocess
import sys
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rejoinder
from rejoinder.errors import InputError, ModelError
from rejoinder.mining.protocols import Verdict
from rejoinder.text.quotations import quotes
from rejoinder.thread import Link, Tree, Unit, check, parse

TITLE = "Ban cars downtown"
OPENING = f"{TITLE}\n\nThe air is filthy. Shops do better on streets without traffic."
ATTACK = "No, a ban is unfair. Many people cannot walk far."
SUPPORT = "I agree completely. The ban worked well in my city."


def chain(*texts, **fields):
    posts = [{"id": n, "parent": n - 1 if n else None, "text": text} for n, text in enumerate(texts)]
    return parse({"id": "t", "posts": posts, **fields})


def to_parent(tree, post):
    links = [link for unit in tree.units_in[post] for link in tree.links_from[unit.id]]
    return [link for link in links if tree.units[link.target].post == tree.posts[post].parent]


def test_every_layer_is_found_and_the_input_is_left_alone(miner):
    thread = chain(OPENING, ATTACK, title=TITLE)
    tree = Tree(miner.mine(thread))
    reply = tree.posts["1"]
    assert (reply.polarity, reply.by) == ("attack", miner.model.name)
    assert sum(reply.scores.values()) == pytest.approx(1, abs=0.005)
    assert [tree.text_of(unit) for unit in tree.thread.units if unit.role == "main_claim"] == [TITLE]
    assert [(unit.role, tree.text_of(unit)) for unit in tree.units_in["1"]][-1] == ("premise", ATTACK[21:])
    assert {link.polarity for link in to_parent(tree, "1")} == {"attack"}
    assert tree.thread.mined.hash == miner.model.hash
    assert thread == chain(OPENING, ATTACK, title=TITLE)


def test_without_a_title_the_most_claim_like_unit_is_the_main_claim(miner):
    tree = Tree(
        miner.mine(chain("Hello all.\n\nI think we should ban cars downtown. They killed 40 people here in May."))
    )
    (main,) = [unit for unit in tree.thread.units if unit.role == "main_claim"]
    assert "should ban cars" in tree.text_of(main)


@pytest.mark.parametrize("between", [[], ["Is there a date for this yet?"]])
def test_a_quotation_is_no_unit_and_points_the_link(miner, between):
    quoted = "Shops do better on streets without traffic."
    tree = Tree(miner.mine(chain(OPENING, *between, f"> {quoted}\n\nThat is false. Ours closed.", title=TITLE)))
    units = tree.units_in[tree.thread.posts[-1].id]
    assert units[0].start > len(quoted)
    assert quoted in {tree.text_of(tree.units[link.target]) for unit in units for link in tree.links_from[unit.id]}


def test_mentions_links_code_and_emoji_do_not_move_offsets(miner):
    reply = "@ann @bo 😀😀 See https://a.example/x?y=1\n\n```\nx = f(1);\n```\n\nYou are wrong about the ban."
    tree = Tree(miner.mine(chain(OPENING, reply)))
    texts = [tree.text_of(unit) for unit in tree.units_in["1"]]
    assert texts[-1] == "You are wrong about the ban."
    assert not any("f(1)" in text or "@ann" in text for text in texts)


def test_what_cannot_be_judged_says_why(miner):
    german = "Das ist völliger Unsinn, denn viele Menschen können nicht so weit laufen."
    mined = miner.mine(chain(OPENING, "", ATTACK, german, SUPPORT, "不对", "ok", "lol ∆ ¯\\_(ツ)_/¯"))
    assert [post.unjudged for post in mined.posts] == [
        *(None, "no text", "parent: no text", "not in English (de)", "parent: not in English (de)"),
        *(mined.posts[5].unjudged, f"parent: {mined.posts[5].unjudged}", None),
    ]
    assert mined.posts[5].unjudged.startswith("not in English")
    assert [post.id for post in mined.posts if post.polarity] == ["7"]
    assert not [unit for unit in mined.units if unit.post == "3"]


def test_labels_do_not_depend_on_the_batch_or_the_workers(miner):
    thread = chain(OPENING, ATTACK, SUPPORT)
    alone = rejoinder.Miner(miner.model, workers=1).mine(thread).to_json()
    others = [chain("Tea is best. " * 60, "Wrong. " * 80), thread, chain("a", "b")]
    assert list(miner.pipe(others))[1].to_json() == alone
    assert miner.judge([(OPENING, ATTACK)])[0].scores == miner.mine(thread).posts[1].scores


def test_a_chain_5000_deep(miner):
    mined = miner.mine(chain(*[ATTACK if depth % 1000 < 3 or depth == 4999 else "" for depth in range(5000)]))
    assert (len(mined.posts), sum(bool(post.polarity) for post in mined.posts)) == (5000, 10)


def test_a_long_post_is_read_to_its_end(miner):
    text = "".join(f"Bus line {number} is always late, so the city must add more buses.\n\n" for number in range(120))
    mined = check(miner.mine(chain(OPENING, text, ATTACK)))
    assert max(unit.end for unit in mined.units if unit.post == "1") > len(text) - 200


def test_a_persons_labels_stay_and_the_links_follow_them(miner):
    thread = miner.mine(chain(OPENING, ATTACK, SUPPORT, "Why?", title=TITLE))
    thread.posts[1].polarity, thread.posts[1].scores, thread.posts[1].by = "support", None, "person"
    thread.posts[3].argumentative = False
    thread.units.append(Unit(id="mine", post="2", start=2, end=7, role="premise", by="person"))
    thread.units = [unit for unit in thread.units if unit.post != "2" or unit.by]
    thread.links = [Link(source=thread.units[0].id, target="mine", polarity="attack", by="person")]
    tree = Tree(check(miner.mine(thread)))
    assert (tree.posts["1"].polarity, tree.posts["1"].by) == ("support", "person")
    assert {link.polarity for link in to_parent(tree, "1")} == {"support"}
    assert tree.units["mine"].role == "premise"
    assert thread.links[0] in tree.thread.links
    assert tree.posts["3"].unjudged == "marked as not argumentative"


def test_kept_layers_are_taken_from_the_input(miner):
    units = [{"id": f"u{n}", "post": n, "start": 0, "end": 17, "role": "claim"} for n in range(2)]
    thread = chain(OPENING, ATTACK, units=units)
    thread.posts[1].polarity = "support"
    kept = rejoinder.Miner(miner.model, keep="polarity, Units").mine(thread)
    assert (kept.units, kept.posts[1].polarity) == (thread.units, "support")
    assert [(link.source, link.target, link.polarity) for link in kept.links] == [("u1", "u0", "support")]
    assert miner.mine(thread).posts[1].polarity == "attack"


class Neutral:
    settings, exhausted = None, False

    def reconsider(self, tree, replies):
        return {reply.id: Verdict("neutral", by="second") for reply in replies}


def test_a_second_opinion_is_asked_in_any_language_but_not_without_text(miner):
    german = "Das ist völliger Unsinn, denn viele Menschen können nicht so weit laufen."
    mined = rejoinder.Miner(miner.model, llm=Neutral()).mine(chain(OPENING, german, SUPPORT, "", german))
    assert [post.by for post in mined.posts] == [None, "second", "second", None, None]


def test_looking_up_a_units_links_changes_nothing(miner):
    tree = Tree(miner.mine(chain(OPENING)))
    assert (tree.links_from["absent"], "absent" in tree.links_from) == ([], False)


def test_a_second_opinion_of_neutral_removes_the_links_to_the_parent(miner):
    tree = Tree(rejoinder.Miner(miner.model, llm=Neutral()).mine(chain(OPENING, ATTACK)))
    assert (tree.posts["1"].by, to_parent(tree, "1")) == ("second", [])


def test_mining_again_reads_only_what_changed_and_gives_the_same_result(miner, monkeypatch):
    before, after = miner.mine(chain(OPENING, ATTACK)), chain(OPENING, ATTACK, SUPPORT)
    afresh, read, real = miner.mine(after), [], miner.model.read
    monkeypatch.setattr(miner.model, "read", lambda tree, post: read.append(post.id) or real(tree, post))
    assert miner.mine(after, previous=before).to_json() == afresh.to_json()
    assert read == ["2"]


PIECES = [
    ATTACK,
    SUPPORT,
    f"> {ATTACK}",
    "\n\n",
    " ",
    "@x ",
    "👍🏽",
    "http://a.b",
    "    y = 1;",
    "[SEP]",
    "ﬁ\u200b",
    "\0",
    ".",
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=5).map("".join), min_size=1, max_size=3)
)
def test_any_text_gives_a_sound_graph(miner, texts):
    tree = Tree(check(miner.mine(chain(*texts))))
    assert [post.text for post in tree.thread.posts] == texts
    assert all(bool(post.polarity) != bool(post.unjudged) for post in tree.thread.posts[1:])
    assert sum(unit.role == "main_claim" for unit in tree.thread.units) <= 1
    for unit in tree.thread.units:
        assert not any(quote.span.overlap(unit.start, unit.end) for quote in quotes(tree.posts[unit.post].text, ""))


def test_a_wrong_layer_or_model_folder_is_named(miner, tmp_path):
    with pytest.raises(InputError, match="'claims' is not a layer"):
        rejoinder.Miner(miner.model, keep=["claims"])
    with pytest.raises(ModelError, match=r"no readable model\.json"):
        rejoinder.Miner(tmp_path)


def test_mining_loads_no_heavy_package_and_turns_the_runtimes_telemetry_off():
    script = (
        "import os, sys, rejoinder; rejoinder.Miner().judge([('a', 'b')]);"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], *{'torch', 'grpc', 'ray', 'fastapi', 'httpx'} & set(sys.modules))"
    )
    plain = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.run([sys.executable, "-c", script], env=plain, capture_output=True, text=True).stdout == "1\n"


def test_a_short_headline_full_of_names_is_english(miner):
    assert miner.judge([("Show HN: OpenCV over WebRTC (in Go)", SUPPORT)])[0].polarity == "support"


def test_half_an_emoji_is_read_as_a_replacement_character(miner):
    assert miner.judge([("Tabs win.", "No they don't \ud83d")]) == miner.judge([("Tabs win.", "No they don't \ufffd")])


def test_half_an_emoji_that_a_program_puts_in_later_is_repaired_in_the_copy(miner):
    thread = parse({"id": "t", "posts": [{"id": "1", "parent": None, "text": "Tabs win."}]})
    thread.posts[0].text += " \ud83d"
    assert miner.mine(thread).posts[0].text == "Tabs win. \ufffd"
    assert thread.posts[0].text == "Tabs win. \ud83d"


def test_arguments_of_the_wrong_shape_are_refused(miner):
    with pytest.raises(TypeError, match="put a single pair in a list"):
        miner.judge(("Tabs win.", "No"))
    with pytest.raises(TypeError, match="takes a Thread"):
        miner.mine(iter([chain("Tabs win.")]))
    with pytest.raises(InputError, match="'gpu' is not a device"):
        rejoinder.Miner(device="gpu")


def test_a_run_with_no_layers_does_not_pass_for_a_full_one(miner):
    assert rejoinder.Miner(miner.model, layers=()).provenance.settings == {"layers": []}


def test_abandoned_work_stops_between_the_windows_of_a_long_post(miner, monkeypatch):
    """Ctrl-C unwinds the stream in the same way."""
    began, passes, reply = Event(), [], miner.model.encoder.reply

    def counted(layout, one):
        passes.append(len(layout.passes))
        began.set()
        return reply(layout, one)

    def interrupted():
        yield rejoinder.Thread(id="long", posts=[rejoinder.Post(id="1", parent=None, text="We need trams. " * 20_000)])
        began.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(miner.model.encoder, "reply", counted)
    own = rejoinder.Miner(miner.model, workers=1)
    with pytest.raises(KeyboardInterrupt):
        list(own.pipe(interrupted()))
    own.mine(rejoinder.Thread(id="next", posts=[rejoinder.Post(id="1", parent=None, text="We need trams.")]))
    assert len(passes) < passes[0] / 10
