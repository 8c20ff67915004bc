"""Writes the encoder's ONNX graphs and tokenizer, and checks them against the torch model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from intentry.detection.bundle import GRAPHS, TOKENIZER
from intentry.detection.encoder import Encoder
from intentry.errors import IntentryError
from intentry_training.backbone import Backbone
from intentry_training.dsscc.corpus import Corpus
from intentry_training.dsscc.task import Fitted
from intentry_training.export.graph import Precision, encoder_graph

_PROBES = 64
_LEAST_COSINE = 0.985  # mean, between ONNX's embeddings and torch's
_LOGIT_TOLERANCE = 1e-3
# For each device, the graphs to try, fastest first.
_PRECISIONS: dict[str, list[Precision]] = {"cpu": ["int8", "int8_blocks"], "cuda": ["fp16"]}


def write_encoder(
    folder: Path, backbone: Backbone, fitted: Fitted, texts: Sequence[str]
) -> dict[str, float]:
    """Returns each graph's mean cosine to torch on a sample of `texts`. All are run on the CPU."""
    probes = texts[:: -(-len(texts) // _PROBES)]
    corpus = Corpus.of(backbone, probes, torch.device("cpu"), dtype=torch.float32)
    expected = corpus.embed(fitted.layer)
    backbone.vocabulary.tokenizer.save(str(folder / TOKENIZER))
    scores = {}
    for device, precisions in _PRECISIONS.items():
        path = folder / GRAPHS[device]
        for precision in precisions:
            graph = encoder_graph(backbone, fitted.layer, fitted.heads, fitted.bias, precision)
            path.write_bytes(graph.SerializeToString())
            got = Encoder(path, folder / TOKENIZER).encode(probes)
            cosine = float((got.embeddings * expected).sum(1).mean())
            heads_agree = np.allclose(
                got.logits, fitted.logits(got.embeddings), atol=_LOGIT_TOLERANCE
            )
            if cosine >= _LEAST_COSINE and heads_agree:
                scores[f"onnx_cosine_{precision}"] = cosine
                break
        else:
            raise IntentryError(
                f"The ONNX export of {backbone.name} does not match the trained model (cosine "
                f"{cosine:.3f}, at least {_LEAST_COSINE} expected), so no bundle was written. "
                "Try another --encoder."
            )
    return scores
