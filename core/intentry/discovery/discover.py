"""Finds the intents that a bot lacks in its log."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from intentry.catalogue.sameness import masked_key
from intentry.catalogue.snapshot import PastCandidate
from intentry.clustering.groups import evenly, places_by_number
from intentry.clustering.neighbours import searching_on
from intentry.data.records import LogRecord
from intentry.data.redaction import masking_with
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.devices import DeviceChoice
from intentry.discovery.describe import Describer, messages, tally
from intentry.discovery.identity import (
    Lineage,
    Memory,
    new_id,
    not_yet_learnt,
    with_history,
    with_model_candidates,
    without_background,
)
from intentry.discovery.log import Log, collect
from intentry.discovery.outcome import Discovery
from intentry.discovery.results import Candidate, Coverage, Findings, KnownIntent
from intentry.discovery.search import FEWEST_MESSAGES, SMALLEST_GROUP, find_groups
from intentry.discovery.shards import (
    CANDIDATE,
    KNOWN,
    OUT_OF_SCOPE,
    REASONS,
    STATUSES,
    Shard,
    embed_shard,
    join,
    shard_slices,
)
from intentry.discovery.space import Space
from intentry.naming.namer import Name, Namer
from intentry.progress import Progress, silent
from intentry.vectors import Ints

_SHOWN_TO_NAMER = 200
_REPEATED = 10
_UNUSABLE = [REASONS.index("empty"), REASONS.index("unreadable")]


def discover(
    detector: Detector,
    namer: Namer,
    records: Iterable[LogRecord],
    *,
    history: Sequence[PastCandidate] = (),
    placed: Mapping[str, str | None] | None = None,
    top_k: int = 3,
    device: DeviceChoice = "auto",
    progress: Progress = silent,
) -> Discovery:
    """All three stages: `collect`, `embed_shard` and `conclude`."""
    with masking_with(detector.mask_patterns):
        log = collect(records, progress)

    def shards() -> Iterable[Shard]:
        for part in shard_slices(len(log.requests)):
            progress("Embedding", part.start, len(log.requests))
            yield embed_shard(detector, log.requests[part], top_k)
        progress("Embedding", len(log.requests), len(log.requests))

    return conclude(
        detector,
        namer,
        log,
        shards(),
        history=history,
        placed=placed,
        device=device,
        progress=progress,
    )


def conclude(
    detector: Detector,
    namer: Namer,
    log: Log,
    shards: Iterable[Shard],
    *,
    history: Sequence[PastCandidate] = (),
    placed: Mapping[str, str | None] | None = None,
    device: DeviceChoice = "auto",
    progress: Progress = silent,
) -> Discovery:
    """Group, name and rank. The same input gives the same result.

    `history` has the candidates of earlier runs, oldest first: they keep their ids and names.
    `placed` has, by key, the texts that people have put in an entry or labelled out of scope.
    """
    bundle, whole = detector.bundle, join(shards, len(log.requests))
    usable = np.flatnonzero(~np.isin(whole.answers["reason"], _UNUSABLE))
    with searching_on(device):
        numbers = find_groups(log, whole.embeddings, usable, bundle, progress)[log.request_of]
    whole = whole.taken(log.request_of)
    memory = Memory(not_yet_learnt(history, bundle), detector.encoder, Space.of(bundle.vectors))
    pins = _pins(log, (numbers >= 0) | (whole.answers["status"] == CANDIDATE), placed or {})
    lineages = with_model_candidates(_without_settled(numbers, pins, memory), whole, bundle)
    in_entries = {message: id for message, id in pins.items() if id}
    lineages, rejected = with_history(lineages, memory, whole.embeddings, in_entries)
    lineages = without_background(lineages, whole, bundle)
    lineages.sort(key=lambda one: -len(one.group.members))  # the largest pick their names first

    numbers = np.full(len(log.texts), -1, np.int32)
    for number, lineage in enumerate(lineages):
        numbers[lineage.group.members] = number
    rows, describe = places_by_number(numbers[log.rows["message"]]), Describer(detector, log, whole)
    labels = _ids_and_names(lineages, log, bundle, history, namer, progress)
    found = [
        (describe(lineage, log.rows[rows[number]], *labels[number]), lineage)
        for number, lineage in enumerate(lineages)
    ]
    found.sort(key=lambda pair: (pair[0].filler, -pair[0].usefulness))

    answers, cluster_ids = _final_answers(whole.answers, found, rejected, bundle)
    candidates = [candidate for candidate, _ in found]
    findings = _findings(log, answers, candidates, bundle, len(usable))
    centres = np.vstack(
        [bundle.vectors.centres[: len(bundle.intents)], *(one.group.centre for _, one in found)]
    )
    return Discovery(findings, log, whole.embeddings, whole.answers, answers, cluster_ids, centres)


def _pins(log: Log, grouped: np.ndarray, placed: Mapping[str, str | None]) -> dict[int, str | None]:
    messages = np.flatnonzero(grouped).tolist() if placed else []
    keys = ((message, masked_key(log.texts[message])) for message in messages)
    return {message: placed[key] for message, key in keys if key in placed}


def _without_settled(numbers: Ints, pins: Mapping[int, str | None], memory: Memory) -> Ints:
    """An example of one of the model's intents, or of none, is no sign of a missing intent."""
    open_ids = {one.id for one in memory.past}
    settled = [message for message, id in pins.items() if id not in open_ids]
    shrunk, numbers = set(numbers[settled].tolist()), numbers.copy()
    numbers[settled] = -1
    for number, members in places_by_number(numbers).items():
        if number in shrunk and len(members) < SMALLEST_GROUP:
            numbers[members] = -1
    return numbers


def _ids_and_names(
    lineages: list[Lineage],
    log: Log,
    bundle: Bundle,
    history: Sequence[PastCandidate],
    namer: Namer,
    progress: Progress,
) -> list[tuple[str, Name]]:
    samples = [
        [log.requests[row] for row in log.request_of[shown]]
        for shown in (evenly(one.group.members, _SHOWN_TO_NAMER) for one in lineages)
    ]
    spent = {one.id for one in history} | {one.id for one in bundle.clusters}
    ids = [new_id([bundle.version, *sample], spent) for sample in samples]
    names: dict[int, Name] = {}
    used, given = set(bundle.intents), set[str]()
    for number in sorted(range(len(lineages)), key=lambda n: not lineages[n].earlier):
        if (heir_of := lineages[number].heir_of) and heir_of.id not in given:
            ids[number] = heir_of.id
            given.add(heir_of.id)
            if heir_of.name not in used:
                names[number] = Name(heir_of.name, [], heir_of.weak)
                used.add(heir_of.name)
    unnamed = [number for number in range(len(lineages)) if number not in names]
    taken = [one.name for one in bundle.clusters if one.name] + [one.name for one in history]
    fresh = namer.name_clusters([samples[number] for number in unnamed], taken, progress)
    names.update(zip(unnamed, fresh, strict=True))
    return [(ids[number], names[number]) for number in range(len(lineages))]


def _final_answers(
    detected: np.ndarray, found: list[tuple[Candidate, Lineage]], rejected: Ints, bundle: Bundle
) -> tuple[np.ndarray, list[str]]:
    """/detect's answers with the candidates laid over them, and the ids that they now refer to."""
    table, known = [cluster.id for cluster in bundle.clusters], len(bundle.intents)
    ids = list(dict.fromkeys([*table[:known], *(one.id for one, _ in found), *table[known:]]))
    answers = detected.copy()
    answers["cluster"] = np.array([*map(ids.index, table), -1])[detected["cluster"]]
    fields = answers[["status", "reason", "intent", "confidence"]]
    # Often a candidate is rejected because the intent that took its messages was right.
    unwanted = rejected[detected["status"][rejected] != KNOWN]
    fields[unwanted] = (OUT_OF_SCOPE, REASONS.index("rejected"), -1, 0)
    for number, (_, lineage) in enumerate(found, known):
        members = lineage.group.members
        fields[members] = (CANDIDATE, -1, -1, 0)
        answers["cluster"][members] = number
        answers["confidence"][members] = lineage.group.similarities.clip(0, 1)
    return answers, ids


def _findings(
    log: Log, answers: np.ndarray, candidates: list[Candidate], bundle: Bundle, usable: int
) -> Findings:
    of_rows = log.rows["message"]
    statuses = dict.fromkeys(STATUSES, 0) | tally(answers["status"][of_rows], STATUSES)
    coverage = Coverage(
        rows=len(log.rows),
        distinct=len(log.texts),
        known=statuses["known"],
        candidate=statuses["candidate"],
        out_of_scope=statuses["out_of_scope"],
        reasons=tally(answers["reason"][of_rows], REASONS),
    )
    sizes = tally(answers["intent"][of_rows], bundle.intents)
    intents = [
        KnownIntent(cluster.id, cluster.name, sizes.get(cluster.name, 0))
        for cluster in bundle.clusters[: len(bundle.intents)]
    ]
    unmatched = (answers["status"] == OUT_OF_SCOPE) & (answers["cluster"] >= 0)
    repeated = np.flatnonzero(unmatched & (log.counts > 1))
    repeated = repeated[np.argsort(-log.counts[repeated], kind="stable")[:_REPEATED]]
    notes = _notes(coverage, usable)
    return Findings(bundle.version, coverage, candidates, intents, messages(log, repeated), notes)


def _notes(coverage: Coverage, usable: int) -> list[str]:
    notes = []
    if usable < FEWEST_MESSAGES:
        notes.append(
            f"There is too little data to find new intents: that takes at least {FEWEST_MESSAGES} "
            f"distinct, readable messages, and this log has {usable}."
        )
    if 4 * (unreadable := coverage.reasons.get("unreadable", 0)) > coverage.rows:
        notes.append(
            f"The encoder cannot read {unreadable:,} of the {coverage.rows:,} rows. If they are in "
            "another script, train with this log and --encoder auto."
        )
    return notes
