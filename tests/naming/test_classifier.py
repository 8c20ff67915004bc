import math
from dataclasses import replace

import ctranslate2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from intentry.data.records import Example
from intentry.detection.bundle import Bundle
from intentry.detection.encoder import Encoder
from intentry.errors import InputError
from intentry.naming.classifier import DEFAULT_BLEND, Classifier
from intentry.naming.namer import Namer

OPTIONS = ["trackOrder", "RESET_PASSWORD", "opening hours"]
TEXTS = ["where is my parcel", "I can't log in", "are you open on Sunday"]
ALWAYS_ASK = replace(DEFAULT_BLEND, sure_lead=math.inf)


def intents(answers):
    return [answer.intent for answer in answers]


def test_zero_shot_answers_with_the_options_as_given(namer):
    assert intents(Classifier(namer).classify(TEXTS, OPTIONS)) == OPTIONS


def test_examples_give_meaning_to_opaque_options(namer):
    examples = [
        Example("has my parcel been sent", "A17"),
        Example("I forgot my login password", "B42"),
        Example("what days are you open", "C03"),
        Example("tell me a joke", None),
    ]
    answers = Classifier(namer).classify(TEXTS, ["C03", "B42", "A17"], examples)
    assert intents(answers) == ["A17", "B42", "C03"]


def test_hundreds_of_options_fit(namer):
    options = [f"buy spare part {number}" for number in range(500)] + OPTIONS
    assert intents(Classifier(namer, ALWAYS_ASK).classify(TEXTS[1:], options)) == OPTIONS[1:]


def test_flan_t5_is_asked_only_in_doubt(namer, encoder):
    texts, options = ["reset my password", "I have a question"], OPTIONS
    blended = Classifier(namer).classify(texts, options)
    alone = Classifier(Namer(None, encoder)).classify(texts, options)
    assert blended[0] == alone[0]
    assert blended[1].confidence != alone[1].confidence


def test_training_on_a_bot_does_not_change_the_answers(namer, bundle_path):
    bundle = Bundle.open(bundle_path)
    trained = Namer.from_bundle(bundle, Encoder.from_bundle(bundle))
    assert Classifier(trained).classify(TEXTS, OPTIONS) == Classifier(namer).classify(
        TEXTS, OPTIONS
    )


def test_an_answer_does_not_depend_on_its_batch(namer):
    classifier = Classifier(namer, ALWAYS_ASK)
    together = classifier.classify(TEXTS, OPTIONS)
    for text, answer in zip(TEXTS, together, strict=True):
        (alone,) = classifier.classify([text], OPTIONS)
        assert (alone.intent, alone.confidence) == (
            answer.intent,
            pytest.approx(answer.confidence, abs=0.02),
        )


def test_the_greedy_answer_gets_its_exact_likelihood(namer, flan_t5_small):
    prompt = "Is this review negative or positive? I loved it."
    options = ["negative", "positive"]
    (scores,) = namer.generator.score([prompt], [options])
    tokenizer = Tokenizer.from_file(str(flan_t5_small / "tokenizer.json"))
    (exact,) = ctranslate2.Translator(str(flan_t5_small)).score_batch(
        [tokenizer.encode(prompt).tokens], [tokenizer.encode("positive").tokens[:-1]]
    )
    assert max(scores) == scores[1] == pytest.approx(sum(exact.log_probs), abs=0.05)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.text(), st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=8))
def test_the_answer_is_always_an_option(namer, text, options):
    (answer,) = Classifier(namer, ALWAYS_ASK).classify([text], options)
    assert answer.intent in options
    assert 0 < answer.confidence <= 1


@pytest.mark.parametrize(
    ("options", "examples", "message"),
    [
        ([], [], "at least one option"),
        (["a", " "], [], "blank"),
        (["a", "b"], [Example("hello", "c")], "'c', which is not one of the options"),
    ],
)
def test_bad_options_are_refused(namer, options, examples, message):
    with pytest.raises(InputError, match=message):
        Classifier(namer).classify(["hello"], options, examples)
