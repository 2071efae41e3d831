import pytest

from rejoinder.insight import analyse
from tests.insight.threads import (
    SALES,
    SHOPS,
    TITLE,
    add_link,
    add_unit,
    car_ban,
    sided_car_ban,
    sure,
    thread_of,
    words_of,
)

pytestmark = pytest.mark.usefixtures("plain_fit")


def points_by_post(thread):
    points = analyse(thread).insight.key_points
    return {quote.post: point for point in points for quote in (point.quote, *point.echoes)}


def replies(*texts, polarity="support", title=TITLE):
    rows = [(str(n), "root", f"u{n}", text, sure(polarity)) for n, text in enumerate(texts)]
    return thread_of(("root", None, "op", title, None), *rows, title=title)


def test_claims_that_say_the_same_are_one_point_counted_by_people():
    points = points_by_post(sided_car_ban())
    assert points["air"] is points["air2"] is points["air3"]
    assert (points["air"].authors, points["air"].side) == (2, "for")
    assert points["walk"] is not points["shops"]


def test_the_rebuttal_is_the_reply_with_substance():
    thread = sided_car_ban()
    point = points_by_post(thread)["shops"]
    assert (point.side, point.attackers, words_of(thread, point.rebuttal)) == ("against", 2, SALES)


def test_fragments_and_jokes_are_not_points():
    assert points_by_post(car_ban()).keys().isdisjoint({"no", "joke", "yield", "root"})


@pytest.mark.parametrize("polarities", [("support", "attack"), ("neutral", "neutral")])
def test_a_claim_and_its_denial_stay_apart(polarities):
    thread = replies("Banning cars will help the shops downtown.", "Banning cars will not help the shops downtown.")
    for post, polarity in zip(thread.posts[1:], polarities, strict=True):
        post.polarity, post.scores = polarity, sure(polarity)
    assert [point.authors for point in analyse(thread).insight.key_points] == [1, 1]


def test_a_bare_headline_gets_disputes_and_no_sides():
    thread = car_ban()
    thread.title = thread.posts[0].text = "Council publishes traffic report"
    insight = analyse(thread).insight
    assert {point.side for point in insight.key_points} == {None}
    assert [words_of(thread, dispute.claim) for dispute in insight.contested] == [SHOPS]


def test_in_a_thread_of_verdicts_only_a_verdict_gives_a_side():
    said, unsaid = "Nta, a guest has no right to sell your furniture.", "Your sister should pay for the broken window."
    thread = replies(said, unsaid, polarity="attack", title="AITA for evicting my sister?")
    for post in thread.posts[1:]:
        post.by = "model"
    assert {post: point.side for post, point in points_by_post(thread).items()} == {"0": "for", "1": None}


def test_a_point_comes_with_its_premises():
    claim, premise = "A car ban would make downtown much safer for people.", "Drivers killed nine cyclists last year."
    thread = replies(f"{claim}\n\n{premise} My cousin owns a green scooter.")
    add_link(thread, add_unit(thread, "0", premise[:-1], "premise"), add_unit(thread, "0", claim[:-1]), "support")
    [point] = analyse(thread).insight.key_points
    assert [words_of(thread, quote) for quote in (point.quote, *point.premises)] == [claim, premise]
    assert point.quote.unit == thread.units[1].id


def test_a_sentence_that_leans_on_the_one_before_is_quoted_with_it():
    text = "🚗 The ban starts in June. It will ruin every small business on the street."
    thread = replies(text)
    add_unit(thread, "0", "It will ruin every small business on the street")
    assert words_of(thread, analyse(thread).insight.key_points[0].quote) == text


def test_a_vague_claim_is_shown_with_the_sentence_that_names_its_subject():
    text = "A ban on cars downtown is unfair to people who cannot walk. The burden falls on the weakest."
    thread = replies(text)
    add_unit(thread, "0", "The burden falls on the weakest")
    assert words_of(thread, analyse(thread).insight.key_points[0].quote).startswith("A ban on cars")


@pytest.mark.parametrize(
    "text",
    [f"> {SHOPS}\n\nNo.", f"```\n{SHOPS}\n```", f"{SHOPS}\n\nI am a bot, and this action was performed automatically."],
)
def test_only_a_persons_own_prose_is_quoted(text):
    assert analyse(replies(text)).insight.key_points == []


def test_a_post_left_out_of_mining_is_not_quoted():
    thread = replies(SHOPS)
    thread.posts[1].argumentative = False
    assert analyse(thread).insight.key_points == []
