"""What the verdict compares: a message's meaning and its spelling, as one short vector.

Spelling tells apart words that the encoder takes for the same, and a word that no example has
makes a message less like all of them. It is a count sketch of the words' character n-grams.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from intentry.detection.tokens import MAX_CHARACTERS
from intentry.vectors import Floats

Embed = Callable[[Sequence[str]], Floats]

SPELLING_DIMENSIONS = 256
_SPELLING_SHARE = 0.3  # of a similarity
_GRAM_LENGTHS = range(2, 6)
_LONGEST_WORD = 40  # characters; text without spaces is cut into such words
_MARKS = (
    "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17d3"  # and letters
)
_HAN = "\u3400-\u9fff"  # each sign is a word, or half of one
_WORD = re.compile(
    rf"[{_HAN}]|(?:[^\W{_HAN}]|[{_MARKS}]){{1,{_LONGEST_WORD}}}|[^\w\s.,!?，。！？、]"
)
_PLAIN = str.maketrans("123456789", "0" * 9, "'’")
# Features are whole numbers, whose products are exact: no answer depends on its batch.
UNIT = 256
MEANING_LENGTH = UNIT * (1 - _SPELLING_SHARE) ** 0.5
LARGEST = 63  # on CPUs without VNNI, products with eight-bit numbers can overflow


def features(embeddings: Floats, texts: Sequence[str]) -> Floats:
    """(n, d + SPELLING_DIMENSIONS) whole numbers, up to LARGEST."""
    size = embeddings.shape[1]
    out = np.empty((len(texts), size + SPELLING_DIMENSIONS), np.float32)
    out[:, :size] = embeddings * MEANING_LENGTH
    for row, text in enumerate(texts):
        words = _WORD.findall(text[:MAX_CHARACTERS].casefold().translate(_PLAIN))
        slots = np.frombuffer(b"".join(map(_slots, words)), np.uint16)
        counts = np.bincount(slots, minlength=2 * SPELLING_DIMENSIONS)
        sketch = counts[:SPELLING_DIMENSIONS] - counts[SPELLING_DIMENSIONS:]
        out[row, size:] = sketch * (
            UNIT * (_SPELLING_SHARE / (int(sketch.dot(sketch)) or 1)) ** 0.5
        )
    np.rint(out, out=out)
    return np.maximum(np.minimum(out, LARGEST, out=out), -LARGEST, out=out)


def likeness(rows: Floats, others: Floats) -> Floats:
    """The kernel, (rows, others): a squared cosine, so that only what is near has a say."""
    products = rows @ others.T
    products *= 1 / UNIT**2
    return np.square(products, out=products)


@lru_cache(maxsize=50_000)
def _slots(word: str) -> bytes:
    """Where each n-gram counts: up in the first half of the slots, and down in the second."""
    padded = f" {word} "
    grams = (padded[at : at + n] for n in _GRAM_LENGTHS for at in range(len(padded) - n + 1))
    hashes = [zlib.crc32(gram.encode(errors="replace")) >> 8 for gram in grams]
    return (np.array(hashes) % (2 * SPELLING_DIMENSIONS)).astype(np.uint16).tobytes()
