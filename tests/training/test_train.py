import signal
import subprocess
import sys

import pytest

from intentry.data.records import Example
from intentry.detection.bundle import Bundle
from intentry.detection.bundle_writer import staging
from intentry.detection.detector import Detector
from intentry.errors import InputError
from intentry_training.dsscc.hil import HilRecipe
from intentry_training.dsscc.paper import PaperRecipe
from intentry_training.settings import PUBLISHED_ENCODER, TrainSettings
from intentry_training.train import train


def whole(path):
    bundle = Bundle.open(path)
    return all(bundle.file(name) for name in bundle.manifest.files) and bundle.version


def test_the_demo_log_gives_up_its_hidden_intents(bundle_path):
    results = Detector.load(bundle_path).detect(
        [
            "when will the refund reach my bank",
            "how much is left on my gift card",
            "please stop sending me newsletters",
            "what size would fit me, I am between sizes",
            "where is my parcel",
        ]
    )
    assert [result.status for result in results] == ["candidate"] * 4 + ["known"]
    assert len({result.cluster for result in results}) == 5
    assert len(Bundle.open(bundle_path).clusters) <= 19


def test_a_seed_gives_the_same_model_whatever_the_order_of_rows(examples, logs, quick_train):
    files = quick_train(examples, logs, seed=3).manifest.files
    assert quick_train(examples[::-1], logs[::-1], seed=3).manifest.files == files
    assert quick_train(examples, logs, seed=4).manifest.files != files


def test_ids_and_names_carry_over_also_to_an_accepted_candidate(examples, logs, quick_train):
    old = quick_train(examples, logs, clusters=4)
    texts = ["are you open tomorrow", "reset my password", "when will I get my refund"]
    before = Detector(old).detect(texts)
    accepted = [Example(text, "refund") for text in logs if "refund" in text or "money" in text]
    new = quick_train(examples + accepted, logs[:-2], clusters=4, seed=1, previous=old)
    after = Detector(new).detect(texts)
    assert [result.cluster for result in after] == [result.cluster for result in before]
    assert after[1].candidate == before[1].candidate is not None
    assert (before[2].status, after[2].intent) == ("candidate", "refund")


def test_a_removed_intent_does_not_come_back_as_a_candidate(examples, logs, quick_train):
    old = quick_train(examples + [Example(text, "refund") for text in logs[3:6]])
    new = quick_train(examples, logs, clusters=4, previous=old)
    assert "refund" not in [cluster.name for cluster in new.clusters]
    refund, password = Detector(new).detect(["sorry, I want my money back", "reset my password"])
    assert (refund.status, password.status) == ("out_of_scope", "candidate")


def test_an_interrupted_training_leaves_the_old_bundle_whole(examples, quick_train):
    old = quick_train(examples)

    def interrupt(stage, done, total):
        if stage == "Exporting" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(
            examples[:7],
            [],
            old.path,
            TrainSettings(namer=None, calibration_folds=1),
            progress=interrupt,
        )
    assert whole(old.path) == old.version
    assert list(old.path.parent.iterdir()) == [old.path]


def test_a_killed_training_leaves_it_whole_and_blocks_nothing(examples, quick_train):
    old = quick_train(examples)
    script = (
        "import os, pathlib, sys\n"
        "from intentry.detection.bundle_writer import staging\n"
        "with staging(pathlib.Path(sys.argv[1])) as folder:\n"
        "    (folder / 'tokenizer.json').write_text('half')\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    assert subprocess.run([sys.executable, "-c", script, old.path]).returncode == -signal.SIGKILL
    assert whole(old.path) == old.version
    assert whole(quick_train(examples[:7]).path) != old.version


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"), staging(tmp_path):
        pass
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_two_trainings_cannot_write_one_folder(tmp_path):
    with staging(tmp_path / "model") as folder:
        with pytest.raises(InputError, match="Another training"), staging(tmp_path / "model"):
            pass
        assert folder.is_dir()


def by_subject(shown):
    cues = {"password": "login", "open": "hours", "money": "refund", "refund": "refund"}
    subjects = [next((cues[cue] for cue in cues if cue in first), None) for first, *_ in shown]
    return lambda question: [o for o in question.options if subjects[o] == subjects[question.query]]


@pytest.mark.parametrize("name", ["paper", "hil"])
def test_the_papers_recipes_separate_known_and_new_intents(name, examples, logs, quick_train):
    # MiniLM with an untrained word head stands in for BERT-base, which is a 400 MB download.
    common = {"augmenter": PUBLISHED_ENCODER, "max_epochs": 4, "patience": 3}
    if name == "paper":
        bundle = quick_train(examples, logs, recipe=PaperRecipe(**common), clusters=4)
    else:
        bundle = quick_train(
            examples, logs, recipe=HilRecipe(**common, expert=by_subject, radius=0.2)
        )
    texts = ["reset my password", "I forgot my password", "please refund my payment", "fix my bike"]
    reset, forgot, refund, repair = Detector(bundle).detect(texts)
    assert reset.cluster == forgot.cluster != refund.cluster
    assert repair.ranking[0].intent == "book_repair"
