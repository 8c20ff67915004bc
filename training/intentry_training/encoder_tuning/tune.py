"""Contrastive tuning of all the encoder's layers, on intents that are easily confused.

Alone, that teaches it to ignore what a message is about. So it also follows a larger encoder's
similarities, and keeps its own embeddings of rare words.
"""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from intentry.devices import DeviceChoice
from intentry.progress import Progress, silent
from intentry_training.backbone import Backbone, load_backbone
from intentry_training.delta import write_delta
from intentry_training.dsscc.corpus import Corpus, fastest_dtype
from intentry_training.dsscc.learner import warm_then_decay
from intentry_training.dsscc.losses import contrastive
from intentry_training.dsscc.optimiser import Optimiser
from intentry_training.dsscc.packing import Packing, spans
from intentry_training.encoder_tuning.batches import draw_batch
from intentry_training.encoder_tuning.subjects import Subject
from intentry_training.settings import PUBLISHED_ENCODER
from intentry_training.torch_devices import training_device

TEACHER = "sentence-transformers/all-mpnet-base-v2"
_RATE, _TEMPERATURE = 2e-4, 0.07
_TEACHING, _ANCHORING = 2.0, 20.0  # beside 1 for the contrastive loss


def tune_encoder(
    subjects: Sequence[Subject],
    out: Path,
    steps: int,
    seed: int = 0,
    choice: DeviceChoice = "auto",
    progress: Progress = silent,
    teacher: str = TEACHER,
) -> list[float]:
    """Writes a folder for `--encoder`, and returns each step's loss."""
    device = torch.device(training_device(choice))
    intents = [intent for subject in subjects for intent in subject]
    texts = sorted({text for one in intents for text in one.messages + one.negations})
    taught = Corpus.of(load_backbone(teacher), texts, device, progress).untrained
    teacher_embedding = dict(zip(texts, torch.from_numpy(taught).to(device), strict=True))

    rng, backbone = np.random.default_rng(seed), load_backbone(PUBLISHED_ENCODER)
    tokens = backbone.vocabulary.tokenizer.get_vocab()
    words = sorted(one for one in tokens if one.isascii() and one.removeprefix("##").isalpha())
    published = nn.ModuleList(backbone.layers)
    frozen = copy.deepcopy(published).to(device, fastest_dtype(device))
    layers = copy.deepcopy(published).to(device).requires_grad_(True)
    optimiser, losses = Optimiser(layers.parameters(), decay=0), []
    for share in warm_then_decay(steps):
        batch = draw_batch(subjects, words, rng)
        both = _embed(backbone, layers, batch.typed + batch.anchors, device)
        embeddings, anchors = both.split([len(batch.typed), len(batch.anchors)])
        same = torch.from_numpy(batch.groups[:, None] == batch.groups).to(device)
        targets = torch.stack([teacher_embedding[text] for text in batch.texts])
        drift = 1 - (anchors * _embed(backbone, frozen, batch.anchors, device)).sum(1)
        loss = contrastive(embeddings, same, _TEMPERATURE)
        loss += _TEACHING * _disagreement(embeddings, targets) + _ANCHORING * drift.mean()
        loss.backward()
        optimiser.step(_RATE * float(share))
        losses.append(loss.item())
        progress("Tuning the encoder", len(losses), steps)
    write_delta(out, published, layers)
    return losses


def _disagreement(embeddings: Tensor, targets: Tensor) -> Tensor:
    """The divergence between two encoders' choices of each text's neighbours in the batch."""
    itself = 1e4 * torch.eye(len(targets), device=targets.device)
    ours, theirs = (one @ one.T / _TEMPERATURE - itself for one in (embeddings, targets))
    return F.kl_div(ours.log_softmax(1), theirs.softmax(1), reduction="batchmean")


def _embed(
    backbone: Backbone, layers: nn.ModuleList, texts: Sequence[str], device: torch.device
) -> Tensor:
    ids = [encoding.ids for encoding in backbone.vocabulary.encode(texts)]
    lengths = np.array([len(one) for one in ids])
    packing, positions = Packing.of(lengths), spans(np.zeros_like(lengths), lengths)
    tokens = torch.from_numpy(np.concatenate(ids))
    inputs = backbone.words[tokens] + backbone.positions[positions]
    cells = packing.grid(np.arange(len(positions)), 0, device)
    states = backbone.input_norm(inputs).to(device, fastest_dtype(device))[cells]
    bias = packing.attention_bias(states, positions, backbone.position_bias)
    for layer in layers:
        states = layer(states, bias)
    return F.normalize(packing.pool(states, np.ones(len(positions))))
