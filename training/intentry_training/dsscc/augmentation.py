"""Contextual augmentation (Kobayashi, 2018): a masked language model replaces some words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from intentry.detection.tokens import MAX_TOKENS
from intentry.errors import SetupError
from intentry.progress import Progress
from intentry.vectors import Ints
from intentry_training import hub
from intentry_training.dsscc.corpus import Corpus, fastest_dtype
from intentry_training.dsscc.sampling import Groups
from intentry_training.dsscc.task import UNLABELLED, Task

DEFAULT_AUGMENTER = "google-bert/bert-base-uncased"
_CHOICES = 10  # a replacement is drawn from the model's likeliest words
_BATCH = 128


@dataclass(frozen=True)
class Views:
    """The paper's Figure 3: a task's rows, followed by two rewordings of each unlabelled one."""

    corpus: Corpus
    rewordings: Ints  # (task rows, 2) into `corpus`; a labelled row has itself twice

    @classmethod
    def of(cls, task: Task, augmenter: str, progress: Progress) -> Views:
        own, rows = task.corpus, np.flatnonzero(task.labels == UNLABELLED)
        rewordings = np.repeat(np.arange(len(task.labels))[:, None], 2, 1)
        if not len(rows):
            return cls(own, rewordings)
        texts = reword(own.subset(rows).texts, augmenter, own.device, task.rng, progress)
        rewordings[rows] = len(task.labels) + np.arange(len(texts)).reshape(-1, 2)
        return cls(own.extended(texts, progress), rewordings)

    def pairs(self, anchors: Ints, groups: Groups, task: Task) -> Ints:
        """Rows of `corpus`: a first view of every anchor, then a second, from its group."""
        first, second = (groups.partners(anchors, task.rng) for _ in range(2))
        return np.concatenate([self.rewordings[first, 0], self.rewordings[second, 1]])


@torch.no_grad()
def reword(
    texts: Sequence[str],
    augmenter: str,
    device: torch.device,
    rng: np.random.Generator,
    progress: Progress,
) -> list[str]:
    """Two rewordings of each text, side by side. One pass of the model serves both."""
    tokenizer, model = _load(augmenter, device)
    sentences = [text.split()[: MAX_TOKENS // 2] for text in texts]
    share = _replaced_share(float(np.mean([len(words) for words in sentences])))
    vocabulary = tokenizer.convert_ids_to_tokens(range(model.config.vocab_size))
    not_a_word = torch.tensor([not (token or "").isalpha() for token in vocabulary], device=device)
    reworded = [[list(words), list(words)] for words in sentences]
    order = np.argsort([len(text) for text in texts], kind="stable")
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        gaps = [_gaps(len(sentences[row]), share, rng) for row in rows]
        masked = [
            " ".join(tokenizer.mask_token if i in gap else w for i, w in enumerate(sentences[row]))
            for row, gap in zip(rows, gaps, strict=True)
        ]
        inputs = tokenizer(masked, padding=True, truncation=True, return_tensors="pt").to(device)
        is_gap = inputs["input_ids"] == tokenizer.mask_token_id
        # Scoring the vocabulary at the gaps alone saves a fifth of the work.
        logits = model.cls(model.bert(**inputs).last_hidden_state[is_gap]).float()
        best = logits.masked_fill(not_a_word, -torch.inf).topk(_CHOICES)
        drawn = (best.values.cpu().numpy() + rng.gumbel(size=best.values.shape)).argmax(1)
        words = iter(best.indices.cpu().numpy()[np.arange(len(drawn)), drawn])
        for row, gap, found in zip(rows, gaps, is_gap.sum(1).tolist(), strict=True):
            filled = [vocabulary[next(words)] for _ in range(found)]
            for number, (place, word) in enumerate(zip(gap, filled, strict=False)):
                reworded[row][number % 2][place] = word
        progress("Augmenting", start + len(rows), len(texts))
    return [" ".join(words) for pair in reworded for words in pair]


def _replaced_share(mean_words: float) -> float:
    """The paper's Table 8, by the length that it says it goes by."""
    return 0.1 if mean_words < 10 else 0.2 if mean_words < 20 else 0.3


def _gaps(words: int, share: float, rng: np.random.Generator) -> list[int]:
    """The places to mask, in order. The two rewordings take them in turn."""
    count = min(words // 2, 2 * max(1, round(share * words)))
    return sorted(rng.choice(words, count, replace=False).tolist())


def _load(name: str, device: torch.device) -> tuple[Any, Any]:
    from transformers import AutoTokenizer, BertForMaskedLM

    try:
        folder = hub.fetch(name)
        model = BertForMaskedLM.from_pretrained(folder, dtype=fastest_dtype(device))
        return AutoTokenizer.from_pretrained(folder), model.to(device).eval()
    except OSError as error:
        cause = str(error).splitlines()[0]
        raise SetupError(f"This recipe needs {name}, which could not be loaded: {cause}") from None
