"""Errors that a user can act on. Each message names the cause and, where there is one, the fix."""

from collections.abc import Iterable

_MOST_CHOICES, _LONGEST_CHOICE = 100, 200


class IntentryError(Exception):
    """Shown to users as its message alone, with no traceback."""

    code = "error"


class InputError(IntentryError):
    """A file, text or setting is not what was expected."""

    code = "invalid_input"


class LimitError(InputError):
    """An input is past a stated limit."""

    code = "too_large"


class UnclearInputError(InputError):
    """A file can be read in several ways. An option takes one of `choices`; `code` says which."""

    def __init__(self, message: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        usable = (one for one in choices if 0 < len(one) <= _LONGEST_CHOICE)
        self.choices = list(dict.fromkeys(usable))[:_MOST_CHOICES]


class BundleError(IntentryError):
    """A model bundle is missing, damaged or of another format version."""

    code = "bad_bundle"


class SetupError(IntentryError):
    """Something that the job needs is not here: a device, a download, an extra."""

    code = "unavailable"


class NotFoundError(InputError):
    """An id or a name refers to nothing."""

    code = "not_found"


class ConflictError(IntentryError):
    """Someone else changed the same thing first, or something else depends on it."""

    code = "conflict"
