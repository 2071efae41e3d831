"""The default model behind the mining protocols."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from tokenizers import Tokenizer

from rejoinder.errors import ModelError
from rejoinder.extras import needs_extra
from rejoinder.mining.default.candidates import Candidates, candidates
from rejoinder.mining.default.encoder import (
    GRAPHS,
    PLAIN,
    Encoder,
    PlainEncoder,
    SideEncoder,
    StoringEncoder,
    cpu_encoder,
    cpu_graph,
)
from rejoinder.mining.default.links import Scorer, Thresholds, choose_links
from rejoinder.mining.default.outputs import TAG, Floats, softmax
from rejoinder.mining.default.passes import Layout, lay_out, side_pass
from rejoinder.mining.default.spans import TagBiases, find_units
from rejoinder.mining.default.tokens import Lexer
from rejoinder.mining.loading import load_model, model_hash
from rejoinder.mining.obstacles import EnglishOnly
from rejoinder.mining.protocols import Verdict
from rejoinder.parallel import stop_if_abandoned
from rejoinder.thread import POLARITIES, Link, Post, Tree, Unit, unit_id

TOKENIZER, SCORER = "tokenizer.json", "scorer.json"
FILES = *GRAPHS, TOKENIZER, SCORER
SETTINGS = "calibration", "tag_biases", "thresholds", "side_calibration", "joint"
_VERSION_1 = (PLAIN, TOKENIZER, SCORER), ("calibration", "leanings", "thresholds")


class Calibration(NamedTuple):
    temperature: float = 1.0
    bias: Sequence[float] = (0.0, 0.0, 0.0)

    def scores(self, logits: Floats) -> Floats:
        return softmax(logits / self.temperature + self.bias)


@dataclass
class DefaultModel(EnglishOnly):
    name: str
    hash: str
    lexer: Lexer
    encoder: Encoder
    scorer: Scorer
    calibration: Calibration = field(default_factory=Calibration)
    tag_biases: TagBiases = field(default_factory=TagBiases)
    thresholds: Thresholds = field(default_factory=Thresholds)
    side_calibration: Calibration = field(default_factory=Calibration)
    # A link can reach the grandparent's units, which depend on the authors of the two posts above that.
    reach: int = 4

    def read(self, tree: Tree, post: Post) -> "DefaultReading":
        layout = lay_out(self.lexer, tree, post)
        outputs = []
        for one in layout.passes:
            stop_if_abandoned()
            outputs.append(self.encoder.reply(layout, one))
        logits, columns = zip(*outputs, strict=True)
        return DefaultReading(self, tree, post, layout, logits, columns)

    def side(self, tree: Tree, post: Post, statement: str) -> tuple[float, float, float]:
        """The chances that the post is for the statement, against it, or neither."""
        if not isinstance(self.encoder, SideEncoder):
            return _shipped().side(tree, post, statement)
        logits = self.encoder.side(side_pass(self.lexer, post, statement))
        pro, con, neither = self.side_calibration.scores(logits).tolist()
        return pro, con, neither


@cache
def _shipped() -> DefaultModel:
    """Reads sides for older models, which learned none or read them from another kind of pass."""
    return cast(DefaultModel, load_model())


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
        return self.model.calibration.scores(self.logits)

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
                self.post.text, self.layout, softmax(tags), self.model.tag_biases, takes_side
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
    files, names = _VERSION_1 if manifest["version"] == 1 else (FILES, SETTINGS)
    settings = {name: manifest[name] for name in names}
    # Mined threads record the hash, so it must be true of the files that ran.
    if model_hash((folder / name for name in files), settings) != manifest["hash"]:
        raise ModelError(f"the model in {folder} is damaged or was edited; copy or train it again")
    kinds = Calibration, TagBiases, Thresholds, Calibration
    return DefaultModel(
        manifest["name"],
        manifest["hash"],
        Lexer(Tokenizer.from_file(str(folder / TOKENIZER))),
        _encoder(folder, manifest, device),
        Scorer(*(np.array(part, np.float32) for part in json.loads((folder / SCORER).read_bytes()))),
        *(kind(**values) for kind, values in zip(kinds, settings.values(), strict=False)),
    )


def _encoder(folder: Path, manifest: dict[str, Any], device: str) -> Encoder:
    if device == "cuda":
        with needs_extra("train"):
            from rejoinder.mining.default.cuda import cuda_encoder
        return cuda_encoder(folder)
    if manifest["version"] == 1:
        return PlainEncoder(cpu_graph(folder / PLAIN))
    if manifest["version"] == 2 and not manifest["joint"]:
        return StoringEncoder(lambda name: cpu_graph(folder / name))
    return cpu_encoder(folder.joinpath, manifest["joint"])
