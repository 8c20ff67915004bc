"""The loop, on the real store, against a plain model of what should stand.

The model is two dictionaries, copied after each change. Runs are the demo's, and half of its log.
"""

import copy
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from intentry.catalogue import edits
from intentry.catalogue.sameness import masked_key
from intentry.catalogue.snapshot import placements, remembered, take_snapshot
from intentry.catalogue.state import Edit
from intentry.data.readers import read_logs
from intentry.data.records import Example
from intentry.detection.detector import Detector
from intentry.discovery.discover import conclude
from intentry.discovery.log import collect
from intentry.discovery.shards import embed_shard
from intentry.errors import ConflictError
from intentry.naming.namer import Namer
from intentry.review.actions import Accept, Add, Drop, Merge, Reject, Split
from intentry.review.review_set import make_review_set
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.bots.registry import Registry
from intentry_service.bots.upgrade import upgrade
from intentry_service.jobs.job_runner import new_job_id
from intentry_service.settings import Settings
from intentry_service.store.database import Database
from intentry_service.store.jobs import Job, Jobs
from intentry_service.store.runs import REVIEW_SET, record_undo
from intentry_service.store.storage import Storage
from support.loop import DEMO_LOG

KINDS = st.sampled_from(["accept", "add", "reject", "drop", "split", "merge"])
picks = st.integers(0, 1000)


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


@dataclass
class Plain:
    """A group is a set of texts that were decided on together."""

    group_of: dict = field(default_factory=dict)  # key -> a group's id, for those to be learnt
    intent_of: dict = field(default_factory=dict)  # a group's id -> the name that it teaches
    dropped: dict = field(default_factory=dict)  # key -> the group that it was dropped from
    rejected: set = field(default_factory=set)  # keys
    unwanted: set = field(default_factory=set)  # those of them that had no intent

    @property
    def labels(self):
        return {
            key: self.intent_of[id] for key, id in self.group_of.items() if id in self.intent_of
        }


class Loop(RuleBasedStateMachine):
    def __init__(self, bundle_path, detector, logs):
        super().__init__()
        self.folder, self.detector, self.logs = Path(tempfile.mkdtemp()), detector, logs
        self.settings = Settings(model=bundle_path, data_dir=self.folder)
        self.export = list(detector.bundle.examples)
        self.plain = Plain(
            {masked_key(one.text): one.intent for one in self.export},
            {one.intent: one.intent for one in self.export},
        )
        self.runs, self.standing, self.names = [], [], 0
        self.database = None
        self.restart()

    def teardown(self):
        self.database.engine.dispose()
        shutil.rmtree(self.folder)

    def changed(self, change, before, export=None):
        self.standing.append((change.id, before, export or self.export))

    def new_name(self):
        self.names += 1
        return f"name_{self.names}"

    @rule()
    def restart(self):
        if self.database:
            self.database.engine.dispose()
        self.database, self.storage = Database(self.settings), Storage(self.settings.storage)
        self.database.migrate()
        self.bot = ManagedBot(self.database, self.storage, Registry(self.settings))
        upgrade(self.database, self.bot)

    @initialize(which=picks)
    def first_upload(self, which):
        self.upload(which)

    @precondition(lambda self: len(self.runs) < 3)
    @rule(which=picks)
    def upload(self, which):
        log, shard = pick(self.logs, which)
        with self.bot.catalogue.reading() as catalogue:
            held = catalogue.records.utterances()
            known = {"history": remembered(catalogue, held), "placed": placements(held)}
        namer = Namer.from_bundle(self.detector.bundle, self.detector.encoder)
        review_set = make_review_set(conclude(self.detector, namer, log, [shard], **known))
        assert not self.plain.rejected & {
            masked_key(one.text) for one in review_set.contents.entries
        }
        jobs, run = Jobs(self.database, 5), new_job_id()
        jobs.submit(Job(run, "discover", "log", {}, ""), lambda *_: None)
        with self.storage.create(self.bot.runs.key(run, REVIEW_SET)) as file:
            review_set.save(file)
        jobs.end(run, "done", along=lambda db: self.bot.runs.begin(db, run, review_set.contents))
        self.runs.append(run)

    @precondition(lambda self: self.runs)
    @rule(
        decisions=st.lists(st.tuples(KINDS, st.tuples(picks, picks, picks)), min_size=1, max_size=4)
    )
    def review(self, decisions):
        for decision in decisions:
            self.decide(*decision)

    def decide(self, kind, numbers):
        run = pick(self.runs, numbers[0])
        _, review = self.bot.runs.open(run)
        groups = [one for one in review.groups.values() if one.verdict == "open" and one.kept]
        if not (group := pick(groups, numbers[1])):
            return
        plain, before = self.plain, copy.deepcopy(self.plain)
        keys, message = {review.keys[one] for one in group.kept}, pick(group.kept, numbers[2])
        others = [one for one in review.groups.values() if one.verdict in ("open", "accepted")]
        other = pick([one for one in others if one is not group], numbers[2])
        if kind == "accept":
            action = Accept(candidate=group.id, name=self.new_name())
            plain.group_of |= dict.fromkeys(keys, group.id)
            plain.intent_of[group.id] = action.name
        elif kind == "add":
            name = pick(sorted(filter(None, plain.intent_of.values())), numbers[2])
            action = Add(candidate=group.id, intent=name)
            plain.group_of |= dict.fromkeys(keys, group.id)
            plain.intent_of[group.id] = name
        elif kind == "reject":
            action = Reject(candidate=group.id)
            plain.rejected |= keys
            answered = {
                review.keys[one] for one in group.kept if review.contents.entries[one].intent
            }
            plain.unwanted |= keys - answered
        elif kind == "merge" and other:
            action = Merge(candidate=other.id, others=[group.id])
            if other.intent:
                plain.group_of |= dict.fromkeys(keys, other.id)
        elif kind == "drop" and len(keys) > 1:
            action = Drop(candidate=group.id, messages=[message])
            plain.dropped[review.keys[message]] = group.id
        elif kind == "split" and len(keys) > 1:
            action = Split(candidate=group.id, messages=[message], name=self.new_name())
        else:
            return
        _, review = self.bot.runs.decide(run, action, review.revision, None)
        self.changed(review.decisions[-1].change, before)

    @rule(kind=st.sampled_from(["relabel", "remove", "rename"]), numbers=st.tuples(picks, picks))
    def edit(self, kind, numbers):
        plain, before = self.plain, copy.deepcopy(self.plain)
        name = pick(sorted(filter(None, plain.intent_of.values())), numbers[1])
        with self.bot.catalogue.editing() as catalogue:
            edit = Edit(catalogue)
            held = [one for one in catalogue.records.utterances() if catalogue.label(one)]
            example = held[-1 - numbers[0] % 40]
            if kind == "relabel":
                edits.label(edit, [Example(example.text, name)])
                plain.group_of[example.key] = next(
                    k for k, v in plain.intent_of.items() if v == name
                )
            elif kind == "remove":
                edits.remove_example(edit, example.id)
                del plain.group_of[example.key]
            else:
                edits.rename(edit, catalogue.intents[name].id, new := self.new_name())
                plain.intent_of = {k: new if v == name else v for k, v in plain.intent_of.items()}
            self.changed(catalogue.commit(edit, "edit", kind), before)

    @rule(number=picks, grows=st.booleans())
    def import_export(self, number, grows):
        """The last export again, with an example more or less. Every other edit must stand."""
        before, earlier = copy.deepcopy(self.plain), self.export
        if grows:
            example = Example(f"a text about {self.new_name()}", pick(earlier, number).intent)
            self.export = [*earlier, example]
            self.plain.group_of[masked_key(example.text)] = example.intent
        else:
            gone = masked_key(pick(earlier, number).text)
            self.export = [one for one in earlier if masked_key(one.text) != gone]
            self.plain.group_of.pop(gone, None)
        _, change = self.bot.catalogue.import_examples(self.export, "export")
        self.changed(change, before, earlier)

    @precondition(lambda self: self.standing)
    @rule()
    def undo_the_latest(self):
        id, self.plain, self.export = self.standing.pop()
        with self.bot.catalogue.editing() as catalogue:
            record_undo(catalogue.records, catalogue.undo(id))
            with pytest.raises(ConflictError):
                catalogue.undo(id)

    @precondition(lambda self: self.runs)
    @rule(number=picks)
    def delete_run(self, number):
        self.runs.remove(run := pick(self.runs, number))
        self.bot.runs.delete(run)

    @invariant()
    def a_model_would_learn_what_stands(self):
        with self.bot.catalogue.reading() as catalogue:
            snapshot = take_snapshot(catalogue, catalogue.records.utterances())
        expected = set(self.plain.labels.items())
        assert {(masked_key(one.text), one.intent) for one in snapshot.examples} == expected
        assert set(snapshot.intents) == {name for _, name in expected if name}
        unwanted = {masked_key(text) for text in snapshot.unwanted}
        assert self.plain.unwanted <= unwanted and unwanted.isdisjoint(self.plain.labels)

    @invariant()
    def every_run_shows_what_stands(self):
        labels = self.plain.labels
        for run in self.runs:
            _, review = self.bot.runs.open(run)
            for group in review.groups.values():
                for key in (review.keys[message] for message in group.kept):
                    assert self.plain.dropped.get(key) != group.id or key in labels
                    assert key not in labels or labels[key] == group.intent
                    assert key not in self.plain.rejected or group.verdict == "rejected"


def test_what_was_decided_stands(small_bundle_path):
    detector, rows = Detector.load(small_bundle_path), list(read_logs(DEMO_LOG))
    logs = [collect(part) for part in (rows, rows[::2], rows[1::2])]
    embedded = [(log, embed_shard(detector, log.requests)) for log in logs]
    run_state_machine_as_test(
        lambda: Loop(small_bundle_path, detector, embedded),
        settings=settings(
            max_examples=10,
            stateful_step_count=20,
            derandomize=True,
            deadline=None,
            database=None,
            phases=["generate"],
            suppress_health_check=list(HealthCheck),
        ),
    )
