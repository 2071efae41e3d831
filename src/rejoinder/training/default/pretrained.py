"""Starting points: a DeBERTa-v3 inference model from the hub, with its vocabulary cut to what discussions use."""

import json
from collections import Counter
from collections.abc import Iterable

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from rejoinder.errors import ModelError
from rejoinder.mining.default.network import PlainNetwork, Shape, distances
from rejoinder.training.hub import pretrained

VOCABULARY = 40_000
_ALWAYS_KEPT = 12_000
_NLI_LABELS = ("entailment", "contradiction", "neutral")
_LAYER_PARTS = {
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "norm": "output.LayerNorm",
}


def pruned_tokenizer(base: str, texts: Iterable[str]) -> Tokenizer:
    """The base model's tokenizer with its commonest pieces, and those that `texts` use most. Others get split."""
    whole = pretrained(AutoTokenizer, base).backend_tokenizer
    spec = json.loads(whole.to_str())
    pieces = spec["model"]["vocab"]
    if len(pieces) > VOCABULARY:
        uses = Counter(piece for text in whole.encode_batch_fast(list(texts)) for piece in text.ids)
        # The rank breaks ties, and stands in for what other discussions would use.
        merit = [uses[rank] + 1e9 * (rank < _ALWAYS_KEPT) + 1e5 / (rank + 1) for rank in range(len(pieces))]
        kept = sorted(sorted(range(len(pieces)), key=merit.__getitem__, reverse=True)[:VOCABULARY])
        spec["model"]["vocab"] = [pieces[rank] for rank in kept]
    return Tokenizer.from_str(json.dumps(spec | {"added_tokens": [], "post_processor": None}))


def from_hub(base: str, tokenizer: Tokenizer, rows: int) -> PlainNetwork:
    """A network that starts out computing what the base model does, with entailment as support."""
    model = pretrained(AutoModelForSequenceClassification, base).float()
    config = model.config
    if config.model_type != "deberta-v2" or set(config.label2id) != set(_NLI_LABELS):
        raise ModelError(f"{base} is not a DeBERTa-v3 inference model; try cross-encoder/nli-deberta-v3-xsmall")
    known = pretrained(AutoTokenizer, base).get_vocab()
    pieces = [known[tokenizer.id_to_token(piece)] for piece in range(tokenizer.get_vocab_size())]
    sizes = config.hidden_size, config.num_attention_heads, config.num_hidden_layers, config.intermediate_size
    torch.manual_seed(0)
    network = PlainNetwork(Shape(len(pieces), *sizes, rows))
    encoder, labels = model.deberta.encoder, [config.label2id[label] for label in _NLI_LABELS]
    buckets = make_log_bucket_position(distances(rows), config.position_buckets, config.max_position_embeddings)

    def table(projection: torch.nn.Module, direction: int) -> Tensor:
        positions = encoder.get_rel_embedding()[config.position_buckets + direction * buckets.long()]
        projected: Tensor = projection(positions).unflatten(1, (config.num_attention_heads, -1))
        return projected.permute(1, 2, 0)

    with torch.no_grad():
        network.words.weight.copy_(model.deberta.embeddings.word_embeddings.weight[pieces])
        network.norm.load_state_dict(model.deberta.embeddings.LayerNorm.state_dict())
        network.pool.load_state_dict(model.pooler.dense.state_dict())
        network.polarity.load_state_dict({name: part[labels] for name, part in model.classifier.state_dict().items()})
        for layer, source in zip(network.layers, encoder.layer, strict=True):
            attention = source.attention.self
            three = attention.query_proj, attention.key_proj, attention.value_proj
            state = {f"attend.{name}": torch.cat([getattr(one, name) for one in three]) for name in ("weight", "bias")}
            state |= {"position_key": table(attention.key_proj, 1), "position_query": table(attention.query_proj, -1)}
            for ours, theirs in _LAYER_PARTS.items():
                state |= source.get_submodule(theirs).state_dict(prefix=f"{ours}.")
            layer.load_state_dict(state)
    return network
