"""An encoder that runs each text once, for work that reads the same texts with several heads."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache

import numpy as np

from intentry.detection.encoder import Encoded, Encoder
from intentry.progress import Progress, silent

_MOST_TEXTS = 10_000  # about 20 MB; one call may bring more
_PARTS = [part.name for part in fields(Encoded)]


class RememberingEncoder(Encoder):
    def __init__(self, encoder: Encoder) -> None:
        vars(self).update(vars(encoder))
        self._known: dict[str, tuple[np.ndarray, ...]] = {}

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        if not len(texts):
            return super().encode(texts)
        if len(self._known) > _MOST_TEXTS:
            self._known = {}
        known = self._known  # another thread may start a new one
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        encoded = super().encode(missing, progress)
        rows = zip(*(getattr(encoded, name) for name in _PARTS), strict=True)
        known.update(zip(missing, rows, strict=True))
        return Encoded(*map(np.array, zip(*(known[text] for text in texts), strict=True)))


@lru_cache(maxsize=1)
def remembering(encoder: Encoder) -> Encoder:
    """The same one as last time, for work that comes again with much the same texts."""
    return RememberingEncoder(encoder)
