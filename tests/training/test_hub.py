"""Fetching models, with a server on loopback in the place of the hub."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, file_download, hf_api, hf_hub_download

from intentry.errors import SetupError
from intentry_training import hub
from intentry_training.backbone import load_backbone
from intentry_training.settings import PUBLISHED_ENCODER

NAME, COMMIT = "shop/encoder", "a" * 40
FILES = {
    "config.json": b"{}",
    "1_Pooling/config.json": b"{ }",
    "model.safetensors": b"weights" * 1000,
    "pytorch_model.bin": b"the same again",
    "onnx/config.json": b"for another runtime",
}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        if self.server.fault == "silence":
            return self.connection.shutdown(socket.SHUT_RDWR)
        if NAME not in path:
            return self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        if "/resolve/" in path:
            body = FILES[path.partition(f"/{COMMIT}/")[2]]
            headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body).hexdigest()}
            return self.reply(200, body, headers, "safetensors" in path and self.server.fault)
        found = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
        if "/tree/" in path:
            found = [
                {"type": "file", "path": name, "size": len(it), "oid": hashlib.sha1(it).hexdigest()}
                for name, it in FILES.items()
            ]
        return self.reply(200, json.dumps(found).encode(), {})

    do_GET = do_HEAD = answer

    def reply(self, status, body, headers, dropped=False):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET" and not dropped:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault = [], None
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(file_download.time, "sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_dropped_download_is_named_and_a_whole_one_needs_no_hub(server):
    for server.fault in ("silence", "drop", "silence"):
        server.asked.clear()
        with pytest.raises(SetupError, match=f"{NAME} could not be downloaded"):
            hub.fetch(NAME)
    assert len(server.asked) == 1

    server.fault, reports = None, []
    folder = hub.fetch(NAME, lambda *report: reports.append(report))
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert names == {"config.json", "1_Pooling/config.json", "model.safetensors"}
    assert reports and hub.revision_of(folder) == COMMIT
    server.asked.clear()
    assert (hub.fetch(NAME), server.asked) == (folder, [])


def test_a_cache_that_another_program_filled_serves_when_the_hub_does_not(server, monkeypatch):
    monkeypatch.setitem(hub.PINNED, NAME, COMMIT)
    weights = hf_hub_download(NAME, "model.safetensors", revision=COMMIT)
    server.fault = "silence"
    assert (hub.fetch(NAME) / "model.safetensors").samefile(weights)


@pytest.mark.parametrize("name", ["shop/typo", "../no/such/folder"])
def test_a_wrong_name_is_no_fault_of_the_network(server, name):
    with pytest.raises(SetupError, match=r"could not be loaded.*it is no folder"):
        load_backbone(name)


def test_the_published_encoder_is_at_its_pinned_revision():
    assert load_backbone(PUBLISHED_ENCODER).revision == hub.PINNED[PUBLISHED_ENCODER]
