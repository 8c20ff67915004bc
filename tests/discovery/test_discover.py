import io
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from intentry.data.records import LogRecord
from intentry.discovery import log as log_module
from intentry.discovery import search
from intentry.discovery.discover import conclude
from intentry.discovery.log import Log, collect
from intentry.discovery.shards import Shard, embed_shard
from intentry.errors import LimitError
from support.discovery import (
    GIFT_CARD,
    HIDDEN,
    REFUND,
    REFUND_REQUESTS,
    SIZE,
    assignment_of,
    candidate_of,
    texts_of,
)


def test_each_hidden_intent_is_a_candidate(demo_run):
    found = [candidate_of(demo_run, text) for text in HIDDEN]
    assert len({one.id for one in found}) == 4 and demo_run.candidates[0] in found
    assert all(8 <= one.distinct <= 35 and not one.filler for one in found)
    assert sum(not one.filler for one in demo_run.candidates) <= 6
    assert assignment_of(demo_run, "cancel order 80455").intent == "cancel_order"


def test_filler_is_marked_and_ranked_last_despite_its_size(demo_run):
    greetings = candidate_of(demo_run, "hello")
    assert greetings.filler and demo_run.candidates[-1].filler
    assert greetings.size > demo_run.candidates[0].size


def test_finds_an_intent_that_a_known_one_absorbs(bot, demo_run):
    refunds = candidate_of(demo_run, REFUND)
    results = bot.detector.detect(texts_of(demo_run, refunds))
    assert Counter(one.intent for one in results if one.intent).keys() == refunds.absorbed.keys()
    assert refunds.unhandled + sum(refunds.absorbed.values()) == refunds.size
    assert refunds.absorbed.keys() & {one.intent for one in refunds.nearest_intents}


def test_known_intents_alone_give_no_candidate(bot, demo_log, demo_run):
    pairs = zip(demo_log, demo_run.assignments(), strict=True)
    known = [record.text for record, found in pairs if found.status == "known"]
    templated = [f"where is my order {n} {end}" for n in range(40) for end in ("", "pls", "now")]
    assert bot.discover(known + templated).candidates == []


def test_a_log_of_only_unhandled_messages_is_grouped_too(bot, demo_run):
    texts = [t for one in HIDDEN for t in texts_of(demo_run, candidate_of(demo_run, one))]
    run = bot.discover(texts)
    assert len({candidate_of(run, text).id for text in HIDDEN}) == 4


@pytest.mark.parametrize("seed", range(4))
def test_every_row_is_accounted_for(bot, demo_log, seed):
    rng = random.Random(seed)
    pool = [record.text for record in demo_log] + ["", "  ", "🙂", "你好吗", "x " * 3000] * 8
    texts = rng.choices(pool, k=rng.randint(30, 200))
    run = bot.discover(texts)
    assignments, coverage = list(run.assignments()), run.findings.coverage

    assert len(assignments) == coverage.rows == len(texts)
    assert Counter(one.status for one in assignments) == +Counter(
        known=coverage.known, candidate=coverage.candidate, out_of_scope=coverage.out_of_scope
    )
    assert Counter(one.reason for one in assignments if one.reason) == coverage.reasons
    assert Counter(one.cluster for one in assignments if one.candidate) == {
        one.id: one.size for one in run.candidates
    }
    assert sum(intent.size for intent in run.findings.intents) == coverage.known
    for found, detected in zip(assignments, bot.detector.detect(texts), strict=True):
        assert (found.intent is not None) == (found.status == "known")
        assert (found.reason is not None) == (found.status == "out_of_scope")
        assert found.truncated == detected.truncated
        if found.status != "candidate":
            assert (found.intent, found.cluster) == (detected.intent, detected.cluster)


def test_nearest_lists_known_intents_and_candidates(bot, demo_run):
    found = assignment_of(demo_run, GIFT_CARD)
    assert found.nearest[0].cluster == found.cluster
    assert found.nearest[0].similarity > found.nearest[1].similarity >= found.nearest[2].similarity
    known = assignment_of(demo_run, "cancel order 80455")
    assert known.nearest[0].cluster == known.cluster
    assert next(demo_run.assignments(top_k=0)).nearest == []


def test_a_candidate_carries_what_the_log_knows(bot, demo_log, demo_run):
    texts = texts_of(demo_run, candidate_of(demo_run, SIZE))
    logged = [
        LogRecord(SIZE, "2020-01-01T10:00:00+02:00", "a", "check_stock", 0.9, False),
        LogRecord(SIZE, "1900000000", "a", "check_stock", 0.5, True),
        LogRecord(SIZE, "last Tuesday", "b", "fallback", None, False),
    ]
    sizes = candidate_of(bot.discover([record.text for record in demo_log] + logged), SIZE)
    assert (sizes.conversations, sizes.thumbs_down, sizes.bot_confidence) == (2, 2, 0.7)
    assert sizes.bot_intents == {"check_stock": 2, "fallback": 1}
    assert sizes.first_seen == "2020-01-01T08:00:00+00:00"
    assert sizes.last_seen == "2030-03-17T17:46:40+00:00"
    shown = [message.text for message in sizes.typical + sizes.varied]
    assert len(set(shown)) == 10 and set(shown) <= set(texts)


def test_thumbs_down_raise_a_candidate_and_one_talkative_user_does_not(bot, demo_log, demo_run):
    first, third = (set(texts_of(demo_run, demo_run.candidates[place])) for place in (0, 2))
    disliked = [replace(r, thumbs_up=False) if r.text in third else r for r in demo_log]
    assert bot.discover(disliked).candidates[0].id == demo_run.candidates[2].id
    one_user = [replace(r, conversation_id="same") if r.text in first else r for r in demo_log]
    assert [one.id for one in bot.discover(one_user).candidates].index(
        demo_run.candidates[0].id
    ) >= 3


def test_stored_stages_give_the_same_result_however_the_log_is_cut(bot, demo_log, demo_run):
    def stored(part, kind):
        file = io.BytesIO()
        part.save(file)
        assert b"jo.baker" not in file.getvalue() and b"c0001" not in file.getvalue()
        return kind.load(io.BytesIO(file.getvalue()))

    log = stored(collect(demo_log), Log)
    parts = [log.requests[:7], log.requests[7:]]
    shards = [stored(embed_shard(bot.detector, texts), Shard) for texts in parts]
    again = conclude(bot.detector, bot.namer, log, shards)
    assert again.findings == demo_run.findings
    assert list(again.assignments()) == list(demo_run.assignments())
    with pytest.raises(ValueError, match="its shards have 7"):
        conclude(bot.detector, bot.namer, log, shards[:1])


def test_messages_outside_the_sample_are_sorted_into_its_groups(
    bot, demo_log, demo_run, monkeypatch
):
    monkeypatch.setattr(search, "_SAMPLE", 180)
    monkeypatch.setattr(search, "_CHUNK", 100)
    run = bot.discover(demo_log)
    whole, sampled = (set(texts_of(one, candidate_of(one, GIFT_CARD))) for one in (demo_run, run))
    assert len(whole & sampled) >= 0.85 * len(whole | sampled)


def test_filler_copies_share_one_assignment_and_refunds_still_surface(bot):
    run = bot.discover(["ok thanks"] * 5000 + REFUND_REQUESTS)
    assignments = list(run.assignments())
    assert all(one == assignments[0] for one in assignments[:5000])
    assert run.findings.coverage.distinct == 31 and run.log.counts[0] == 5000
    assert assignments[0].status != "candidate"
    assert sum(one.cluster == run.candidates[0].id for one in assignments[5000:]) >= 20


def test_the_commonest_unmatched_messages_are_listed(bot):
    run = bot.discover(["qzxv wkrt"] * 50 + ["where is my order"] * 60 + [""] * 70)
    assert [(one.text, one.count) for one in run.findings.repeated] == [("qzxv wkrt", 50)]


@pytest.mark.parametrize(
    "texts", [["ok thanks"] * 5000, [], REFUND_REQUESTS[:3], REFUND_REQUESTS[:10]], ids=len
)
def test_a_tiny_log_finishes_and_says_so(bot, texts):
    run = bot.discover(texts)
    assert run.candidates == [] and len(list(run.assignments())) == len(texts)
    assert "too little data" in run.findings.notes[0]


def test_a_log_that_differs_only_in_numbers_finishes(bot):
    assert bot.discover([f"ticket {number}" for number in range(30)]).candidates == []


def test_blank_and_unreadable_texts_are_left_out(bot):
    unreadable = [chr(0x1200 + n) * 3 + " " + chr(0x1220 + n) * 4 for n in range(30)]
    run = bot.discover(["", " ", "\t\n", *unreadable, *REFUND_REQUESTS])
    assert run.findings.coverage.reasons.items() >= {"empty": 3, "unreadable": 30}.items()
    blank = next(run.assignments())
    assert (blank.status, blank.cluster, blank.nearest) == ("out_of_scope", None, [])
    assert all(set(texts_of(run, one)) <= set(REFUND_REQUESTS) for one in run.candidates)
    assert "cannot read 30 of the 63 rows" in run.findings.notes[0]


def test_a_huge_message_is_stored_short():
    log = collect([LogRecord("refund " * 20_000)])
    assert len(log.texts[0]) < 2100 and np.array_equal(log.counts, [1])


def test_a_log_past_the_limit_is_refused_without_reading_on(monkeypatch):
    monkeypatch.setattr(log_module, "MAX_DISTINCT", 5)
    records = (LogRecord("a" * length) for length in range(1, 100))
    with pytest.raises(LimitError, match="Split it by date"):
        collect(records)
    assert len(list(records)) == 93
