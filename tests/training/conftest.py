import pytest

from intentry.data.records import Example, LogRecord
from intentry_training.settings import TrainSettings
from intentry_training.train import train

_BOT = {
    "opening_hours": [
        "when do you open",
        "what time do you close today",
        "are you open on sunday",
        "what are your opening hours",
        "is the shop open late",
    ],
    "book_repair": [
        "my bike needs fixing",
        "can I book a repair",
        "the brakes are broken, can you fix them",
        "I need a mechanic for my bicycle",
        "please repair my flat tyre",
    ],
}


@pytest.fixture
def examples():
    return [Example(text, intent) for intent, texts in _BOT.items() for text in texts]


@pytest.fixture
def quick_train(tmp_path):
    """Trains into one folder, with no naming model."""

    def run(examples, logs=(), *, previous=None, recipe=None, **settings):
        records = [LogRecord(text) for text in logs]
        settings = TrainSettings(namer=None, calibration_folds=1, **settings)
        return train(
            examples, records, tmp_path / "model", settings, previous=previous, recipe=recipe
        )

    return run


@pytest.fixture
def logs():
    """Three subjects: one that the examples cover, and two that they do not."""
    openers = ["", "hello, ", "quick question: ", "sorry, ", "hi there ", "one more thing, "]
    questions = [
        *["are you open tomorrow", "until when are you open", "what time do you open on monday"],
        *["I want my money back", "please refund my payment", "when will I get my refund"],
        *["I forgot my password", "my login password is not working", "reset my password"],
    ]
    return [opener + question for opener in openers for question in questions]
