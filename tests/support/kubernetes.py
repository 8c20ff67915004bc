"""Kubernetes' control plane on loopback: etcd, the API server, the controllers and the scheduler.

There is no kubelet and no container. `play_kubelet` reports pods as running, and as gone.
"""

import json
import secrets
import ssl
import subprocess
from contextlib import suppress

import httpx

from support.programs import require
from support.server import free_port, wait_for

CONTROLLERS = "deployment,replicaset,serviceaccount,persistentvolume-binder,garbagecollector"
PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")


class ControlPlane:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        self._programs = {name: require(name) for name in PROGRAMS}
        self._openssl = require("openssl", "openssl")

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def kubectl(self, *arguments, input=None):
        """Its output. A warning, such as of a deprecated kind, is an error."""
        command = [self._programs["kubectl"], "--kubeconfig=config", "--cache-dir=cache"]
        command += ["--warnings-as-errors", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self._folder, input=input, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def create(self, *resources):
        self.kubectl("create", "-f", "-", input="\n".join(map(json.dumps, resources)))

    def items(self, path):
        return self.client.get(path).raise_for_status().json()["items"]

    def play_kubelet(self):
        for pod in self.items("/api/v1/pods"):
            path = "/api/v1/namespaces/{namespace}/pods/{name}".format_map(pod["metadata"])
            if "deletionTimestamp" in pod["metadata"]:
                self.client.delete(path, params={"gracePeriodSeconds": 0})
            elif pod["spec"].get("nodeName") and pod["status"]["phase"] == "Pending":
                status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
                self.patch(f"{path}/status", {"status": status})

    def patch(self, path, change):
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.client.patch(path, json=change, headers=headers)

    def _start(self):
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test "
        certificate += "-addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"
        subprocess.run(
            [self._openssl, *certificate.split()], cwd=self._folder, check=True, capture_output=True
        )
        token, port = secrets.token_hex(), free_port()
        url = f"https://127.0.0.1:{port}"
        (self._folder / "tokens").write_text(f"{token},test,test,system:masters\n")
        config = {
            "clusters": [
                {"name": "test", "cluster": {"server": url, "certificate-authority": "certificate"}}
            ],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (self._folder / "config").write_text(json.dumps(config))

        etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._run(
            "etcd",
            f"--data-dir=etcd --listen-client-urls={etcd} --advertise-client-urls={etcd}",
            f"--listen-peer-urls={peers} --initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        self._run(
            "kube-apiserver",
            f"--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={port}",
            "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none",
            "--tls-cert-file=certificate --tls-private-key-file=key --token-auth-file=tokens",
            "--service-account-key-file=key --service-account-signing-key-file=key",
            f"--service-account-issuer={url} --service-cluster-ip-range=10.0.0.0/24",
            "--disable-admission-plugins=TaintNodesByCondition --anonymous-auth=false",
        )
        self.client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=self._folder / "certificate"),
            trust_env=False,
            timeout=60,
        )
        wait_for(self._is_ready, "the API server to start")
        shared = "--kubeconfig=config --secure-port=0 --leader-elect=false"
        self._run(
            "kube-controller-manager",
            shared,
            f"--controllers={CONTROLLERS} --pvclaimbinder-sync-period=1s",
        )
        self._run("kube-scheduler", shared)

    def _run(self, name, *options):
        command = [self._programs[name], *" ".join(options).split()]
        with (self._folder / f"{name}.log").open("wb") as log:
            self._processes.append(
                subprocess.Popen(command, cwd=self._folder, env={}, stdout=log, stderr=log)
            )

    def _is_ready(self):
        assert all(one.poll() is None for one in self._processes), f"See the logs in {self._folder}"
        with suppress(httpx.TransportError):
            return self.client.get("/readyz").is_success
        return False
