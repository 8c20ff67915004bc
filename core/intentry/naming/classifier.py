"""Any-way any-shot detection with no training.

The encoder shortlists options and picks demonstrations; where it is in doubt, FlanT5 is asked,
and the two opinions are blended.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.detection.results import Ranked
from intentry.detection.tokens import MAX_CHARACTERS
from intentry.naming.namer import Namer
from intentry.naming.options import Options
from intentry.naming.prompts import choice_prompt
from intentry.progress import Progress, silent
from intentry.vectors import Floats, softmax

_CHUNK = 32  # messages between two progress reports


@dataclass(frozen=True)
class Blend:
    """The defaults were chosen on the benchmark's dev splits."""

    spelling: float = 0.25  # weight of shared letters beside the encoder's cosine
    scale: float = 20.0  # turns that fit into logits
    sure_lead: float = 0.2  # an option that leads the next by this much fit is taken at once
    shortlist: int = 5
    demonstrations: int = 4
    encoder_weight: float = 0.375  # of each model's log-probabilities, when both are asked
    generator_weight: float = 0.5


DEFAULT_BLEND = Blend()


class Classifier:
    def __init__(self, namer: Namer, blend: Blend = DEFAULT_BLEND) -> None:
        """Shares the namer's models. If it has no FlanT5, the encoder answers alone."""
        self._encoder, self._generator = namer.general_encoder, namer.generator
        self._blend = blend

    def classify(
        self,
        texts: Sequence[str],
        options: Sequence[str],
        examples: Sequence[Example] = (),
        progress: Progress = silent,
    ) -> list[Ranked]:
        """For each text, the likeliest of `options`. Out-of-scope examples are not used."""
        choices = Options(options, examples, self._encoder)
        answers: list[Ranked] = []
        for start in range(0, len(texts), _CHUNK):
            chunk = [mask(text)[:MAX_CHARACTERS] for text in texts[start : start + _CHUNK]]
            for row in self._probabilities(chunk, choices):
                answers.append(Ranked(choices.labels[row.argmax()], float(row.max())))
            progress("Classifying", len(answers), len(texts))
        return answers

    def _probabilities(self, texts: list[str], options: Options) -> Floats:
        blend, embeddings = self._blend, self._encoder.embed(texts)
        fit = options.meaning(embeddings) + blend.spelling * options.spelling(texts)
        probabilities = softmax(blend.scale * fit)
        if self._generator is None or len(options.labels) == 1:
            return probabilities
        shortlists = np.argsort(-fit, kind="stable")[:, : blend.shortlist]
        doubtful = [
            row
            for row, (first, second, *_) in enumerate(shortlists)
            if fit[row, first] - fit[row, second] < blend.sure_lead
            and self._generator.can_read(texts[row])
        ]
        opinions = self._generator.score(
            [self._prompt(texts[r], embeddings[r], list(shortlists[r]), options) for r in doubtful],
            [[options.names[option] for option in shortlists[row]] for row in doubtful],
        )
        for row, opinion in zip(doubtful, opinions, strict=True):
            listed = shortlists[row]
            logits = blend.encoder_weight * blend.scale * fit[row, listed]
            logits += blend.generator_weight * np.array(opinion)
            share = probabilities[row, listed].sum()  # the answer may be off the shortlist
            probabilities[row] = 0
            probabilities[row, listed] = share * softmax(logits)
        return probabilities

    def _prompt(self, text: str, embedding: Floats, shortlist: list[int], options: Options) -> str:
        names = [options.names[option] for option in shortlist]
        nearest = (options.demonstration(option, embedding) for option in shortlist)
        demonstrations = [shown for shown in nearest if shown][: self._blend.demonstrations]
        # Shuffled as in tuning, and seeded so that a message always gets the same answer.
        random = Random(text)
        random.shuffle(names)
        random.shuffle(demonstrations)
        return choice_prompt(text, names, demonstrations)
