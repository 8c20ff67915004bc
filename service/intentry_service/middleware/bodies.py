"""Reads request bodies, within limits that bound the work of parsing them."""

from codecs import BOM_UTF8
from typing import Any

import ijson
from pydantic import BaseModel, RootModel, ValidationError
from starlette.requests import Request
from starlette.types import Message, Receive, Scope

from intentry.errors import LimitError
from intentry_service.errors import ApiError, invalid_request

MAX_KEYS = 1000  # of one object: pydantic builds an error for each that it does not know
_CLOSING = frozenset(("end_map", "end_array"))


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"This route takes a body of {limit:,} bytes, and this one is larger. "
            "Send it in parts; a large log goes to /discover/jobs, and may be gzipped."
        )


def limited(receive: Receive, limit: int) -> Receive:
    """Starlette's own limit answers in plain text, and errors here have one shape."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check_size(received, limit)
        return message

    return receive_within_limit


async def read_json(scope: Scope, receive: Receive, max_values: int) -> bytes:
    body = (await Request(scope, receive).body()).removeprefix(BOM_UTF8)  # Windows tools write one
    if body.count(b",") >= min(MAX_KEYS, max_values):  # with fewer, neither limit is in reach
        try:
            # Python's json module writes these two, which pydantic reads and ijson does not.
            _check_shape(body.replace(b"NaN", b"0.0").replace(b"Infinity", b"0.000000"), max_values)
        except ijson.JSONError, UnicodeDecodeError:
            parse(RootModel[Any], body)  # to say where
            raise ApiError(400, "invalid_json", "The body must be JSON, and is not.") from None
    return body


def parse[Body: BaseModel](schema: type[Body], body: bytes) -> Body:
    try:
        return schema.model_validate_json(body)
    except ValidationError as error:
        raise invalid_request(error.errors(include_url=False, include_input=False)) from None


def _check_shape(body: bytes, max_values: int) -> None:
    """Streams, so that it stops at the first excess and builds nothing."""
    values, keys = 0, [0]
    for event, _ in ijson.basic_parse(body):
        if event == "map_key":
            keys[-1] += 1
            if keys[-1] > MAX_KEYS:
                raise LimitError(
                    f"A JSON object may have {MAX_KEYS:,} keys, and one in this body has more. "
                    "/docs.json describes this route."
                )
        elif event in _CLOSING:
            keys.pop()
        else:
            values += 1
            if values > max_values:
                raise LimitError(
                    f"This route takes {max_values:,} JSON values, and this body has more. "
                    "Send it in parts."
                )
            if event.startswith("start"):
                keys.append(0)
