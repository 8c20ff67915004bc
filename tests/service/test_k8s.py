"""The rendered manifests: against Kubernetes' schemas, and run as local processes."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from intentry_service.routes import detection
from intentry_service.settings import Settings
from support.programs import Postgres, require
from support.server import Server, free_port, wait_for

OVERLAYS = Path(__file__).parents[2] / "k8s" / "overlays"
DEMO = files("intentry_cli") / "demo_data"
KUBERNETES = "1.33"
SECRET = {
    "client-keys": "client-key-0123456789",
    "admin-keys": "admin-key-0123456789,admin-key-abcdefghij",
    "metrics-key": "metrics-key-0123456789",
}


@cache
def rendered(overlay):
    command = [
        require("kustomize"),
        "build",
        OVERLAYS / overlay,
    ]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


def find(kind, name, overlay="cpu"):
    return next(
        it for it in rendered(overlay) if (it["kind"], it["metadata"]["name"]) == (kind, name)
    )


def pods(overlay):
    """Each workload's pod template, by its component."""
    specs = (it.get("spec", {}) for it in rendered(overlay))
    specs = (spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec for spec in specs)
    templates = (spec["template"] for spec in specs if "template" in spec)
    return {it["metadata"]["labels"]["app.kubernetes.io/component"]: it for it in templates}


def variables(container, secret, overlay="cpu"):
    found = {}
    for source in container.get("envFrom", ()):
        found |= find("ConfigMap", source["configMapRef"]["name"], overlay)["data"]
    for variable in container.get("env", ()):
        reference = variable["valueFrom"]["secretKeyRef"]
        assert not reference.get("optional")
        found[variable["name"]] = secret[reference["key"]]
    return found


@pytest.mark.parametrize("overlay", ["cpu", "gpu"])
def test_the_manifests_follow_the_schemas(overlay):
    for resource in rendered(overlay):
        if not resource["apiVersion"].startswith("monitoring.coreos.com"):
            kubernetes_validate.validate(resource, KUBERNETES, strict=True)


@pytest.mark.parametrize(("overlay", "device"), [("cpu", "cpu"), ("gpu", "cuda")])
def test_pods_are_locked_down_and_get_their_device(overlay, device):
    assert pods(overlay).keys() == {"detect", "worker", "train", "discover"}
    known = {f"INTENTRY_{name.upper()}" for name in Settings.model_fields}
    for component, template in pods(overlay).items():
        pod = template["spec"]
        assert pod["securityContext"]["runAsNonRoot"]
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["image"].startswith("registry.example.com/")
        (container,) = pod["containers"]
        given = variables(container, SECRET | {"database-url": ""}, overlay)
        assert {name for name in given if name.startswith("INTENTRY_")} <= known
        on_gpu = device == "cuda" and component != "discover"
        assert ("nvidia.com/gpu" in container["resources"]["limits"]) == on_gpu
        assert ("nodeSelector" in pod) == ("tolerations" in pod) == on_gpu
        assert component == "discover" or given["INTENTRY_DEVICE"] == device


class Cluster:
    """Runs the cpu overlay's containers here, with volumes as folders and ports on loopback."""

    def __init__(self, folder, database_url):
        self.folder = folder
        self.secret = SECRET | {"database-url": database_url}
        self.servers = {}
        for volume in ("data", "examples"):
            (folder / volume).mkdir()

    def container(self, component):
        """Its command and variables."""
        (container,) = pods("cpu")[component]["spec"]["containers"]
        mounted = [mount["mountPath"] for mount in container["volumeMounts"]]

        def local(text):
            def on_volume(path):
                assert path[0] in mounted
                return f"{self.folder}{'/' + component if path[0] == '/tmp' else path[0]}"

            text = re.sub(r"(?<![\w/])/(data|tmp|examples)\b", on_volume, text)
            return re.sub(r"http://intentry-(\w+)", lambda it: self.servers[it[1]].url, text)

        given = {name: local(it) for name, it in variables(container, self.secret).items()}
        for name in ("HOME", "XDG_CACHE_HOME"):  # keep this machine's downloaded models
            given.pop(name, None)
        words = map(local, container["command"] + container.get("args", []))
        command = [re.sub(r"\$\((\w+)\)", lambda it: given[it[1]], word) for word in words]
        return command, given | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(self, component, **more):
        command, given = self.container(component)
        return subprocess.check_output(command, env=os.environ | given | more, text=True)

    def server(self, component):
        command, given = self.container(component)
        (container,) = pods("cpu")[component]["spec"]["containers"]
        options = dict(zip(command[3::2], command[4::2], strict=True))
        assert options["--host"] == "0.0.0.0"
        assert container["ports"] == [{"name": "http", "containerPort": int(options["--port"])}]
        port = free_port()
        command += ["--host", "127.0.0.1", "--port", port]  # the last one counts
        layout = {"role": options["--role"], "workers": int(options.get("--workers", 1))}
        self.servers[component] = Server(
            command[2], self.folder / component, command=command, env=given, port=port, **layout
        )
        return self.servers[component]

    def behind_ingress(self, path):
        (rule,) = find("Ingress", "intentry")["spec"]["rules"]
        # With `use-regex`, ingress-nginx takes each path as an expression, the longest first.
        rules = sorted(rule["http"]["paths"], key=lambda it: -len(it["path"]))
        backend = next(it["backend"] for it in rules if re.match(it["path"], path))
        selector = find("Service", backend["service"]["name"])["spec"]["selector"]
        return self.servers[selector["app.kubernetes.io/component"]].client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        database_url = stack.enter_context(Postgres()).new_database()
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), database_url)
        shutil.copy(DEMO / "examples.csv", cluster.folder / "examples")
        cluster.run("train", NAMER="none")
        for component in ("detect", "worker"):
            stack.enter_context(cluster.server(component))
        yield cluster


def test_the_training_job_leaves_an_existing_model_alone(cluster):
    manifest = cluster.folder / "data" / "model" / "manifest.json"
    before = manifest.read_text()
    cluster.run("train")
    assert manifest.read_text() == before


def test_probes_need_no_key_and_the_monitor_has_one(cluster):
    (endpoint,) = find("ServiceMonitor", "intentry")["spec"]["endpoints"]
    key = SECRET[endpoint["authorization"]["credentials"]["key"]]
    for component, server in cluster.servers.items():

        def status(path, key="", server=server):
            headers = {"Authorization": f"Bearer {key}".strip(), "Host": "10.0.0.7:3000"}
            return server.client.get(path, headers=headers).status_code

        (container,) = pods("cpu")[component]["spec"]["containers"]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert status(container[probe]["httpGet"]["path"]) == 200
        assert (status(endpoint["path"]), status(endpoint["path"], key)) == (401, 200)
        (port,) = find("Service", f"intentry-{component}")["spec"]["ports"]
        assert port["name"] == endpoint["port"] == port["targetPort"] == "http"


def test_the_ingress_sends_each_route_to_a_replica_that_has_it(cluster):
    paths = cluster.behind_ingress("/docs.json").get("/docs.json").json()["paths"]
    detecting = {operation.path for operation in detection.router}
    for template, methods in paths.items():
        path, route = template.replace("{bot}", "default"), template.removeprefix("/bots/{bot}")
        client = cluster.behind_ingress(path)
        assert (client is cluster.servers["detect"].client) == (route in detecting)
        if "{" not in path:
            assert client.request(next(iter(methods)), path).status_code != 404, path
    assert not cluster.servers["detect"].processes("worker")


def test_the_weekly_job_submits_its_log_once(cluster):
    require("curl", "curl")
    shutil.copy(DEMO / "logs.csv", cluster.folder / "data" / "weekly-log")
    job, again = (yaml.safe_load(cluster.run("discover"))["id"] for _ in range(2))
    assert job == again
    client = cluster.behind_ingress("/discover/jobs")
    wait_for(lambda: client.get(f"/discover/jobs/{job}").json()["state"] == "done")
