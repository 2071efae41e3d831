"""The encoders in PyTorch: DeBERTa-v3, with its position projections folded into two small tables per layer."""

from dataclasses import dataclass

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


class Layer(nn.Module):
    """Queries weigh how far away each key is. With `two_way`, as in DeBERTa, keys weigh that too."""

    def __init__(self, shape: Shape, two_way: bool) -> None:
        super().__init__()
        table = (shape.heads, shape.width // shape.heads, shape.rows)
        self.scale = (3 * table[1]) ** -0.5
        self.attend, self.merge = nn.Linear(shape.width, 3 * shape.width), nn.Linear(shape.width, shape.width)
        self.position_key = nn.Parameter(torch.zeros(table))
        self.position_query = nn.Parameter(torch.zeros(table)) if two_way else None
        self.position_bias = None if two_way else nn.Parameter(torch.zeros(shape.heads, 1, shape.rows))
        self.up, self.down = nn.Linear(shape.width, shape.inner), nn.Linear(shape.inner, shape.width)
        self.attention_norm, self.norm = (nn.LayerNorm(shape.width, EPSILON) for _ in range(2))
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor, rows: Tensor, unseen: Tensor) -> Tensor:
        query, key, value = self.attend(states).unflatten(2, (3, len(self.position_key), -1)).permute(2, 0, 3, 1, 4)
        by_row = torch.einsum("bhid,hdr->bhir", query, self.position_key * self.scale)
        if self.position_bias is not None:
            by_row = by_row + self.position_bias.to(by_row.dtype)
        bias = unseen.to(by_row.dtype) + _by_pair(by_row, rows)
        if self.position_query is not None:
            by_row = torch.einsum("bhid,hdr->bhir", key, self.position_query * self.scale)
            bias = bias + _by_pair(by_row, rows).transpose(2, 3)
        mixed = functional.scaled_dot_product_attention(query, key, value, bias.contiguous(), scale=self.scale)
        states = self.attention_norm(states + self.dropout(self.merge(mixed.transpose(1, 2).flatten(2))))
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

    def __init__(self, shape: Shape, layers: int, two_way: bool = False) -> None:
        super().__init__()
        self.shape = shape
        self.marks = nn.Embedding(MARKS, shape.width)
        self.layers = nn.ModuleList(Layer(shape, two_way) for _ in range(layers))
        self.register_buffer("row_of_distance", row_of_distance(shape.rows), persistent=False)
        nn.init.zeros_(self.marks.weight)

    def through_layers(self, states: Tensor, unseen: Tensor, stored: Tensor | None = None) -> Tensor:
        """`unseen` flags the keys that a token may not attend to, and `stored` the tokens that stay as they are."""
        places = torch.arange(states.shape[1], device=states.device)
        rows = self.row_of_distance[(places[:, None] - places).clamp(-LONGEST, LONGEST) + LONGEST]
        if torch.is_autocast_enabled("cuda"):
            # On a GPU, a product with one-hot rows is many times faster to differentiate than a gather.
            rows = (rows[..., None] == torch.arange(self.shape.rows, device=states.device)).bfloat16()
        bias = _UNSEEN * unseen[:, None]
        for layer in self.layers:
            updated = layer(states, rows, bias)
            states = updated if stored is None else torch.where(stored[..., None], states, updated)
        return states


class Bottom(Stack):
    """A stack that starts from words."""

    def __init__(self, shape: Shape, layers: int, two_way: bool = False) -> None:
        super().__init__(shape, layers, two_way)
        self.words, self.norm = nn.Embedding(shape.vocabulary, shape.width), nn.LayerNorm(shape.width, EPSILON)

    def read(self, ids: Tensor, marks: Tensor, unseen: Tensor) -> Tensor:
        return self.through_layers(self.norm(self.words(ids) + self.marks(marks)), unseen)


def _head(hidden: nn.Module, output: nn.Module, states: Tensor) -> Tensor:
    result: Tensor = output(functional.gelu(hidden(states), approximate="tanh"))
    return result


class PlainNetwork(Bottom):
    """One stack that reads the whole pass. Base models, teachers and model folders of version 1 are of this kind."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, shape.layers, two_way=True)
        self.pool, self.polarity = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, len(POLARITIES))
        self.spread, self.columns = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, COLUMNS)

    def forward(self, ids: Tensor, marks: Tensor, asks_side: bool = False) -> tuple[Tensor, Tensor | None]:
        """Three logits for each pass and, unless it asks for a side, the columns of `outputs` for each token."""
        states = self.read(ids, marks, (ids == PAD)[:, None])
        columns = None if asks_side else _head(self.spread, self.columns, states)
        return _head(self.pool, self.polarity, states[:, 0]), columns


class Upper(Stack):
    """Layers in which a post attends to the stored states of its context, and heads on them."""

    def __init__(self, shape: Shape, layers: int, two_way: bool, tags_tokens: bool) -> None:
        super().__init__(shape, layers, two_way)
        self.tags_tokens = tags_tokens
        self.pool, self.polarity = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, len(POLARITIES))
        if tags_tokens:
            self.spread, self.columns = nn.Linear(shape.width, shape.width), nn.Linear(shape.width, COLUMNS)

    def forward(self, states: Tensor, marks: Tensor, stored: Tensor, padding: Tensor) -> tuple[Tensor, Tensor | None]:
        states = self.through_layers(states + self.marks(marks), padding[:, None], stored)
        first_own = states.gather(1, stored.sum(1)[:, None, None].expand(-1, 1, states.shape[2]))[:, 0]
        columns = _head(self.spread, self.columns, states) if self.tags_tokens else None
        return _head(self.pool, self.polarity, first_own), columns


class Network(nn.Module):
    """Lower layers, and above them one stack that reads replies and another that reads sides.

    The lower layers read each text alone, so that its states can be stored. With `joint`, they read the whole pass.
    """

    def __init__(self, shape: Shape, lower: int, joint: bool = False) -> None:
        super().__init__()
        self.shape, self.joint = shape, joint
        self.lower = Bottom(shape, lower, two_way=joint)
        self.reply, self.side = (Upper(shape, shape.layers - lower, joint, tags) for tags in (True, False))

    def forward(self, ids: Tensor, marks: Tensor, asks_side: bool = False) -> tuple[Tensor, Tensor | None]:
        """Takes and gives what `PlainNetwork` does. An excerpt is read alone here, where the CPU has its whole text."""
        upper = self.side if asks_side else self.reply
        if self.joint:
            padding = ids == PAD
            return upper.forward(
                self.lower.read(ids, marks, padding[:, None]), marks, torch.zeros_like(padding), padding
            )
        opens = (ids == CLS) | (ids == SEP)
        text = opens.cumsum(1)
        # The last separator opens no text.
        padding = text == text[:, -1:]
        alone = torch.where(opens, Situation.ROOT.value, OWN + (marks & OPENS_LINE))
        states = self.lower.read(torch.where(opens, CLS, ids), alone, text[:, :, None] != text[:, None])
        return upper.forward(states, marks, text == 1, padding)
