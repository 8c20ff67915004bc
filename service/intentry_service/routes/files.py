"""Files that come as a request's body, or go as a reply's."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from intentry.data.definitions import Definitions
from intentry.data.readers import Reading, known_encoding, read_examples
from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.data.writers import OutputFormat, write_examples
from intentry.errors import InputError
from intentry_service.jobs.discovering import upload_key
from intentry_service.jobs.job_runner import JobRunner, new_job_id
from intentry_service.routes.dependencies import ONE_LINE, Label

FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_EXPORTS = {
    "csv": ("csv", "text/csv"),
    "rasa": ("yml", "application/yaml"),
    "jsonl": ("jsonl", "application/jsonl"),
}


@dataclass
class _ReadingOptions:
    """How to read an upload, as its query says."""

    text_column: Annotated[str | None, Query(max_length=200, pattern=ONE_LINE)] = None
    customer: Annotated[
        list[Label] | None,
        Query(max_length=100, description="In a log, the senders whose turns are the customer's."),
    ] = None
    encoding: Annotated[
        Label | None, Query(description="The code page of a file that is not in Unicode.")
    ] = None

    def __post_init__(self) -> None:
        known_encoding(self.encoding)  # now, and not after a long upload

    def for_logs(self) -> dict[str, Any]:
        """Keywords of `read_logs`."""
        return {"text_column": self.text_column} | {k: v for k, v in vars(self).items() if v}


ReadingOptions = Annotated[_ReadingOptions, Depends()]


async def receive(request: Request, runner: JobRunner, id: str) -> str | None:
    """Stream the body to storage, as the upload of a job. Returns its SHA-256, if it has any."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the file itself as the body, not a form: curl --data-binary @FILE.")
    checksum, size = hashlib.sha256(), 0
    try:
        async with contextmanager_in_threadpool(runner.storage.create(upload_key(id))) as file:
            async for chunk in request.stream():
                checksum.update(chunk)
                size += await run_in_threadpool(file.write, chunk)
    except BaseException:
        runner.delete_upload(id)
        raise
    if not size:
        await run_in_threadpool(runner.delete_upload, id)
    return checksum.hexdigest() if size else None


async def receive_examples(
    request: Request,
    runner: JobRunner,
    bot: str,
    name: str,
    options: ReadingOptions,
    intent_column: str | None,
    out_of_scope: Sequence[str] | None,
) -> Reading[Example] | None:
    """None if the body is empty. The file itself is not kept."""
    id = new_job_id()

    def read(_progress: object) -> Reading[Example]:
        with runner.scratch(id) as scratch:
            return read_examples(
                runner.storage.local_path(upload_key(id), scratch),
                text_column=options.text_column,
                encoding=options.encoding,
                intent_column=intent_column,
                out_of_scope=out_of_scope,
                name=mask(name),
            )

    if not await receive(request, runner, id):
        return None
    try:
        return await runner.context.executor.run(read, bot)
    finally:
        runner.delete_upload(id)


def exported(
    examples: Iterable[Example], to: OutputFormat, name: str, definitions: Definitions | None = None
) -> Response:
    text = io.StringIO(newline="")
    write_examples(text, examples, to, definitions)
    suffix, media_type = _EXPORTS[to]
    return Response(text.getvalue(), media_type=media_type, headers=attachment(f"{name}.{suffix}"))


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
