"""The account of what a reader took and what it left."""

from collections import Counter
from dataclasses import dataclass, field

from intentry.data.tables.table import Table

_NAMES_LISTED = 5


@dataclass
class Tally:
    formats: list[str] = field(default_factory=list)
    rows: int = 0
    intents: set[str] = field(default_factory=set)
    out_of_scope: int = 0
    blank: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> rows
    first_skipped: dict[str, str] = field(default_factory=dict)  # reason -> location
    ignored: list[str] = field(default_factory=list)  # whole sheets and files
    why_no_messages: str = ""

    def start(self, table: Table) -> None:
        if table.format not in self.formats:
            self.formats.append(table.format)
        for number in table.titles:
            self.skip("above the header", table, number)

    def skip(self, reason: str, table: Table, number: int) -> None:
        if reason not in self.skipped:
            self.first_skipped[reason] = table.location(number)
        self.skipped[reason] += 1

    def summary(self, name: str, labelled: bool) -> str:
        if labelled:
            found = f"{counted(self.rows - self.out_of_scope, 'example')} of "
            found += counted(len(self.intents), "intent")
            found += f" and {self.out_of_scope:,} out of scope" if self.out_of_scope else ""
        else:
            found = counted(self.rows, "message")
            found += f", {self.blank:,} of them blank" if self.blank else ""
        formats = ", ".join(self.formats) or "an empty file"
        why = f" {self.why_no_messages}" if self.why_no_messages and not self.rows else ""
        return f"Read {name} as {formats}: {found}.{self.left_out()}{why}"

    def left_out(self) -> str:
        """Sentences, each after a space, on what was skipped and why."""
        reasons = "; ".join(
            f"{count:,} {reason} (first: {self.first_skipped[reason]})"
            for reason, count in self.skipped.items()
        )
        skipped = f" Skipped {reasons}." if reasons else ""
        ignored = ", ".join(self.ignored[:_NAMES_LISTED])
        return skipped + (f" Left out {ignored}." if ignored else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
