"""The cheap half of /classify: how well each option fits a message, without FlanT5."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from intentry.data.labels import spoken
from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.detection.encoder import Encoder
from intentry.detection.tokens import MAX_CHARACTERS
from intentry.errors import InputError
from intentry.vectors import Floats, unit

_NAME_CHARACTERS = 200
_EXAMPLE_WEIGHT = 0.7  # in an option's centre, where its name has 1


class Options:
    """A request's options and examples, embedded once for all of its messages."""

    def __init__(
        self, labels: Sequence[str], examples: Sequence[Example], encoder: Encoder
    ) -> None:
        self.labels = list(dict.fromkeys(labels))
        _check(self.labels, examples)
        self.names = [spoken(label.strip()[:_NAME_CHARACTERS]) for label in self.labels]
        texts: dict[str | None, list[str]] = {label: [] for label in self.labels}
        for example in examples:
            if example.intent is not None:
                texts[example.intent].append(mask(example.text)[:MAX_CHARACTERS])
        self._texts = list(texts.values())
        self._examples = [encoder.embed(own) for own in self._texts]
        sums = np.stack([embeddings.sum(0) for embeddings in self._examples])
        self._centres = unit(encoder.embed(self.names) + _EXAMPLE_WEIGHT * sums)
        self._pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
        self._spellings = self._pieces.fit_transform(self.names).T

    def meaning(self, embeddings: Floats) -> Floats:
        """(messages, options): cosine to the centre of the option's name and examples."""
        return embeddings @ self._centres.T

    def spelling(self, texts: Sequence[str]) -> Floats:
        """(messages, options): letters shared with the name, for jargon that the encoder blurs."""
        return (self._pieces.transform(texts) @ self._spellings).toarray()

    def demonstration(self, option: int, embedding: Floats) -> Example | None:
        """The option's example that is most like the message."""
        if not self._texts[option]:
            return None
        nearest = int(np.argmax(self._examples[option] @ embedding))
        return Example(self._texts[option][nearest], self.names[option])


def _check(labels: list[str], examples: Sequence[Example]) -> None:
    if not labels:
        raise InputError("Expected at least one option to choose from, but got none.")
    if not all(label.strip() for label in labels):
        raise InputError("An option is blank. Give each option a name.")
    known = {None, *labels}
    for example in examples:
        if example.intent not in known:
            raise InputError(
                f"An example has the intent {example.intent!r}, which is not one of the options. "
                "Add it to the options, or leave the example out."
            )
