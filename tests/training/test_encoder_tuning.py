"""The default encoder, its data, and the command that builds it."""

import re

import pytest
import torch

from intentry.errors import InputError
from intentry_training.backbone import load_backbone
from intentry_training.delta import delta_of
from intentry_training.dsscc.corpus import Corpus
from intentry_training.encoder_tuning.subjects import tuning_subjects
from intentry_training.encoder_tuning.tune import tune_encoder
from intentry_training.settings import DEFAULT_ENCODER, PUBLISHED_ENCODER

# A request, the same in other words, and another request in the same words. None is tuned on.
TRIPLES = [
    ("delete my alarm", "get rid of the wake-up call", "create my alarm"),
    ("turn the lamp on", "I need some light", "turn the lamp off"),
    ("cancel my order", "I want to call off my purchase", "don't cancel my order"),
    ("add milk to the list", "put bread on my list", "remove milk from the list"),
    ("how much is a new card", "what do you charge for a replacement", "how long is a new card"),
]


def leads(encoder, triples):
    """For each, how much nearer the paraphrase is than the other request."""
    texts = [text for triple in triples for text in triple]
    rows = Corpus.of(load_backbone(encoder), texts, torch.device("cpu")).untrained
    return (rows[::3] * (rows[1::3] - rows[2::3])).sum(1)


def test_the_default_encoder_tells_actions_apart_better_than_the_published_one():
    gains = leads(DEFAULT_ENCODER, TRIPLES) - leads(PUBLISHED_ENCODER, TRIPLES)
    assert gains.min() > 0 and gains.mean() > 0.1
    assert delta_of(DEFAULT_ENCODER).stat().st_size < 12e6


def test_tuning_gives_a_folder_that_training_takes(tmp_path, examples, quick_train):
    subjects, folder = tuning_subjects()[1:2], tmp_path / "encoder"
    tune_encoder(subjects, folder, steps=10, teacher=PUBLISHED_ENCODER)
    first, *others = subjects[0]
    triples = [(*first.messages[:2], other.messages[0]) for other in others]
    assert leads(str(folder), triples).mean() > leads(PUBLISHED_ENCODER, triples).mean()

    manifest = quick_train(examples, encoder=str(folder)).manifest
    assert manifest.encoder_revision == load_backbone(str(folder)).revision
    assert manifest.encoder_revision != load_backbone(DEFAULT_ENCODER).revision


@pytest.mark.parametrize("length", [0, 3, 100_000])
def test_a_cut_delta_is_named(tmp_path, length):
    (tmp_path / "delta.npz").write_bytes(delta_of(DEFAULT_ENCODER).read_bytes()[:length])
    with pytest.raises(InputError, match=r"delta\.npz is damaged"):
        load_backbone(str(tmp_path))


@pytest.mark.parametrize("word", ["bank", "debit", "loan", "javascript", "mattress", "fantasy"])
def test_the_tuning_data_has_no_subject_of_a_benchmark(word):
    intents = [intent for subject in tuning_subjects() for intent in subject]
    assert len(intents) > 2000 and all(len(one.messages) >= 8 for one in intents)
    texts = " ".join(text for one in intents for text in one.messages + one.negations)
    assert not re.search(rf"\b{word}\b", texts, re.IGNORECASE)
