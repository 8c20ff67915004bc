"""Finds the columns of a log that tell who wrote each row."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

from intentry.data import columns
from intentry.data.cells import clean
from intentry.data.sides import Side, are_directions, side_of, sides_of_exchange
from intentry.data.tables.table import Table

Row = tuple[int, Sequence[Any]]

_TRUTH = dict.fromkeys(("true", "1", "yes", "y", "t"), True)
_TRUTH |= dict.fromkeys(("false", "0", "no", "n", "f"), False)
_ADDRESSEE = re.compile(r"recipient|receiver|assign|target|^to(?:$|role|type|id|name|user)")
_COLUMNS_SEARCHED = 100
_BLANK = "(blank)"  # the sender of a row with no agent's name


class SenderColumns:
    """What a table's first rows show of who writes."""

    def __init__(
        self, table: Table, head: list[Row], conversation: int | None, chosen: Collection[str]
    ) -> None:
        self._table, self._head = table, head
        self._conversation = conversation if self._values(conversation) else None
        self._flags = [
            (at, side == "customer")
            for at, side in enumerate(map(columns.side_if_true, table.columns))
            if side and set(map(str.casefold, self._values(at))) <= _TRUTH.keys()
        ]
        self._column, self._blank = self._best_column(set(chosen)), ""
        if self._column is None and not self._flags:
            self._column, self._blank = self._column_of_staff(), _BLANK
        self.has_flags = bool(self._flags)
        self.found = self.has_flags or self._column is not None
        self.senders = Counter(filter(None, (self.sender(cells) for _, cells in head)))
        self._exchange = sides_of_exchange(self.senders)
        sides = set(map(self.side_of, self.senders))
        name = "" if self._column is None else table.columns[self._column]
        # A column of accounts may hold only the bot's users, one of whom is called "guest".
        self._holds_either_side = not (self._flags or columns.matching([name], columns.ACCOUNT))
        self._names_staff = "staff" in sides
        self.names_customers = "customer" in sides and (
            self._holds_either_side or self._names_staff
        )

    def sender(self, cells: Sequence[Any]) -> str:
        return "" if self._column is None else clean(cells[self._column]) or self._blank

    def side_of(self, sender: str) -> Side | None:
        return self._exchange.get(sender) or side_of(sender)

    def flagged_as_staff(self, cells: Sequence[Any]) -> bool:
        return any(
            _TRUTH.get((clean(cells[at]) or "").casefold(), means_customer) != means_customer
            for at, means_customer in self._flags
        )

    def are_unclear(self, senders: Collection[str]) -> bool:
        """Whether these senders could be of both sides, with nothing to say which is which."""
        if any(means_customer for _, means_customer in self._flags):
            return False
        if self.names_customers:
            return _are_rivals(senders)
        unknown = {sender for sender in senders if side_of(sender) in (None, "customer")}
        if len(unknown) < 2:
            return False
        if are_directions(unknown):
            return True
        if self._conversation is not None:
            return self._talk_to_each_other(unknown, self._conversation)
        return self._holds_either_side and not (self._names_staff or self._all_predicted(unknown))

    def _values(self, column: int | None) -> Counter[str]:
        cells = () if column is None else (clean(cells[column]) for _, cells in self._head)
        return Counter(filter(None, cells))

    def _best_column(self, chosen: set[str]) -> int | None:
        """The column with a chosen name, else one that tells sides, else one of parties."""
        names = self._table.columns
        taken = {self._table.text, self._conversation, *(at for at, _ in self._flags)}
        taken |= {
            at
            for rank in columns.INTENT + columns.PREDICTION
            for at in columns.matching(names, [rank])
        }
        named = [
            at
            for rank in columns.ROLE + columns.PARTY + columns.ACCOUNT
            for at in columns.matching(names, [rank])
            if at not in taken
        ]
        unnamed = [
            at
            for at, name in enumerate(names[:_COLUMNS_SEARCHED])
            if at not in (*taken, *named) and not _ADDRESSEE.search(columns.plain(name))
        ]
        values = {at: self._values(at) for at in (*named, *unnamed)}
        sides = {at: Counter(map(side_of, found.elements())) for at, found in values.items()}
        parties = [at for at in named if columns.plain(names[at]) != "event"]
        about_sender = [at for at in unnamed if columns.is_about_sender(names[at])]
        return next(
            chain(
                (at for at in values if chosen & set(map(str.casefold, values[at]))),
                (at for at in named if sides[at]["customer"] and not _are_rivals(values[at])),
                (at for at in unnamed if _is_two_sided(sides[at])),
                (at for at in named if sides[at]["customer"]),
                (at for at in values if _is_exchange(values[at])),
                (at for at in named if sides[at]["staff"]),
                (at for at in values if _has_unnamed_sides(names[at], values[at])),
                (at for at in parties + about_sender if len(values[at]) > 1),
                parties,
            ),
            None,
        )

    def _column_of_staff(self) -> int | None:
        """One that has an agent's name on only some of a conversation's rows."""
        if (conversation := self._conversation) is None:
            return None
        for at in columns.matching(self._table.columns, columns.STAFF_NAME):
            pairs = {(clean(cells[conversation]), not clean(cells[at])) for _, cells in self._head}
            if len(pairs) > len(dict(pairs)):
                return at
        return None

    def _talk_to_each_other(self, senders: set[str], conversation: int) -> bool:
        pairs = {
            (id, sender)
            for _, cells in self._head
            if (id := clean(cells[conversation]))
            and (sender := self.sender(cells)) in senders
            and not self.flagged_as_staff(cells)
        }
        return len(pairs) > len(dict(pairs))

    def _all_predicted(self, senders: set[str]) -> bool:
        """A bot guesses intents only for its users."""
        return any(
            senders <= {self.sender(cells) for _, cells in self._head if cells[at]}
            for at in columns.matching(self._table.columns, columns.PREDICTION)
        )


def _is_two_sided(sides: Counter[Any]) -> bool:
    has_both = sides["customer"] and (sides["staff"] or sides["nobody"])
    return bool(has_both) and sides[None] * 2 < sides.total()


def _are_rivals(senders: Collection[str]) -> bool:
    """Some help desks call their staff "user", and some bots call them "human"."""
    words = set(map(columns.plain, senders))
    rivals = words & {"user", "human", "customer", "contact", "client"}
    has_staff = words & {"agent", "admin", "operator", "staff", "lead"}
    return len(rivals) > 1 and bool(rivals & {"user", "human"}) and not has_staff


def _is_exchange(values: Counter[str]) -> bool:
    return sum(values[word] for word in sides_of_exchange(values)) * 2 > values.total()


def _has_unnamed_sides(name: str, values: Collection[str]) -> bool:
    """Such as "sent" and "received", or the 0 and 1 of a help desk's database."""
    is_numbered = columns.plain(name) == "messagetype" and {"0", "1"} <= set(values)
    return is_numbered or are_directions(values)
