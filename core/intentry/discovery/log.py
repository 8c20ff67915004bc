"""Discovery's first stage: a log, masked, with each distinct message held once."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from hashlib import blake2b
from typing import IO

import numpy as np

from intentry.data.records import LogRecord
from intentry.data.redaction import mask
from intentry.detection.tokens import MAX_CHARACTERS
from intentry.discovery.fillers import distinct_requests
from intentry.errors import LimitError
from intentry.progress import Progress, silent
from intentry.vectors import Ints

MAX_ROWS = 50_000_000
MAX_DISTINCT = 5_000_000
_ROWS_BETWEEN_REPORTS = 10_000

ROW = np.dtype(
    [
        ("message", np.int32),  # place in `Log.texts`
        ("conversation", np.int64),  # a hash of the id; 0 when there is none
        ("time", np.float64),  # Unix seconds; NaN when there is none
        ("bot_intent", np.int32),  # place in `Log.bot_intents`; -1 when there is none
        ("bot_confidence", np.float32),  # NaN when there is none
        ("thumbs_down", np.bool_),
    ]
)


@dataclass(frozen=True)
class Log:
    """Holds no raw text and no conversation id, so it may be stored."""

    texts: list[str]  # the distinct messages, in order of first appearance
    rows: np.ndarray  # of `ROW`, one for each record, in order
    bot_intents: list[str]  # what the logged bot predicted
    requests: list[str]  # what is embedded: messages that differ only in their framing share one
    request_of: Ints  # for each of `texts`, a place in `requests`

    @cached_property
    def counts(self) -> Ints:
        """How many rows each of `texts` has."""
        return np.bincount(self.rows["message"], minlength=len(self.texts))

    def save(self, file: IO[bytes]) -> None:
        words = json.dumps([self.texts, self.bot_intents, self.requests]).encode()
        np.savez(
            file, rows=self.rows, request_of=self.request_of, words=np.frombuffer(words, np.uint8)
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> Log:
        with np.load(file, allow_pickle=False) as arrays:
            texts, bot_intents, *rest = json.loads(arrays["words"].tobytes())
            if not rest:  # of a job that 0.1.0 began, whose shards have every message
                return cls(texts, arrays["rows"], bot_intents, texts, np.arange(len(texts)))
            return cls(texts, arrays["rows"], bot_intents, rest[0], arrays["request_of"])


def collect(records: Iterable[LogRecord], progress: Progress = silent) -> Log:
    """Mask and de-duplicate a stream of records."""
    messages: dict[str, int] = {}
    bot_intents: dict[str, int] = {}

    def rows() -> Iterable[tuple]:
        for number, record in enumerate(records, 1):
            message = messages.setdefault(_stored_text(record.text), len(messages))
            _check_size(number, len(messages))
            if number % _ROWS_BETWEEN_REPORTS == 0:
                progress("Reading", number, number)
            predicted = record.predicted_intent
            yield (
                message,
                _hashed(record.conversation_id),
                _seconds(record.timestamp),
                bot_intents.setdefault(predicted, len(bot_intents)) if predicted else -1,
                math.nan if record.confidence is None else record.confidence,
                record.thumbs_up is False,
            )

    table = np.fromiter(rows(), ROW)
    texts = list(messages)
    return Log(texts, table, list(bot_intents), *distinct_requests(texts))


def _stored_text(text: str) -> str:
    # Masked before it is cut: half of a card number would no longer look like one.
    masked = mask(text)
    return masked if len(masked) <= MAX_CHARACTERS else masked[:MAX_CHARACTERS] + "…"


def _check_size(rows: int, distinct: int) -> None:
    if rows > MAX_ROWS or distinct > MAX_DISTINCT:
        raise LimitError(
            f"A log may have {MAX_ROWS:,} rows and {MAX_DISTINCT:,} distinct messages, and this "
            "one has more. Split it by date, or take a sample."
        )


def _hashed(conversation_id: str | None) -> int:
    if not conversation_id:
        return 0
    digest = blake2b(conversation_id.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _seconds(timestamp: str | None) -> float:
    """Reads Unix seconds and ISO 8601. Times are only shown, so any other form is left out."""
    if not timestamp:
        return math.nan
    try:
        if timestamp.replace(".", "", 1).isdecimal() and len(timestamp) > len("YYYYMMDD"):
            moment = datetime.fromtimestamp(float(timestamp), UTC)
        else:
            moment = datetime.fromisoformat(timestamp)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except ValueError, OverflowError, OSError:
        return math.nan
