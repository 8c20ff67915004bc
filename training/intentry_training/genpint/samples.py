"""Draws prompts and their answers from tasks (Zhang et al. 2024, sections 3.1 and 3.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from intentry.data.records import Example
from intentry.detection.encoder import Encoder
from intentry.naming.prompts import choice_prompt, naming_prompt
from intentry_training.genpint.settings import TuneSettings
from intentry_training.genpint.tasks import Intent, Task

_NAMING_SHARE = 0.5
_MESSAGES_IN_A_SET = (1, 2, 3, 3, 4, 5)
_PARAPHRASES = 60  # a multiple of each instruction's number of wordings
_TRIES_FOR_A_HARD_QUERY = 3


@dataclass(frozen=True)
class TuningSample:
    prompt: str
    answer: str


def draw_samples(
    tasks: Sequence[Task], encoder: Encoder, settings: TuneSettings
) -> list[TuningSample]:
    random = Random(settings.seed)
    questions = _Questions(tasks, encoder, settings, random)
    intents = [intent for task in tasks for intent in task]
    random.shuffle(intents)
    naming = int(settings.samples * _NAMING_SHARE)
    return [_naming(intents[turn % len(intents)], random) for turn in range(naming)] + [
        questions.draw() for _ in range(settings.samples - naming)
    ]


def _naming(intent: Intent, random: Random) -> TuningSample:
    size = min(random.choice(_MESSAGES_IN_A_SET), len(intent.texts))
    texts = random.sample(intent.texts, size)
    return TuningSample(naming_prompt(texts, random.randrange(_PARAPHRASES)), intent.name)


class _Questions:
    """Questions like those that serving asks: close options, on a query that leaves doubt."""

    def __init__(
        self, tasks: Sequence[Task], encoder: Encoder, settings: TuneSettings, random: Random
    ) -> None:
        self._settings, self._random = settings, random
        self._embed = cache(lambda text: encoder.embed([text])[0])
        self._intents = [(task, intent) for task in tasks for intent in task]
        self._weights = [math.log1p(len(intent.texts)) for _, intent in self._intents]

    def draw(self) -> TuningSample:
        tries = self._random.choices(self._intents, self._weights, k=_TRIES_FOR_A_HARD_QUERY)
        return min((self._question(*pair) for pair in tries), key=lambda pair: pair[0])[1]

    def _question(self, task: Task, intent: Intent) -> tuple[float, TuningSample]:
        """The encoder's lead for the right answer, and the question."""
        random = self._random
        terse = random.random() < 0.5
        by_option = {other.label if terse else other.name: other for other in task}
        answer, query = intent.label if terse else intent.name, random.choice(intent.texts)
        fit = {option: float(self._embed(option) @ self._embed(query)) for option in by_option}
        rivals = sorted((o for o in fit if o != answer), key=fit.__getitem__, reverse=True)
        options = [answer, *rivals[: random.randrange(1, self._settings.options)]]
        demonstrations = []
        if random.random() < 0.5:
            shown = sorted(options, key=fit.__getitem__, reverse=True)
            for option in shown[: self._settings.demonstrations]:
                if others := [text for text in by_option[option].texts if text != query]:
                    demonstrations.append(Example(random.choice(others), option))
        random.shuffle(options)
        random.shuffle(demonstrations)
        prompt = choice_prompt(query, options, demonstrations, random.randrange(_PARAPHRASES))
        return fit[answer] - max(map(fit.__getitem__, rivals), default=0), TuningSample(
            prompt, answer
        )
