import json
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from intentry.data.records import Example
from intentry.detection.bundle_writer import copy_namer
from intentry.errors import InputError, SetupError
from intentry.naming.generator import Generator
from intentry.naming.prompts import CHOOSE, NAME_ONE, NAME_SET, naming_prompt
from intentry_training.genpint import convert, models
from intentry_training.genpint.samples import draw_samples
from intentry_training.genpint.settings import TuneSettings
from intentry_training.genpint.tasks import own_task
from intentry_training.genpint.tune import CHECKPOINT, tune

TEXTS = {
    "zebraCrossing": ["where is my parcel", "my parcel is late", "track my parcel"],
    "lemonTree": ["I forgot my password", "reset my password", "new password please"],
}
TASKS = [own_task(Example(text, label) for label, texts in TEXTS.items() for text in texts)]
SHORT = TuneSettings("google/flan-t5-small", samples=12, batch=4)


class StopError(Exception):
    pass


def stop_after_first_step(stage, done, total):
    raise StopError


def test_samples_vary_as_the_paper_describes(encoder):
    samples = draw_samples(TASKS, encoder, replace(SHORT, samples=200))
    prompts = [sample.prompt for sample in samples]
    for wording in [*CHOOSE, *NAME_ONE, *NAME_SET]:
        assert any(prompt.startswith(wording) for prompt in prompts)
    for order in ["zebra crossing, lemon tree", "lemon tree, zebra crossing"]:
        assert any(f"Options: {order}." in prompt for prompt in prompts)
    assert {prompt.count("Message:") for prompt in prompts} == {0, 1, 3}
    for sample in samples:
        query = sample.prompt.rpartition("Message:")[2]
        assert ("parcel" in query) == (sample.answer == "zebra crossing")
        assert sample.prompt.count(query) == 1  # never its own demonstration


def test_what_tuning_teaches_reaches_the_served_model(tmp_path, monkeypatch, namer):
    monkeypatch.setattr(convert, "user_cache_path", lambda *_, **__: tmp_path)
    tune(TASKS, tmp_path / "tuned", replace(SHORT, samples=120, learning_rate=3e-3))
    folder = convert.prepare_namer(str(tmp_path / "tuned"))
    prompts = [naming_prompt(texts) for texts in TEXTS.values()]

    def answers(generator):
        return [proposals[0].text for proposals in generator.propose(prompts, 1)]

    assert answers(Generator(folder)) == ["zebra crossing", "lemon tree"]
    assert "lemon tree" not in answers(namer.generator)
    assert convert.prepare_namer(str(tmp_path / "tuned"), stop_after_first_step) == folder
    copy_namer(tmp_path, folder)
    assert (tmp_path / "namer/model.bin").stat().st_nlink == 1
    (folder / "config.json").write_text("{}")
    with pytest.raises(StopError):  # a damaged cache is made again
        convert.prepare_namer(str(tmp_path / "tuned"), stop_after_first_step)


def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    losses = tune(TASKS, whole, SHORT)
    with pytest.raises(StopError):
        tune(TASKS, broken, SHORT, progress=stop_after_first_step)
    with pytest.raises(InputError, match="no finished naming model"):
        convert.prepare_namer(str(broken))
    with pytest.raises(InputError, match="other data or settings"):
        tune(TASKS, broken, replace(SHORT, seed=1))
    steps = []
    assert tune(TASKS, broken, SHORT, progress=lambda _, done, __: steps.append(done)) == losses
    assert steps == [2, 3]
    assert not (broken / CHECKPOINT).exists()
    torch.testing.assert_close(
        *(load_file(folder / "adapter_model.safetensors") for folder in (whole, broken))
    )


def test_full_tuning_writes_a_whole_model(tmp_path):
    tune(TASKS, tmp_path, replace(SHORT, full=True, samples=4))
    assert not any(path.stat().st_mode & 0o77 for path in tmp_path.iterdir())
    assert models.find(str(tmp_path)) == models.NamerSource(str(tmp_path))
    assert json.loads((tmp_path / "tuning.json").read_text())["learning_rate"] == 1e-5
    tuned, original = (models.load(name)[0] for name in (str(tmp_path), SHORT.base))
    moved = (tuned.lm_head.weight - original.lm_head.weight).abs().max()
    assert 0 < moved < 1e-3
    assert tuned.config.scale_decoder_outputs == original.config.scale_decoder_outputs


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        tune(TASKS, tmp_path, SHORT)


def test_unusable_requests_name_their_cause():
    with pytest.raises(InputError, match="at least 2 intents"):
        own_task([Example("hello", "greet"), Example("what", None)])
    with pytest.raises(InputError, match="samples of at least 1"):
        TuneSettings(samples=0)
    with pytest.raises(InputError, match="is a bert model"):
        convert.prepare_namer("sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(SetupError, match="could not be loaded"):
        convert.prepare_namer("/no/such/folder")
