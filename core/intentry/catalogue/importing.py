"""Merges an export into a catalogue.

A whole export is compared with the last one, by name: what changed between the two is applied,
and what people have changed in the catalogue meanwhile stands, unless the export now contradicts
it. A file of further examples only adds and relabels.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from intentry.catalogue.edits import listed, new_entry_id
from intentry.catalogue.items import Entry, Utterance
from intentry.catalogue.state import Edit
from intentry.data.definitions import Definitions
from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.data.tally import counted

_SHOWN = 100  # of the texts in one list of a report


@dataclass(frozen=True)
class SetAside:
    """An example from a reviewer that the export leaves no place for."""

    text: str
    intent: str
    reason: str


@dataclass
class ImportReport:
    whole: bool  # taken as the bot's whole export, so what it lacks is removed
    added: int = 0
    relabelled: int = 0
    removed: int = 0
    unchanged: int = 0
    reannotated: int = 0  # examples whose marked entities it has changed
    redefined: bool = False  # it has changed lists, synonyms, patterns or responses
    new_intents: list[str] = field(default_factory=list)
    removed_intents: list[str] = field(default_factory=list)
    likely_renames: dict[str, str] = field(default_factory=dict)  # removed name -> new name
    set_aside_count: int = 0
    set_aside: list[SetAside] = field(default_factory=list)  # the first 100
    conflict_count: int = 0
    conflicts: list[str] = field(default_factory=list)  # the first 100 texts with two labels

    def summary(self, name: str) -> str:
        counts = {"added": self.added, "relabelled": self.relabelled, "removed": self.removed}
        counts["reannotated"] = self.reannotated
        parts = [f"{counted(count, 'example')} {what}" for what, count in counts.items() if count]
        if self.redefined:
            parts.append("definitions changed")
        if self.new_intents:
            parts.append(f"new: {listed(self.new_intents)}")
        if self.removed_intents:
            parts.append(f"gone: {listed(self.removed_intents)}")
        if self.set_aside_count:
            parts.append(f"{self.set_aside_count:,} set aside")
        return f"Imported {name} ({'; '.join(parts) or 'nothing new'})"


def merge_export(
    edit: Edit,
    examples: Sequence[Example],
    whole: bool | None = None,
    ids: Mapping[str, str] | None = None,
    definitions: Definitions | None = None,
) -> ImportReport:
    """All is masked. `ids` are a model's for its intents, which new entries keep.

    Unless `whole` says, the file is a whole export if it has most of the last one's texts.
    """
    report = _Import(edit, examples, whole, ids or {}).run()
    report.reannotated = _annotate(edit, examples, report.whole)
    if definitions:
        _define(edit, definitions, report.whole)
    report.redefined = edit.after.definitions is not None
    return report


def _annotate(edit: Edit, examples: Sequence[Example], whole: bool) -> int:
    """A file that marks no entity at all may have no way to, and so takes no marks away."""
    marks = {one.text: one.annotations for one in examples if one.annotations}
    if marks and whole:
        marks = {one.text: () for one in examples if one.text} | marks
    changed = 0
    for text, annotations in marks.items():
        for one in edit.same(edit.catalogue.key_of(text)):
            if one.text == text and one.annotations != annotations:
                is_new = edit.before.utterances.get(one.id, one) is None
                changed += one.role == "example" and not is_new
                edit.update(replace(one, annotations=annotations))
    return changed


def _define(edit: Edit, given: Definitions, whole: bool) -> None:
    """A whole export replaces the entities' definitions if it has any, and so the responses."""
    _, kept = edit.catalogue.records.definitions()
    if whole and (given.lookups or given.synonyms or given.patterns):
        kept = Definitions(responses=kept.responses)
    if whole and given.responses:
        kept = replace(kept, responses={})
    edit.define(kept.updated(given))


class _Import:
    def __init__(
        self, edit: Edit, examples: Sequence[Example], whole: bool | None, ids: Mapping[str, str]
    ) -> None:
        self._edit, self._catalogue, self._ids = edit, edit.catalogue, ids
        self._held = self._catalogue.records.utterances()
        known = {one.text: one.key for one in self._held}
        rows = dict.fromkeys((one.text, one.intent or OUT_OF_SCOPE) for one in examples if one.text)
        self._file: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by key
        for text, label in rows:
            self._file[known.get(text) or self._catalogue.key_of(text)].append((text, label))
        self._names = dict.fromkeys(label for _, label in rows if label != OUT_OF_SCOPE)
        edit.hold(self._held, self._file)
        last = {one.key for one in self._held if one.imported_as}
        if whole is None:
            whole = not last or 2 * len(last & self._file.keys()) > len(last)
        self._report = ImportReport(whole)
        self._entry_of: dict[str, str | None] = {OUT_OF_SCOPE: None}
        self._gone: set[str] = set()  # names that the last export had, and this one has not
        self._went_to: dict[str, Counter[str]] = defaultdict(Counter)

    def run(self) -> ImportReport:
        report = self._report
        self._match_intents()
        withdrawn = self._withdraw_intents() if report.whole else []
        keys = [*self._file, *(one.key for one in self._held if one.imported_as and report.whole)]
        for key in dict.fromkeys(keys):
            self._merge_text(key, self._file.get(key, []))
        self._explain(withdrawn)
        return report

    def _match_intents(self) -> None:
        stored, intents = self._catalogue.stored.values(), self._catalogue.intents
        last = {one.imported_as: one for one in stored if one.imported_as}
        withdrawn = {one.name: one for one in stored if one.withdrawn}
        taken = set(self._catalogue.entries)
        for name in self._names:
            earlier, namesake = last.get(name), intents.get(name)
            if not self._report.whole:  # further examples need an intent that is in use
                holder = earlier and self._catalogue.holder(earlier.id)
                entry = namesake or (holder if holder and holder.status == "intent" else None)
            elif earlier and earlier.status == "intent" and earlier.name not in self._names:
                entry = earlier  # renamed here, and not yet in the export
            else:
                entry = namesake or earlier
            if entry is None:
                id = self._ids.get(name)
                entry = withdrawn.get(name) or Entry(
                    id if id and self._is_free(id, taken) else new_entry_id(), name
                )
                entry = replace(entry, status="intent", withdrawn=False, successor=None)
                entry = self._edit.put(entry)
                self._report.new_intents.append(name)
            self._entry_of[name] = entry.id
            is_its_name = entry.name == name or entry.name not in self._names
            if self._report.whole and entry.imported_as != name and is_its_name:
                self._edit.put(replace(entry, imported_as=name))

    def _is_free(self, id: str, taken: set[str]) -> bool:
        """A model may have made an intent of a candidate that nobody here has decided on."""
        return id not in taken or id not in self._catalogue.stored

    def _withdraw_intents(self) -> list[Entry]:
        withdrawn, matched = [], set(self._entry_of.values())
        for entry in self._catalogue.stored.values():
            if entry.imported_as and entry.imported_as not in self._names:
                self._gone.add(entry.imported_as)
            if entry.imported_as and entry.id not in matched:
                entry = replace(entry, imported_as=None)
                if entry.status == "intent" and not self._takes_in(entry, matched):
                    entry = replace(entry, status="rejected", withdrawn=True)
                    withdrawn.append(entry)
                self._edit.put(entry)
        return withdrawn

    def _takes_in(self, entry: Entry, ids: set[str | None]) -> bool:
        return not ids.isdisjoint(self._catalogue.family(entry.id))

    def _merge_text(self, key: str, rows: list[tuple[str, str]]) -> None:
        """`rows` are the file's spellings and labels of one text."""
        edit, report = self._edit, self._report
        held = edit.same(key)
        if len({label for _, label in rows}) > 1:
            report.conflict_count += 1
            report.conflicts += [rows[0][0]][: _SHOWN - len(report.conflicts)]
        last = {(one.text, one.imported_as): one for one in held if one.imported_as}
        if not report.whole:
            last = {}
        new = [row for row in rows if row not in last]
        left = {row: one for row, one in last.items() if row not in rows}
        report.unchanged += len(rows) - len(new)
        settled = {last[row].id for row in rows if row in last}
        contradicts = False
        for text, label in new:
            earlier = next((row for row in left if row[0] == text), None)
            if earlier:
                one = left.pop(earlier)
                contradicts |= self._move(one, label)
            else:
                one = self._add(text, key, label, settled)
                contradicts = True
            settled.add(one.id)
        for one in left.values():
            if one.id not in settled:
                if one.role == "example" and one.source != "import":
                    self._set_aside(one, "The export no longer has this text.", None)
                else:
                    report.removed += one.role == "example"
                    edit.update(replace(one, role="removed", imported_as=None))
        if contradicts:
            labels = {self._holder(self._entry_of[label]) for _, label in rows}
            for one in edit.same(key):
                if one.live and one.id not in settled and self._holder(one.entry) not in labels:
                    self._displace(one, rows[0][1])

    def _move(self, one: Utterance, label: str) -> bool:
        """The export has relabelled it. Returns whether that overrules the catalogue."""
        entry, was = self._entry_of[label], str(one.imported_as)
        self._went_to[was][label] += 1
        agrees = self._holder(one.entry) == self._holder(entry)
        corrected = one.source != "import" and one.role == "example" and not agrees
        fits = one.entry is None or self._edit.holder(one.entry).status == "intent"
        if agrees or (corrected and fits and was in self._gone):  # a rename says nothing of it
            self._report.unchanged += 1
            self._edit.update(replace(one, imported_as=label))
            return False
        if corrected:
            self._set_aside(self._edit.add(one), f"The export now labels it {label}.", None)
        self._report.relabelled += one.role == "example"
        self._edit.update(replace(one, entry=entry, source="import", imported_as=label))
        return one.role == "example"

    def _add(self, text: str, key: str, label: str, settled: set[int]) -> Utterance:
        entry, whole = self._entry_of[label], self._report.whole
        same = [one for one in self._edit.same(key) if one.text == text and one.id not in settled]
        for one in sorted(same, key=lambda one: not one.live):
            if self._holder(one.entry) == self._holder(entry):
                self._report.unchanged += one.role == "example"
                self._report.added += one.role != "example"
                mark = label if whole else one.imported_as
                return self._edit.update(replace(one, role="example", imported_as=mark))
        self._report.added += 1
        mark = label if whole else None
        return self._edit.add(Utterance(0, text, key, entry, "example", "import", imported_as=mark))

    def _displace(self, one: Utterance, label: str) -> None:
        if one.role == "example" and one.source != "import":
            self._set_aside(one, f"The export labels it {label}.", one.imported_as)
        else:
            if one.role == "example" and self._report.added:
                self._report.added -= 1
                self._report.relabelled += 1
            self._edit.update(replace(one, role="removed"))

    def _set_aside(self, one: Utterance, reason: str, imported_as: str | None) -> None:
        self._edit.update(replace(one, role="set_aside", imported_as=imported_as))
        self._show(one, reason)

    def _show(self, one: Utterance, reason: str) -> None:
        self._report.set_aside_count += 1
        if len(self._report.set_aside) < _SHOWN:
            intent = self._edit.holder(one.entry).name if one.entry else OUT_OF_SCOPE
            self._report.set_aside.append(SetAside(one.text, intent, reason))

    def _explain(self, withdrawn: list[Entry]) -> None:
        """Offer renames, and show the examples that have lost their intent."""
        report, sizes = self._report, Counter(one.imported_as for one in self._held)
        for entry in withdrawn:
            report.removed_intents.append(entry.name)
            was = self._catalogue.stored[entry.id].imported_as or ""
            for label, count in self._went_to[was].most_common(1):
                if 2 * count > sizes[was] and label != OUT_OF_SCOPE:
                    report.likely_renames[entry.name] = label
                    self._edit.put(replace(entry, successor=self._entry_of[label]))
        ids = {entry.id for entry in withdrawn}
        for one in self._held if ids else ():
            one = self._edit.after.utterances.get(one.id) or one
            if one.role == "example" and self._holder(one.entry) in ids:
                self._show(one, "The export no longer has this intent.")

    def _holder(self, entry: str | None) -> str | None:
        return entry and self._edit.holder(entry).id
