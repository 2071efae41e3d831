"""PolArg's baseline: a transformer that classifies a reply and its parent as one sequence. It finds no units."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification

from rejoinder.errors import ModelError
from rejoinder.mining.obstacles import EnglishOnly
from rejoinder.mining.protocols import Verdict
from rejoinder.mining.reference.transformer_files import from_pretrained
from rejoinder.thread import Link, Polarity, Post, Tree, Unit

TOKENIZER = "tokenizer.json"


class Encoded(NamedTuple):
    tokens: list[int]
    segments: list[int]


@dataclass(frozen=True)
class PolarityOnly:
    """A reading with no units or links."""

    verdict: Verdict

    def polarity(self) -> Verdict:
        return self.verdict

    def units(self) -> list[Unit]:
        return []

    def links(self, units: Mapping[str, Sequence[Unit]]) -> list[Link]:
        return []


class CrossEncoder(EnglishOnly):
    """A sequence classifier whose labels are polarities, and a tokenizer that truncates to its length."""

    reach = 1

    def __init__(self, network: Any, tokenizer: Tokenizer, name: str = "cross-encoder", hash: str = "") -> None:
        self.network, self.tokenizer, self.name, self.hash = network, tokenizer, name, hash
        self.labels: list[Polarity] = [network.config.id2label[place] for place in range(network.config.num_labels)]
        # PyTorch spreads one pass over every core, so passes take turns.
        self._turn = threading.Lock()

    def read(self, tree: Tree, post: Post) -> PolarityOnly:
        parent = tree.parent(post)
        if parent is None:
            return PolarityOnly(Verdict())
        batch = pad(self.encode([(parent.text, post.text)]), self.network.config.pad_token_id)
        with self._turn, torch.inference_mode():
            logits = self.logits({name: tensor.to(self.network.device) for name, tensor in batch.items()})
        return PolarityOnly(self.verdicts(logits)[0])

    def encode(self, pairs: Iterable[tuple[str, str]]) -> list[Encoded]:
        """Tokenize (parent, reply) pairs. The reply is the premise, so it comes first."""
        encodings = self.tokenizer.encode_batch([(reply, parent) for parent, reply in pairs])
        return [Encoded(encoding.ids, encoding.type_ids) for encoding in encodings]

    def logits(self, batch: Mapping[str, Tensor]) -> Tensor:
        inputs = {"input_ids": batch["tokens"], "attention_mask": batch["mask"]}
        if getattr(self.network.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = batch["segments"]
        logits: Tensor = self.network(**inputs).logits.float()
        return logits

    def verdicts(self, logits: Tensor) -> list[Verdict]:
        rows = [dict(zip(self.labels, row, strict=True)) for row in logits.softmax(-1).tolist()]
        return [
            Verdict(max(row, key=row.__getitem__), {label: round(share, 4) for label, share in row.items()}, self.name)
            for row in rows
        ]


def pad(pairs: Sequence[Encoded], padding: int) -> dict[str, Tensor]:
    tokens = [torch.tensor(pair.tokens) for pair in pairs]
    return {
        "tokens": pad_sequence(tokens, batch_first=True, padding_value=padding),
        "segments": pad_sequence([torch.tensor(pair.segments) for pair in pairs], batch_first=True),
        "mask": pad_sequence([torch.ones_like(row) for row in tokens], batch_first=True),
    }


def load(folder: Path, manifest: Mapping[str, Any], device: str) -> CrossEncoder:
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA GPU; use --device cpu")
    network = from_pretrained(AutoModelForSequenceClassification, folder, local_files_only=True)
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    return CrossEncoder(network.to(device).eval(), tokenizer, manifest["name"], manifest["hash"])
