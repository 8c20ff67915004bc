"""Opens one bot's catalogue, and keeps it in step with the model that the server was given."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from intentry.catalogue.edits import masked_examples
from intentry.catalogue.importing import ImportReport, merge_export
from intentry.catalogue.items import Change, Entry, Sighting
from intentry.catalogue.snapshot import Snapshot
from intentry.catalogue.state import Edit
from intentry.data.definitions import Definitions
from intentry.data.records import Example
from intentry.data.redaction import masking_with
from intentry.discovery.carried import snapshot_in
from intentry.entities import mask_definitions
from intentry.errors import BundleError
from intentry_service.bots.registry import Registry, check_detection_files
from intentry_service.store.browsing import StoredCatalogue
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.database import Database


class Catalogues:
    def __init__(self, database: Database, registry: Registry) -> None:
        self._database = database
        self._registry = registry
        self._base_seen = ""
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[StoredCatalogue]:
        self.follow_base()
        with self._database.snapshot() as connection:
            yield StoredCatalogue(SqlRecords(connection, self._registry.bot))

    @contextmanager
    def editing(self) -> Iterator[StoredCatalogue]:
        self.follow_base()
        with self._database.writing() as connection:
            yield StoredCatalogue(SqlRecords(connection, self._registry.bot))

    def import_examples(
        self,
        examples: Sequence[Example],
        name: str,
        *,
        definitions: Definitions | None = None,
        whole: bool | None = None,
        preview: bool = False,
        reviewer: str | None = None,
    ) -> tuple[ImportReport, Change | None]:
        """The change is None for a preview, and for a file that changes nothing."""
        examples, definitions = self._masked(examples, definitions or Definitions())
        with self.reading() as catalogue:  # a large file would hold up every other writer
            edit = Edit(catalogue)
            report = merge_export(edit, examples, whole, definitions=definitions)
        if preview or edit.is_empty:
            return report, None
        with self.editing() as catalogue:
            if catalogue.revision + 1 != edit.number:
                edit = Edit(catalogue)
                report = merge_export(edit, examples, whole, definitions=definitions)
            return report, catalogue.commit(edit, "import", report.summary(name), reviewer)

    def follow_base(self) -> None:
        """Import the base model's examples, as an export, when it is another than last time.

        A process does so once for each base that it sees, so that in a rolling update the old
        workers do not import the old one again.
        """
        if not self._registry.has_base:
            return
        with self._lock, suppress(BundleError):  # it is being replaced, or will not be served
            base = self._registry.base()
            if base.version == self._base_seen:
                return
            with self._database.reading() as connection:
                imported = SqlRecords(connection, self._registry.bot).base()
            if imported != base.version:
                check_detection_files(base)
                self._import_base(base.version, snapshot_in(base))
            self._base_seen = base.version

    def _masked(
        self, examples: Sequence[Example], definitions: Definitions
    ) -> tuple[list[Example], Definitions]:
        with masking_with(self._registry.mask_patterns()):
            return masked_examples(examples), mask_definitions(definitions)

    def _import_base(self, version: str, snapshot: Snapshot) -> None:
        examples, definitions = self._masked(snapshot.examples, snapshot.definitions)
        with self._database.writing() as connection:
            records = SqlRecords(connection, self._registry.bot)
            if records.base() == version:  # another worker was first
                return
            catalogue = StoredCatalogue(records)
            edit = Edit(catalogue)
            report = merge_export(edit, examples, True, snapshot.intents, definitions)
            _take_rejections(edit, snapshot)
            catalogue.commit(edit, "base_model", report.summary(f"the model {version}"))
            proposed = [
                Sighting(one.id, "", one.name, {}, weak=one.weak)
                for one in snapshot.candidates
                if not one.rejected
            ]
            records.propose("", proposed, seen=0)
            records.note(base=version)


def _take_rejections(edit: Edit, snapshot: Snapshot) -> None:
    """Those that a model from another server carries."""
    unwanted = set(snapshot.unwanted)
    for one in snapshot.candidates:
        is_new = one.id not in edit.catalogue.entries and one.id not in edit.after.entries
        if one.rejected and one.texts and is_new:
            edit.put(Entry(one.id, one.name, "rejected"))
            for text in one.texts:
                if not edit.same(edit.catalogue.key_of(text)):
                    edit.place(text, one.id, "member", "import", unanswered=text in unwanted)
