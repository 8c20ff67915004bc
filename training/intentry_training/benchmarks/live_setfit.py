"""SetFit as a baseline, on the same encoder. It runs in an environment of its own."""

import json
from pathlib import Path

import numpy as np

from intentry_training.benchmarks.live_splits import Scenario
from intentry_training.benchmarks.peers import run_peer
from intentry_training.settings import PUBLISHED_ENCODER

# 20 pairs of each kind for an example, as in its paper, but at most 300 steps of 16 pairs.
_FIT = """
import json
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
given = json.load(open("given.json"))
model = SetFitModel.from_pretrained(given["encoder"])
steps = min(300, 40 * len(given["examples"]["text"]) // 16)
arguments = TrainingArguments(
    num_iterations=20, max_steps=steps, save_strategy="no", report_to="none"
)
Trainer(model, arguments, train_dataset=Dataset.from_dict(given["examples"])).train()
chances = model.predict_proba(given["traffic"], as_numpy=True)
answers = model.model_head.classes_[chances.argmax(1)]
json.dump([answers.tolist(), chances.max(1).tolist()], open("found.json", "w"))
"""


def setfit_scores(python: Path, scenario: Scenario) -> dict[str, float]:
    """At the threshold that is best for the scored rows themselves, which flatters it."""
    given = {
        "encoder": PUBLISHED_ENCODER,
        "examples": {
            "text": [row.text for row in scenario.examples],
            "label": [row.intent for row in scenario.examples],
        },
        "traffic": [row.text for row in scenario.traffic],
    }
    found = run_peer("SetFit", python, _FIT, {"given.json": json.dumps(given).encode()})
    answers, chances = map(np.array, found)
    labels = np.array([row.intent or "" for row in scenario.traffic])
    best = max(
        np.unique(chances), key=lambda t: np.mean(np.where(chances >= t, answers, "") == labels)
    )
    right = np.where(chances >= best, answers, "") == labels
    return {
        "overall_accuracy": 100 * float(right.mean()),
        "in_scope_accuracy": 100 * float(right[labels != ""].mean()),
        "out_of_scope_recall": 100 * float(right[labels == ""].mean()),
        "precision": 100 * float(right[chances >= best].mean()),
        "mean_confidence": 100 * float(chances[chances >= best].mean()),
    }
