"""Works out whose rows in a log are the customers' messages, or refuses to guess."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from intentry.data import columns
from intentry.data.sender_columns import Row, SenderColumns
from intentry.data.tables.table import Table
from intentry.errors import UnclearInputError

EVERYONE = "everyone"
NOT = "not:"
NOT_THE_USER = "not from the user"

_SENDERS_KEPT = 100
_SENDERS_SHOWN = 10
_VERDICTS_KEPT = 10_000


class UnclearCustomerError(UnclearInputError):
    """A log has several parties. `senders` counts the rows of the commonest, most first."""

    code = "unclear_customer"

    def __init__(self, message: str, senders: dict[str, int] | None = None) -> None:
        super().__init__(message, senders or ())
        self.senders = senders or {}


@dataclass
class CustomerChoice:
    """The senders whom the user called customers or, after "not:", staff."""

    given: Sequence[str] = ()
    matched: bool = False  # whether any row so far was from one of them
    others: Counter[str] = field(default_factory=Counter)  # the first senders who were not named

    def __post_init__(self) -> None:
        names = {name.strip().casefold() for name in self.given}
        self.everyone = EVERYONE in names
        self.staff = {name.removeprefix(NOT).strip() for name in names if name.startswith(NOT)}
        self.customers = {name for name in names if not name.startswith(NOT)} - {EVERYONE}
        self.named = self.staff | self.customers

    def check_matched(self, name: str) -> None:
        """A mistyped name would otherwise leave every row out, or let the staff's in."""
        if self.others and not self.matched:
            raise _unclear(f"{name} has no sender {columns.listing(self.given)}", self.others)


class SenderFilter:
    """Tells which of a table's rows are the customers'."""

    def __init__(
        self, table: Table, head: list[Row], conversation: int | None, choice: CustomerChoice
    ) -> None:
        self._table, self._choice = table, choice
        self._columns = SenderColumns(table, head, conversation, choice.named)
        self._first = self._columns.senders
        self._has_chosen = bool(choice.named & set(map(str.casefold, self._first)))
        # In a file sorted by sender, the chosen one may come late.
        late = choice.customers if len(self._first) == 1 and not self._has_chosen else ()
        self._is_unclear = self._columns.are_unclear({*self._first, *late})
        self._verdicts: dict[str, str | None] = {}
        self.applies = self._columns.found

    def why_skip(self, row: Row, rest: Iterable[Row]) -> str | None:
        """None for a customer's row. A refusal uses up `rest` to count the senders."""
        sender = self._columns.sender(row[1])
        if sender not in self._verdicts:
            if len(self._verdicts) > _VERDICTS_KEPT:
                self._verdicts.clear()
            self._verdicts[sender] = self._judge(sender, chain([row], rest))
        if (
            self._columns.has_flags
            and self._columns.flagged_as_staff(row[1])
            and not (self._choice.everyone or sender.casefold() in self._choice.customers)
        ):
            return NOT_THE_USER
        return self._verdicts[sender]

    def is_anonymous(self, row: Row) -> bool:
        return bool(self._first) and not self._columns.sender(row[1])

    def describe(self) -> str:
        """A sentence on who writes, for a table that has no customer's row."""
        senders = columns.listing(list(self._first)[:_SENDERS_SHOWN])
        return senders and f"No row is a customer's: the senders are {senders}."

    def _judge(self, sender: str, rest: Iterable[Row]) -> str | None:
        choice, side = self._choice, self._columns.side_of(sender)
        if sender.casefold() in choice.named:
            choice.matched = True
            return NOT_THE_USER if sender.casefold() in choice.staff else None
        if choice.everyone:
            return None
        if sender and len(self._first) == 1:  # in a file sorted by sender, the second comes late
            self._is_unclear |= self._columns.are_unclear({*self._first, sender})
        if self._is_unclear and not choice.named:
            counts = Counter(filter(None, (self._columns.sender(cells) for _, cells in rest)))
            where = f"{self._table.file} ({self._table.format})"
            problem = f"{where} has several parties, and does not say who is the customer"
            raise _unclear(problem, counts | self._first)
        if self._is_unclear and len(choice.others) < _SENDERS_KEPT:
            choice.others |= self._first
        if sender == "button":
            return "from a button"
        only_the_chosen = choice.customers and (self._has_chosen or self._is_unclear)
        if side in ("staff", "nobody") or only_the_chosen:
            return NOT_THE_USER
        if side is None and self._columns.names_customers and not self._has_chosen:
            return NOT_THE_USER if sender else "with no sender"
        return None


def _unclear(problem: str, senders: Counter[str]) -> UnclearCustomerError:
    commonest = dict(senders.most_common(_SENDERS_KEPT))
    shown = ", ".join(
        f"{name[:40]!r} ({count:,})" for name, count in senders.most_common(_SENDERS_SHOWN)
    )
    more = f" and {len(senders) - _SENDERS_SHOWN:,} more" if len(senders) > _SENDERS_SHOWN else ""
    return UnclearCustomerError(
        f"{problem}. Its senders, with their rows, are {shown}{more}. Choose with --customer NAME, "
        f"leave staff out with --customer {NOT}NAME, or keep all with --customer {EVERYONE}.",
        commonest,
    )
