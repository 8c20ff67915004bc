"""Starts the other real programs that tests need: PostgreSQL, an S3 server and Chromium."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psycopg
import pytest

from support.server import free_port, wait_for

TOOLS = Path(sys.prefix) / "tools" / "bin"


def require(name, debian_package=None, path=None):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    found = shutil.which(name, path=path) or shutil.which(name, path=TOOLS)
    if not found:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        fix = f"apt-get install {debian_package}" if debian_package else "make tools"
        give_up(f"{name} is not installed. To get it: {fix}")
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


class S3:
    """SeaweedFS on loopback: `with S3() as server: Settings(storage_url=server.new_url())`.

    Meanwhile this process's AWS_ variables point to it, and so do those of servers that it starts.
    """

    def __enter__(self):
        self._program = require("weed")
        self._folder = Path(tempfile.mkdtemp(prefix="intentry-s3-"))
        ports = set()
        while len(ports) < 8:
            ports.add(free_port())
        parts = [
            f"{part}.port{kind}"
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        ]
        self._ports = dict(zip(parts, ports, strict=True))
        keys = {"accessKey": "made-up", "secretKey": "made-up-secret"}
        user = {"name": "test", "credentials": [keys], "actions": ["Admin"]}
        (self._folder / "users.json").write_text(json.dumps({"identities": [user]}))
        variables = {name: value for name, value in os.environ.items() if name[:4] != "AWS_"} | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": keys["accessKey"],
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
        }
        self._variables = mock.patch.dict(os.environ, variables, clear=True)
        self._variables.start()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        self._variables.stop()
        shutil.rmtree(self._folder)

    def start(self):
        import s3fs

        options = {
            **self._ports,
            "dir": ".",
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": 0,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "users.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [self._program, "server", *(f"-{key}={value}" for key, value in options.items())]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        s3fs.S3FileSystem.clear_instance_cache()  # an earlier one has another server's address
        self.files = s3fs.S3FileSystem(use_listings_cache=False)
        wait_for(self._takes_files, "the S3 server to start")

    def crash(self):
        self._process.kill()
        self._process.wait()

    @contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    def new_url(self):
        """A storage URL with nothing under it. All share one bucket, since each has volumes."""
        return f"s3://test/{uuid.uuid4().hex}"

    def _takes_files(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()[-4000:]
        with suppress(Exception):
            self.files.makedirs("test", exist_ok=True)
            self.files.pipe_file("test/ready", os.urandom(10_000))
            return True
        return False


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
