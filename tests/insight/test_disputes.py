import pytest

from rejoinder.insight import analyse
from rejoinder.thread import Gap
from tests.insight.threads import SALES, SHOPS, TITLE, add_link, add_unit, car_ban, sure, thread_of, words_of


def test_the_most_contested_claim_leads_and_the_root_comes_last():
    thread = car_ban()
    first, last = analyse(thread).insight.contested
    assert (words_of(thread, first.claim), words_of(thread, first.attacks[0])) == (SHOPS, SALES)
    assert (first.attackers, first.posts) == (2, 2)
    assert words_of(thread, last.claim) == TITLE


def test_the_disputed_sentence_is_the_one_that_the_attack_is_about():
    thread = car_ban()
    thread.posts[
        4
    ].text = f"Buses are too slow in winter for most commuters.\n\n{SHOPS}\n\nTaxes are high enough already."
    assert words_of(thread, analyse(thread).insight.contested[0].claim) == SHOPS


@pytest.mark.parametrize("form", ["{}", "“{}”", "{} Nonsense.", "{}\n\n" + SALES])
def test_a_copied_sentence_is_never_an_answer(form):
    thread = car_ban()
    thread.posts[6].text = form.format(SHOPS)
    insight = analyse(thread).insight
    by_copier = [words_of(thread, it) for dispute in insight.contested for it in dispute.attacks if it.post == "sales"]
    assert not any(SHOPS in text for text in by_copier)
    assert (SALES in by_copier) == (SALES in form)


def test_people_are_counted_once_and_never_against_themselves():
    thread = car_ban()
    thread.posts[5].author = "cat"
    assert analyse(thread).insight.contested[0].attackers == 1


def test_an_attack_is_unanswered_only_if_its_replies_were_fetched():
    def unanswered(thread):
        return {attack.reply.post for attack in analyse(thread).insight.unanswered}

    thread = car_ban()
    assert "walk" in unanswered(thread)
    assert unanswered(thread).isdisjoint({"shops", "no", "sales"})
    thread.gaps = [Gap(reason="not fetched", count=3, post="walk")]
    assert "walk" not in unanswered(thread)


def concessions(text, author="op", parent="attack", title=f"CMV: {TITLE}"):
    thread = thread_of(
        ("0", None, "op", title, None), ("1", "0", "cat", SHOPS, sure(parent)), ("2", "1", author, text, None)
    )
    return [concession.kind for concession in analyse(thread).insight.concessions]


@pytest.mark.parametrize("text", ["!delta I had not thought of shops.", "Δ", "Well argued. ∆", "∆ that settles it"])
def test_deltas(text):
    assert concessions(text, author="anyone") == ["delta"]
    assert concessions(text, author="anyone", title="Rocket equations") == (["delta"] if "!" in text else [])


@pytest.mark.parametrize("text", ["You’re right.", "Hm. Fair point about parking.", "I think you are correct."])
def test_polite_words_concede_only_between_opponents(text):
    assert concessions(text) == ["words"]
    assert concessions(text, author="bystander") == []
    assert concessions(text, parent="support") == []


@pytest.mark.parametrize(
    "text",
    [
        "Even if you're right, the ban stays.",
        "I don't think you're right.",
        "That is not a good point.",
        "So you're right and everyone else is wrong?",
        "> You're right\n\nNo.",
        "Δv is what matters for a rocket.",
        "Type `!delta` to award one.",
    ],
)
def test_words_that_concede_nothing(text):
    assert concessions(text) == []


BUSES = "Buses are too slow in winter for most commuters."


def two_points():
    thread = car_ban()
    thread.posts[4].text = f"{BUSES}\n\n{SHOPS}"
    return thread


def test_an_attack_that_quotes_a_sentence_is_paired_with_that_one():
    thread = two_points()
    thread.posts[6].text = f"> {BUSES}\n\n{SALES}"
    dispute = analyse(thread).insight.contested[0]
    assert [words_of(thread, quote) for quote in (dispute.claim, *dispute.attacks)] == [BUSES, SALES]


def test_a_quote_is_shown_with_no_answer_that_is_linked_to_other_words():
    thread = two_points()
    add_link(thread, add_unit(thread, "sales", SALES), add_unit(thread, "shops", BUSES), "attack")
    insight = analyse(thread).insight
    answered = [it.claim for it in insight.contested] + [it.quote for it in insight.key_points if it.rebuttal]
    assert SHOPS not in [words_of(thread, quote) for quote in answered]
