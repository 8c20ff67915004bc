"""Starts the other real programs that tests need: PostgreSQL and Chromium."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from support.server import free_port


def require(name, package, path=None):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    found = shutil.which(name, path=path)
    if not found:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed: apt-get install {package}")
    return found


class Postgres:
    """A throw-away server on loopback: `with Postgres() as server: server.new_database()`."""

    def __enter__(self):
        folders = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]]
        self._control = require("pg_ctl", "postgresql", os.pathsep.join(folders))
        self._folder = tempfile.mkdtemp(prefix="intentry-postgres-")
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self._run("initdb", "-o", "--no-sync --auth=trust --username=test --no-locale -E UTF8")
        self.start()
        return self

    def __exit__(self, *_):
        if Path(self._folder, "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -F"
        self._run("start", "--wait", "--log", "log", "-o", options)

    def crash(self):
        self._run("stop", "--mode", "immediate")

    @contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    def new_database(self):
        name, server = f"test_{uuid.uuid4().hex}", f"postgresql://test@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, *arguments):
        command = [self._control, "--silent", "--pgdata", "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True)


def chromium(downloads):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = require("chromium", "chromium")
    for argument in ("--headless=new", "--window-size=1440,1000", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it refuses to run as root otherwise
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # With the driver's path given, Selenium downloads nothing.
    service = webdriver.ChromeService(require("chromedriver", "chromium-driver"))
    return webdriver.Chrome(options, service)
