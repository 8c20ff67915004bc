"""Starts the real server, on loopback, for a test."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

PATIENCE = 180  # seconds; a busy CI machine is slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Server:
    """`with Server(bundle, folder, role="worker", max_texts=5) as server: server.client.get(…)`

    Keywords are settings. The data folder is `folder`/data, and `start` may be called again
    after `stop` or `kill`. `client` carries the first admin key, if one is set.
    """

    def __init__(self, bundle, folder, *, command=None, cwd=None, env=None, port=None, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.folder / f"server-{self.port}.log"
        self.settings = {
            "model": bundle or "",
            "data_dir": self.folder / "data",
            "workers": 1,
            "worker_niceness": 0,
            "drain_seconds": 0,
            "model_poll_seconds": 0.2,
            **settings,
        }
        self._variables = {
            **{name: value for name, value in os.environ.items() if "INTENTRY_" not in name},
            **{f"INTENTRY_{name.upper()}": str(value) for name, value in self.settings.items()},
            **(env or {}),
        }
        intentry = Path(sys.executable).with_name("intentry")
        self._command = command or [intentry, "serve", *filter(None, [bundle]), "--port", self.port]
        self._cwd = cwd or self.folder
        self._scratch = tempfile.TemporaryDirectory()  # a short path: a Unix socket goes in it
        key = self._variables.get("INTENTRY_ADMIN_KEYS", "").split(",")[0]
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        unpooled = httpx.Limits(max_keepalive_connections=0)  # or one may lead to a killed process
        self.client = httpx.Client(
            base_url=self.url, headers=headers, timeout=PATIENCE, limits=unpooled, trust_env=False
        )

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.client.close()
        self._scratch.cleanup()

    def start(self, wait=True):
        self._started = time.monotonic()
        with self.log_path.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                list(map(str, self._command)),
                cwd=self._cwd,
                env={"TMPDIR": self._scratch.name, **self._variables},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        try:
            wait_for(self._is_ready, "the server to start")
            self.seconds_to_ready = time.monotonic() - self._started
            wait_for(self._is_whole, "all of the server's processes to start")
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        """SIGTERM, as an operator would. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        """kill -9 the server and every process that it started."""
        if self.process.poll() is not None:
            return
        self.process.send_signal(signal.SIGSTOP)  # so that it replaces none of them
        family = psutil.Process(self.process.pid).children(recursive=True)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.kill()
        self.process.wait()
        wait_for(lambda: not any(map(is_alive, family)), "the killed processes to end")

    def processes(self, kind):
        """The live "detect" or "worker" processes, as psutil sees them."""
        name = {"detect": "intentry", "worker": "intentry-worker"}[kind]
        children = filter(is_alive, psutil.Process(self.process.pid).children())
        return [child for child in children if name in child.cmdline()]

    def metric(self, name, **labels):
        """The sum of a metric's samples that have these labels."""
        page = self.client.get("/metrics").raise_for_status().text
        return sum(
            sample.value
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    @property
    def log(self):
        return self.log_path.read_text()

    def _is_ready(self):
        self._check_for_failure()
        try:
            return self.client.get("/readyz", timeout=1).is_success
        except httpx.TransportError:
            return False

    def _is_whole(self):
        self._check_for_failure()
        expected = {"all": self.settings["workers"] + 1, "detect": self.settings["workers"]}
        return self.metric("intentry_processes") == expected.get(
            self.settings.get("role", "all"), 1
        )

    def _check_for_failure(self):
        log = self.log_path.read_bytes()[self._log_start :].decode()
        assert self.process.poll() is None, f"The server exited:\n{log}"
        assert "Cannot start" not in log and "\nTraceback" not in f"\n{log}", log[-4000:]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
