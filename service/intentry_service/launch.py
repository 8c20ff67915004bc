"""Starts the server: checks what can be checked, then hands over to BentoML's supervisor."""

import json
import math
import os
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from intentry.errors import InputError, SetupError
from intentry_service import logs, preflight, startup
from intentry_service.logs import log
from intentry_service.settings import PREFIX, Settings

_SHARED_MEMORY = "/dev/shm"
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep theirs, so that they close first


def serve(host: str, port: int, options: Mapping[str, object]) -> None:
    """Serve until SIGTERM or Ctrl-C. `options` are settings; None leaves one to the environment."""
    settings = Settings.of_command(**options)
    os.umask(0o077)
    address = _free_address(host, port)
    preflight.check(settings)

    # The processes start in another folder, and read their settings from the environment.
    given = {"model": ""} | {name: value for name, value in options.items() if value is not None}
    given |= {name: path.absolute() for name, path in settings.paths().items()}
    given["bots"] = json.dumps([f"{bot}={path.absolute()}" for bot, path in settings.bots.items()])
    if settings.storage_url and (folder := preflight.local_storage(settings)):
        given["storage_url"] = folder
    os.environ.update({f"{PREFIX}{name.upper()}": str(value) for name, value in given.items()})
    os.environ.pop("BENTOML_CONTAINERIZED", None)  # with it, a process that dies is not replaced
    with tempfile.TemporaryDirectory(prefix="intentry-", dir=_scratch_folder()) as home:
        os.environ.update(BENTOML_HOME=home, BENTOML_DO_NOT_TRACK="True")
        from _bentoml_impl.server import serve_http  # the public one cannot set the timeouts

        from intentry_service.service import service

        _keep_supervisor_private(home)
        startup.supervise(Path(home))
        service.working_dir = home
        service.inject_config()
        logs.configure(settings, "supervisor")
        log.info("Serving on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        if not settings.has_keys:
            log.info("No API key is set, so only programs on this machine are served")
        serve_http(
            service,
            host=address,
            port=port,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=math.ceil(settings.discover_seconds),
        )
        if cause := startup.failure(Path(home)):
            raise SetupError(cause)


def _keep_supervisor_private(home: str) -> None:
    """BentoML has it take commands on a TCP port, where any local user could start programs."""
    from bentoml._internal.utils import circus

    class PrivateArbiter(circus.Arbiter):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.update(endpoint=f"ipc://{home}/control", pubsub_endpoint=f"ipc://{home}/events")
            super().__init__(*arguments, **options)

    circus.Arbiter = PrivateArbiter  # type: ignore[misc]


def _scratch_folder() -> str | None:
    """In memory where possible: metrics are mapped files, and on a full disk a write would kill."""
    return (
        _SHARED_MEMORY
        if "TMPDIR" not in os.environ and os.access(_SHARED_MEMORY, os.W_OK)
        else None
    )


def _free_address(host: str, port: int) -> str:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            return trial.getsockname()[0]
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
