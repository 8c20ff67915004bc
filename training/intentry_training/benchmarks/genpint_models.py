"""The models that the Gen-PINT benchmarks compare, with FlanT5's answers kept on disk."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from intentry.naming.generator import Generator, Proposal
from intentry.naming.namer import Namer
from intentry.progress import Progress
from intentry_training.export.frozen import frozen_encoder
from intentry_training.genpint import models
from intentry_training.genpint.convert import prepare_namer
from intentry_training.settings import PUBLISHED_ENCODER


class RecordedGenerator(Generator):
    """Answers each question once, so that a stopped benchmark goes on where it was."""

    def __init__(self, model: Path, results: Path) -> None:
        super().__init__(model)
        results.mkdir(parents=True, exist_ok=True)
        self._file = results / f"{model.name}.jsonl"
        self._file.touch()
        self._answers = dict(map(json.loads, self._file.read_bytes().splitlines()))

    def propose(self, prompts: Sequence[str], beams: int) -> list[list[Proposal]]:
        def ask(rows: list[int]) -> list[Any]:
            answers = Generator.propose(self, [prompts[row] for row in rows], beams)
            return [[vars(proposal) for proposal in answer] for answer in answers]

        recorded = self._recall([f"{beams} {prompt}" for prompt in prompts], ask)
        return [[Proposal(**fields) for fields in answer] for answer in recorded]

    def score(self, prompts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[float]]:
        return self._recall(
            [f"{list(choices)} {prompt}" for prompt, choices in zip(prompts, options, strict=True)],
            lambda rows: Generator.score(
                self, [prompts[row] for row in rows], [options[row] for row in rows]
            ),
        )

    def _recall(self, keys: list[str], ask: Callable[[list[int]], list[Any]]) -> list[Any]:
        if new := [row for row, key in enumerate(keys) if key not in self._answers]:
            answers = dict(zip([keys[row] for row in new], ask(new), strict=True))
            with self._file.open("a", encoding="utf-8") as file:
                file.write("".join(json.dumps(pair) + "\n" for pair in answers.items()))
            self._answers |= answers
        return [self._answers[key] for key in keys]


def recorded_namer(name: str, results: Path, progress: Progress) -> Namer:
    """FlanT5 beside the default encoder as published, which has seen none of the labels."""
    namer = Namer(None, frozen_encoder(PUBLISHED_ENCODER))
    namer.generator = RecordedGenerator(prepare_namer(name, progress), results / "flan-t5")
    return namer


def untuned(name: str) -> str:
    return models.find(name).base
