"""Names made of a cluster's own words, for when FlanT5 has nothing better."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from intentry.data.scripts import WITHOUT_SPACES
from intentry.detection.features import Embed
from intentry.naming.style import words_in
from intentry.vectors import Floats

_GREETINGS_AND_CONTRACTIONS = "hi hello hey ok okay im ive id did does just"
STOP_WORDS = ENGLISH_STOP_WORDS | set(_GREETINGS_AND_CONTRACTIONS.split())
_NEGATIONS = {"not", "no", "cant", "cannot", "never"}  # without them a name says the opposite
_SKIPPED = STOP_WORDS - _NEGATIONS
_LONGEST_WORD, _LONGEST_TERM = 24, 6  # letters
_MOST_TERMS, _MOST_WORDS = 150, 4
_WITHOUT_SPACES = re.compile(f"[{WITHOUT_SPACES}]")


def keyword_names(texts: Sequence[str]) -> list[list[str]]:
    """The words that most messages have, three at a time and then more or fewer; best first."""
    messages = [[word[:_LONGEST_WORD] for word in words_in(text)] for text in texts]
    counts = Counter(word for words in messages for word in dict.fromkeys(words))
    common = [word for word, _ in counts.most_common()]
    keywords = [word for word in common if word not in _SKIPPED] or common
    return _names(keywords, list(counts), (3, 2, 4))


def telling_names(texts: Sequence[str], centre: Floats, embed: Embed) -> list[list[str]]:
    """For other scripts. No list has their stop words, so the encoder judges what a word says."""
    counts = Counter(term for text in texts for term in dict.fromkeys(_terms(text)))
    least = min(2, max(counts.values(), default=0))
    terms = [term for term, count in counts.most_common(_MOST_TERMS) if count >= least]
    fits = (embed(terms) @ centre).tolist()
    worth = {term: fit * counts[term] ** 0.25 for term, fit in zip(terms, fits, strict=True)}
    keywords: list[str] = []
    for term in sorted(terms, key=lambda term: -worth[term]):
        if len(keywords) < _MOST_WORDS and not any(_overlap(term, one) for one in keywords):
            keywords.append(term)
    return _names(keywords, list(counts), (2, 3, 1, 4))


def _terms(text: str) -> Iterator[str]:
    """Its words. In a script without spaces, all that may be one."""
    for word in words_in(text):
        if not _WITHOUT_SPACES.search(word):
            yield word[:_LONGEST_WORD]
            continue
        starts = [at for at, sign in enumerate(word) if unicodedata.category(sign)[0] != "M"]
        cuts = [*starts, len(word)]
        for first, start in enumerate(starts):
            yield from (word[start:end] for end in cuts[first + 2 : first + 1 + _LONGEST_TERM])


def _overlap(term: str, other: str) -> bool:
    """Two forms of one word, or two cuts of one phrase."""
    shared = SequenceMatcher(None, term, other).find_longest_match().size
    return shared >= (
        1 if _WITHOUT_SPACES.search(term) and len(term) < 4 else min(len(term), len(other), 4)
    )


def _names(keywords: list[str], as_written: list[str], sizes: Sequence[int]) -> list[list[str]]:
    names = [sorted(keywords[:size], key=as_written.index) for size in sizes]
    return [list(name) for name in dict.fromkeys(map(tuple, names)) if name]


def has_content(texts: Sequence[str]) -> bool:
    return any(
        word not in STOP_WORDS and not word.isdigit() for text in texts for word in words_in(text)
    )
