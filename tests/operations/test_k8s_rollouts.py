"""The manifests on a real control plane, with one node that has as few GPUs as they need."""

import json
import os
from pathlib import Path

import pytest

from support.kubernetes import ControlPlane
from support.server import wait_for

K8S = Path(__file__).parents[2] / "k8s"
# These three have no schema here.
CUSTOM_KINDS = {
    "ServiceMonitor": "monitoring.coreos.com",
    "PrometheusRule": "monitoring.coreos.com",
    "HTTPRoute": "gateway.networking.k8s.io",
}


def definition(kind, group):
    plural = f"{kind.lower()}s"
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved, a test's stand-in"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [version | {"schema": {"openAPIV3Schema": anything}}],
        },
    }


def core(kind, name, labels=None, **fields):
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("kubernetes")) as cluster:
        cluster.create(*(definition(*one) for one in CUSTOM_KINDS.items()))
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield cluster


def install(cluster, folder, name, resources, gpus, security, components=()):
    """In a namespace of its own, which only a new node may run. Returns a way to apply a tag."""
    room = {"cpu": "8", "memory": "32Gi", "pods": "50", "nvidia.com/gpu": str(gpus)}
    volume = {
        "capacity": {"storage": "50Gi"},
        "accessModes": ["ReadWriteMany"],
        "hostPath": {"path": "/unused"},
        "claimRef": {"namespace": name, "name": "intentry"},
    }
    levels = {f"pod-security.kubernetes.io/{mode}": security for mode in ("enforce", "warn")}
    for node in cluster.items("/api/v1/nodes"):
        cluster.patch(
            f"/api/v1/nodes/{node['metadata']['name']}", {"spec": {"unschedulable": True}}
        )
    cluster.create(
        core("Namespace", name, levels),
        core("PersistentVolume", name, spec=volume),
        core("Node", name, {"nvidia.com/gpu.present": "true"}, status={"capacity": room}),
    )

    def apply(tag):
        images = ("intentry", "registry.example.com/intentry", "registry.example.com/intentry-gpu")
        kustomization = {
            "namespace": name,
            "resources": [os.path.relpath(K8S / resources, folder)],
            "components": [os.path.relpath(K8S / "components" / it, folder) for it in components],
            "images": [{"name": image, "newTag": tag} for image in images],
        }
        (folder / "kustomization.yaml").write_text(json.dumps(kustomization))
        return cluster.kubectl("apply", "-k", folder)

    return apply


def rolled_out(cluster, namespace):
    """Returns the fewest /detect pods that were ready on the way."""
    ready = []

    def is_done():
        cluster.play_kubelet()
        found = cluster.items(f"/apis/apps/v1/namespaces/{namespace}/deployments")
        assert [one["metadata"]["name"] for one in found] == ["intentry-detect", "intentry-worker"]
        ready.append(found[0]["status"].get("readyReplicas", 0))
        return all(
            one["status"].get("observedGeneration") == one["metadata"]["generation"]
            and one["status"].get(count) == one["spec"]["replicas"]
            for one in found
            for count in ("replicas", "updatedReplicas", "readyReplicas")
        )

    wait_for(is_done, "the rollout", 60)
    return min(ready)


def generations(cluster, namespace):
    found = cluster.items(f"/apis/apps/v1/namespaces/{namespace}/deployments")
    return [one["metadata"]["generation"] for one in found]


@pytest.mark.parametrize(("overlay", "gpus"), [("cpu", 0), ("gpu", 1), ("gpu-detect", 2)])
def test_an_overlay_installs_applies_again_and_rolls(cluster, overlay, gpus, tmp_path):
    apply = install(cluster, tmp_path, overlay, f"overlays/{overlay}", gpus, "baseline")
    apply("first")
    rolled_out(cluster, overlay)
    before = generations(cluster, overlay)
    assert "created" not in apply("first")
    assert generations(cluster, overlay) == before

    apply("second")
    fewest_ready = rolled_out(cluster, overlay)
    assert fewest_ready >= 1 or overlay == "gpu-detect"
    pods = cluster.items(f"/api/v1/namespaces/{overlay}/pods")
    containers = [
        one["spec"]["containers"][0] for one in pods if "deletionTimestamp" not in one["metadata"]
    ]
    assert {one["image"].rpartition(":")[2] for one in containers} == {"second"}
    assert sum("nvidia.com/gpu" in one["resources"]["limits"] for one in containers) == gpus


def test_the_other_components_install_in_a_restricted_namespace(cluster, tmp_path):
    components = ["gateway", "object-store", "no-prometheus"]
    apply = install(cluster, tmp_path, "other", "base", 0, "restricted", components)
    kinds = {line.partition("/")[0].partition(".")[0] for line in apply("first").splitlines()}
    assert "httproute" in kinds
    assert kinds.isdisjoint(
        {"ingress", "persistentvolumeclaim", "servicemonitor", "prometheusrule"}
    )
    rolled_out(cluster, "other")
    apply("first")
    (worker, _) = cluster.items("/api/v1/namespaces/other/pods")
    settings = worker["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    assert cluster.client.get(f"/api/v1/namespaces/other/configmaps/{settings}").is_success
