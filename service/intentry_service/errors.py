"""The one shape of an error, and the status that each kind of failure gets."""

import errno
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from intentry.errors import (
    BundleError,
    ConflictError,
    InputError,
    IntentryError,
    LimitError,
    NotFoundError,
    SetupError,
    UnclearInputError,
)

_STATUSES = {
    LimitError: 413,
    NotFoundError: 404,
    InputError: 400,
    ConflictError: 409,
    BundleError: 409,
    SetupError: 503,
}
_STORAGE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EFBIG}
_PROBLEMS_SHOWN = 3


class Problem(BaseModel):
    code: str
    message: str
    request_id: str
    choices: list[str] | None = Field(
        default=None,
        exclude_if=lambda choices: choices is None,
        description="For a file that can be read in several ways, what its option can take.",
    )


class ErrorReply(BaseModel):
    error: Problem


class ApiError(IntentryError):
    """Raise it from any route to answer with this status, code and message."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.choices: list[str] | None = None
        self.headers = dict(headers or {})
        if status in (429, 503):
            self.headers.setdefault("Retry-After", "1")


def as_api_error(error: BaseException) -> ApiError:
    if isinstance(error, ApiError):
        return error
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            reply = ApiError(status, error.code, str(error))
            reply.choices = error.choices if isinstance(error, UnclearInputError) else None
            return reply
    if isinstance(error, OSError) and error.errno in _STORAGE_FAULTS:
        message = (
            f"The server cannot use its storage: {error.strerror}. Try again once it is fixed."
        )
        return ApiError(503, "storage_unavailable", message)
    return ApiError(500, "internal", "The server failed. Its log has more, under this request id.")


def invalid_request(problems: Sequence[Mapping[str, Any]]) -> ApiError:
    """From pydantic's list of problems. What the caller sent is not echoed."""
    shown = problems[:_PROBLEMS_SHOWN]
    if shown[0]["type"] == "json_invalid":
        cause = shown[0]["ctx"]["error"]
        return ApiError(400, "invalid_json", f"The body must be JSON, and is not: {cause}.")
    causes = "; ".join(
        f"{'.'.join(str(part)[:50] for part in problem['loc'] if part != 'body') or 'body'}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in shown
    )
    return ApiError(400, InputError.code, f"{causes}. /docs.json describes this route.")


def unknown_bot(name: str) -> ApiError:
    return ApiError(404, "not_found", f"There is no bot {name[:63]}. GET /bots lists them.")


def check_count(what: str, count: int, limit: int, fix: str) -> None:
    if count > limit:
        raise LimitError(f"A request may have {limit:,} {what}, and this one has {count:,}. {fix}")
