"""Corrections, made in a real browser."""
# ruff: noqa: F811

import re

import pytest
from playwright.sync_api import expect

from rejoinder import Miner
from rejoinder.evaluation.truth import has_truth
from tests.browser import browser, page  # noqa: F401
from tests.live.helpers import eventually
from tests.server.browsing import expect_refusals, look, open_thread, press, row
from tests.server.helpers import document, serving, structured

TITLE = "Ban cars downtown"
TEXTS = {
    "1": f"{TITLE}\n\nCars are loud. They also foul the air.",
    "2": "> Cars are loud.\n\n🚗 A ban is unfair. Many people cannot walk far.",
    "3": "That is wrong. The buses run all night.",
    "4": "I agree with a ban.",
}
PARENTS = {"2": "1", "3": "2", "4": "1"}
DEBATE = {
    "id": "d",
    "title": TITLE,
    "posts": [{"id": id, "parent": PARENTS.get(id), "author": f"p{id}", "text": text} for id, text in TEXTS.items()],
}
_ENDS_OF = """(shown, words) => {
  const characters = [];
  const walker = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) for (let at = 0; at < node.length; at++) characters.push([node, at]);
  const start = shown.textContent.indexOf(words);
  return [start, start + words.length - 1].map((place) => {
    const [[node, at], range] = [characters[place], new Range()];
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect().toJSON();
  });
}"""


@pytest.fixture
def keeping(miner):
    with serving(Miner(miner.model, keep="links")) as app:
        yield app


def drag_over(page, post, words):
    shown = row(page, post).locator(".rj-text")
    shown.evaluate("shown => shown.scrollIntoView({block: 'center'})")
    first, last = shown.evaluate(_ENDS_OF, words)
    page.mouse.move(first["left"] + 1, first["top"] + 8)
    page.mouse.down()
    page.mouse.move(last["right"] - 1, last["top"] + 8, steps=2)
    page.mouse.up()
    return page.get_by_role("toolbar", name="The selected words")


def unit(page, post, words):
    return row(page, post).locator(".rj-unit").filter(has_text=re.compile(f"^{re.escape(words)}$"))


def mark(page, post, words, role):
    press(drag_over(page, post, words), role, exact=True)
    expect(unit(page, post, words)).to_have_attribute("title", f"{role} · Set by a person")
    expect(page.locator(".status")).to_be_empty()


def link_dialog(page, post, words):
    unit(page, post, words).click()
    page.get_by_label("The chosen claim").get_by_role("button", name=re.compile("Link it|Change this")).first.click()
    return page.get_by_role("dialog")


def undo_in_history(page, change):
    press(page, "Corrections")
    entry = page.get_by_role("dialog").get_by_role("listitem").filter(has_text=change)
    press(entry, "Undo", exact=True)
    expect(entry).to_contain_text("Redo")
    look(page, "history-undone")
    page.keyboard.press("Escape")


def label(page, post, name):
    press(row(page, post), "Change label")
    press(row(page, post), name)
    expect(row(page, post).locator(".rj-byline")).to_contain_text(re.compile(f"{name}(checked)?"))


def judged(app, id):
    return {post.id: post.polarity for post in app.thread(id).posts if post.by == "person"}


def test_a_branch_that_is_left_out_takes_its_confirmed_labels_with_it(page, app):
    id = app.ready(app.upload(DEBATE))["id"]
    for post in "23":
        app.correct(id, "polarity", post=post, polarity="attack")
    app.correct(id, "words", post="3", start=0, end=14, role="claim")
    open_thread(page, app, id)
    label(page, "2", "Not argumentative")
    expect(row(page, "3").locator(".rj-badge, .rj-unit")).to_have_count(0)
    thread = app.thread(id)
    assert judged(app, id) == {"2": None}
    assert not has_truth(thread)
    assert sum(app.ready(id)["replies"].values()) == 1
    assert not re.search(r'"[23]"', thread.insight.model_dump_json())
    press(page, "Corrections 4")
    expect(page.get_by_text("In a branch that is left out")).to_have_count(3)
    page.keyboard.press("Escape")
    press(row(page, "2"), "Count as argumentative")
    expect(row(page, "3").locator(".rj-byline")).to_contain_text("Attackschecked")


def test_the_title_is_the_main_claim_again_after_an_undo(page, app):
    id = app.upload(DEBATE)
    open_thread(page, app, id)
    mark(page, "1", "Cars are loud.", "Main claim")
    mark(page, "4", "I agree", "Claim")
    press(link_dialog(page, "4", "I agree"), TITLE)
    expect(page.locator(".toast")).to_contain_text(TITLE)
    undo_in_history(page, "main claim")
    expect(unit(page, "1", TITLE)).to_have_attribute("data-role", "main_claim")
    assert [it.end for it in app.thread(id).units if it.role == "main_claim"] == [len(TITLE)]


def test_a_link_has_one_target_whichever_change_is_undone_and_a_side_is_saved(page, keeping):
    id = keeping.upload(structured())
    open_thread(page, keeping, id)
    panel = page.get_by_label("The chosen claim")
    for target in ("They are loud.", "Many cannot walk.", "Ban cars."):
        press(link_dialog(page, "2", "A ban is unfair."), target)
        expect(panel.get_by_role("listitem")).to_contain_text(target)
    undo_in_history(page, "attacks “Many")
    assert [(link.target, link.polarity) for link in keeping.thread(id).links] == [("ban", "attack")]

    link_dialog(page, "2", "A ban is unfair.").get_by_label("Supports").check()
    expect(page.locator(".toast")).to_contain_text("Saved: supports")
    look(page, "link-side")
    assert [(link.target, link.polarity) for link in keeping.thread(id).links] == [("ban", "support")]


def test_words_are_added_resized_unlinked_and_removed(page, app):
    id = app.upload(DEBATE)
    open_thread(page, app, id)

    def units():
        return {TEXTS["2"][it.start : it.end]: it for it in app.thread(id).units if it.post == "2"}

    def links_from(words):
        return [(link.target, link.by) for link in app.thread(id).links if link.source == units()[words].id]

    press(drag_over(page, "2", "Cars are loud"), "Claim")
    expect(page.locator(".toast")).to_contain_text("quoted from the post above")
    expect_refusals(page, 1)

    mark(page, "2", "A ban is unfair.", "Claim")
    press(link_dialog(page, "2", "A ban is unfair."), TITLE)
    expect(page.get_by_label("The chosen claim")).to_contain_text("checked")
    # A selection grows to whole words.
    bar = drag_over(page, "2", "an is unfa")
    expect(bar).to_contain_text("Resize")
    look(page, "selecting")
    press(bar, "Claim")
    expect(unit(page, "2", "ban is unfair")).to_be_visible()
    assert links_from("ban is unfair") == [("1:0-17", "person")]

    press(link_dialog(page, "2", "ban is unfair"), "It links to nothing")
    expect(page.get_by_label("The chosen claim")).to_contain_text("A person said that it links to nothing")
    look(page, "unlinked")
    assert links_from("ban is unfair") == []

    mark(page, "2", "Many people cannot walk far.", "Premise")
    unit(page, "2", "Many people cannot walk far.").click()
    press(page.get_by_label("The chosen claim"), "Remove")
    expect(row(page, "2").locator(".rj-unit", has_text="walk")).to_have_count(0)
    # The download says all of it, so mining that again changes nothing.
    assert app.thread(app.upload(app.thread(id).to_dict())) == app.thread(id)


def test_undo_takes_one_step_of_this_tabs_own_work_and_can_be_redone(page, app):
    id = app.upload(document(4))
    open_thread(page, app, id)
    row(page, "1").get_by_role("button", name="Change label").dblclick()
    expect(row(page, "1").get_by_role("button", name="Supports")).to_be_visible()
    look(page, "double-click")
    press(row(page, "1"), "Neutral")
    label(page, "2", "Attacks")
    expect(page.get_by_role("button", name="Corrections 2")).to_be_visible()
    app.correct(id, "polarity", post="3", polarity="support")
    open_thread(page, app, id)

    page.keyboard.down("Control")
    for _ in range(10):
        page.keyboard.down("z")
    page.keyboard.up("z")
    page.keyboard.up("Control")
    expect(page.locator(".toast")).to_contain_text("Undone: attack")
    assert judged(app, id) == {"1": "neutral", "3": "support"}
    for key, words in [("z", "Undone: neutral"), ("z", "nothing to undo"), ("Shift+Z", "Redone: neutral")]:
        page.keyboard.press(f"Control+{key}")
        expect(page.locator(".toast")).to_contain_text(words)
    assert judged(app, id) == {"1": "neutral", "3": "support"}


def test_a_review_stores_nothing_on_unseen_words_or_over_another_tab(page, app, story):
    id = app.add(story.link)
    open_thread(page, app, id)
    first, second, third = (it["post"]["id"] for it in app.ask("GET", f"/threads/{id}/review")["questions"])
    press(page, "Review labels")
    review, exchange = page.get_by_role("dialog"), page.locator(".exchange")
    expect(exchange).to_have_attribute("data-post", first)

    story.site.items[int(first)].text = "On second thoughts, none of that holds."
    app.add(story.link)
    page.keyboard.press("1")
    expect(review.get_by_role("alert")).to_contain_text("edited while you read it")
    expect(exchange.locator(".reply")).to_contain_text("On second thoughts")
    look(page, "review-edited")
    assert judged(app, id) == {}

    app.correct(id, "polarity", post=first, polarity="neutral")
    page.keyboard.press("Enter")
    expect(review.get_by_role("alert")).to_contain_text("judged as neutral in another window")
    expect(exchange).to_have_attribute("data-post", re.compile(f"{second}|{third}"))
    assert judged(app, id) == {first: "neutral"}
    expect_refusals(page, 2)

    # An answer that was undone elsewhere does not stop the key.
    post = exchange.get_attribute("data-post")
    page.keyboard.press("3")
    expect(review).to_contain_text("You said attack")
    app.ask("DELETE", f"/threads/{id}/corrections/{app.ask('GET', f'/threads/{id}/corrections')[-1]['id']}")
    page.keyboard.press("z")
    expect(exchange).to_have_attribute("data-post", post)


def test_long_posts_scroll_in_the_review_and_the_page_stays(page, app):
    thread = document(1)
    for post in thread["posts"]:
        post["text"] = "\n\n".join([post["text"]] * 20 + [f"The end of {post['id']}."])
    open_thread(page, app, app.upload(thread))
    press(page, "Review labels")
    exchange = page.locator(".exchange")
    expect(exchange.locator(".reply .rj-byline")).to_be_in_viewport()
    look(page, "review-long")
    for key, place in [("End", exchange.get_by_text("The end of 1.")), ("Home", exchange.locator(".rj-byline").first)]:
        expect(place).not_to_be_in_viewport()
        page.keyboard.press(key)
        expect(place).to_be_in_viewport()
    page.get_by_role("button", name="Skip").focus()
    page.keyboard.press("End")
    page.wait_for_timeout(200)
    assert page.evaluate("scrollY") == 0


def test_the_accuracy_says_why_it_jumps(page, app):
    id = app.ready(app.upload(document(6)))["id"]
    order = [it["post"]["id"] for it in app.ask("GET", f"/threads/{id}/review?order=random")["questions"]]
    for post in order[1:3]:
        app.correct(id, "polarity", post=post, polarity="neutral")
    open_thread(page, app, id)
    press(page, "Review labels")
    expect(page.locator(".exchange")).to_be_visible()
    press(page, "Random sample", exact=True)
    expect(page.get_by_role("dialog")).to_contain_text("hidden until you answer")
    for post in (order[0], order[3]):
        expect(page.locator(".exchange")).to_have_attribute("data-post", post)
        page.keyboard.press("1")
    expect(page.locator(".last")).to_contain_text("also reached 2 replies that you had judged before")
    expect(page.locator(".accuracy")).to_contain_text(re.compile("of 4;.*2 of them you had judged before"))
    look(page, "review-jump")


def test_a_corrected_thread_that_is_uploaded_again_keeps_its_history(page, app):
    old = app.ready(app.upload(DEBATE))["id"]
    app.correct(old, "polarity", post="4", polarity="neutral")
    app.correct(old, "branch", post="3", argumentative=False)
    corrected = app.thread(old)
    app.ask("DELETE", f"/threads/{old}")
    id = app.upload(corrected.to_dict())
    assert app.get("/corrected").content.strip() == corrected.to_json()
    open_thread(page, app, id)
    undo_in_history(page, "not argumentative")
    expect(row(page, "3").locator(".rj-byline .rj-badge")).to_be_visible()
    assert judged(app, id) == {"4": "neutral"}


def test_an_inferred_parent_is_corrected(page, app):
    said = [
        ("op", "Should we switch to the new parser?"),
        ("ann", "The new parser is far too slow on large files."),
        ("bo", "The documentation of it needs a lot of work."),
        ("cy", "> The new parser is far too slow on large files.\n\n@ann No, that was fixed last week."),
    ]
    posts = [{"id": str(n), "parent": "0" if n else None, "author": it[0], "text": it[1]} for n, it in enumerate(said)]
    id = app.upload({"id": "pr", "flat": True, "posts": posts})
    open_thread(page, app, id)

    def state():
        post = app.post_of(id, "3")
        return post.parent, post.parent_by == "person", post.by == "person"

    branch = app.correct(id, "branch", post="1", argumentative=False)
    assert (state(), app.post_of(id, "3").polarity) == (("1", False, False), None)
    app.ask("DELETE", f"/threads/{id}/corrections/{branch}")
    open_thread(page, app, id)
    label(page, "3", "Neutral")
    eventually(lambda: state() == ("1", False, True))
    press(row(page, "3"), "Change whom it answers")
    chooser = page.get_by_role("dialog")
    look(page, "parent")
    chooser.get_by_role("searchbox").fill("documentation")
    expect(chooser.get_by_role("listitem")).to_have_count(1)
    press(chooser, "The documentation")
    expect(row(page, "3").locator(".rj-byline")).to_contain_text("to bomoved")
    assert state() == ("2", True, False)
    press(page.locator(".toast"), "Undo")
    expect(row(page, "3").locator(".rj-byline")).to_contain_text("probably to ann")
    assert state() == ("1", False, True)
    later = app.post(f"/threads/{id}/corrections", json={"kind": "parent", "post": "1", "parent": "3"})
    assert (later.status_code, "earlier" in later.text) == (400, True)
