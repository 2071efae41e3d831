"""The default model behind the mining protocols."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rejoinder.errors import ModelError
from rejoinder.extras import needs_extra
from rejoinder.mining.default.candidates import Candidates, candidates
from rejoinder.mining.default.links import Scorer, Thresholds, choose_links
from rejoinder.mining.default.outputs import TAG, Floats, softmax
from rejoinder.mining.default.passes import Layout, Pass, lay_out
from rejoinder.mining.default.spans import Leanings, find_units
from rejoinder.mining.default.tokens import Lexer
from rejoinder.mining.loading import model_hash
from rejoinder.mining.obstacles import EnglishOnly
from rejoinder.mining.protocols import Verdict
from rejoinder.thread import POLARITIES, Link, Post, Thread, Tree, Unit, unit_id

ENCODER, TOKENIZER, SCORER = FILES = "encoder.onnx", "tokenizer.json", "scorer.json"
SETTINGS = "calibration", "leanings", "thresholds"

Encoder = Callable[[Pass], tuple[Floats, Floats]]
"""From a pass to its polarity logits and each token's columns."""


class Calibration(NamedTuple):
    temperature: float = 1.0
    bias: Sequence[float] = (0.0, 0.0, 0.0)


@dataclass
class DefaultModel(EnglishOnly):
    name: str
    hash: str
    lexer: Lexer
    encode: Encoder
    scorer: Scorer
    calibration: Calibration = field(default_factory=Calibration)
    leanings: Leanings = field(default_factory=Leanings)
    thresholds: Thresholds = field(default_factory=Thresholds)
    # A link can reach the grandparent's units, which depend on the authors of the two posts above that.
    reach: int = 4

    def read(self, tree: Tree, post: Post) -> "DefaultReading":
        layout = lay_out(self.lexer, tree, post)
        logits, columns = zip(*map(self.encode, layout.passes), strict=True)
        return DefaultReading(self, tree, post, layout, logits, columns)

    def side(self, tree: Tree, post: Post, statement: str) -> tuple[float, float, float]:
        """The chances that the post is for the statement, against it, or neither: its polarity as a reply to it."""
        posts = [Post(id="statement", parent=None, text=statement), Post(id="post", parent="statement", text=post.text)]
        pro, con, neither = DefaultModel.read(self, Tree(Thread(id="pair", posts=posts)), posts[1]).scores.tolist()
        return pro, con, neither


@dataclass
class DefaultReading:
    model: DefaultModel
    tree: Tree
    post: Post
    layout: Layout
    window_logits: Sequence[Floats]
    columns: Sequence[Floats]

    @cached_property
    def logits(self) -> Floats:
        # A reply says where it stands at its start, so the first window weighs as much as the rest together.
        later = len(self.window_logits) - 1
        logits: Floats = np.average(self.window_logits, 0, [max(later, 2), *[1] * later])
        return logits

    @cached_property
    def scores(self) -> Floats:
        return softmax(self.logits / self.model.calibration.temperature + self.model.calibration.bias)

    def polarity(self) -> Verdict:
        scores = {polarity: round(float(score), 3) for polarity, score in zip(POLARITIES, self.scores, strict=True)}
        return Verdict(POLARITIES[self.scores.argmax()], scores, self.model.name)

    def units(self) -> list[Unit]:
        tags = np.concatenate(
            [columns[one.own, TAG] for one, columns in zip(self.layout.passes, self.columns, strict=True)]
        )
        takes_side = self.post.parent is None or POLARITIES[self.scores.argmax()] != "neutral"
        post, by = self.post.id, self.model.name
        return [
            Unit(id=unit_id(post, start, end), post=post, start=start, end=end, role=role, score=score, by=by)
            for start, end, role, score in find_units(
                self.post.text, self.layout, softmax(tags), self.model.leanings, takes_side
            )
        ]

    def candidates(self, units: Mapping[str, Sequence[Unit]]) -> Iterator[Candidates]:
        if units[self.post.id]:
            polarity = softmax(self.logits) * (self.post.parent is not None)
            yield from candidates(self.model.lexer, self.tree, self.post, self.layout, self.columns, polarity, units)

    def links(self, units: Mapping[str, Sequence[Unit]]) -> list[Link]:
        model = self.model
        return choose_links(self.candidates(units), model.scorer, model.thresholds, self.post.parent, model.name)


def load(folder: Path, manifest: dict[str, Any], device: str) -> DefaultModel:
    # Mined threads record the hash, so it must be true of the files that ran.
    if model_hash((folder / name for name in FILES), {name: manifest[name] for name in SETTINGS}) != manifest["hash"]:
        raise ModelError(f"the model in {folder} is damaged or was edited; copy or train it again")
    if device == "cuda":
        with needs_extra("train"):
            from rejoinder.mining.default.cuda import cuda_encoder
        encode = cuda_encoder(folder / ENCODER)
    else:
        encode = cpu_encoder(folder / ENCODER)
    return DefaultModel(
        manifest["name"],
        manifest["hash"],
        Lexer(Tokenizer.from_file(str(folder / TOKENIZER))),
        encode,
        Scorer(*(np.array(part, np.float32) for part in json.loads((folder / SCORER).read_bytes()))),
        Calibration(**manifest["calibration"]),
        Leanings(**manifest["leanings"]),
        Thresholds(**manifest["thresholds"]),
    )


def cpu_encoder(path: Path) -> Encoder:
    """Runs one pass at a time on the caller's core: no padding, and int8 scales that depend on that pass alone."""
    # Unless this is set before the import, the runtime starts sending usage data to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The graph is fused already, and the optimiser would swap in a layer norm that is eight times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def encode(one: Pass) -> tuple[Floats, Floats]:
        logits, columns = session.run(None, {"ids": one.ids[None], "marks": one.marks[None]})
        return logits[0], columns[0]

    return encode
