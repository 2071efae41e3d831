"""The XGBoost baselines on hand-made features: words, position and indicators, and overlap, negation and sentiment."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
from xgboost import XGBClassifier

from ampersand_study.record import Proposition
from rejoinder.mining.reference.ampersand.pairs import Pair, Scope
from rejoinder.text.sentences import Span, words
from rejoinder.thread import Post, Thread, Tree
from rejoinder.training.reference.ampersand.examples import distinct_posts, pair_examples, propositions, rebalanced

Features = dict[str, float]

_INDICATORS = {
    name: re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
    for name, pattern in {
        "reason": "because|since|as|given|for example|for instance|after all|if",
        "conclusion": "therefore|thus|so|hence|consequently|in short",
        "contrast": "but|however|although|though|yet|while",
        "opinion": "think|believe|feel|view|opinion|agree|disagree",
        "modal": "should|must|ought|would|could|might|may",
        "first person": "i|me|my|we|our",
        "second person": "you|your",
        "negation": r"no|not|never|nothing|nobody|cannot|\w+n['’]t",
    }.items()
}
_CONTEXT = 20
_sentiment = cache(SentimentIntensityAnalyzer().polarity_scores)


def role_classifier(threads: Sequence[Thread]) -> Callable[[list[Proposition]], list[list[float]]]:
    posts = distinct_posts(threads)
    known = {(tree, post.id, span): role for tree, post in posts for span, role in propositions(tree, post).items()}
    predict = _fit([_of_span(tree.posts[post], span) for tree, post, span in known], list(known.values()))
    return lambda asked: predict([_of_span(post, span) for _, post, span in asked])


def link_classifier(threads: Sequence[Thread], scope: Scope) -> Callable[[list[tuple[Tree, Pair]]], list[float]]:
    examples = rebalanced(pair_examples(threads, scope), 3)
    predict = _fit([_of_pair(each.tree, each.pair) for each in examples], [int(bool(each.side)) for each in examples])
    return lambda asked: [row[1] for row in predict([_of_pair(*each) for each in asked])]


def _fit(rows: list[Features], labels: list[int]) -> Callable[[list[Features]], Any]:
    columns = DictVectorizer()
    trees = XGBClassifier(n_estimators=150, max_depth=4, learning_rate=0.1, min_child_weight=3, n_jobs=1)
    trees.fit(columns.fit_transform(rows), labels)
    return lambda asked: trees.predict_proba(columns.transform(asked)).tolist() if asked else []


def _of_span(post: Post, span: Span, side: str = "") -> Features:
    return _span_features(post.text, post.parent is None, span, side)


@cache
def _span_features(post: str, opening: bool, span: Span, side: str) -> Features:
    text, before, after = post[span.start : span.end], post[: span.start], post[span.end :]
    features: Features = {f"word {word}": 1 for word in words(text)}
    for name, pattern in _INDICATORS.items():
        features[name] = len(pattern.findall(text))
        features[f"{name} before"] = len(pattern.findall(before[-_CONTEXT:]))
    features |= {
        "words": len(words(text)),
        "question": "?" in text,
        "digits": any(map(str.isdigit, text)),
        "place": span.start / len(post),
        "opens paragraph": before[-1:] in "\n",
        "closes paragraph": after.lstrip(".!? ")[:1] in "\n",
        "opening post": opening,
    }
    return {side + name: value for name, value in features.items()}


def _of_pair(tree: Tree, pair: Pair) -> Features:
    source, target = (
        _of_span(tree.posts[unit.post], Span(unit.start, unit.end), side)
        for unit, side in ((pair.source, "source "), (pair.target, "target "))
    )
    texts = tree.text_of(pair.source), tree.text_of(pair.target)
    said, answered = (set(words(text)) - ENGLISH_STOP_WORDS for text in texts)
    feelings = [_sentiment(text)["compound"] for text in texts]
    return {
        **source,
        **target,
        f"target is a {pair.target.role}": 1,
        "distance": pair.distance,
        "overlap": len(said & answered),
        "share of overlap": len(said & answered) / (len(said | answered) or 1),
        "one is negated": bool(source["source negation"]) != bool(target["target negation"]),
        "source sentiment": feelings[0],
        "target sentiment": feelings[1],
        "sentiments agree": feelings[0] * feelings[1],
    }
