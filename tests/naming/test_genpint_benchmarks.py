import numpy as np
import pytest

from intentry.data.records import Example
from intentry.naming.classifier import Classifier
from intentry.naming.generator import Generator
from intentry_training.benchmarks.genpint_classify import episode, score
from intentry_training.benchmarks.genpint_data import Bot, sampled
from intentry_training.benchmarks.genpint_models import RecordedGenerator
from intentry_training.benchmarks.genpint_names import judged, tfidf_keywords

TRAIN = {intent: [f"{intent} train {n}" for n in range(6)] for intent in "abcdefg"}
BOT = Bot("bot", TRAIN, [Example(f"{i} test {n}", i) for i in "abcdefg" for n in range(8)])


def test_an_episode_has_five_intents_and_keeps_queries_apart_from_examples():
    drawn = episode([BOT], shots=5, seed=3)
    assert len(drawn.train) == 5 and len(set(drawn.queries)) == 25
    assert {query.intent for query in drawn.queries} == set(drawn.train)
    examples = drawn.examples(5, seed=0)
    assert len(examples) == 25 and all("train" in example.text for example in examples)


def test_a_smaller_sample_is_part_of_a_larger_one():
    (few,), (many,) = sampled([BOT], 10), sampled([BOT], 30)
    assert len(few.queries) == 10 and set(few.queries) < set(many.queries)


def test_a_label_that_is_no_option_counts_as_an_error(namer):
    queries = [Example("weather", "weather"), Example("football", "football")]
    bot = Bot("bot", {"weather": [], "football": []}, [*queries, Example("weather today", "rain")])
    assert score(Classifier(namer), [bot], shots=0, draws=1) == pytest.approx([200 / 3, 500 / 9])


def test_names_are_judged_against_their_own_label():
    assert judged(np.array([[0.9, 0.1], [0.8, 0.5]])).tolist() == [[0.9, 1], [0.5, 0]]
    assert tfidf_keywords([["the lost card", "lost it"], ["the card"]]) == ["lost card", "card"]


def test_recorded_answers_are_not_computed_again(flan_t5_small, tmp_path, monkeypatch):
    def ask(generator):
        return generator.propose(["Name a colour."], 2), generator.score(["Yes?"], [["yes", "no"]])

    first = ask(RecordedGenerator(flan_t5_small, tmp_path))
    monkeypatch.delattr(Generator, "_run")
    assert ask(RecordedGenerator(flan_t5_small, tmp_path)) == first
