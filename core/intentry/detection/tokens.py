"""Tokenising, the same for training and serving."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from tokenizers import Encoding, Tokenizer

MAX_TOKENS = 128
MAX_CHARACTERS = 2000  # cut before tokenising, so that a huge text costs no more than a long one
_THREADS_PAY_FROM = 256  # texts
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_COMMON_SHARE = 0.6
_loaded: WeakValueDictionary[bytes, Vocabulary] = WeakValueDictionary()


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer = tokenizer
        self._unknown = {tokenizer.token_to_id(token) for token in _UNKNOWN_TOKENS}

    @classmethod
    def load(cls, path: Path) -> Vocabulary:
        """A process holds one for all files that are the same."""
        content = path.read_bytes()
        digest = hashlib.sha256(content).digest()
        vocabulary = _loaded[digest] = _loaded.get(digest) or cls(Tokenizer.from_buffer(content))
        return vocabulary

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        cut = [text[:MAX_CHARACTERS] for text in texts]
        if len(cut) < _THREADS_PAY_FROM:
            return [self.tokenizer.encode(text) for text in cut]
        return self.tokenizer.encode_batch_fast(cut)

    def is_common(self, word: str) -> bool:
        """Whether the word is one token, and an early one: vocabularies are in order of use."""
        ids = self.tokenizer.encode(word, add_special_tokens=False).ids
        return len(ids) == 1 and ids[0] < _COMMON_SHARE * self.tokenizer.get_vocab_size(False)

    def can_read(self, ids: list[int]) -> bool:
        """False when most of the text is outside the vocabulary."""
        words = ids[1:-1]
        return sum(token in self._unknown for token in words) * 2 < len(words)
