"""What the encoder is tuned on. A subject is a set of intents that are easily confused."""

from dataclasses import dataclass, field
from importlib.resources import files

from intentry.detection.chatter import ONE_MEANING, chatter


@dataclass(frozen=True)
class TuningIntent:
    messages: list[str]
    negations: list[str] = field(default_factory=list)


type Subject = list[TuningIntent]


def tuning_subjects() -> list[Subject]:
    """Everyday replies, and the model-written subjects of the folder `data`."""
    subjects = [[TuningIntent(chatter()[kind]) for kind in ONE_MEANING]]
    for file in sorted((files(__package__) / "data").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".txt"):
            subjects += map(_subject, f"\n{file.read_text('utf-8')}".split("\n# ")[1:])
    return subjects


def _subject(section: str) -> Subject:
    lines = (line.split(" = ") for line in section.splitlines()[1:] if line)
    texts = {name: messages.split(" | ") for name, messages in lines}
    intents = (name for name in texts if not name.startswith("not "))
    return [TuningIntent(texts[name], texts.get(f"not {name}", [])) for name in intents]
