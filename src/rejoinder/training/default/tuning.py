"""Choosing a model's few settings on threads that its encoder did not learn from."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np
from scipy.optimize import minimize

from rejoinder.evaluation import blind, score
from rejoinder.evaluation.truth import true_replies
from rejoinder.miner import Miner
from rejoinder.mining.default.encoder import SideEncoder
from rejoinder.mining.default.model import Calibration, DefaultModel
from rejoinder.mining.default.outputs import Floats, softmax
from rejoinder.mining.default.passes import Layout, Pass, SidePass, side_pass
from rejoinder.mining.default.tokens import Flags
from rejoinder.parallel import cores
from rejoinder.thread import POLARITIES, Thread, Tree
from rejoinder.training.default.questions import asked_in
from rejoinder.training.job import Corpora

_TAG_BIASES = {
    "outside": np.arange(-1.2, 1.3, 0.3),
    "begin": np.arange(-1, 2.6, 0.5),
    "claim": np.arange(-0.6, 0.7, 0.2),
}
_THRESHOLDS = {"within": np.arange(0.1, 0.5, 0.1), "between": np.arange(0.1, 0.45, 0.05)}


class Remembering:
    """An encoder that computes each pass once, so that trying a setting costs only the decoding."""

    def __init__(self, encoder: SideEncoder) -> None:
        self.encoder = encoder
        self.known: dict[bytes, tuple[Floats, Floats]] = {}

    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        if (key := one.ids.tobytes() + one.marks.tobytes()) not in self.known:
            self.known[key] = self.encoder.reply(layout, one)
        return self.known[key]

    def side(self, one: SidePass) -> Floats:
        return self.encoder.side(one)


def calibrate(model: DefaultModel, dev: Corpora) -> Calibration:
    """The temperature and bias that fit the corpora with all three classes best, each corpus counting the same."""
    replies = [
        [(tree, post) for tree in map(Tree, corpus) for post in true_replies(tree.thread)] for corpus in dev.values()
    ]
    replies = [corpus for corpus in replies if len({post.polarity for _, post in corpus}) == len(POLARITIES)]
    if not replies:
        return model.calibration
    pooled = [reply for corpus in replies for reply in corpus]
    with ThreadPoolExecutor(cores()) as pool:
        logits = np.array(list(pool.map(lambda reply: model.read(*reply).logits, pooled)))
    truth = np.array([[post.polarity == polarity for polarity in POLARITIES] for _, post in pooled])
    return _fitted(logits, truth, [len(corpus) for corpus in replies], np.eye(3)[:2])


def calibrate_sides(model: DefaultModel, dev: Corpora) -> Calibration:
    """For and against share one bias, so that a statement and its opposite are treated alike."""
    corpora = [list(asked_in(corpus)) for corpus in dev.values()]
    pooled, encoder = [one for corpus in corpora for one in corpus], model.encoder
    if not pooled or not isinstance(encoder, SideEncoder):
        return model.side_calibration
    with ThreadPoolExecutor(cores()) as pool:
        passes = (side_pass(model.lexer, one.post, one.statement) for one in pooled)
        logits = np.array(list(pool.map(encoder.side, passes)))
    truth = np.array([one.side for one in pooled])[:, None] == np.arange(3)
    return _fitted(logits, truth, [len(corpus) for corpus in corpora if corpus], np.array([[1, 1, 0]]))


def _fitted(logits: Floats, truth: Flags, sizes: list[int], biases: np.ndarray) -> Calibration:
    """Each row of `biases` says which classes one fitted bias is added to."""
    weight = np.repeat(np.power(sizes, -0.5), sizes)

    def surprise(values: Floats) -> float:
        shares = softmax(logits * np.exp(values[0]) + values[1:] @ biases)
        # The pull toward no change keeps a small dev set from moving the scores far.
        return float(-(weight * np.log(shares[truth])).sum() / weight.mean() + 10 * values @ values)

    values = minimize(surprise, np.zeros(1 + len(biases))).x
    return Calibration(round(float(np.exp(-values[0])), 3), (values[1:] @ biases).round(3).tolist())


def tune_spans(model: DefaultModel, corpora: Corpora) -> DefaultModel:
    return _tune(model, corpora, "tag_biases", _TAG_BIASES, ["claim_f1", "premise_f1", "none_f1", "span_f1"], keep=[])


def tune_links(model: DefaultModel, corpora: Corpora) -> DefaultModel:
    return _tune(model, corpora, "thresholds", _THRESHOLDS, ["intra_f1", "inter_f1", "graph_f1"], keep=["units"])


def figures(model: DefaultModel, corpus: Sequence[Thread], keep: Sequence[str], links: bool = True) -> dict[str, float]:
    miner = Miner(model, keep=keep, layers=["polarity", "links" if links else "units"])
    return score(corpus, miner.pipe(blind(thread, keep) for thread in corpus), digits=3)


def _tune(
    model: DefaultModel, corpora: Corpora, group: str, grid: dict[str, Any], measures: list[str], keep: list[str]
) -> DefaultModel:
    def merit(tried: DefaultModel) -> float:
        scores = [figures(tried, corpus, keep, links=bool(keep)) for corpus in corpora.values()]
        return mean(corpus[measure] for corpus in scores for measure in measures)

    for setting, values in grid.items():
        options = [getattr(model, group)._replace(**{setting: round(float(value), 2)}) for value in values]
        model = max((replace(model, **{group: option}) for option in options), key=merit)
    return model
