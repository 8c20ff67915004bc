"""A sentence-transformers encoder, restated in the one form that training and export share.

BERT, RoBERTa and MPNet differ only in their weights' names, where positions start, and MPNet's
relative position bias. Running their layers here lets training pack messages without padding.
"""

import logging
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from intentry.detection.bundle import sha256_of
from intentry.detection.tokens import MAX_TOKENS, Vocabulary
from intentry.errors import InputError, SetupError
from intentry_training import hub
from intentry_training.delta import add_delta, delta_of
from intentry_training.settings import PUBLISHED_ENCODER
from intentry_training.tensor_cache import cached

_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2, "mpnet": 2}


class Layer(nn.Module):
    """One post-norm transformer layer. It computes in its input's precision."""

    def __init__(self, source: Any, heads: int) -> None:
        super().__init__()
        attention = source.attention
        if hasattr(attention, "attn"):  # MPNet
            parts = [attention.attn.q, attention.attn.k, attention.attn.v]
            self.mix, self.mix_norm = attention.attn.o, attention.LayerNorm
        else:
            parts = [attention.self.query, attention.self.key, attention.self.value]
            self.mix, self.mix_norm = attention.output.dense, attention.output.LayerNorm
        self.heads = heads
        self.qkv = nn.Linear(self.mix.in_features, 3 * self.mix.in_features)
        self.qkv.weight.data = torch.cat([part.weight.data for part in parts])
        self.qkv.bias.data = torch.cat([part.bias.data for part in parts])
        self.up, self.down = source.intermediate.dense, source.output.dense
        self.down_norm = source.output.LayerNorm

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        """states: (rows, width, d). bias: (rows, 1 or heads, width, width), added to attention."""
        rows, width, size = states.shape
        split = _linear(self.qkv, states).view(rows, width, 3, self.heads, -1)
        query, key, value = (part.transpose(1, 2) for part in split.unbind(2))
        # Plain attention: on a CPU, the fused kernel's backward pass is slower at these widths.
        scores = torch.add(bias, query @ key.transpose(-1, -2), alpha=query.shape[-1] ** -0.5)
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).reshape(rows, width, size)
        states = _norm(self.mix_norm, states + _linear(self.mix, mixed))
        hidden = F.gelu(_linear(self.up, states))
        return _norm(self.down_norm, states + _linear(self.down, hidden))


@dataclass(frozen=True)
class Backbone:
    name: str
    revision: str | None  # on the hub, and for a tuned encoder its delta's checksum
    vocabulary: Vocabulary
    words: Tensor  # (vocabulary, d)
    positions: Tensor  # (MAX_TOKENS, d), with the token-type embedding added in
    input_norm: nn.LayerNorm
    layers: list[Layer]
    position_bias: Tensor | None  # (heads, MAX_TOKENS, MAX_TOKENS)
    pooling: Literal["mean", "cls"]


@lru_cache(maxsize=1)
def load_backbone(name: str) -> Backbone:
    """The default encoder, or one on the hub or in a folder. Callers must not change it."""
    if not (delta := delta_of(name)):
        return _published(name)
    backbone = _published(PUBLISHED_ENCODER)
    add_delta(delta, nn.ModuleList(backbone.layers))
    return replace(backbone, name=name, revision=f"{backbone.revision}+{sha256_of(delta)[:12]}")


def _published(name: str) -> Backbone:
    if name in hub.PINNED:  # importing sentence-transformers takes longer than a small training
        key = name, hub.PINNED[name], Path(__file__).read_bytes()
        parts = cached(key, lambda: _parts(name), [Layer, nn.Linear, nn.LayerNorm])
    else:
        parts = _parts(name)
    return Backbone(
        name, vocabulary=Vocabulary(Tokenizer.from_str(parts.pop("tokenizer"))), **parts
    )


def _parts(name: str) -> dict[str, Any]:
    reference = load_reference(name)
    transformer, pooling, *rest = reference
    model = transformer.auto_model
    mode = pooling.get_config_dict().get("pooling_mode")
    extras = [type(module).__name__ for module in rest if type(module).__name__ != "Normalize"]
    kind, activation = model.config.model_type, getattr(model.config, "hidden_act", None)
    if kind not in _FIRST_POSITION or activation != "gelu" or mode not in ("mean", "cls") or extras:
        head = " and ".join([f"{mode} pooling", *extras])
        raise InputError(
            f"The encoder {name} is a {kind} model with {head}. Expected a BERT, RoBERTa or MPNet "
            "model with mean or CLS pooling and nothing after it, "
            "such as sentence-transformers/all-MiniLM-L6-v2."
        )
    embeddings = model.embeddings
    positions = embeddings.position_embeddings.weight[_FIRST_POSITION[kind] :][:MAX_TOKENS]
    if kind == "mpnet":
        position_bias = model.encoder.compute_position_bias(positions[None])[0]
    else:
        positions, position_bias = positions + embeddings.token_type_embeddings.weight[0], None
    heads = model.config.num_attention_heads
    return {
        "revision": hub.revision_of(Path(model.name_or_path)),
        "tokenizer": reference.tokenizer.backend_tokenizer.to_str(),
        "words": embeddings.word_embeddings.weight,
        "positions": positions,
        "input_norm": embeddings.LayerNorm,
        "layers": [Layer(layer, heads).requires_grad_(False) for layer in model.encoder.layer],
        "position_bias": position_bias,
        "pooling": mode,
    }


def load_reference(name: str) -> Any:
    """The model as sentence-transformers runs it."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.util.misc import ORIGINAL_TRANSFORMER_MODELS
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    is_short = not ("/" in name or Path(name).is_dir() or name in ORIGINAL_TRANSFORMER_MODELS)
    try:
        folder = hub.fetch(f"sentence-transformers/{name}" if is_short else name)
        return SentenceTransformer(str(folder), device="cpu").float().requires_grad_(False)
    except (OSError, ValueError) as error:
        raise SetupError(
            f"The encoder {name} could not be loaded. Give the name of a sentence-transformers "
            f"model on the Hugging Face hub, or its folder. Cause: {str(error).splitlines()[0]}"
        ) from None


def _linear(layer: nn.Linear, states: Tensor) -> Tensor:
    return F.linear(states, layer.weight.to(states.dtype), layer.bias.to(states.dtype))


def _norm(layer: nn.LayerNorm, states: Tensor) -> Tensor:
    weight, bias = layer.weight.to(states.dtype), layer.bias.to(states.dtype)
    return F.layer_norm(states, layer.normalized_shape, weight, bias, layer.eps)
