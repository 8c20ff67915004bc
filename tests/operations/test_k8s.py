"""The rendered manifests: against Kubernetes' schemas, and run as local processes."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from itertools import batched
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from intentry_service.settings import Settings
from support.loop import ok, retrained
from support.programs import require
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
        if "value" in variable:
            found[variable["name"]] = variable["value"]
            continue
        reference = variable["valueFrom"]["secretKeyRef"]
        assert not reference.get("optional")
        found[variable["name"]] = secret[reference["key"]]
    return found


@pytest.mark.parametrize("overlay", ["cpu", "gpu", "gpu-detect"])
def test_the_manifests_follow_the_schemas(overlay):
    for resource in rendered(overlay):
        if not resource["apiVersion"].startswith("monitoring.coreos.com"):
            kubernetes_validate.validate(resource, KUBERNETES, strict=True)


@pytest.mark.parametrize(
    ("overlay", "with_gpu"),
    [("cpu", []), ("gpu", ["worker"]), ("gpu-detect", ["worker", "detect"])],
)
def test_pods_are_locked_down_and_get_their_device(overlay, with_gpu):
    assert pods(overlay).keys() == {"detect", "worker", "discover"}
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
        on_gpu = component in with_gpu
        assert ("nvidia.com/gpu" in container["resources"]["limits"]) == on_gpu
        assert ("nodeSelector" in pod) == ("tolerations" in pod) == on_gpu
        assert component == "discover" or given["INTENTRY_DEVICE"] == ("cuda" if on_gpu else "cpu")
    scales_on_cpu = any(it["kind"] == "HorizontalPodAutoscaler" for it in rendered(overlay))
    assert scales_on_cpu == ("detect" not in with_gpu)


def test_a_detect_pod_may_call_dns_and_the_workers_and_nothing_else():
    labels = pods("cpu")["detect"]["metadata"]["labels"].items()
    policies = [it["spec"] for it in rendered("cpu") if it["kind"] == "NetworkPolicy"]
    own = [it for it in policies if it["podSelector"]["matchLabels"].items() <= labels]
    anywhere, workers = (rule for policy in own for rule in policy["egress"])
    assert {it["port"] for it in anywhere["ports"]} == {53}
    assert workers["ports"] == [{"port": 3000}]
    selector = workers["to"][0]["podSelector"]["matchLabels"]
    assert selector == find("Service", "intentry-worker")["spec"]["selector"]


class Cluster:
    """Runs the cpu overlay's containers here, with volumes as folders and ports on loopback."""

    def __init__(self, folder, database_url):
        self.folder = folder
        self.secret = SECRET | {"database-url": database_url}
        self.servers = {}
        self.ports = {"detect": free_port(), "worker": free_port()}
        (folder / "data").mkdir()

    def container(self, component):
        """Its command and variables."""
        (container,) = pods("cpu")[component]["spec"]["containers"]
        mounted = [mount["mountPath"] for mount in container["volumeMounts"]]

        def local(text):
            def on_volume(path):
                assert path[0] in mounted
                return f"{self.folder}{'/' + component if path[0] == '/tmp' else path[0]}"

            text = re.sub(r"(?<![\w/])/(data|tmp)\b", on_volume, text)
            return re.sub(r"//intentry-(\w+)", lambda it: f"//127.0.0.1:{self.ports[it[1]]}", text)

        given = {name: local(it) for name, it in variables(container, self.secret).items()}
        for name in ("HOME", "XDG_CACHE_HOME"):  # keep this machine's downloaded models
            given.pop(name, None)
        command = list(map(local, container["command"] + container.get("args", [])))
        return command, given | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(self, component, **more):
        command, given = self.container(component)
        return subprocess.check_output(command, env=os.environ | given | more, text=True)

    def server(self, component):
        command, given = self.container(component)
        (container,) = pods("cpu")[component]["spec"]["containers"]
        options = dict(batched(container["args"], 2, strict=True))
        assert options["--host"] == "0.0.0.0"
        assert container["ports"] == [{"name": "http", "containerPort": int(options["--port"])}]
        port = self.ports[component]
        command += ["--host", "127.0.0.1", "--port", port]  # the last one counts
        layout = {"role": options["--role"], "workers": int(options.get("--workers", 1))}
        self.servers[component] = Server(
            None, self.folder / component, command=command, env=given, port=port, **layout
        )
        return self.servers[component]

    @property
    def ingress(self):
        (rule,) = find("Ingress", "intentry")["spec"]["rules"]
        (path,) = rule["http"]["paths"]
        assert (path["path"], path["pathType"]) == ("/", "Prefix")
        selector = find("Service", path["backend"]["service"]["name"])["spec"]["selector"]
        return self.servers[selector["app.kubernetes.io/component"]]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres):
    """It starts empty, and gets its first model as docs/deployment.md says."""
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), postgres.new_database())
        for component in ("worker", "detect"):
            stack.enter_context(cluster.server(component))
        client = cluster.ingress.client
        settings = {"namer": "none", "calibration_folds": 1, "capture": True}
        ok(client.patch("/bots/default", json={"settings": settings}))
        some = (DEMO / "examples.csv").read_bytes().splitlines(keepends=True)[::4]
        ok(client.post("/examples/import", content=b"".join(some)))
        retrained(cluster.ingress, promote=True)
        wait_for(lambda: client.get("/status").is_success, "the first model to be served")
        yield cluster


def test_a_bundle_on_the_volume_is_served(tmp_path):
    cluster = Cluster(tmp_path, "")
    (tmp_path / "data" / "model").mkdir()
    command, given = cluster.container("worker")
    refused = subprocess.run(
        [*command, "--host", "127.0.0.1", "--port", str(free_port())],
        env=os.environ | given,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert f"{tmp_path}/data/model is not a model bundle" in refused.stderr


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


def test_every_route_answers_behind_the_ingress(cluster):
    client = cluster.ingress.client
    for template, methods in ok(client.get("/docs.json"))["paths"].items():
        if "{" not in (path := template.replace("{bot}", "default")):
            assert client.request(next(iter(methods)), path).status_code != 404, path
    assert not cluster.ingress.processes("worker")


def test_a_detect_pod_hands_what_it_captures_to_a_worker(cluster):
    client = cluster.ingress.client

    def is_stored():
        ok(client.post("/bots/default/detect", json={"text": "where is my order"}))
        return ok(client.get("/traffic"))["messages"]

    wait_for(is_stored, "a captured message")


def test_the_weekly_job_submits_its_log_once(cluster):
    require("curl", "curl")
    assert "There is no" in cluster.run("discover")
    shutil.copy(DEMO / "logs.csv", cluster.folder / "data" / "weekly-log")
    job, again = (yaml.safe_load(cluster.run("discover"))["id"] for _ in range(2))
    assert job == again
    client = cluster.ingress.client
    wait_for(lambda: client.get(f"/discover/jobs/{job}").json()["state"] == "done")
