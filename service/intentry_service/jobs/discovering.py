"""The steps of a discovery job. Each can run twice, and passes on only files and numbers."""

import io
import json
import time
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
import sqlalchemy as sa

from intentry.catalogue.sameness import tidy
from intentry.catalogue.snapshot import placements, remembered
from intentry.clustering.groups import evenly
from intentry.data.readers import read_logs
from intentry.data.redaction import mask
from intentry.detection.detector import Detector
from intentry.detection.encoder import Encoded
from intentry.discovery.discover import conclude
from intentry.discovery.log import Log, collect
from intentry.discovery.outcome import Discovery
from intentry.discovery.shards import KNOWN, REASONS, SHARD_SIZE, Shard, embed_shard, shard_slices
from intentry.errors import InputError
from intentry.progress import Progress
from intentry.review.review_set import make_review_set
from intentry_service.jobs.job_runner import NO_MODEL, UPLOADS, WORK, JobRunner, new_job_id
from intentry_service.jobs.retraining import SAMPLE_SIZE, Retraining
from intentry_service.store import runs
from intentry_service.store.answered import Answered
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.jobs import Job
from intentry_service.store.traffic import Span, add_messages

_SECONDS_BETWEEN_LOOKS = 0.25


def upload_key(id: str) -> str:
    return f"{UPLOADS}/{id}/log"


def traffic_job(
    bot: str, span: Span, fingerprint: str = "", idempotency_key: str | None = None
) -> Job:
    """Discovery in captured traffic."""
    since, until = (datetime.fromtimestamp(one, UTC) for one in (span.since, span.until))
    name = f"Traffic from {since:%Y-%m-%d %H:%M} to {until:%Y-%m-%d %H:%M} UTC"
    options = {"span": asdict(span)}
    return Job(new_job_id(), "discover", name, options, fingerprint, idempotency_key, bot=bot)


def span_of(job: Job) -> Span | None:
    return Span(**job.options["span"]) if "span" in job.options else None


class Discovering:
    def __init__(self, runner: JobRunner, retraining: Retraining) -> None:
        self._retraining = retraining
        self._runner = runner
        self._storage = runner.storage
        self._model = lru_cache(maxsize=2)(runner.context.model)  # one for each lane

    def mask(self, job: Job, progress: Progress) -> int:
        """Turn the raw upload into masked shards, and delete it. Returns how many there are."""
        receipt = _work(job, "read.json")  # written last, so it marks the step as done
        if not self._storage.exists(receipt):
            progress("Reading", 0, 0)
            log, summary = self._read(job, lambda stage, done, _: progress(stage, done, 0))
            if not len(log.rows):
                raise InputError(f"{job.name} has no messages. {summary}")
            with self._storage.create(_work(job, "log.npz")) as file:
                log.save(file)
            parts = shard_slices(len(log.requests))
            for number, part in enumerate(parts):
                texts = json.dumps(log.requests[part]).encode()
                self._storage.write(_work(job, f"texts/{number}.json"), texts)
            read = {
                "summary": mask(summary),
                "shards": len(parts),
                "texts": len(log.requests),
            }
            self._storage.write(receipt, json.dumps(read).encode())
        self._runner.delete_upload(job.id)
        return self._receipt(job)["shards"]

    def _read(self, job: Job, progress: Progress) -> tuple[Log, str]:
        if span := span_of(job):
            log = collect(self._runner.bot(job.bot).traffic.as_log(span), progress)
            return log, f"Read {len(log.rows):,} captured messages."
        with self._runner.scratch(job.id) as scratch:
            path = self._storage.local_path(upload_key(job.id), scratch)
            reading = read_logs(path, name=job.name, **job.options)
            return collect(reading, progress), reading.summary()

    def pin_model(self, job: Job, progress: Progress) -> str:
        """A bot with no model gets its first one, from its catalogue and this log."""
        version = self._runner.pin_model(job, progress)
        if version == NO_MODEL:
            log = self._log(job)
            texts = [log.texts[row] for row in evenly(np.arange(len(log.texts)), SAMPLE_SIZE)]
            version, _ = self._retraining.train(NO_MODEL, job, progress, texts)
            models = self._runner.bot(job.bot).models
            if models.served() is None:
                models.promote(version)
        return version

    def embed(self, version: str, number: int, job: Job, progress: Progress) -> None:
        if not self._storage.exists(key := _shard_key(job, number)):
            texts = json.loads(self._storage.read(_work(job, f"texts/{number}.json")))
            shard = embed_shard(self._model(job.bot, version).detector, texts)
            with self._storage.create(key) as file:
                shard.save(file)

    def await_shards(self, job: Job, progress: Progress) -> bool:
        read = self._receipt(job)
        while True:
            done = sum(name.endswith(".npz") for name in self._storage.names(_work(job, "shards")))
            progress("Embedding", min(done * SHARD_SIZE, read["texts"]), read["texts"])
            if done == read["shards"]:
                return True
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def finish(self, version: str, job: Job, progress: Progress) -> None:
        runner, read = self._runner, self._receipt(job)
        bot, model, log = runner.bot(job.bot), self._model(job.bot, version), self._log(job)
        with bot.catalogue.reading() as catalogue:
            utterances = catalogue.records.utterances()
            history, placed = remembered(catalogue, utterances), placements(utterances)
        discovery = conclude(
            model.detector,
            model.namer,
            log,
            (self._shard(job, number) for number in range(read["shards"])),
            history=history,
            placed=placed,
            device=runner.settings.device,
            progress=progress,
        )
        progress("Drawing the map", 0, 0)
        review_set = make_review_set(discovery)
        progress("Saving", 0, 0)
        self._save(bot.runs, job.id, discovery)
        with self._storage.create(bot.runs.key(job.id, runs.REVIEW_SET)) as file:
            review_set.save(file)
        result = {
            "model": version,
            "read": read["summary"],
            "coverage": asdict(discovery.findings.coverage),
            "candidates": len(discovery.candidates),
        }
        for_inbox = [] if span_of(job) else _answered_sample(model.detector, discovery)

        def begin(connection: sa.Connection) -> None:
            bot.runs.begin(connection, job.id, review_set.contents)
            add_messages(SqlRecords(connection, bot.name), "log", for_inbox, run=job.id)

        runner.jobs.end(job.id, "done", result=result, along=begin)
        if (ended := runner.jobs.get(job.id)) is None or ended.state != "done":
            self._storage.delete(bot.runs.key(job.id))  # it was cancelled while it was saving
        self._model.cache_clear()
        runner.clear(job.id)

    def _save(self, own: runs.Runs, run: str, discovery: Discovery) -> None:
        with self._storage.create(own.key(run, runs.CLUSTERS)) as file:
            discovery.write_clusters(file)
        with self._storage.create(own.key(run, runs.ASSIGNMENTS)) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            discovery.write_assignments(text)
            text.detach()
        sample = [
            (
                discovery.log.texts[row],
                bool(discovery.answers["status"][row] == KNOWN),
                bool(discovery.detected["status"][row] == KNOWN),
            )
            for row in evenly(np.arange(len(discovery.log.texts)), SAMPLE_SIZE)
        ]
        self._storage.write(own.key(run, runs.SAMPLE), json.dumps(sample).encode())

    def _receipt(self, job: Job) -> dict:
        return json.loads(self._storage.read(_work(job, "read.json")))

    def _shard(self, job: Job, number: int) -> Shard:
        with self._storage.open(_shard_key(job, number)) as file:
            return Shard.load(file)

    def _log(self, job: Job) -> Log:
        with self._storage.open(_work(job, "log.npz")) as file:
            return Log.load(file)


def _answered_sample(detector: Detector, discovery: Discovery) -> list[Answered]:
    """Of the log's rows, so that a frequent message is as frequent in it."""
    log, bundle, now = discovery.log, detector.bundle, time.time()
    rows = evenly(log.rows["message"], SAMPLE_SIZE)
    readable = discovery.detected["reason"][rows] != REASONS.index("unreadable")
    embeddings = discovery.embeddings[rows].astype(np.float32)
    logits = np.zeros((len(rows), len(bundle.head_rows)), np.float32)  # no cluster is kept
    encoded = Encoded(embeddings, logits, readable, np.zeros_like(readable))
    texts = [log.texts[row] for row in rows.tolist()]
    requests = [log.requests[row] for row in log.request_of[rows].tolist()]
    return [
        Answered.of(now, kept, result, bundle)
        for text, result in zip(texts, detector.judge(requests, encoded, top_k=0), strict=True)
        if (kept := tidy(text))
    ]


def _work(job: Job, name: str) -> str:
    return f"{WORK}/{job.id}/{name}"


def _shard_key(job: Job, number: int) -> str:
    return _work(job, f"shards/{number}.npz")
