"""Fitting the link scorer to a trained encoder's outputs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from rejoinder.evaluation.truth import group_of
from rejoinder.mining.default.links import Scorer
from rejoinder.mining.default.model import DefaultModel
from rejoinder.mining.default.outputs import KINDS, Floats
from rejoinder.thread import Thread, Tree
from rejoinder.training.job import Corpora

HIDDEN, STEPS, DECAY = 32, 200, 6e-4


class _Case(NamedTuple):
    """One source: the features of its candidates, which of them are right, and the kind of the first right one."""

    features: Floats
    right: list[bool]
    kind: int


def fit_scorer(model: DefaultModel, corpora: Corpora) -> Scorer:
    """Every corpus counts the same, whatever its size."""
    by_corpus = [list(_cases(model, corpus)) for corpus in corpora.values()]
    cases = [case for corpus in by_corpus for case in corpus]
    weight = torch.tensor([1 / len(corpus) / len(by_corpus) for corpus in by_corpus for _ in corpus])
    features = torch.from_numpy(np.concatenate([case.features for case in cases]))
    source = torch.arange(len(cases)).repeat_interleave(torch.tensor([len(case.right) for case in cases]))
    right = torch.tensor([right for case in cases for right in case.right])
    first_right = torch.searchsorted(source, torch.arange(len(cases))) + torch.tensor(
        [c.right.index(True) for c in cases]
    )
    kinds = torch.tensor([case.kind for case in cases])

    torch.manual_seed(0)
    shapes = (features.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, 1 + len(KINDS)), (1 + len(KINDS),)
    scorer = Scorer(*((0.1 * torch.randn(shape)).requires_grad_() for shape in shapes))
    optimizer = torch.optim.Adam(scorer, lr=0.02)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, STEPS)
    for _ in range(STEPS):
        logits = scorer(features)
        odds = logits[:, 0].clamp(-30, 30).exp()
        share = weight.new_zeros(len(cases)).index_add(0, source, odds * right)
        share = share / weight.new_zeros(len(cases)).index_add(0, source, odds)
        kind = torch.nn.functional.cross_entropy(logits[first_right, 1:], kinds, ignore_index=-1, reduction="none")
        penalty = DECAY * (scorer.hidden.square().sum() + scorer.output.square().sum())
        optimizer.zero_grad()
        ((weight * (0.5 * kind - share.log())).sum() + penalty).backward()
        optimizer.step()
        decay.step()
    return Scorer(*(part.detach().numpy() for part in scorer))


def _cases(model: DefaultModel, corpus: Iterable[Thread]) -> Iterator[_Case]:
    seen = set()
    for tree in map(Tree, corpus):
        for post in tree.thread.posts:
            # Chains of one conversation repeat its opening post.
            if not tree.units_in[post.id] or (key := (group_of(tree.thread), post.text)) in seen:
                continue
            seen.add(key)
            for window in model.read(tree, post).candidates(tree.units_in):
                for source, features, allowed in zip(window.sources, window.features, window.allowed, strict=True):
                    kinds = {link.target: link.kind for link in tree.links_from.get(source.id, [])}
                    right = np.array([*(target.id in kinds for target in window.targets), False])
                    kind = kinds[window.targets[right.argmax()].id] if right.any() else None
                    right[-1] = not right.any()
                    yield _Case(features[allowed], right[allowed].tolist(), KINDS.index(kind) if kind else -1)
