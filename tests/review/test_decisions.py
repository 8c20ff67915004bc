from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from intentry.catalogue.snapshot import examples_of, remembered
from intentry.errors import ConflictError, InputError
from intentry.review.actions import (
    Accept,
    Add,
    Answer,
    Drop,
    Merge,
    Move,
    Reject,
    Rename,
    Restore,
    Split,
    Undo,
)
from intentry.review.decisions import Review
from intentry.review.geometry import smaller_half
from intentry.review.questions import next_question
from intentry.review.views import run_view


@pytest.fixture
def review(review_set):
    return Review(review_set.contents)


def test_examples_follow_the_decisions(review_set, review):
    first, second, third, *_ = review.groups.values()
    review.decide(Drop(candidate=first.id, messages=[first.messages[0]]))
    review.decide(Accept(candidate=first.id, name="  café =1 "))
    review.decide(Add(candidate=second.id, intent="track_order"))
    review.decide(Reject(candidate=third.id))

    utterances = review.catalogue.records.utterances()
    texts = [entry.text for entry in review_set.contents.entries]
    assert {one.text: one.intent for one in examples_of(review.catalogue, utterances)} == {
        **{texts[message]: "café =1" for message in first.messages[1:]},
        **{texts[message]: "track_order" for message in second.messages},
    }
    past = remembered(review.catalogue, utterances)
    assert [one.id for one in past if one.rejected] == [third.id]


def test_only_a_change_to_the_same_candidate_conflicts(review):
    first, second, third, *_ = review.groups
    review.decide(Accept(candidate=first, name="hers"), seen=0)
    review.decide(Reject(candidate=second), seen=0)
    for stale in (
        Reject(candidate=first),
        Merge(candidate=third, others=[first]),
        Undo(decision=1),
    ):
        with pytest.raises(ConflictError, match="Accepted hers"):
            review.decide(stale, seen=0)
    review.decide(Reject(candidate=first), seen=1)
    assert review.revision == 3


def test_undo_takes_back_only_the_latest_decision_on_a_candidate(review):
    first, second, *_ = review.groups.values()
    review.decide(Rename(candidate=first.id, name="renamed"))
    review.decide(Reject(candidate=second.id))
    review.decide(Accept(candidate=first.id))
    with pytest.raises(ConflictError, match="cannot be undone"):
        review.decide(Undo(decision=1))
    review.decide(Undo(decision=3))
    review.decide(Undo(decision=1))
    assert review.groups[first.id] == first
    assert review.groups[second.id].verdict == "rejected"
    for again in (1, review.revision):
        with pytest.raises(ConflictError):
            review.decide(Undo(decision=again))


def test_mistakes_are_refused_with_their_cause(review):
    first, second, third, *_ = review.groups.values()
    review.decide(Accept(candidate=third.id, name="taken"))
    two_intents = list(review.intents)[:2]
    for action, cause in [
        (Accept(candidate="nobody"), "no candidate 'nobody'"),
        (Accept(candidate=first.id, name="track_order"), "already an intent"),
        (Accept(candidate=first.id, name="Taken"), "already an intent"),
        (Rename(candidate=first.id, name="Out_of_scope"), "marks messages with no intent"),
        (Add(candidate=first.id, intent="nothing"), "no intent 'nothing'"),
        (Merge(candidate=first.id, others=[first.id]), "into itself"),
        (Merge(candidate=first.id, others=[second.id, third.id]), "already accepted"),
        (Drop(candidate=first.id, messages=list(first.messages)), "but not all"),
        (Restore(candidate=first.id, messages=[first.messages[0]]), "was not dropped"),
        (Move(candidate=first.id, messages=[first.messages[0]], to=first.id), "already in"),
        (Split(candidate=first.id, messages=[second.messages[0]]), "not one of the examples"),
        (Answer(candidate=first.id, shown=two_intents, chosen=two_intents), "only one intent"),
        (Answer(candidate=first.id, shown=["x"], chosen=[]), "no candidate or intent"),
        (Undo(decision=7), "no decision 7"),
    ]:
        with pytest.raises(InputError, match=cause):
            review.decide(action)
    assert review.revision == 1
    for name in (" ", "two\nlines", "nul\0", "x" * 101):
        with pytest.raises(ValidationError):
            Rename(candidate=first.id, name=name)


def test_a_split_parts_two_merged_candidates_again(review_set, review):
    first, second, *_ = review.groups.values()
    review.decide(Merge(candidate=first.id, others=[second.id]))
    half = set(smaller_half(review_set, review.groups[first.id]))
    likeness = [
        len(half & {*one.messages}) / len(half | {*one.messages}) for one in (first, second)
    ]
    assert max(likeness) > 0.8


def test_guided_questions_never_repeat_and_come_to_an_end(review_set, review):
    pairs, messages = [], []
    while question := next_question(review_set, review):
        candidate, shown, part = question.candidate, question.options, question.messages
        assert 1 <= len(shown) <= 5
        messages += part or []
        pairs += [] if part else [frozenset([candidate, other]) for other in shown]
        stay = [candidate] if part else []
        review.decide(Answer(candidate=candidate, messages=part, shown=shown, chosen=stay))
    assert len(pairs) == len(set(pairs)) > 5
    assert len(messages) == len(set(messages)) > 5
    assert review.groups.keys() == review_set.contents.listed.keys()


def test_the_first_part_asked_about_is_one_that_was_put_in_the_wrong_place(review_set, review):
    first, second, *_ = review.groups.values()
    strays = list(second.messages[::2])
    review.decide(Answer(candidate=second.id, messages=strays, shown=[first.id], chosen=[first.id]))
    review.decisions.clear()  # as in a later run, which does not know that they were asked about
    while not (question := next_question(review_set, review)).messages:
        review.decide(Answer(candidate=question.candidate, shown=question.options, chosen=[]))
    assert question.options[:2] == [first.id, second.id]
    assert set(question.messages) <= set(strays)


def test_a_part_goes_where_the_answer_says(review_set, review):
    first, second, *_ = review.groups.values()
    intent, name = next(iter(review.intents.items()))
    shown = [first.id, second.id, intent]
    for message, chosen in zip(first.messages, [*([id] for id in shown), []], strict=False):
        review.decide(Answer(candidate=first.id, messages=[message], shown=shown, chosen=chosen))
    stays, moves, joins, leaves, *rest = first.messages
    assert review.groups[first.id].messages == (stays, *rest)
    assert review.groups[second.id].messages == (*second.messages, moves)
    added, own = (one for one in review.groups.values() if one.id not in review_set.contents.listed)
    assert (added.messages, added.intent) == ((joins,), name)
    assert (own.messages, own.verdict) == ((leaves,), "open")
    with pytest.raises(InputError, match="only one cluster"):
        review.decide(Answer(candidate=first.id, messages=rest[:1], shown=shown, chosen=shown))


def test_a_guided_answer_merges_and_adds_in_one_decision(review):
    first, second, third, *_ = review.groups
    intent, name = next(iter(review.intents.items()))
    review.decide(Answer(candidate=first, shown=[second, third, intent], chosen=[second, intent]))
    assert review.groups[first].intent == name
    assert review.standing.shown_under(second) == first
    assert review.groups[third].verdict == "open"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_any_decisions_keep_every_message_and_can_be_replayed_and_undone(review_set, data):
    review, untouched = Review(review_set.contents), Review(review_set.contents)
    for _ in range(12):
        group = data.draw(st.sampled_from(list(review.groups.values())))
        fields = {"candidate": st.just(group.id)}
        ids = st.lists(st.sampled_from(list(review.groups)), min_size=1, max_size=2)
        some = st.lists(st.sampled_from(group.messages), min_size=1, max_size=3)
        action = st.one_of(
            st.builds(Accept, **fields, name=st.sampled_from([None, "a", "b"])),
            st.builds(Reject, **fields),
            st.builds(Merge, **fields, others=ids),
            st.builds(Split, **fields, messages=some, name=st.none()),
            st.builds(Drop, **fields, messages=some),
            st.builds(Restore, **fields, messages=some),
            st.builds(Move, **fields, messages=some, to=ids.map(lambda x: x[0])),
            st.builds(Answer, **fields, messages=some, shown=ids, chosen=ids.map(lambda x: x[1:])),
            st.builds(Undo, decision=st.integers(1, review.revision + 1)),
        )
        with suppress(InputError, ConflictError):
            review.decide(data.draw(action))

    standing = review.groups.values()
    entries = review_set.contents.entries
    assert sorted(one for group in standing for one in group.messages) == list(range(len(entries)))
    dropped = sum(entries[one].count for group in standing for one in group.dropped)
    shown = sum(candidate.size for candidate in run_view(review_set.contents, review).candidates)
    assert shown + dropped == review_set.contents.findings.coverage.candidate
    replayed = Review(review_set.contents)
    for decision in review.decisions:
        replayed.decide(decision.action)
    assert replayed.groups == review.groups
    for decision in review.decisions[::-1]:
        if decision.action.action != "undo" and review.can_undo(decision):
            review.decide(Undo(decision=decision.number))
    assert review.groups == untouched.groups
    assert review.catalogue.records.utterances() == []
