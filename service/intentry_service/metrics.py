"""Every Prometheus metric. The processes of one server write to a folder that a scrape adds up."""

import os
from contextlib import suppress
from pathlib import Path

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

# fmt: off
_LATENCIES = (
    0.00025, 0.0005, 0.00075, 0.001, 0.0015, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5,
    1, 2.5, 10, 30, 120,
)
# fmt: on

REQUESTS = Counter("intentry_requests", "Requests answered", ["bot", "route", "method", "status"])
REQUEST_SECONDS = Histogram(
    "intentry_request_seconds", "Time to answer a request", ["bot", "route"], buckets=_LATENCIES
)
BATCH_SIZE = Histogram(
    "intentry_batch_size", "Messages detected together", buckets=[2**n for n in range(9)]
)
QUEUE_DEPTH = Gauge(
    "intentry_queue_depth",
    "Messages waiting for detection, or requests waiting for the worker",
    ["queue"],
    multiprocess_mode="livesum",
)
SHED = Counter("intentry_shed", "Requests refused because a queue was full", ["queue"])

RESULTS = Counter("intentry_results", "Messages detected", ["bot", "status", "intent"])
CONFIDENCE = Histogram(
    "intentry_confidence",
    "Confidence of the results that have a known intent",
    ["bot"],
    buckets=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
)
DRIFT = Gauge(
    "intentry_drift",
    "Jensen-Shannon divergence, 0 to 1, between recent messages' clusters and training's",
    ["bot"],
    multiprocess_mode="livemax",
)

MODEL = Gauge(
    "intentry_model_info",
    "Processes that detect with a model",
    ["bot", "version"],
    multiprocess_mode="livesum",
)
MODEL_CREATED = Gauge(
    "intentry_model_created_timestamp_seconds",
    "When the model being served was trained; 0 if there is none",
    ["bot"],
    multiprocess_mode="livemax",
)
MODEL_REFUSED = Gauge(
    "intentry_model_refused",
    "1 while the model that should be served cannot be loaded",
    ["bot"],
    multiprocess_mode="livemax",
)
DEVICE = Gauge(
    "intentry_device_info", "Where each part runs", ["part", "device"], multiprocess_mode="livemax"
)
PROCESSES = Gauge("intentry_processes", "Processes running", ["kind"], multiprocess_mode="livesum")
MEMORY = Gauge(
    "intentry_memory_bytes",
    "Resident memory of the largest process",
    ["kind"],
    multiprocess_mode="livemax",
)

JOBS = Counter("intentry_jobs", "Jobs that ended", ["bot", "kind", "state"])
JOB_SECONDS = Histogram(
    "intentry_job_seconds",
    "Time from a job's submission to its end",
    ["bot", "kind"],
    buckets=(1, 5, 15, 60, 300, 900, 3600, 4 * 3600),
)
ACTIVE_JOBS = Gauge(
    "intentry_active_jobs", "Jobs queued or running", ["bot", "kind"], multiprocess_mode="livemax"
)
LAST_DISCOVERY = Gauge(
    "intentry_last_discovery_timestamp_seconds",
    "When a discovery job last succeeded; 0 if none has",
    ["bot"],
    multiprocess_mode="livemax",
)
REVIEW_BACKLOG = Gauge(
    "intentry_review_backlog",
    "Candidates that await a decision",
    ["bot"],
    multiprocess_mode="livemax",
)
PENDING_CHANGES = Gauge(
    "intentry_pending_changes",
    "Changes to the catalogue that the served model has not learnt",
    ["bot"],
    multiprocess_mode="livemax",
)

CAPTURED = Counter("intentry_captured_messages", "Messages handed to the worker", ["bot"])
CAPTURE_DROPPED = Counter(
    "intentry_captured_dropped", "Messages that could not be handed to the worker", ["bot"]
)
LIVE_LABELS = Gauge(
    "intentry_live_labels",
    "Labelled messages, drawn at random in the last 30 days",
    ["bot"],
    multiprocess_mode="livemostrecent",
)
LIVE_QUALITY = Gauge(
    "intentry_live_quality",
    "Precision, coverage and accuracy on those, with 95% bounds; NaN if they are too few",
    ["bot", "measure", "bound"],
    multiprocess_mode="livemostrecent",
)
LIVE_INTENT_QUALITY = Gauge(
    "intentry_live_intent_quality",
    "Each intent's precision and recall on those",
    ["bot", "intent", "measure", "bound"],
    multiprocess_mode="livemostrecent",
)


def scrape() -> bytes:
    return generate_latest(_registry())


def activity(bot: str) -> tuple[int, list[str]]:
    """A bot's retrainings under way, and the versions that this server's processes detect with."""
    samples = [
        sample
        for family in _registry().collect()
        for sample in family.samples
        if sample.value and sample.labels.get("bot", bot) == bot
    ]
    jobs = (one for one in samples if one.name == "intentry_active_jobs")
    versions = {one.labels["version"] for one in samples if one.name == "intentry_model_info"}
    return sum(int(one.value) for one in jobs if one.labels["kind"] == "retrain"), sorted(versions)


def _registry() -> CollectorRegistry:
    # A killed process cannot withdraw its own gauges.
    for file in Path(os.environ["PROMETHEUS_MULTIPROC_DIR"]).glob("gauge_live*.db"):
        pid = int(file.stem.rpartition("_")[2])
        if not _is_running(pid):
            with suppress(FileNotFoundError):  # another scrape got there first
                mark_process_dead(pid)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return registry


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
