import random

import pytest

from intentry.discovery.fillers import Fillers, distinct_requests

FEW = ["hi", "please", "um"]
MANY = [
    *FEW,
    "hey",
    "so",
    "well",
    "ok",
    "sorry,",
    "actually",
    "uh",
    "pls",
    "mate",
    "alors",
    "bitte",
]


def dense(log, words, rows):
    rng = random.Random(0)
    texts = (one.text for one in rng.choices(log, k=rows))
    return [f"{' '.join(rng.choices(words, k=2))} {text} {rng.choice(words)}" for text in texts]


@pytest.mark.parametrize(("words", "rows"), [(FEW, 4500), (MANY, 900), (MANY, 38_000)])
def test_only_the_words_that_multiply_messages_are_fillers(demo_log, words, rows):
    assert Fillers(dense(demo_log, words, rows)).words == {word.strip(",") for word in words}
    assert not Fillers([one.text for one in demo_log]).words


def test_the_verbs_of_a_generated_log_are_no_fillers(demo_log):
    things = sorted({word for one in demo_log for word in one.text.split() if word.isalpha()})
    asks = ["cancel my order of", "track my order of", "return my order of"]
    assert not Fillers([f"{ask} {thing}" for ask in asks for thing in things]).words


def test_near_copies_are_embedded_once_and_a_negation_is_no_copy(demo_log):
    plain = [one.text for one in demo_log]
    texts = dense(demo_log, FEW, 4500) + [f"{no} {text}" for text in plain for no in ("not", "")]
    requests, places = distinct_requests(texts)
    assert len(requests) < 2.2 * len(set(plain))
    assert not set(places[4500::2]) & set(places[4501::2])


def test_messages_of_a_plain_log_share_a_request_only_where_detection_reads_the_same():
    requests, places = distinct_requests(["Hi, is it open?", "is it open?", "is it open", "hi"])
    assert (requests, places.tolist()) == (["is it open?", "is it open", "hi"], [0, 0, 1, 2])


def test_a_dense_log_has_the_findings_of_the_plain_one(bot, demo_log, demo_run):
    plain, found = demo_run.findings, bot.discover(dense(demo_log, FEW, 3000)).findings
    known = [one.coverage.known / one.coverage.rows for one in (plain, found)]
    assert known[1] == pytest.approx(known[0], abs=0.05)
    assert len(found.clusters) <= len(plain.clusters) + 1
    names = " ".join(one.name for one in found.clusters)
    assert all(subject in names for subject in ("refund", "gift", "size", "newsletter"))
    assert not set(FEW) & set(names.replace("_", " ").split())
