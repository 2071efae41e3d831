"""The encoders in PyTorch: DeBERTa-v3, with its position projections folded into two small tables per layer."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rejoinder.mining.default.outputs import COLUMNS
from rejoinder.mining.default.passes import CLS, LONGEST, MARKS, OPENS_LINE, OWN, PAD, SEP, Situation
from rejoinder.thread import POLARITIES

EPSILON = 1e-7
_UNSEEN = -1e4


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    heads: int
    layers: int
    inner: int
    rows: int
    """How many distances between two tokens are told apart."""


def distances(rows: int) -> Tensor:
    """The signed distance of each row in the position tables: every near one, and ever fewer far ones."""
    near = rows // 4
    far = near * (LONGEST / near) ** torch.linspace(0, 1, near)
    ahead = torch.cat([torch.arange(near), far.round().long()])
    # The last row is a spare, which makes the count even.
    return torch.cat([-ahead[1:].flip(0), ahead, ahead[-1:]])


def row_of_distance(rows: int) -> Tensor:
    """The nearest row for each distance from -LONGEST to LONGEST."""
    return (torch.arange(-LONGEST, LONGEST + 1)[:, None] - distances(rows)).abs().argmin(1)


class View(NamedTuple):
    """How the tokens of a batch of passes stand to each other."""

    rows: Tensor
    """The position table's row for each pair of places."""
    bias: Tensor
    """Far below zero where a token may not attend to a key."""


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        table = (shape.heads, shape.width // shape.heads, shape.rows)
        self.scale = (3 * table[1]) ** -0.5
        self.attend, self.merge = nn.Linear(shape.width, 3 * shape.width), nn.Linear(shape.width, shape.width)
        self.position_key, self.position_query = (nn.Parameter(torch.zeros(table)) for _ in range(2))
        self.up, self.down = nn.Linear(shape.width, shape.inner), nn.Linear(shape.inner, shape.width)
        self.attention_norm, self.norm = (nn.LayerNorm(shape.width, EPSILON) for _ in range(2))
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor, view: View, first_only: bool = False) -> Tensor:
        """The new states of all tokens, or of the first alone."""
        asking = slice(1 if first_only else None)
        query, key, value = self.attend(states).unflatten(2, (3, len(self.position_key), -1)).permute(2, 0, 3, 1, 4)
        query = query[:, :, asking]
        ahead = _by_pair(query @ (self.position_key * self.scale), view.rows[asking])
        back = _by_pair(key @ (self.position_query * self.scale), view.rows[:, asking]).transpose(2, 3)
        bias = ahead + back + view.bias[:, :, asking].to(ahead.dtype)
        mixed = functional.scaled_dot_product_attention(query, key, value, bias.contiguous(), scale=self.scale)
        states = self.attention_norm(states[:, asking] + self.dropout(self.merge(mixed.transpose(1, 2).flatten(2))))
        inner = functional.gelu(self.up(states), approximate="tanh")
        result: Tensor = self.norm(states + self.dropout(self.down(inner)))
        return result


def _by_pair(by_row: Tensor, rows: Tensor) -> Tensor:
    """From a score for each token and distance to a score for each pair of tokens."""
    if rows.is_floating_point():
        return torch.einsum("bhir,ijr->bhij", by_row, rows)
    return by_row.gather(3, rows.expand(*by_row.shape[:2], -1, -1))


class Stack(nn.Module):
    """Layers, and an embedding of the marks that tokens carry into them."""

    row_of_distance: Tensor

    def __init__(self, shape: Shape, layers: int) -> None:
        super().__init__()
        self.shape = shape
        self.marks = nn.Embedding(MARKS, shape.width)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(layers))
        self.register_buffer("row_of_distance", row_of_distance(shape.rows), persistent=False)
        nn.init.zeros_(self.marks.weight)

    def view(self, unseen: Tensor) -> View:
        """`unseen` flags the keys that each token may not attend to."""
        places = torch.arange(unseen.shape[2], device=unseen.device)
        rows = self.row_of_distance[(places[:, None] - places).clamp(-LONGEST, LONGEST) + LONGEST]
        if torch.is_autocast_enabled("cuda"):
            # On a GPU, a product with one-hot rows is many times faster to differentiate than a gather.
            rows = (rows[..., None] == torch.arange(self.shape.rows, device=unseen.device)).bfloat16()
        return View(rows, _UNSEEN * unseen[:, None])


class Bottom(Stack):
    """A stack that starts from words."""

    def __init__(self, shape: Shape, layers: int) -> None:
        super().__init__(shape, layers)
        self.words, self.norm = nn.Embedding(shape.vocabulary, shape.width), nn.LayerNorm(shape.width, EPSILON)

    def read(self, ids: Tensor, marks: Tensor, unseen: Tensor) -> Tensor:
        view, states = self.view(unseen), self.norm(self.words(ids) + self.marks(marks))
        for layer in self.layers:
            states = layer(states, view)
        result: Tensor = states
        return result

    def read_apart(self, ids: Tensor, marks: Tensor) -> Tensor:
        """Each text is read alone. The first token then stands for the post, and the separator for the context."""
        opens = (ids == CLS) | (ids == SEP)
        text = opens.cumsum(1)
        alone = torch.where(opens, Situation.ROOT.value, OWN + (marks & OPENS_LINE))
        states = self.read(torch.where(opens, CLS, ids), alone, text[:, :, None] != text[:, None])
        places = torch.arange(ids.shape[1], device=ids.device)
        separator = (text == 1).sum(1, keepdim=True)
        swapped = torch.where(places == 0, separator, torch.where(places == separator, 0, places))
        return states.gather(1, swapped[..., None].expand_as(states))


def past_the_texts(ids: Tensor) -> Tensor:
    """Flags the padding and the last separator, which opens no text."""
    return (ids == SEP).cumsum(1) > 1


def _head(hidden: nn.Module, output: nn.Module, states: Tensor) -> Tensor:
    result: Tensor = output(functional.gelu(hidden(states), approximate="tanh"))
    return result


class PlainNetwork(Bottom):
    """One stack that reads the whole pass. Base models, teachers and model folders of version 1 are of this kind."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, shape.layers)
        self.pool, self.polarity = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, len(POLARITIES))
        self.spread, self.columns = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, COLUMNS)

    def forward(self, ids: Tensor, marks: Tensor, asks_side: bool = False) -> tuple[Tensor, Tensor | None]:
        """Three logits for each pass and, unless it asks for a side, the columns of `outputs` for each token."""
        states = self.read(ids, marks, (ids == PAD)[:, None])
        columns = None if asks_side else _head(self.spread, self.columns, states)
        return _head(self.pool, self.polarity, states[:, 0]), columns


class Upper(Stack):
    """Layers in which a post meets its context, and heads on them. Past `deep`, only the first token goes on."""

    def __init__(self, shape: Shape, layers: int, deep: int, tags_tokens: bool) -> None:
        super().__init__(shape, layers)
        self.deep, self.tags_tokens = deep, tags_tokens
        self.pool, self.polarity = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, len(POLARITIES))
        if tags_tokens:
            self.spread, self.columns = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, COLUMNS)

    def forward(self, states: Tensor, marks: Tensor, padding: Tensor) -> tuple[Tensor, Tensor | None]:
        view = self.view(padding[:, None])
        states = states + self.marks(marks)
        for place, layer in enumerate(self.layers):
            updated = layer(states, view, first_only=place >= self.deep)
            states = updated if place < self.deep else torch.cat([updated, states[:, 1:]], 1)
        columns = _head(self.spread, self.columns, states) if self.tags_tokens else None
        return _head(self.pool, self.polarity, states[:, 0]), columns


class Network(nn.Module):
    """Lower layers, and above them one stack that reads replies and another that reads sides.

    The lower layers read each text alone, so that its states can be stored. With `joint`, they read the whole pass.
    """

    def __init__(self, shape: Shape, lower: int, joint: bool = False) -> None:
        super().__init__()
        self.shape, self.joint, upper = shape, joint, shape.layers - lower
        self.lower = Bottom(shape, lower)
        self.reply = Upper(shape, upper, upper if joint else upper - 1, tags_tokens=True)
        self.side = Upper(shape, upper, upper - 1, tags_tokens=False)

    def forward(self, ids: Tensor, marks: Tensor, asks_side: bool = False) -> tuple[Tensor, Tensor | None]:
        """Takes and gives what `PlainNetwork` does. An excerpt is read alone here, where the CPU has its whole text."""
        upper = self.side if asks_side else self.reply
        if self.joint:
            padding = ids == PAD
            return upper.forward(self.lower.read(ids, marks, padding[:, None]), marks, padding)
        return upper.forward(self.lower.read_apart(ids, marks), marks, past_the_texts(ids))
