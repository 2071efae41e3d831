"""The networks of the recipe, each trained by one call. A rerun takes up each from its checkpoint."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoConfig, AutoTokenizer, BertForPreTraining, BertModel

from rejoinder.errors import ModelError
from rejoinder.mining.reference.ampersand import networks
from rejoinder.mining.reference.ampersand.networks import Batch, Classifier, Network, Summariser, Text, encode
from rejoinder.mining.reference.ampersand.pairs import texts_of
from rejoinder.mining.reference.ampersand.propositions import ROLES
from rejoinder.text.sentences import Span, sentences
from rejoinder.thread import Thread
from rejoinder.training.hub import pretrained
from rejoinder.training.loop import Batcher, Schedule, choose_device, fit
from rejoinder.training.reference.ampersand import intermediate
from rejoinder.training.reference.ampersand.examples import Example, distinct_posts, propositions, rebalanced
from rejoinder.training.reference.ampersand.harvest import Texts
from rejoinder.training.reference.ampersand.rst import Treebank

BASE = "google-bert/bert-base-uncased"
LEARNING_RATE = 2e-5
EPOCHS = {"imho": 3, "qr": 2, "roles": 4, "links": 4, "discourse": 3, "summariser": 1}
# About 32 propositions or pairs for the classifiers.
BATCH_TOKENS = {"imho": 4096, "qr": 4096, "roles": 768, "links": 2048, "discourse": 3072, "summariser": 6144}

_BASE_WIDTH = 768
_HEAD_SPEED = 5
_MIN_STEPS = 150

Kind = TypeVar("Kind", bound=Network)


class Stages:
    """`checkpoint` gives the path for a file name. `epochs`, if given, replaces every stage's own number."""

    def __init__(
        self, base: str | None, checkpoint: Callable[[str], Path], device: str | None, epochs: float | None
    ) -> None:
        self.base = base or BASE
        self.checkpoint = checkpoint
        self.device = choose_device(device)
        self.epochs: Mapping[str, float] = EPOCHS if epochs is None else dict.fromkeys(EPOCHS, epochs)
        if (kind := pretrained(AutoConfig, self.base).model_type) != "bert":
            raise ModelError(f"{self.base} is a {kind} model; AMPERSAND needs a BERT, such as {BASE}")
        torch.manual_seed(0)
        self._pretrained: BertForPreTraining = pretrained(BertForPreTraining, self.base, dtype=torch.float32)
        self._vocabulary = pretrained(AutoTokenizer, self.base)
        self.tokenizer = self._vocabulary.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(networks.MAX_TOKENS)

    @property
    def plain(self) -> BertModel:
        """The encoder with no intermediate fine-tuning."""
        return self._pretrained.bert

    def adapted(self, stage: str, pairs: Sequence[Texts]) -> BertModel:
        """The encoder after masked-word and next-sentence training on the pairs of "imho" or "qr"."""
        network = deepcopy(self._pretrained)
        known = self._vocabulary
        special = [known.cls_token_id, known.sep_token_id]
        collate = partial(intermediate.stack_masked, mask=known.mask_token_id, special=special, vocabulary=len(known))
        rows = encode(self.tokenizer, *intermediate.next_sentence_examples(pairs))
        loss = partial(intermediate.pretraining_loss, network)
        self._fit(stage, network, rows, Batcher(networks.row_length, collate), loss, self._schedule(stage))
        return network.bert

    def roles(self, name: str, encoder: BertModel, threads: Sequence[Thread]) -> Classifier:
        texts, labels = [], []
        for tree, post in distinct_posts(threads):
            for (start, end), role in propositions(tree, post).items():
                texts.append(post.text[start:end])
                labels.append(role)
        return self._classifier(name, encoder, texts, labels, len(ROLES), self._schedule("roles"))

    def links(self, name: str, encoder: BertModel, examples: Sequence[Example], longer: float = 1) -> Classifier:
        epochs = longer * self.epochs["links"]
        rounds = math.ceil(epochs)
        chosen = rebalanced(examples, rounds)
        texts, labels = [texts_of(each.tree, each.pair) for each in chosen], [bool(each.side) for each in chosen]
        return self._classifier(name, encoder, texts, labels, 2, self._schedule("links", epochs / rounds))

    def discourse(self, treebank: Treebank) -> Classifier:
        names = treebank.names
        texts, labels = [each.texts for each in treebank.train], [names.index(each.name) for each in treebank.train]
        return self._classifier("discourse", self.plain, texts, labels, len(names), self._schedule("discourse"))

    def summariser(self, quoted: Mapping[str, Sequence[Span]]) -> Summariser:
        examples = []
        for text, quotes in quoted.items():
            spans = list(sentences(text))
            gold = [any(quote.overlap(*span) for quote in quotes) for span in spans]
            rows = encode(self.tokenizer, [text[start:end] for start, end in spans], gold)
            # A run that is quoted whole, or not at all, says nothing about which sentence to pick.
            examples += [run for run in networks.documents(rows) if len({row.label for row in run}) == 2]
        network = self._new(Summariser, self.plain, 1)

        def loss(batch: Batch) -> Tensor:
            each = binary_cross_entropy_with_logits(network(batch).float(), batch["labels"].float(), reduction="none")
            return (each * batch["present"]).sum() / batch["present"].sum()

        batcher = Batcher(networks.document_length, networks.stack_documents)
        self._fit("summariser", network, examples, batcher, loss, self._schedule("summariser"))
        return network

    def _classifier(
        self, name: str, encoder: BertModel, texts: Sequence[Text], labels: Sequence[int], classes: int, plan: Schedule
    ) -> Classifier:
        network = self._new(Classifier, encoder, classes)
        rows, batcher = encode(self.tokenizer, texts, labels), Batcher(networks.row_length, networks.stack)
        self._fit(name, network, rows, batcher, lambda batch: cross_entropy(network(batch), batch["labels"]), plan)
        return network

    def _new(self, kind: type[Kind], encoder: BertModel, outputs: int) -> Kind:
        torch.manual_seed(0)
        network = kind(deepcopy(encoder), self.tokenizer, outputs).to(self.device)
        for parameter in network.head.parameters():
            parameter.speed = _HEAD_SPEED  # type: ignore[attr-defined]
        return network

    def _schedule(self, stage: str, epochs: float | None = None) -> Schedule:
        # The paper's rate is for bert-base. A narrower network needs a higher one to move as far.
        rate = LEARNING_RATE * _BASE_WIDTH / self.plain.config.hidden_size
        return Schedule(epochs or self.epochs[stage], rate, BATCH_TOKENS[stage], warmup=0.1)

    def _fit(
        self,
        name: str,
        network: nn.Module,
        examples: Sequence[Any],
        batcher: Batcher[Any],
        loss: Callable[[Batch], Tensor],
        schedule: Schedule,
    ) -> None:
        if examples:
            # A small data set gets smaller batches, or it would be over before the network had moved.
            tokens = sum(map(batcher.length, examples)) * max(schedule.epochs, 1)
            schedule = replace(schedule, batch_tokens=min(schedule.batch_tokens, math.ceil(tokens / _MIN_STEPS)))
            fit(network.to(self.device), examples, batcher, loss, schedule, self.checkpoint(f"{name}.pt"))
        network.eval()
