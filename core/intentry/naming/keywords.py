"""Names made of a cluster's own words, for when FlanT5 has nothing better."""

from collections import Counter
from collections.abc import Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from intentry.naming.style import words_in

_GREETINGS_AND_CONTRACTIONS = "hi hello hey ok okay im ive id did does just"
STOP_WORDS = ENGLISH_STOP_WORDS | set(_GREETINGS_AND_CONTRACTIONS.split())
_NEGATIONS = {"not", "no", "cant", "cannot", "never"}  # without them a name says the opposite
_SKIPPED = STOP_WORDS - _NEGATIONS
_LONGEST_WORD = 24  # characters; a script without spaces makes one word of a sentence


def keyword_names(texts: Sequence[str]) -> list[list[str]]:
    """The words that most messages have, three at a time and then more or fewer; best first."""
    messages = [[word[:_LONGEST_WORD] for word in words_in(text)] for text in texts]
    counts = Counter(word for words in messages for word in dict.fromkeys(words))
    common = [word for word, _ in counts.most_common()]
    keywords = [word for word in common if word not in _SKIPPED] or common
    as_written = list(counts)
    names = [sorted(keywords[:size], key=as_written.index) for size in (3, 2, 4)]
    return [list(name) for name in dict.fromkeys(map(tuple, names)) if name]


def has_content(texts: Sequence[str]) -> bool:
    return any(
        word not in STOP_WORDS and not word.isdigit() for text in texts for word in words_in(text)
    )
