"""Our packed layers and both ONNX graphs against sentence-transformers, for each kind of model."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.detection.encoder import Encoder
from intentry.errors import InputError, IntentryError, SetupError
from intentry_training.backbone import load_backbone, load_reference
from intentry_training.dsscc.corpus import Corpus
from intentry_training.dsscc.packing import Packing
from intentry_training.dsscc.task import Fitted
from intentry_training.export import encoder_files
from intentry_training.export.graph import encoder_graph
from intentry_training.settings import DEFAULT_ENCODER, PUBLISHED_ENCODER

TEXTS = ["hi", "where is my order", "", "I would like to return these shoes " * 9, "no", "why not"]


def miniature(kind, folder):
    """A real architecture with random weights, large enough for mistakes to show."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(PUBLISHED_ENCODER)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    if kind != "distilbert":
        sizes |= {"intermediate_size": 128, "pad_token_id": 0 if kind == "bert" else 1}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", ["bert", "roberta", "mpnet", "pretrained"])
def test_every_form_matches_sentence_transformers(kind, tmp_path):
    name = PUBLISHED_ENCODER if kind == "pretrained" else miniature(kind, tmp_path / kind)
    reference, backbone = load_reference(name), load_backbone(name)
    expected = reference.encode(TEXTS, batch_size=1, normalize_embeddings=True)

    corpus = Corpus.of(backbone, TEXTS, torch.device("cpu"), dtype=torch.float32)
    np.testing.assert_allclose(corpus.untrained, expected, atol=1e-4)

    backbone.vocabulary.tokenizer.save(str(tmp_path / "tokenizer.json"))
    heads, bias = expected[:3], np.array([1, 2, 3])
    for precision, least in {"fp16": 0.9999, "int8_blocks": 0.995, "int8": 0.96}.items():
        graph = encoder_graph(backbone, backbone.layers[-1], heads, bias, precision)
        (tmp_path / "graph.onnx").write_bytes(graph.SerializeToString())
        got = Encoder(tmp_path / "graph.onnx", tmp_path / "tokenizer.json").encode(TEXTS)
        assert (got.embeddings * expected).sum(1).min() > least
        np.testing.assert_allclose(got.logits, got.embeddings @ heads.T + bias, atol=1e-4)


def test_an_export_that_differs_from_the_model_is_refused(tmp_path, monkeypatch):
    backbone = load_backbone(DEFAULT_ENCODER)

    def with_the_wrong_layer(backbone, last, *rest):
        return encoder_graph(backbone, backbone.layers[0], *rest)

    monkeypatch.setattr(encoder_files, "encoder_graph", with_the_wrong_layer)
    fitted = Fitted(backbone.layers[-1], np.ones((1, 384), np.float32), np.zeros(1, np.float32))
    with pytest.raises(IntentryError, match="does not match the trained model"):
        encoder_files.write_encoder(tmp_path, backbone, fitted, TEXTS)


def test_another_architecture_is_named(tmp_path):
    with pytest.raises(InputError, match="is a distilbert model"):
        load_backbone(miniature("distilbert", tmp_path))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(SetupError, match="could not be loaded"):
        load_backbone(str(tmp_path))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(2, 128), min_size=1, max_size=60))
def test_packing_keeps_messages_whole_and_apart(lengths):
    packing = Packing.of(np.array(lengths))
    assert len(set(packing.places)) == sum(lengths)
    owners = packing.grid(packing.owners, -1, torch.device("cpu")).float()[..., None]
    sums = packing.pool(owners, np.ones(sum(lengths)))[:, 0]
    assert sums.tolist() == [number * length for number, length in enumerate(lengths)]
