"""Instruction tuning: the likelihood of each answer given its prompt (Zhang et al., equation 2)."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from intentry.data.private_files import create_private_folder, make_private
from intentry.devices import DeviceChoice
from intentry.errors import InputError
from intentry.naming.generator import MAX_PROMPT_TOKENS
from intentry.progress import Progress, silent
from intentry_training.dsscc.corpus import fastest_dtype
from intentry_training.export.frozen import frozen_encoder
from intentry_training.genpint import models
from intentry_training.genpint.samples import TuningSample, draw_samples
from intentry_training.genpint.settings import TuneSettings
from intentry_training.genpint.tasks import Task
from intentry_training.settings import PUBLISHED_ENCODER
from intentry_training.torch_devices import training_device

CHECKPOINT = "checkpoint.pt"
RECORD = "tuning.json"
_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP_SHARE = 0.05
_RANK = 8


def tune(
    tasks: Sequence[Task],
    out: Path,
    settings: TuneSettings,
    device: DeviceChoice = "auto",
    progress: Progress = silent,
) -> list[float]:
    """Write the tuned model to `out`, and return each step's loss.

    Called again with the same arguments, it goes on from where it was interrupted.
    """
    _check_free(out)
    chosen = training_device(device)
    precision = fastest_dtype(torch.device(chosen))
    torch.manual_seed(settings.seed)
    model, tokenizer = _trainable(settings, precision, progress)
    model.to(chosen)
    samples = draw_samples(tasks, frozen_encoder(PUBLISHED_ENCODER), settings)
    batches = _batches(samples, tokenizer, settings)
    fingerprint = hashlib.sha256(repr((settings, samples)).encode()).hexdigest()
    run = _Run(model, settings.rate, out / CHECKPOINT, fingerprint)
    create_private_folder(out)
    make_private(out)  # weights can give back the messages that they were tuned on
    for step in range(len(run.losses), len(batches)):
        with torch.autocast(chosen, precision, enabled=precision != torch.float32):
            loss = model(**_tensors(batches[step], tokenizer).to(chosen), use_cache=False).loss
        run.descend(loss, _rate_share(step, len(batches)))
        try:
            progress("Tuning", step + 1, len(batches))
        except BaseException:  # cancelled between steps, where the state is whole
            run.save()
            raise
    if settings.full:
        tokenizer.save_pretrained(out)
        model.save_pretrained(out)
    else:
        model.to(torch.bfloat16)  # halves the adapter's file
        model.save_pretrained(out, save_embedding_layers=False)  # or PEFT would ask the hub
    (out / "README.md").unlink(missing_ok=True)  # PEFT's blank model card
    record = {**asdict(settings), "learning_rate": settings.rate, "samples_sha256": fingerprint}
    (out / RECORD).write_text(json.dumps(record, indent=1) + "\n", "utf-8")
    (out / CHECKPOINT).unlink(missing_ok=True)
    make_private(out)
    return run.losses


class _Run:
    """The weights that move and their optimiser, kept in a checkpoint as they go."""

    def __init__(self, model: Any, rate: float, checkpoint: Path, fingerprint: str) -> None:
        self._weights = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), rate, fused=True)
        self._rate, self._checkpoint, self._fingerprint = rate, checkpoint, fingerprint
        self._saved_at = time.monotonic()
        self.losses: list[float] = []
        if checkpoint.exists():
            state = torch.load(checkpoint, "cpu", weights_only=True)
            if state["fingerprint"] != fingerprint:
                raise InputError(
                    f"{checkpoint.parent} holds an unfinished run with other data or settings. "
                    "Repeat that run's command to finish it, or choose another --out."
                )
            model.load_state_dict(state["weights"], strict=False)
            self._optimiser.load_state_dict(state["optimiser"])
            self.losses = state["losses"]

    def descend(self, loss: torch.Tensor, rate_share: float) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimiser.param_groups[0]["lr"] = self._rate * rate_share
        self._optimiser.step()
        self._optimiser.zero_grad()
        self.losses.append(loss.item())
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self.save()

    def save(self) -> None:
        state = {
            "fingerprint": self._fingerprint,
            "weights": self._weights,
            "optimiser": self._optimiser.state_dict(),
            "losses": self.losses,
        }
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(self._checkpoint)
        self._saved_at = time.monotonic()


def _check_free(out: Path) -> None:
    is_taken = out.exists() and any(file.stem != Path(CHECKPOINT).stem for file in out.iterdir())
    if is_taken and not (out / CHECKPOINT).exists():
        raise InputError(f"{out} is not empty. Choose a new folder for the tuned model.")


def _trainable(
    settings: TuneSettings, precision: torch.dtype, progress: Progress
) -> tuple[Any, Any]:
    source = models.find(settings.base)
    model, tokenizer = models.load(
        source.base,
        progress,
        dtype=torch.float32 if settings.full else precision,
        dropout_rate=0.0,  # on a CPU it costs more time than a short run gains from it
        attn_implementation="eager",  # the fused kernel's backward pass is slower on a CPU
    )
    for module in model.modules():
        if hasattr(module, "wi_0"):
            module.act = torch.nn.GELU("tanh")  # the same function, in one kernel instead of eight
    if source.adapter:
        model = PeftModel.from_pretrained(model, source.adapter, is_trainable=True)
        if settings.full:
            model = model.merge_and_unload().requires_grad_()
    elif not settings.full:
        model = get_peft_model(model, _adapter(model.config.num_layers))
    return model.train(), tokenizer


def _adapter(layers: int) -> LoraConfig:
    """The decoder and the encoder's top third: the rest then needs no backward pass."""
    top = "|".join(map(str, range(layers - layers // 3, layers)))
    modules = rf"(decoder\.block\.\d+|encoder\.block\.({top}))\..*\.(q|v|o|wi_0)"
    return LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=modules)


def _batches(
    samples: list[TuningSample], tokenizer: Any, settings: TuneSettings
) -> list[list[TuningSample]]:
    """Prompts of like length go together, so that little of a batch is padding."""
    ordered = sorted(samples, key=lambda sample: len(tokenizer.tokenize(sample.prompt)))
    batches = [ordered[at : at + settings.batch] for at in range(0, len(ordered), settings.batch)]
    Random(settings.seed).shuffle(batches)
    return batches


def _tensors(batch: list[TuningSample], tokenizer: Any) -> Any:
    # Widths are rounded up because oneDNN keeps kernels, and their memory, for every shape.
    shape = {"padding": True, "pad_to_multiple_of": 4, "return_tensors": "pt"}
    prompts = [sample.prompt for sample in batch]
    tokenizer.truncation_side = "left"  # as in serving
    inputs = tokenizer(prompts, truncation=True, max_length=MAX_PROMPT_TOKENS, **shape)
    answers = tokenizer([sample.answer for sample in batch], **shape)
    inputs["labels"] = answers.input_ids.masked_fill(answers.attention_mask == 0, -100)
    return inputs


def _rate_share(step: int, steps: int) -> float:
    """A short linear warm-up, then linear decay."""
    return min((step + 1) / max(1.0, _WARM_UP_SHARE * steps), 1 - step / steps)
