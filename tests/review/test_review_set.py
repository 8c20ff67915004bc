from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from intentry.data.records import Example, LogRecord
from intentry.review import review_set as sheets
from intentry.review.comparison import hold_out
from intentry.review.decisions import Review
from intentry.review.layout import lay_out
from intentry.review.report import write_report
from intentry.review.views import run_view
from intentry.vectors import unit


@pytest.mark.parametrize("listed", [100, 6])
def test_the_preview_is_what_detect_answers_today(discovery, detector, monkeypatch, listed):
    monkeypatch.setattr(sheets, "MAX_LISTED", listed)
    monkeypatch.setattr(sheets, "_COMMONEST", 2)
    contents = sheets.make_review_set(discovery).contents
    candidates = run_view(contents, Review(contents)).candidates
    assert candidates
    for candidate in candidates:
        members = discovery.members(candidate.id)
        rows = np.repeat(members, discovery.log.counts[members])
        results = detector.detect([discovery.log.texts[row] for row in rows])
        answers = Counter(result.intent for result in results)
        assert candidate.effect.recovers == answers.pop(None, 0)
        assert candidate.effect.takes == answers
        assert len(contents.listed[candidate.id]) == min(listed, len(members))


@pytest.mark.parametrize("count", [1, 2, 20, 120])
def test_discs_stay_on_the_map_and_apart(count):
    rng = np.random.default_rng(count)
    discs = lay_out(unit(rng.normal(size=(count, 16))), rng.integers(0, 500, count))
    for disc in discs:
        assert disc.radius - 1e-3 <= min(disc.x, disc.y, 1 - disc.x, 1 - disc.y)
    for one, other in combinations(discs, 2):
        assert np.hypot(one.x - other.x, one.y - other.y) > 0.95 * (one.radius + other.radius)


@pytest.mark.parametrize("texts", [[], [""], ["where is my order"]])
def test_a_log_with_no_candidates_has_a_report(discover_in, tmp_path, texts):
    write_report(discover_in(map(LogRecord, texts)), tmp_path / "report.html")
    assert '"candidates": []' in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_held_out_rows_are_a_stable_fifth_that_the_model_has_not_seen():
    sizes = {"large": 50, "small": 4}
    examples = [Example(f"{name} {n}", name) for name, size in sizes.items() for n in range(size)]
    held = hold_out(examples, seen=())
    assert Counter(example.intent for example in held) == {"large": 10}
    assert set(hold_out(examples[::-1], seen=())) == set(held)
    assert held[0] not in hold_out(examples, seen={held[0].text})
