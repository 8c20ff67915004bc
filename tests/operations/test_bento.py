"""`bentoml build`, and what it builds."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.answers import error_of
from support.server import Server, free_port

ROOT = Path(__file__).parents[2]
BENTOML, UV = (Path(sys.executable).with_name(name) for name in ("bentoml", "uv"))
BENTOFILES = {"cpu": "bentofile.yaml", "gpu": "bentofile.gpu.yaml"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return {"BENTOML_HOME": str(tmp_path_factory.mktemp("bentoml")), "BENTOML_DO_NOT_TRACK": "True"}


@pytest.fixture(scope="module")
def bentos(home):
    def build(bentofile):
        command = [BENTOML, "build", "-f", bentofile, "-o", "tag"]
        output = subprocess.check_output(command, cwd=ROOT, env=os.environ | home, text=True)
        return Path(home["BENTOML_HOME"], "bentos", *output.strip().split(":")[-2:])

    return {extra: build(bentofile) for extra, bentofile in BENTOFILES.items()}


@pytest.mark.parametrize("extra", BENTOFILES)
def test_the_containerfile_installs_the_project_and_runs_as_the_manifests_user(bentos, extra):
    bento = bentos[extra]
    containerfile = (bento / "env/docker/Dockerfile").read_text()
    steps = ("curl", "./src/. ./src/.", "pip install -r $BENTO_PATH/env/python/requirements.txt")
    places = [containerfile.index(step) for step in (*steps, "\nUSER bentoml")]
    assert places == sorted(places)
    assert "BENTOML_DO_NOT_TRACK=True" in containerfile
    assert '\nCMD ["intentry", "serve", "--host", "0.0.0.0"]\n' in containerfile
    assert "\nENV INTENTRY_DATA_DIR=/data/" in containerfile
    user = re.search(r"BENTO_USER_UID=(\d+)", containerfile)[1]
    assert f"runAsUser: {user}\n" in (ROOT / "k8s/base/serving.patch.yaml").read_text()

    requirements = bento / "env/python/requirements.txt"
    assert f"intentry[{extra},s3,train]" in requirements.read_text()
    install = [UV, "--directory", bento / "src", "pip", "install", "-r", requirements]
    install += ["--python", sys.executable, "--dry-run", "--no-deps", "--offline"]
    constraints = {"UV_CONSTRAINT": re.search(r"ARG UV_CONSTRAINT=(\S+)", containerfile)[1]}
    planned = subprocess.run(install, env=os.environ | constraints, capture_output=True, text=True)
    assert f"+ intentry @ {(bento / 'src').as_uri()}" in planned.stderr


def test_the_bento_serves_outside_the_checkout_and_only_to_this_machine(
    bentos, home, small_bundle_path, tmp_path
):
    source, port = bentos["cpu"] / "src", free_port()
    packages = os.pathsep.join(str(source / name) for name in ("core", "service"))
    command = [BENTOML, "serve", bentos["cpu"], "--host", "127.0.0.1", "--port", port]
    variables = {**home, "PYTHONPATH": packages, "PYTHONDONTWRITEBYTECODE": ""}
    with Server(small_bundle_path, tmp_path, command=command, port=port, env=variables) as server:
        for path in ("/detect", "/name"):
            body = {"texts": ["where is my order"]}
            assert server.client.post(path, json=body, headers={"Origin": server.url}).is_success
            for header, value in (
                ("X-Forwarded-For", "127.0.0.1"),
                ("Host", "example.com"),
                ("Origin", "https://example.com"),
            ):
                response = server.client.post(path, json=body, headers={header: value})
                error_of(response, 403, "local_only")
        assert server.client.get("/readyz", headers={"Host": "example.com"}).is_success
    assert list(source.glob("service/intentry_service/routes/__pycache__/detection.*")), (
        "not the Bento's"
    )
