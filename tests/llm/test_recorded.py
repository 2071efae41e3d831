"""A large model's recorded answers, replayed over HTTP. A changed prompt finds none, and outdates docs/llm.md."""

import re

import pytest

from benchmarks.llm_study.partial_threads import sample
from benchmarks.llm_study.polarity import PAIRS_EACH
from benchmarks.llm_study.quoting import by_place, restored
from benchmarks.llm_study.recording import ANSWERS, Recording
from benchmarks.llm_study.threads import SETTINGS, closely_read, references
from rejoinder import Tree
from rejoinder.evaluation import blind, score
from rejoinder.mining.llm import LLM, STRATEGIES
from rejoinder.mining.llm.pairs import pairs_in


@pytest.fixture(scope="module")
def reference(corpora):
    return references(corpora)[0]


@pytest.fixture(scope="module")
def labelled(corpora):
    return sample(corpora / "polarity" / "reddit.dev.jsonl.gz", PAIRS_EACH["dev"])[:8]


@pytest.mark.parametrize("name", ["statement", "small"])
def test_a_real_thread_gets_its_themes_sides_and_a_cited_overview(reference, name):
    recording, (window, given) = Recording(name), SETTINGS[name]
    [thread], used = closely_read([reference], recording, window=window, given_statements=given)

    assert not recording.unanswered and not thread.insight.failures
    assert (used.requests == 1) == (name == "statement")
    scores = score([reference], [thread])
    assert scores["theme_f1"] > 60 and scores["stance_f1"] > 80
    overview = thread.insight.overview
    assert len(overview.sentences) >= 6 and not overview.dropped
    assert all(sentence.quote.post in sentence.posts for sentence in overview.sentences)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_labels_real_pairs_mostly_as_people_did(labelled, strategy):
    recording, agreed = Recording(strategy), []
    with recording.served(lambda request: None) as url:
        llm = LLM("recorded", base_url=url, strategy=strategy, cache=False)
        for thread in labelled:
            tree, truth = Tree(blind(thread)), {post.id: post.polarity for post in thread.posts}
            replies = list(tree.walk())[1:]
            verdicts = llm.ask(list(pairs_in(tree, replies, with_context=strategy == "contextualized")))
            agreed += [it.polarity == truth[reply.id] for reply, it in zip(replies, verdicts, strict=True)]

    assert not recording.unanswered and not llm.usage.unanswered
    assert sum(agreed) > len(agreed) / 2


def test_stored_answers_point_to_peoples_words_and_do_not_hold_them():
    request = "[ann_b] Buses are too slow for my commute. Fix them."
    answer = '{"quote":"Fix them","text":"ann_b\'s view is that buses are too slow for work."}'
    stored = by_place(answer, request)

    assert stored == '{"quote":"⟦43:51⟧","text":"⟦1:6⟧\'s view is that buses ⟦14:30⟧ work."}'
    assert restored(stored, request) == answer
    for path in ANSWERS.glob("*.txt"):
        assert not re.search(r'"quote": ?"[^⟦]', path.read_text(encoding="utf-8")), path.name
