"""Training texts after the frozen layers. Those run once, so a training step costs one layer."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from intentry.progress import Progress, silent
from intentry.vectors import Floats, Ints
from intentry_training.backbone import Backbone, Layer
from intentry_training.dsscc.packing import Packing, spans
from intentry_training.tensor_cache import cached

_TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 65536}  # on a CPU, what stays in its cache
_VIEW_TOKENS = 48  # a longer message is thinned to about this many for a training step


@dataclass(frozen=True)
class Corpus:
    backbone: Backbone
    texts: Sequence[str]
    lengths: Ints  # (texts,) in tokens
    starts: Ints  # (texts,) into `states`
    states: Tensor  # (tokens, d): the last layer's input
    untrained: Floats  # (texts, d): unit embeddings by the last layer as it was published

    @classmethod
    @torch.no_grad()
    def of(
        cls,
        backbone: Backbone,
        texts: Sequence[str],
        device: torch.device,
        progress: Progress = silent,
        dtype: torch.dtype | None = None,
    ) -> Corpus:
        ids = [encoding.ids for encoding in backbone.vocabulary.encode(texts)]
        lengths = np.array([len(tokens) for tokens in ids])
        starts, tokens = np.cumsum(lengths) - lengths, torch.from_numpy(np.concatenate(ids))
        dtype = dtype or fastest_dtype(device)
        states = torch.empty(len(tokens), backbone.words.shape[1], device=device, dtype=dtype)
        frozen = [copy.deepcopy(layer).to(device, dtype) for layer in backbone.layers[:-1]]
        done = 0
        for rows in _batches(lengths, device):
            packing, picked = Packing.of(lengths[rows]), spans(starts[rows], lengths[rows])
            positions = picked - starts[rows][packing.owners]
            inputs = backbone.words[tokens[picked]] + backbone.positions[positions]
            cells = packing.grid(np.arange(len(picked)), 0, device)
            hidden = backbone.input_norm(inputs).to(states)[cells]
            bias = packing.attention_bias(hidden, positions, backbone.position_bias)
            for layer in frozen:
                hidden = layer(hidden, bias)
            states[picked] = hidden.flatten(0, 1)[packing.places]
            done += len(rows)
            progress("Encoding messages", done, len(texts))
        corpus = cls(backbone, texts, lengths, starts, states, np.empty(0, np.float32))
        return replace(corpus, untrained=corpus.embed(backbone.layers[-1]))

    @classmethod
    def cached(cls, backbone: Backbone, texts: Sequence[str], device: torch.device) -> Corpus:
        """Kept on disk, so only for texts that are no user's."""
        if backbone.revision is None:  # a folder's contents can change
            return cls.of(backbone, texts, device)

        def compute() -> dict[str, Tensor]:
            corpus = cls.of(backbone, texts, device)
            arrays = ("lengths", "starts", "untrained")
            return {"states": corpus.states.cpu()} | {
                name: torch.from_numpy(getattr(corpus, name)) for name in arrays
            }

        parts = cached([backbone.name, backbone.revision, fastest_dtype(device), texts], compute)
        states = parts.pop("states").to(device)
        return cls(backbone, texts, states=states, **{k: v.numpy() for k, v in parts.items()})

    @property
    def device(self) -> torch.device:
        return self.states.device

    def new_layer(self) -> Layer:
        """A trainable copy of the backbone's last layer."""
        return copy.deepcopy(self.backbone.layers[-1]).to(self.device).requires_grad_(True)

    def subset(self, rows: Ints) -> Corpus:
        texts = [self.texts[row] for row in rows]
        lengths, starts, untrained = self.lengths[rows], self.starts[rows], self.untrained[rows]
        return Corpus(self.backbone, texts, lengths, starts, self.states, untrained)

    def extended(self, texts: Sequence[str], progress: Progress) -> Corpus:
        """These rows, then those of `texts`."""
        more = Corpus.of(self.backbone, texts, self.device, progress)
        return Corpus(
            self.backbone,
            [*self.texts, *texts],
            np.concatenate([self.lengths, more.lengths]),
            np.concatenate([self.starts, len(self.states) + more.starts]),
            torch.cat([self.states, more.states]),
            np.concatenate([self.untrained, more.untrained]),
        )

    def views(self, layer: Layer, rows: Ints, drop: float, rng: np.random.Generator) -> Tensor:
        """Unit embeddings for a training step, each with a share of its tokens dropped."""
        lengths = self.lengths[rows]
        positions = spans(np.zeros_like(lengths), lengths)
        owners = np.repeat(np.arange(len(rows)), lengths)
        keep_share = np.minimum(1 - drop, 0.8 * _VIEW_TOKENS / lengths)
        kept = rng.random(len(owners)) < np.where(lengths > 4, keep_share, 1)[owners]
        rank = np.cumsum(kept) - np.cumsum(kept)[positions == 0][owners]
        kept = (kept & (rank < _VIEW_TOKENS - 1)) | (positions % (lengths - 1)[owners] == 0)
        return self._pooled(layer, rows, np.bincount(owners[kept]), positions[kept])

    @torch.no_grad()
    def embed(self, layer: Layer) -> Floats:
        """Unit embeddings of all the texts, whole."""
        out = np.empty((len(self.lengths), self.states.shape[1]), np.float32)
        layer = copy.deepcopy(layer).to(self.states)
        for rows in _batches(self.lengths, self.device):
            lengths = self.lengths[rows]
            positions = spans(np.zeros_like(lengths), lengths)
            out[rows] = self._pooled(layer, rows, lengths, positions).cpu().numpy()
        return out

    def _pooled(self, layer: Layer, rows: Ints, lengths: Ints, positions: Ints) -> Tensor:
        packing = Packing.of(lengths)
        cells = packing.grid(self.starts[rows][packing.owners] + positions, 0, self.device)
        states = F.embedding(cells, self.states)
        bias = packing.attention_bias(states, positions, self.backbone.position_bias)
        weights = positions == 0 if self.backbone.pooling == "cls" else np.ones(len(positions))
        return F.normalize(packing.pool(layer(states, bias), weights))


class CorpusCache:
    """For several trainings on much the same texts: each goes through the frozen layers once."""

    def __init__(self, seen: Corpus | None = None) -> None:
        self._seen = seen

    def corpus(
        self, backbone: Backbone, texts: Sequence[str], device: torch.device, progress: Progress
    ) -> Corpus:
        if self._seen is None or self._seen.backbone.name != backbone.name:
            self._seen = Corpus.of(backbone, texts, device, progress)
        elif missing := sorted(set(texts) - set(self._seen.texts)):
            self._seen = self._seen.extended(missing, progress)
        row_of = {text: row for row, text in enumerate(self._seen.texts)}
        return self._seen.subset(np.array([row_of[text] for text in texts]))


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware multiplies it; emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def _batches(lengths: Ints, device: torch.device) -> Iterator[Ints]:
    """Rows in batches of about equal tokens. Long messages go together; short ones mix."""
    order = np.argsort((lengths - 1) // 32, kind="stable")
    batch = np.cumsum(lengths[order]) // int(_TOKENS_AT_ONCE[device.type] * 0.95)
    yield from np.split(order, np.flatnonzero(np.diff(batch)) + 1)
