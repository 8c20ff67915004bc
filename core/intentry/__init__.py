"""Detect a chatbot's intents, discover the missing ones in its logs, and name them.

Training is in `intentry_training.api`. The names here load on first use, because every command
and every /detect worker imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intentry.errors import IntentryError

if TYPE_CHECKING:
    from intentry.api import Model, load
    from intentry.data.readers import read_examples, read_logs
    from intentry.data.records import Example, LogRecord

__all__ = ["Example", "IntentryError", "LogRecord", "Model", "load", "read_examples", "read_logs"]

_MODULE_OF = {
    "Example": "intentry.data.records",
    "LogRecord": "intentry.data.records",
    "Model": "intentry.api",
    "load": "intentry.api",
    "read_examples": "intentry.data.readers",
    "read_logs": "intentry.data.readers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'intentry' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
