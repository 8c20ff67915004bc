from dataclasses import replace

from support.discovery import (
    GIFT_CARD,
    HIDDEN,
    NEWSLETTER,
    REFUND,
    REFUND_REQUESTS,
    assignment_of,
    candidate_of,
    texts_of,
)


def remembered(run):
    return [candidate.remember() for candidate in run.candidates]


def without(log, run, text):
    gone = set(texts_of(run, candidate_of(run, text)))
    return [record for record in log if record.text not in gone]


def test_ids_and_names_carry_over_to_a_log_with_no_message_in_common(bot, demo_run):
    texts = demo_run.log.texts
    first = bot.discover(texts[::2])
    history = [one.remember(name=f"renamed_{n}") for n, one in enumerate(first.candidates)]
    second = bot.discover(texts[1::2], history=history)

    def names(run):
        return {
            word: (one.id, one.name)
            for one in run.candidates
            for word in ("refund", "gift", "size")
            if sum(word in text.lower() for text in one.sample) > one.distinct / 3
        }

    renamed = {one.id: one.name for one in history}
    assert len(names(first)) == 3
    assert names(second) == {word: (id_, renamed[id_]) for word, (id_, _) in names(first).items()}


def test_trends(bot, demo_log, demo_run):
    history = remembered(bot.discover(without(demo_log, demo_run, GIFT_CARD)))
    run = bot.discover(demo_log + [REFUND] * 40, history=history)
    trends = [candidate_of(run, text).trend for text in (GIFT_CARD, REFUND, NEWSLETTER)]
    assert trends == ["new", "growing", "steady"]


def test_the_same_log_again_keeps_a_reviewers_name(bot, demo_log, demo_run):
    history = [demo_run.candidates[0].remember(name="mine")]
    again = bot.discover(demo_log, history=history).candidates[0]
    assert (again.id, again.name, again.weak) == (history[0].id, "mine", False)


def test_an_absent_candidate_gives_its_id_to_no_other(bot, demo_log, demo_run):
    refunds = candidate_of(demo_run, REFUND).remember()
    run = bot.discover(without(demo_log, demo_run, REFUND), history=[refunds])
    assert run.candidates and all(one.trend == "new" for one in run.candidates)


def test_two_candidates_that_become_one_are_merged_once(bot, demo_log, demo_run):
    past = candidate_of(demo_run, GIFT_CARD).remember()
    history = [
        replace(past, id="small", name="small", texts=past.texts[::2], share=0.01),
        replace(past, id="large", name="large", texts=past.texts[1::2], share=0.05),
    ]
    merged = candidate_of(bot.discover(demo_log, history=history), GIFT_CARD)
    assert (merged.id, merged.trend, merged.merged) == ("large", "merged", ["small"])
    later = bot.discover(demo_log, history=[*history, merged.remember()])
    assert candidate_of(later, GIFT_CARD).trend == "steady"


def test_a_rejection_holds_for_other_wordings_and_keeps_known_answers(bot, demo_run):
    history = [candidate_of(demo_run, REFUND).remember(rejected=True)]
    assert bot.discover(REFUND_REQUESTS).candidates
    run = bot.discover(REFUND_REQUESTS, history=history)
    assert run.candidates == []
    detected = bot.detector.detect(REFUND_REQUESTS)
    assert [one.intent for one in run.assignments()] == [one.intent for one in detected]


def test_a_rejected_half_leaves_the_other_half(bot, demo_log, demo_run):
    past = candidate_of(demo_run, GIFT_CARD).remember()
    balance = [text for text in past.texts if "balance" in text]
    rest = [text for text in past.texts if "balance" not in text]
    history = [replace(past, texts=rest), replace(past, id="no", texts=balance, rejected=True)]
    run = bot.discover(demo_log, history=history)
    assert candidate_of(run, GIFT_CARD).id == past.id
    assert candidate_of(run, "gift card balance pls") is None


def test_history_holds_across_retraining(retrained_bot, demo_log, demo_run):
    before = {text: candidate_of(demo_run, text) for text in HIDDEN}
    history = [one.remember(rejected=text == NEWSLETTER) for text, one in before.items()]
    run = retrained_bot.discover(demo_log, history=history)
    assert assignment_of(run, NEWSLETTER).reason == "rejected"
    for text in (REFUND, GIFT_CARD):
        now = candidate_of(run, text)
        assert (now.id, now.name) == (before[text].id, before[text].name)


def test_the_models_candidates_keep_their_ids_and_names(retrained_bot, demo_log):
    [detected] = retrained_bot.detector.detect([GIFT_CARD])
    assert detected.status == "candidate"
    for log in (demo_log, [GIFT_CARD]):
        found = candidate_of(retrained_bot.discover(log), GIFT_CARD)
        assert (found.id, found.name) == (detected.cluster, detected.candidate)


def test_a_candidate_that_became_an_intent_does_not_lend_its_id(bot, demo_log, demo_run):
    intent = bot.detector.bundle.clusters[0]
    past = replace(candidate_of(demo_run, REFUND).remember(), id=intent.id, name=intent.name)
    found = candidate_of(bot.discover(demo_log, history=[past]), REFUND)
    assert found.id != intent.id and found.name != intent.name
