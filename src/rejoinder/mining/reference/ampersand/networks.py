"""BERT with a head on it: a classifier of texts or pairs of texts, and the extractive summariser."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import BertModel

from rejoinder.mining.reference.transformer_files import from_pretrained
from rejoinder.text.sentences import Span, sentences

MAX_TOKENS = 128
WINDOW_TOKENS = 512
DOCUMENT_SENTENCES = 64

_HEAD = "head.safetensors"
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}

Text = str | tuple[str, str]
Batch = dict[str, Tensor]
Item = TypeVar("Item")


class Row(NamedTuple):
    """One input of BERT."""

    ids: list[int]
    segments: list[int]
    label: int = 0


Document = list[Row]
"""A row for each sentence."""


def encode(tokenizer: Tokenizer, texts: Sequence[Text], labels: Sequence[int] | None = None) -> list[Row]:
    encodings = tokenizer.encode_batch_fast(list(texts))
    marks = [0] * len(texts) if labels is None else labels
    return [Row(each.ids, each.type_ids, int(mark)) for each, mark in zip(encodings, marks, strict=True)]


def row_length(row: Row) -> int:
    return len(row.ids)


def stack(rows: Sequence[Row]) -> Batch:
    return {
        "input_ids": _padded([row.ids for row in rows]),
        "token_type_ids": _padded([row.segments for row in rows]),
        "attention_mask": _padded([[1] * len(row.ids) for row in rows]),
        "labels": torch.tensor([row.label for row in rows]),
    }


def documents(rows: Sequence[Row]) -> list[Document]:
    """A post's sentences, in runs that the document-level layers can take."""
    return [list(rows[start : start + DOCUMENT_SENTENCES]) for start in range(0, len(rows), DOCUMENT_SENTENCES)]


def document_length(document: Document) -> int:
    return sum(map(row_length, document))


def stack_documents(batch: Sequence[Document]) -> Batch:
    """Packs each document's sentences into windows, and notes where each one's [CLS] token went."""
    windows: list[Row] = []
    places: list[list[tuple[int, int]]] = []
    for document in batch:
        places.append([])
        for number, sentence in enumerate(document):
            if number == 0 or len(windows[-1].ids) + len(sentence.ids) > WINDOW_TOKENS:
                windows.append(Row([], []))
            places[-1].append((len(windows) - 1, len(windows[-1].ids)))
            windows[-1].ids.extend(sentence.ids)
            windows[-1].segments.extend([number % 2] * len(sentence.ids))
    return stack(windows) | {
        "windows": _padded([[window for window, _ in each] for each in places]),
        "offsets": _padded([[offset for _, offset in each] for each in places]),
        "sizes": _padded([[len(sentence.ids) - 1 for sentence in document] for document in batch]),
        "present": _padded([[1] * len(document) for document in batch]),
        "labels": _padded([[sentence.label for sentence in document] for document in batch]),
    }


def run_encoder(encoder: nn.Module, batch: Batch) -> Any:
    return encoder(**{name: batch[name] for name in ("input_ids", "token_type_ids", "attention_mask")})


class Network(nn.Module):
    """An encoder and a head with `outputs` outputs."""

    head: nn.Module

    def __init__(self, encoder: BertModel, tokenizer: Tokenizer, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.outputs = outputs

    @classmethod
    def load(cls, folder: Path, tokenizer: Tokenizer) -> Self:
        weights = load_file(folder / _HEAD)
        network = cls(from_pretrained(BertModel, folder, local_files_only=True), tokenizer, len(weights["out.bias"]))
        network.head.load_state_dict(weights)
        return network.eval()

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / _HEAD)

    def _infer(
        self, items: Sequence[Item], length: Callable[[Item], int], collate: Callable[[Sequence[Item]], Batch]
    ) -> list[list[float]]:
        """The chances for each item, computed in batches of like length."""
        device = self.encoder.device
        found: dict[int, list[float]] = {}
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            for places in _like_lengths(list(map(length, items)), _BATCH_TOKENS[device.type]):
                batch = {name: part.to(device) for name, part in collate([items[place] for place in places]).items()}
                found.update(zip(places, self._chances(self(batch).float()).tolist(), strict=True))
        return [found[place] for place in range(len(items))]

    def _chances(self, logits: Tensor) -> Tensor:
        return logits.softmax(-1)


class Classifier(Network):
    def __init__(self, encoder: BertModel, tokenizer: Tokenizer, outputs: int) -> None:
        super().__init__(encoder, tokenizer, outputs)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.ModuleDict({"out": nn.Linear(encoder.config.hidden_size, outputs)})

    def forward(self, batch: Batch) -> Any:
        return self.head.get_submodule("out")(self.dropout(run_encoder(self.encoder, batch).pooler_output))

    def chances(self, texts: Sequence[Text]) -> list[list[float]]:
        """Each text's chance of being in each class. A text that is repeated is read once."""
        distinct = list(dict.fromkeys(texts))
        found = dict(zip(distinct, self._infer(encode(self.tokenizer, distinct), row_length, stack), strict=True))
        return [found[text] for text in texts]

    def classify(self, texts: Sequence[Text]) -> list[int]:
        return [row.index(max(row)) for row in self.chances(texts)]


class Summariser(Network):
    """Scores each sentence of a post by how likely a reply is to quote it."""

    def __init__(self, encoder: BertModel, tokenizer: Tokenizer, outputs: int = 1) -> None:
        super().__init__(encoder, tokenizer, outputs)
        self.head = _DocumentLayers(encoder.config.hidden_size, encoder.config.num_attention_heads)

    def forward(self, batch: Batch) -> Any:
        # A sentence's vector is the mean of the tokens after its [CLS], taken as a difference of running sums.
        sums = run_encoder(self.encoder, batch).last_hidden_state.float().cumsum(1)
        windows, starts, sizes = batch["windows"], batch["offsets"], batch["sizes"]
        vectors = (sums[windows, starts + sizes] - sums[windows, starts]) / sizes.clamp(min=1)[..., None]
        return self.head(vectors, batch["present"] == 0)

    def salience(self, text: str) -> dict[Span, float]:
        spans = list(sentences(text))
        runs = documents(encode(self.tokenizer, [text[start:end] for start, end in spans]))
        padded = self._infer(runs, document_length, stack_documents)
        scores = [score for run, row in zip(runs, padded, strict=True) for score in row[: len(run)]]
        return dict(zip(spans, scores, strict=True))

    def _chances(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()


class _DocumentLayers(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.places = nn.Parameter(0.02 * torch.randn(DOCUMENT_SENTENCES, width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 2 * width, batch_first=True, norm_first=True) for _ in range(2)
        )
        self.norm = nn.LayerNorm(width)
        self.out = nn.Linear(width, 1)

    def forward(self, vectors: Tensor, absent: Tensor) -> Any:
        vectors = vectors + self.places[: vectors.shape[1]]
        for layer in self.layers:
            vectors = layer(vectors, src_key_padding_mask=absent)
        return self.out(self.norm(vectors)).squeeze(-1)


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    table = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.from_numpy(table)


def _like_lengths(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of at most `tokens`, in which no item is padded by more than a quarter."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and ((len(batch) + 1) * lengths[place] > tokens or lengths[place] > 1.25 * lengths[batch[0]] + 4):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
