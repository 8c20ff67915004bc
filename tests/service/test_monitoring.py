import json
import re
import shutil
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

import httpx
import pytest
import yaml

from intentry.detection.manifest import Cluster
from intentry.detection.results import Result
from intentry_service.bots.quality import Quality
from support.programs import require
from support.server import free_port, wait_for

BASE = Path(__file__).parents[2] / "k8s" / "base"
RULES = yaml.safe_load((BASE / "alerts.yaml").read_text())["spec"]
PANELS = json.loads((BASE / "dashboard.json").read_text())["panels"]


def test_counts_add_up_over_processes(server):
    def counts():
        return Counter(
            requests=server.metric("intentry_requests_total", route="/detect", status="200"),
            timed=server.metric("intentry_request_seconds_count", route="/detect"),
            passwords=server.metric("intentry_results_total", intent="reset_password"),
            rejected=server.metric("intentry_results_total", status="out_of_scope"),
            confidences=server.metric("intentry_confidence_count"),
            batched=server.metric("intentry_batch_size_sum"),
            named=server.metric("intentry_requests_total", route="/name"),
        )

    before = counts()
    for _ in range(20):
        body = {"texts": ["I forgot my password", ""]}
        server.client.post("/detect", json=body, headers={"Connection": "close"})
    server.client.post("/name", json={"texts": ["gift cards"]})
    expected = Counter(
        requests=20, timed=20, passwords=20, rejected=20, confidences=20, batched=40, named=1
    )
    wait_for(lambda: counts() - before == expected, "the counts", seconds=20)
    assert server.metric("intentry_model_info", bot="default") == 2


def test_neither_metrics_nor_logs_hold_what_callers_sent(server):
    secret = "zanzibar"
    for path in ("/detect", "/discover", "/name", f"/{secret}", f"/discover/jobs/{secret}"):
        for body in ({"texts": [f"I live in {secret}"]}, {secret: secret}):
            server.client.post(path, json=body, params={"token": secret})
    server.client.get(f"/discover/jobs/{secret}", headers={"X-Request-ID": "last-1"})
    wait_for(lambda: "last-1" in server.log, "the log line")
    assert secret not in server.client.get("/metrics").text + server.log

    (entry,) = [json.loads(line) for line in server.log.splitlines() if "last-1" in line]
    assert (entry["process"], entry["request_id"]) == ("worker", "last-1")
    assert re.fullmatch(r"/discover/jobs/\{\w+\}", entry["route"])


def test_drift_is_near_zero_for_the_training_mix_and_high_for_another():
    sizes = {"a": 600, "b": 300, "c": 100}
    quality = Quality(
        "shop", [Cluster(id=it, name=it, status="known", size=sizes[it]) for it in sizes]
    )

    def drift_after(clusters):
        quality.record(Result(cluster, "known", 0.9, cluster) for cluster in clusters)
        return quality.drift()

    assert drift_after("c" * 10) == 0  # too few to tell
    assert drift_after("aaaaaabbbc" * 200) == pytest.approx(0, abs=1e-9)
    assert drift_after("c" * 2000) == pytest.approx(0.7583, abs=1e-4)


def test_each_alert_fires_when_it_should(tmp_path):
    cases = Path(__file__).with_name("alert_cases.yaml")
    expected = set(re.findall(r'alertname="(\w+)"', cases.read_text()))
    assert expected == set(re.findall(r"alert: (\w+)", yaml.dump(RULES)))
    (tmp_path / "rules.yaml").write_text(yaml.dump(RULES))
    shutil.copy(cases, tmp_path)
    command = [require("promtool", "prometheus"), "test", "rules", "alert_cases.yaml"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


@pytest.fixture
def prometheus(server, tmp_path):
    """Asks a real Prometheus, which scrapes the server with the metrics key."""
    scrape = {
        "job_name": "intentry",
        "scrape_interval": "1s",
        "authorization": {"credentials": server.settings["metrics_keys"]},
        "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.dump({"scrape_configs": [scrape]}))
    address = f"127.0.0.1:{free_port()}"
    command = [require("prometheus", "prometheus"), f"--web.listen-address={address}"]
    command += ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]

    def ask(query):
        try:
            response = client.get("/api/v1/query", params={"query": query})
        except httpx.ConnectError:
            return []
        if response.status_code == 503:  # still starting
            return []
        assert response.is_success, response.text
        return response.json()["data"]["result"]

    with (
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60) as client,
    ):
        yield ask
        process.kill()


def test_every_dashboard_and_alert_query_runs_on_a_real_prometheus(server, prometheus):
    def has_captured():
        server.client.post("/detect", json={"text": "where is my order"})
        return server.metric("intentry_captured_messages_total")

    server.client.patch("/bots/default", json={"settings": {"capture": True}})
    wait_for(has_captured, "a captured message")
    server.client.patch("/bots/default", json={"settings": {"capture": None}})
    server.client.post("/detect", json={})
    job = server.client.post("/discover/jobs", content="where is my order\nhello\n").json()["id"]
    wait_for(lambda: server.client.get(f"/discover/jobs/{job}").json()["state"] == "done")
    wait_for(lambda: prometheus("intentry_last_discovery_timestamp_seconds > 0"), "a scrape")
    for counter in ("jobs", "captured_dropped"):
        wait_for(partial(prometheus, f"rate(intentry_{counter}_total[1m])"), "a second scrape")

    for query in (target["expr"] for panel in PANELS for target in panel.get("targets", ())):
        found = prometheus(re.sub(r"\$\w+", ".*", re.sub(r"\$__\w+", "5m", query)))
        assert found or "intentry_live_intent_quality" in query, query  # that one needs labels
        assert query.count("intentry_") == query.count('namespace=~"$namespace",job=~"$job"')
    for query in (rule["expr"] for group in RULES["groups"] for rule in group["rules"]):
        prometheus(query)
        for name in re.findall(r"intentry_\w+", query):
            assert prometheus(name), f"{name} is not a metric"
