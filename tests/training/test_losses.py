"""Each loss against a case small enough to work out on paper."""

from math import e, log

import pytest
import torch

from intentry_training.dsscc.losses import contrastive, labelled_cross_entropy, usage_entropy
from intentry_training.dsscc.supervised import labelled_loss
from intentry_training.dsscc.task import OUT_OF_SCOPE, UNLABELLED


def same(groups):
    return torch.tensor(groups)[:, None] == torch.tensor(groups)


def test_equation_7_on_two_orthogonal_pairs():
    embeddings = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    # Each anchor has one positive at similarity 1 and two negatives at 0.
    expected = -log(e**2 / (e**2 + 2))
    assert contrastive(embeddings, same([0, 0, 1, 1]), 0.5).item() == pytest.approx(expected)


def test_equation_3_skips_an_anchor_without_positives():
    chances = torch.tensor([[0.8, 0.2], [0.6, 0.4], [0.0, 1.0]])
    # The products are 0.56 (rows 0, 1), 0.2 (0, 2) and 0.4 (1, 2).
    first = -log(e**0.56 / (e**0.56 + e**0.2))
    second = -log(e**0.56 / (e**0.56 + e**0.4))
    assert contrastive(chances, same([0, 0, 1]), 1).item() == pytest.approx((first + second) / 2)


def test_several_positives_are_averaged():
    embeddings = torch.tensor([[1.0, 0], [1, 0], [0, 1]])
    twins, odd_one = log(e + 1) - 0.5, log(2)
    expected = (2 * twins + odd_one) / 3
    assert contrastive(embeddings, same([0, 0, 0]), 1).item() == pytest.approx(expected)


def test_equation_4_is_the_entropy_of_the_mean():
    chances = torch.tensor([[1.0, 0, 0], [0.5, 0.5, 0]])
    assert usage_entropy(chances).item() == pytest.approx(-0.75 * log(0.75) - 0.25 * log(0.25))


def test_equation_5_leaves_unlabelled_rows_out():
    logits = torch.tensor([[log(3), 0], [9, -9], [0, 0]])
    loss = labelled_cross_entropy(logits, torch.tensor([0, UNLABELLED, 1]))
    assert loss.item() == pytest.approx((-log(0.75) - log(0.5)) / 2)
    assert labelled_cross_entropy(logits, torch.full((3,), UNLABELLED)).item() == 0


def test_an_out_of_scope_example_is_pulled_toward_no_intent():
    loss = labelled_loss(torch.tensor([[log(3), 0.0]]), torch.tensor([OUT_OF_SCOPE]))
    assert loss.item() == pytest.approx(-(log(0.75) + log(0.25)) / 2)
