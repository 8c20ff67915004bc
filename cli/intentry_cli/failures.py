"""Expected errors, each as one line."""

import os

from intentry.errors import IntentryError

_EXTRA_OF_MODULE = {
    "faiss": "cpu",
    "onnxruntime": "cpu",
    "huggingface_hub": "cpu,train",
    "onnx": "cpu",
    "peft": "cpu,train",
    "sentence_transformers": "cpu,train",
    "torch": "cpu,train",
    "transformers": "cpu,train",
}


def explain(error: Exception) -> str | None:
    """None for an error that nobody expected."""
    if isinstance(error, IntentryError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and (extra := _EXTRA_OF_MODULE.get(error.name or "")):
        return f'This command needs {error.name}. In Intentry\'s folder: pip install ".[{extra}]"'
    if isinstance(error, OSError):
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        return f"{error.strerror or error}{place}"
    return None
