"""An export is compared with the last one, and what people did meanwhile stands."""

import pytest

from intentry.catalogue import edits
from intentry.catalogue.importing import merge_export
from intentry.catalogue.records import MemoryRecords
from intentry.catalogue.sameness import masked_key, shape, text_key
from intentry.catalogue.snapshot import definitions_of, examples_of, take_snapshot
from intentry.catalogue.state import Catalogue, Edit
from intentry.data.definitions import Definitions
from intentry.data.records import Annotation, Example
from intentry.errors import ConflictError, InputError

SHOP = {
    "track": ["where is it", "track my order", "has it shipped"],
    "cancel": ["cancel it", "stop my order", "I changed my mind"],
    None: ["tell me a joke"],
}


class Team:
    def __init__(self):
        self.catalogue = Catalogue(MemoryRecords())
        self.load(SHOP)

    def do(self, work, *arguments):
        edit = Edit(self.catalogue)
        outcome = work(edit, *arguments)
        self.last = self.catalogue.commit(edit, "edit", "")
        return outcome

    def load(self, export, whole=None):
        rows = [Example(text, name) for name, texts in export.items() for text in texts]
        return self.do(merge_export, rows, whole)

    def label(self, text, intent):
        return self.do(edits.label, [Example(text, intent)])[0][0]

    def id(self, name):
        return next(one.id for one in self.catalogue.entries.values() if one.name == name)

    def remove(self, text):
        [found] = self.catalogue.records.with_keys({masked_key(text)})
        self.do(edits.remove_example, found.id)

    @property
    def export(self):
        export = {}
        for one in examples_of(self.catalogue, self.catalogue.records.utterances()):
            export.setdefault(one.intent, []).append(one.text)
        return export


@pytest.fixture
def team():
    return Team()


def renamed(export, old, new):
    return {new if name == old else name: texts for name, texts in export.items()}


def test_edits_stand_when_the_same_export_comes_again(team):
    team.remove("has it shipped")
    team.label("Stop my order!", "track")
    team.do(edits.rename, team.id("track"), "status")
    team.do(edits.create_intent, "track")
    team.do(edits.set_status, team.id("cancel"), "rejected")
    before = team.export
    report = team.load(SHOP)
    assert (team.export, report.unchanged, report.new_intents) == (before, 7, [])
    assert set(before) == {"status", None}


def test_the_catalogues_own_export_changes_nothing(team):
    team.do(edits.create_intent, "refund")
    team.label("my money back", "refund")
    team.do(edits.merge, team.id("cancel"), team.id("refund"))
    team.do(edits.rename, team.id("track"), "status")
    before, ids = team.export, dict(team.catalogue.intents)
    report = team.load(before)
    assert (report.added, report.relabelled, report.removed, report.removed_intents) == (
        0,
        0,
        0,
        [],
    )
    assert team.export == before
    assert all(team.catalogue.intents[name].id == one.id for name, one in ids.items())


def test_a_rename_in_the_export_is_offered_and_never_assumed(team):
    team.label("is it on its way", "track")
    team.remove("has it shipped")
    report = team.load(renamed(SHOP, "track", "status"))
    assert report.likely_renames == {"track": "status"}
    assert [(one.text, one.intent) for one in report.set_aside] == [("is it on its way", "track")]
    assert team.export["status"] == ["where is it", "track my order"]
    snapshot = take_snapshot(team.catalogue, team.catalogue.records.utterances())
    assert set(snapshot.intents) == {"status", "cancel"}

    old = team.catalogue.entry(team.id("track"))
    team.do(edits.merge, old.id, old.successor)
    assert team.export["status"] == ["where is it", "track my order", "is it on its way"]


def test_what_an_export_removed_stays_removed_until_it_is_restored(team):
    without = {name: texts for name, texts in SHOP.items() if name != "cancel"}
    id = team.id("cancel")
    assert team.load(without).removed_intents == ["cancel"]
    team.load(without)
    assert team.export == without
    team.do(edits.set_status, id, "intent")
    assert team.export == SHOP
    team.catalogue.undo(team.last.id)
    team.load(SHOP)
    assert (team.export, team.catalogue.intents["cancel"].id) == (SHOP, id)


def test_a_correction_that_the_export_contradicts_is_set_aside_and_shown(team):
    team.label("a new one", "track")
    team.label("has it shipped", None)
    cancel = [*SHOP["cancel"], "has it shipped", "A new one?"]
    report = team.load({**SHOP, "track": SHOP["track"][:2], "cancel": cancel})
    shown = {(one.text, one.intent) for one in report.set_aside}
    assert shown == {("a new one", "track"), ("has it shipped", "out_of_scope")}
    assert set(team.export["cancel"]) == set(cancel)
    assert team.export[None] == SHOP[None]


def test_a_few_more_examples_remove_nothing(team):
    report = team.load({"track": ["any news", "cancel it"], "hours": ["when are you open"]})
    assert (report.whole, report.added, report.relabelled, report.removed) == (False, 2, 1, 0)
    before = team.export
    team.load(SHOP)
    assert team.export == before
    assert team.load({"track": ["any news"]}, whole=True).removed_intents == ["cancel"]


def test_a_text_with_two_labels_keeps_both_until_someone_chooses(team):
    report = team.load({**SHOP, "cancel": [*SHOP["cancel"], "where is it"]})
    assert report.conflicts == ["where is it"]
    assert all("where is it" in team.export[name] for name in ("track", "cancel"))
    team.label("WHERE is it?", "cancel")
    assert "where is it" not in team.export["track"]


def test_undo_is_refused_only_when_a_later_change_depends_on_it(team):
    team.do(edits.create_intent, "refund")
    created = team.last.id
    team.label("one", "refund")
    first = team.last.id
    team.label("two", "refund")
    second = team.last.id
    with pytest.raises(ConflictError, match=f"change {second} .* depends on it"):
        team.catalogue.undo(created)
    for id in (first, second, created):
        team.catalogue.undo(id)
    assert team.export == SHOP

    team.do(edits.rename, team.id("track"), "status")
    freed = team.last.id
    team.do(edits.create_intent, "track")
    with pytest.raises(ConflictError, match="since been named track"):
        team.catalogue.undo(freed)


def test_mistakes_are_refused_with_their_cause(team):
    track, cancel = team.id("track"), team.id("cancel")
    team.do(edits.merge, cancel, track)
    for work, arguments, cause in [
        (edits.create_intent, ["TRACK"], "already an intent"),
        (edits.create_intent, ["out_of_scope"], "no intent"),
        (edits.merge, [track, cancel], "into itself"),
        (edits.rename, ["nobody", "x"], "no intent or candidate"),
        (edits.label, [[Example("hi", "trak")]], "no such intent"),
        (edits.label, [[Example("hi", "track"), Example("Hi!", None)]], "another label"),
        (edits.label, [[Example("", "track")]], "no text"),
        (edits.remove_example, [99], "no example 99"),
    ]:
        with pytest.raises(InputError, match=cause):
            team.do(work, *arguments)


def test_the_same_text():
    assert text_key("Mail ＭＥ,  at jo@example.com!") == text_key("mail me at al@example.org")
    assert len({masked_key(text) for text in ("?", "!", "👍", "👎", "कम", "काम", "1", "2")}) == 8
    assert shape("Order 12?") == shape("order 345") != shape("orders 12")


def marked(team):
    found = examples_of(team.catalogue, team.catalogue.records.utterances())
    return {one.text: one.annotations for one in found if one.annotations}


def test_marks_follow_the_export_unless_it_can_hold_none(team):
    order, it = (Annotation(9, 14, "thing"),), (Annotation(9, 11, "thing"),)

    def load(marks):
        rows = [(text, name) for name, texts in SHOP.items() for text in texts]
        return team.do(merge_export, [Example(*row, "", marks.get(row[0], ())) for row in rows])

    assert load({"track my order": order}).reannotated == 1
    assert load({}).reannotated == 0
    team.label("track my order", "cancel")
    assert marked(team) == {"track my order": order}
    assert load({"where is it": it}).reannotated == 2
    assert marked(team) == {"where is it": it}
    team.catalogue.undo(team.last.id)
    assert marked(team) == {"track my order": order}


def test_marks_move_with_masking_and_tidying():
    given = Example("  jo@example.com has a saddle", "a", "", (Annotation(23, 29, "part"),))
    [kept] = edits.masked_examples([given])
    assert (kept.text, kept.annotations) == ("[email] has a saddle", (Annotation(14, 20, "part"),))


def test_a_whole_export_replaces_definitions_and_further_examples_add_to_them(team):
    rows = [Example(text, name) for name, texts in SHOP.items() for text in texts]
    responses = {"track": [{"text": "On its way."}]}
    first = Definitions({"part": {"bell": "bell"}}, responses=responses)
    assert team.do(merge_export, rows, True, None, first).redefined
    assert not team.do(merge_export, rows, True, None, Definitions()).redefined
    team.do(merge_export, rows[:1], False, None, Definitions({"part": {"tyre": "tyre"}}))
    assert list(definitions_of(team.catalogue).lookups["part"]) == ["bell", "tyre"]
    team.do(merge_export, rows, True, None, Definitions(patterns={"order": ["BK-[0-9]+"]}))
    team.do(edits.rename, team.id("track"), "where")
    assert definitions_of(team.catalogue) == Definitions(
        patterns={"order": ["BK-[0-9]+"]}, responses={"where": responses["track"]}
    )
