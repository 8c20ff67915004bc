"""The servers under test, each on loopback: Intentry as users run it, and its peers."""

import secrets
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
from platformdirs import user_cache_path
from tests.support.server import Server, free_port, wait_for

from intentry_service.settings import Settings

_PEERS = Path(__file__).with_name("peers")
_DEFAULTS_THAT_TESTS_CHANGE = ("worker_niceness", "drain_seconds", "model_poll_seconds")


class Contender(Server):
    title: str
    route = "/detect"
    body_start = '{"texts":'  # a list of texts and a closing brace follow

    def answering(self) -> list[psutil.Process]:
        """The processes that hold the encoder."""
        supervisor = psutil.Process(self.process.pid)
        family = [supervisor, *supervisor.children(recursive=True)]
        return [max(family, key=lambda process: process.memory_info().rss)]

    def memory_mb(self) -> float:
        """Resident memory of the largest process that answers."""
        return max(process.memory_info().rss for process in self.answering()) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.answering())

    def wait_until_idle(self) -> None:
        """A server works on after its callers have left, which would slow the next run."""
        wait_for(lambda: max(one.cpu_percent(0.2) for one in self.answering()) < 20, "idleness")


class Intentry(Contender):
    title = "Intentry"

    def __init__(self, model: Path, folder: Path, workers: int, **more: str) -> None:
        fields = Settings.model_fields
        settings = {name: fields[name].default for name in _DEFAULTS_THAT_TESTS_CHANGE} | more
        super().__init__(model, folder, workers=workers, admin_keys=secrets.token_hex(), **settings)

    def answering(self) -> list[psutil.Process]:
        return self.processes("detect")


class _Peer(Contender):
    probe: str

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, f"{self.title} exited:\n{self.log}"
        try:
            return self.client.get(self.probe, timeout=1).is_success
        except httpx.TransportError:
            return False

    def _is_whole(self) -> bool:
        return True


class Stock(_Peer):
    title, probe = "Stock BentoML", "/readyz"

    def __init__(self, folder: Path) -> None:
        port, program = free_port(), _environment("stock") / "bentoml"
        command = [program, "serve", "stock_service:Stock", "--host", "127.0.0.1", "--port", port]
        env = {"BENTOML_DO_NOT_TRACK": "True", "BENTOML_HOME": str(folder / "home")}
        super().__init__("", folder, command=command, cwd=_PEERS, env=env, port=port)


class Infinity(_Peer):
    title, probe = "Infinity", "/health"
    route, body_start = "/embeddings", '{"encoding_format":"base64","input":'

    def __init__(self, folder: Path) -> None:
        port, program = free_port(), _environment("infinity") / "infinity_emb"
        command = [
            *(program, "v2", "--model-id", "Xenova/all-MiniLM-L6-v2", "--engine", "optimum"),
            *("--no-bettertransformer", "--device", "cpu", "--host", "127.0.0.1", "--port", port),
            *("--log-level", "warning", "--no-model-warmup"),
        ]
        env = {"DO_NOT_TRACK": "1", "INFINITY_HOME": str(program.parents[1] / "home")}
        super().__init__("", folder, command=command, env=env, port=port)


def _environment(peer: str) -> Path:
    """The programs of a peer's own environment, which is installed on first use."""
    folder, wanted = user_cache_path("intentry") / "peers" / peer, _PEERS / f"{peer}.txt"
    installed = folder / wanted.name
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        print(f"Installing {peer} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_bytes(wanted.read_bytes())
    return folder / "bin"
