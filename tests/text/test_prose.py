import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import sentences


def said(text, spans):
    return [text[start:end] for start, end in spans]


def test_sentences_end_at_stops_and_line_breaks_but_not_abbreviations():
    text = 'Dr. Lee said "no." Why, e.g. cost?\n\n- 3.5 is fine'
    assert said(text, sentences(text)) == ['Dr. Lee said "no."', "Why, e.g. cost?", "- 3.5 is fine"]


@pytest.mark.parametrize(
    "parts",
    [
        ["Prof. Smith of the U.K. said so.", " ", "He is wrong."],
        ["that is absurd.", " ", "nobody asked for cats, dogs etc. in here"],
        ["你好。", "", "我不同意！", "", "是吗？"],
        ["See ![a cat](https://a.example/b?C=1) 😀 here.", " ", "*Really.*"],
    ],
)
def test_sentences_as_people_type_them(parts):
    text = "".join(parts)
    assert said(text, sentences(text)) == parts[::2]


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.sampled_from([". ", "。", "!", "*", "\n", " ", "a", "B", '"', "\r", "\u2028"]) | st.text(max_size=2))
)
def test_sentences_lose_nothing_but_space(pieces):
    text = "".join(pieces)
    found = said(text, sentences(text))
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_a_quotation_is_found_in_the_parent_whatever_its_case_and_punctuation():
    parent, reply = (
        "Fine. Cars aren’t *needed* downtown!",
        "> cars aren't needed downtown\n\nThey are.\n\n> Other words",
    )
    found, foreign = quotes(reply, parent)
    assert said(parent, [found.origin]) == ["Cars aren’t *needed* downtown"]
    assert said(reply, [foreign.span]) == ["> Other words"]
    assert foreign.origin is None


def test_only_a_long_sentence_is_a_quotation_without_its_mark():
    parent = "I agree. The new bridge will cost far more than planned."
    reply = 'I agree. "The new bridge will cost far more than planned." It will not.'
    assert said(reply, [quote.span for quote in quotes(reply, parent)]) == [reply[9:-13]]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.sampled_from("ab .!?\n\r\t\"'>é😀")))
def test_sentences_cover_all_that_is_not_space(text):
    found = said(text, sentences(text))
    assert all(sentence and sentence == sentence.strip() and "\n" not in sentence for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())
