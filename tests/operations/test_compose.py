"""compose.yaml, as Docker Compose reads it. No container is started."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from intentry_service.settings import Settings
from intentry_service.store.database import postgres_url
from support.programs import require

COMPOSE = Path(__file__).parents[2] / "compose.yaml"
SECRETS = {name: f"{name}-0123456789" for name in re.findall(r"\{(\w+):\?", COMPOSE.read_text())}


def read(variables):
    command = [require("docker-compose"), "--env-file=/dev/null", "--file", COMPOSE, "config"]
    return subprocess.run([*command, "--format=json"], env=variables, capture_output=True)


@pytest.fixture(scope="module")
def project():
    return json.loads(read(SECRETS).stdout)


def test_nothing_starts_without_its_secrets_or_listens_beyond_this_machine(project):
    assert b"set it in .env" in read({}).stderr
    guide = COMPOSE.with_name("docs").joinpath("deployment.md").read_text()
    assert all(name in guide for name in SECRETS)
    ports = [port for one in project["services"].values() for port in one.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_the_server_takes_its_variables_and_prometheus_its_key(project, monkeypatch):
    services = project["services"]
    for name, value in services["intentry"]["environment"].items():
        monkeypatch.setenv(name, value)
        assert not name.startswith("INTENTRY_") or name[9:].lower() in Settings.model_fields
    settings = Settings.read()
    url, database = postgres_url(settings.database_url), services["postgres"]["environment"]
    assert url.host in services and url.username == url.database == database["POSTGRES_USER"]
    (scrape,) = yaml.safe_load(project["configs"]["prometheus"]["content"])["scrape_configs"]
    assert (scrape["authorization"]["credentials"],) == settings.metrics_keys


def test_prometheus_gets_its_configuration_and_every_rule(project, tmp_path):
    def here(text):
        return re.sub(r"(/etc)?/prometheus\b", str(tmp_path), text)

    service = project["services"]["prometheus"]
    for mounted in service["configs"]:
        config = project["configs"][mounted["source"]]
        content = config.get("content") or Path(config["file"]).read_text()
        Path(here(mounted["target"])).write_text(here(content))
    prepare, start = here(service["command"][0]).split("&&")
    subprocess.run([*service["entrypoint"], prepare], check=True)
    command = [require("promtool", "prometheus"), "check", "config"]
    checked = subprocess.check_output([*command, re.search(r"file=(\S+)", start)[1]], text=True)
    rules = len(re.findall(r"- (alert|record):", (tmp_path / "alerts.yaml").read_text()))
    assert f"{rules} rules found" in checked
