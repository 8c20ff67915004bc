"""Finds and loads FlanT5 models, and the adapters that go on them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from intentry.errors import InputError, SetupError
from intentry.progress import Progress, silent
from intentry_training import hub

SIZES = ("small", "base", "large", "xl")
ADAPTER_CONFIG = "adapter_config.json"
_DEFAULT_SIZE = "large"
_SHIPPED_ADAPTERS = Path(__file__).parent / "adapters"


@dataclass(frozen=True)
class NamerSource:
    base: str  # a hub name or a folder
    adapter: Path | None = None


def base_model(name: str) -> str:
    return f"google/flan-t5-{name}" if name in SIZES else name


def find(name: str) -> NamerSource:
    """A size comes with the adapter that ships for it, if any; a hub name is taken as it is."""
    name = _DEFAULT_SIZE if name == "default" else name
    folder = _SHIPPED_ADAPTERS / name if name in SIZES else Path(name)
    if (folder / ADAPTER_CONFIG).is_file():
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        return NamerSource(config["base_model_name_or_path"], folder)
    if folder.is_dir() and not (folder / "config.json").is_file():
        raise InputError(
            f"{folder} holds no finished naming model. Give the folder that `intentry tune-namer "
            "--out` wrote; if that run was interrupted, run it again to finish it."
        )
    return NamerSource(base_model(name))


def load(base: str, progress: Progress = silent, **settings: Any) -> tuple[Any, Any]:
    """The torch model and its tokenizer."""
    from transformers import AutoConfig, AutoTokenizer, T5ForConditionalGeneration
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        folder = hub.fetch(base, progress)
        kind = AutoConfig.from_pretrained(folder).model_type
        if kind != "t5":
            raise InputError(f"The naming model must be a FlanT5, and {base} is a {kind} model.")
        model = T5ForConditionalGeneration.from_pretrained(folder, **settings)
        model.name_or_path = base  # an adapter records it, and may go to another machine
        return model, AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise SetupError(
            f"The naming model {base} could not be loaded. Give one of {', '.join(SIZES)}, a "
            "FlanT5's name on the Hugging Face hub, or a folder that `intentry tune-namer` wrote. "
            f"Cause: {str(error).splitlines()[0]}"
        ) from None
