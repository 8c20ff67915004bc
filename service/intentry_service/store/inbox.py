"""Which live messages still wait for a label, and what was settled about the others."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import Any

import sqlalchemy as sa

from intentry.catalogue.items import Change
from intentry.catalogue.sameness import masked_key
from intentry.data.records import OUT_OF_SCOPE
from intentry.live.inbox import Message, Why, wording
from intentry.live.quality import DrawnAnswer
from intentry_service.store.browsing import StoredCatalogue
from intentry_service.store.catalogue import digest
from intentry_service.store.tables import changes, messages, settled_messages, utterances
from intentry_service.store.traffic import MessageSource, with_ids

_RECENT: dict[MessageSource, int] = {"captured": 10_000, "log": 10_000, "feedback": 2000}
_MOST_DRAWN = 1000  # most of them may be texts that have a label already
_REPEAT, _COPY = "repeat", "copy"  # beside an item's own reasons


class StoredInbox:
    """It reads as it goes, so make one for each transaction."""

    def __init__(self, catalogue: StoredCatalogue) -> None:
        self._catalogue = catalogue
        self._records = catalogue.records
        self._key = cache(masked_key)
        self._wording = cache(lambda text: digest(wording(text)))

    def recent(self) -> list[sa.Row]:
        query = self._records.select(messages).order_by(messages.c.id.desc())
        parts = (query.where(messages.c.source == one).limit(n) for one, n in _RECENT.items())
        return [row for part in parts for row in self._rows(part)]

    def drawn(self, below: float = 2) -> Sequence[sa.Row]:
        """Of all kept messages that have yet to be drawn, those whose turn comes first."""
        taken = self._settled(settled_messages.c.message).where(settled_messages.c.chance > 0)
        query = self._records.select(messages).where(
            messages.c.source != "feedback", messages.c.draw < below, messages.c.id.not_in(taken)
        )
        return self._rows(query.order_by(messages.c.draw).limit(_MOST_DRAWN))

    def with_ids(self, ids: Collection[int]) -> dict[int, sa.Row]:
        query = self._records.select(messages).where(with_ids(ids))
        return {row.id: row for row in self._rows(query)}

    def waiting(self, rows: Sequence[sa.Row]) -> list[Message]:
        """A text that has been settled waits again if feedback has since disputed its label."""
        labels = self._labels(rows)

        def waits(row: sa.Row) -> bool:
            label, change = labels.get(self._key(row.text), (None, 0))
            change = max(change, self._by_wording.get(self._wording(row.text), (0,))[0])
            if not change:
                return True
            is_new = row.feedback == "wrong" and row.revision >= change
            return is_new and (label is None or label != self._suggestion(row))

        return [self._message(row) for row in rows if waits(row)]

    def count_settled(self) -> int:
        """Items, not messages."""
        query = self._settled(sa.func.count())
        return self._rows(query.where(settled_messages.c.why.not_in([_REPEAT, _COPY])))[0][0]

    def repeats_before(self, drawn: sa.Row) -> list[sa.Row]:
        """The messages that the inbox passed over for this one, since their texts had labels.

        They were drawn just as it was, and without them the sample would lack all common messages.
        """
        earlier = self.drawn(below=drawn.draw)
        last_waiting = max((one.draw for one in self.waiting(earlier)), default=0)
        return [row for row in earlier if row.draw > last_waiting]

    def settle(
        self,
        change: Change,
        why: Why,
        message: sa.Row,
        copies: Iterable[sa.Row],
        repeats: Sequence[sa.Row],
        *,
        labelled: bool,
    ) -> None:
        """`message` became an example in that change, unless it was only dismissed."""
        own = digest(self._key(message.text)) if labelled else None
        chance = message.draw if why == "random" else None
        labels = self._labels(repeats)

        def example_of(row: sa.Row) -> int | None:
            if self._key(row.text) in labels:
                return digest(self._key(row.text))
            return self._by_wording.get(self._wording(row.text), (0, None))[1]

        def settled(row: sa.Row, why: str, example: int | None, chance: float | None) -> dict:
            answer = {"time": row.time, "intent": row.intent, "entry": row.entry}
            fields = {"wording": self._wording(row.text), "labelled": example, "chance": chance}
            return {"message": row.id, "change": change.id, "why": why, **answer, **fields}

        rows = {row.id: settled(row, _COPY, own, None) for row in copies}
        rows |= {row.id: settled(row, _REPEAT, example_of(row), chance) for row in repeats}
        rows[message.id] = settled(message, why, own, chance)
        if chance:  # every kept message with a lower draw has now had its turn
            oldest = self._records.select(messages, sa.func.min(messages.c.id)).scalar_subquery()
            table = settled_messages.c
            self._records.update(
                settled_messages, table.chance < chance, table.message >= oldest, chance=chance
            )
        self._records.insert(settled_messages, rows.values())

    def drawn_answers(self) -> list[DrawnAnswer]:
        """Under today's names and labels."""
        table, catalogue = settled_messages.c, self._catalogue
        query = self._settled(table.message, table.time, table.entry, table.intent, table.chance)
        examples = (utterances.c.bot == table.bot) & (utterances.c.digest == table.labelled)
        query = query.add_columns(utterances.c.entry.label("label")).join(utterances, examples)
        answers = {}
        for row in self._rows(query.where(table.chance > 0, utterances.c.role == "example")):
            label = catalogue.holder(row.label).name if row.label else None
            answers[row.message] = DrawnAnswer(row.time, self.name_today(row), label, row.chance)
        return list(answers.values())

    def live_digests(self) -> set[int]:
        """Of the examples that can calibrate a model. Feedback chooses its messages by outcome."""
        query = self._settled(settled_messages.c.labelled)
        reasons = ["uncertain", "unanswered", "random"]
        return {row[0] for row in self._rows(query.where(settled_messages.c.why.in_(reasons)))}

    def name_today(self, row: sa.Row) -> str | None:
        """Of a row's intent."""
        entry = row.entry and self._catalogue.standing_for(row.entry, row.intent)
        return entry.name if entry else row.intent

    def _suggestion(self, row: sa.Row) -> str | None:
        name = self.name_today(row) if row.feedback else None
        return name if name == OUT_OF_SCOPE or name in self._catalogue.intents else None

    def _message(self, row: sa.Row) -> Message:
        answer = row.intent is not None or bool(row.feedback), row.score
        feedback = row.feedback, self._suggestion(row)
        return Message(row.id, row.time, row.text, *answer, row.draw, *feedback, row.run)

    def _labels(self, rows: Iterable[sa.Row]) -> dict[str, tuple[str, int]]:
        """By key: the label, and the change that gave it."""
        found = self._records.with_keys({self._key(row.text) for row in rows})
        return {
            one.key: (name, one.change) for one in found if (name := self._catalogue.label(one))
        }

    @cached_property
    def _by_wording(self) -> dict[int, tuple[int, int | None]]:
        """The latest change that settled each wording, and the example that it made."""
        table = settled_messages.c
        query = self._settled(table.wording, table.change, table.labelled)
        rows = self._rows(query.where(table.why != _REPEAT).order_by(table.change))
        return {row.wording: (row.change, row.labelled) for row in rows}

    def _settled(self, *what: Any) -> sa.Select:
        """By changes that stand."""
        table = settled_messages.c
        own = (changes.c.bot == table.bot) & (changes.c.id == table.change)
        query = self._records.select(settled_messages, *what).join(changes, own)
        return query.where(changes.c.undone_by.is_(None))

    def _rows(self, query: sa.Select) -> Sequence[sa.Row]:
        return self._records.connection.execute(query).all()
