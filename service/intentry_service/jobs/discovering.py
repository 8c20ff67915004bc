"""The steps of a discovery job. Each can run twice, and passes on only files and numbers."""

import io
import json
import time
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from intentry.clustering.groups import evenly
from intentry.data.readers import read_logs
from intentry.data.redaction import mask
from intentry.detection.detector import Detector
from intentry.discovery.discover import conclude
from intentry.discovery.log import Log, collect
from intentry.discovery.outcome import Discovery
from intentry.discovery.shards import KNOWN, SHARD_SIZE, Shard, embed_shard, shard_slices
from intentry.errors import InputError
from intentry.progress import Progress
from intentry.review.decisions import Review
from intentry.review.review_set import make_sheet
from intentry_service.jobs.job_runner import UPLOADS, WORK, JobRunner
from intentry_service.store import runs
from intentry_service.store.jobs import Job

SAMPLE_SIZE = 10_000  # messages of a run that are kept for retraining
_SECONDS_BETWEEN_LOOKS = 0.25


def upload_key(id: str) -> str:
    return f"{UPLOADS}/{id}/log"


class Discovering:
    def __init__(self, runner: JobRunner) -> None:
        self._runner = runner
        self._storage = runner.storage
        self._earlier_detector = lru_cache(maxsize=1)(self._load_detector)

    def mask(self, job: Job, progress: Progress) -> int:
        """Turn the raw upload into masked shards, and delete it. Returns how many there are."""
        receipt = _work(job, "read.json")  # written last, so it marks the step as done
        if not self._storage.exists(receipt):
            progress("Reading", 0, 0)
            with self._runner.scratch(job.id) as scratch:
                path = self._storage.local_path(upload_key(job.id), scratch)
                reading = read_logs(path, text_column=job.options["text_column"], name=job.name)
                log = collect(reading, lambda stage, done, _: progress(stage, done, 0))
            if not len(log.rows):
                raise InputError(f"{job.name} has no messages. {reading.summary()}")
            with self._storage.create(_work(job, "log.npz")) as file:
                log.save(file)
            parts = shard_slices(len(log.texts))
            for number, part in enumerate(parts):
                texts = json.dumps(log.texts[part]).encode()
                self._storage.write(_work(job, f"texts/{number}.json"), texts)
            read = {
                "summary": mask(reading.summary()),
                "shards": len(parts),
                "texts": len(log.texts),
            }
            self._storage.write(receipt, json.dumps(read).encode())
        self._runner.delete_upload(job.id)
        return self._receipt(job)["shards"]

    def embed(self, version: str, number: int, job: Job, progress: Progress) -> None:
        if not self._storage.exists(key := _shard_key(job, number)):
            texts = json.loads(self._storage.read(_work(job, f"texts/{number}.json")))
            current = self._runner.context.models.current
            same = current.bundle.version == version
            shard = embed_shard(
                current.detector if same else self._earlier_detector(version), texts
            )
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
        model = runner.context.model(version)
        with self._storage.open(_work(job, "log.npz")) as file:
            log = Log.load(file)
        discovery = conclude(
            model.detector,
            model.namer,
            log,
            (self._shard(job, number) for number in range(read["shards"])),
            history=runner.runs.history(),
            device=runner.settings.device,
            progress=progress,
        )
        progress("Drawing the map", 0, 0)
        review_set = make_sheet(discovery)
        progress("Saving", 0, 0)
        self._save(job.id, discovery)
        with self._storage.create(runs.run_key(job.id, runs.REVIEW_SET)) as file:
            review_set.save(file)
        review = Review(review_set.contents)
        result = {
            "model": version,
            "read": read["summary"],
            "coverage": asdict(discovery.findings.coverage),
            "candidates": len(discovery.candidates),
        }
        runner.jobs.end(
            job.id,
            "done",
            result=result,
            along=lambda connection: runs.record_lessons(
                connection, job.id, review_set.contents, review, review.groups
            ),
        )
        runner.clear(job.id)

    def _save(self, run: str, discovery: Discovery) -> None:
        with self._storage.create(runs.run_key(run, runs.CLUSTERS)) as file:
            discovery.write_clusters(file)
        with self._storage.create(runs.run_key(run, runs.ASSIGNMENTS)) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            discovery.write_assignments(text)
            text.detach()
        sample = [
            (discovery.log.texts[row], bool(discovery.answers["status"][row] == KNOWN))
            for row in evenly(np.arange(len(discovery.log.texts)), SAMPLE_SIZE)
        ]
        self._storage.write(runs.run_key(run, runs.SAMPLE), json.dumps(sample).encode())

    def _receipt(self, job: Job) -> dict:
        return json.loads(self._storage.read(_work(job, "read.json")))

    def _shard(self, job: Job, number: int) -> Shard:
        with self._storage.open(_shard_key(job, number)) as file:
            return Shard.load(file)

    def _load_detector(self, version: str) -> Detector:
        return Detector(self._runner.context.registry.open(version), self._runner.settings.device)


def _work(job: Job, name: str) -> str:
    return f"{WORK}/{job.id}/{name}"


def _shard_key(job: Job, number: int) -> str:
    return _work(job, f"shards/{number}.npz")
