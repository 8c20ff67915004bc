"""Runs a converted FlanT5 in CTranslate2."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from scipy.special import log_softmax
from tokenizers import Tokenizer

from intentry.detection.bundle import TOKENIZER
from intentry.devices import DeviceChoice, choose_device, load_cublas, usable_cores

MAX_PROMPT_TOKENS = 512
_NAME_TOKENS = 10
_OPTION_TOKENS = 16
_PROMPTS_A_BATCH = 9
_MOST_COPIES = 4
_UNKNOWN = "<unk>"


@dataclass(frozen=True)
class Proposal:
    text: str
    log_probability: float


class Generator:
    def __init__(
        self, folder: Path, device: DeviceChoice = "auto", threads: int | None = None
    ) -> None:
        # Its one wheel sees a GPU whether or not the library that it computes with is installed.
        cuda_found = ctranslate2.get_cuda_device_count() > 0 and load_cublas()
        self.device = choose_device(device, cuda_found=cuda_found, library="CTranslate2")
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.enable_truncation(MAX_PROMPT_TOKENS, direction="left")  # keeps the query
        cores = threads or usable_cores()
        # Batches side by side use cores better than one batch does. The copies share their weights.
        self._copies = min(cores, _MOST_COPIES) if self.device == "cpu" else 1
        # Loading sets its thread's OpenMP limit, which would leave FAISS one core there.
        with ThreadPoolExecutor(1) as elsewhere:
            self._model = elsewhere.submit(
                ctranslate2.Translator,
                str(folder),
                self.device,
                compute_type="int8_float32",  # FlanT5's activations overflow float16
                inter_threads=self._copies,
                intra_threads=cores // self._copies,
            ).result()

    def can_read(self, text: str) -> bool:
        """False when most of the letters are outside the vocabulary, which is Latin script."""
        encoding = self._tokenizer.encode("".join(c if c.isalpha() else " " for c in text))
        unknown = self._tokenizer.token_to_id(_UNKNOWN)
        spans = zip(encoding.ids, encoding.offsets, strict=True)
        lost = sum(end - start for token, (start, end) in spans if token == unknown)
        return 2 * lost < sum(map(str.isalpha, text))

    def propose(self, prompts: Sequence[str], beams: int) -> list[list[Proposal]]:
        """The `beams` likeliest short answers to each prompt."""
        results = self._run(
            prompts,
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=_NAME_TOKENS,
            length_penalty=0,
            return_scores=True,
            disable_unk=True,
        )
        return [
            [
                Proposal(self._tokenizer.decoder.decode(tokens), score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]

    def score(self, prompts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each prompt, the log-probability that the answer is each of its options.

        One greedy answer scores them all: an option is followed as far as the token where it
        parts from that answer. The rest of it is taken as certain, since the model copies it.
        """
        results = self._run(
            prompts,
            beam_size=1,
            max_decoding_length=_OPTION_TOKENS,
            return_logits_vocab=True,
            return_end_token=True,
        )
        scores = []
        for result, choices in zip(results, options, strict=True):
            steps = log_softmax([_on_cpu(logits) for logits in result.logits[0]], axis=-1)
            answer = [self._tokenizer.token_to_id(token) for token in result.hypotheses[0]]
            scores.append(
                [_follow(self._tokenizer.encode(choice).ids, answer, steps) for choice in choices]
            )
        return scores

    def _run(self, prompts: Sequence[str], **settings: Any) -> list[Any]:
        sources = [self._tokenizer.encode(prompt).tokens for prompt in prompts]
        size = min(_PROMPTS_A_BATCH, -(-len(sources) // self._copies))
        return self._model.translate_batch(sources, max_batch_size=size, **settings)


def _on_cpu(logits: Any) -> np.ndarray:
    return np.array(logits.to_device(ctranslate2.Device.cpu)).ravel()


def _follow(option: list[int], answer: list[int | None], steps: np.ndarray) -> float:
    total = 0.0
    for wanted, given, log_probabilities in zip(option, answer, steps, strict=False):
        total += float(log_probabilities[wanted])
        if wanted != given:
            break
    return total
