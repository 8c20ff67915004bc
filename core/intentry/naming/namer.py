"""Names clusters: FlanT5 proposes from typical messages, and the encoder ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from intentry.data.scripts import LATIN, script_of
from intentry.detection.bundle import GRAPHS, NAMER, TOKENIZER, Bundle
from intentry.detection.encoder import Encoder
from intentry.devices import Device, DeviceChoice
from intentry.naming.generator import Generator, Proposal
from intentry.naming.keywords import has_content, keyword_names, telling_names
from intentry.naming.prompts import naming_prompt
from intentry.naming.ranking import MAX_WORDS, UNLIKELY, Sample, Wording, rank
from intentry.naming.style import Style, identity
from intentry.progress import Progress, silent
from intentry.vectors import Floats

_BEAMS = 6
_CLUSTERS_AT_ONCE = 12
_ALTERNATIVES = 4


@dataclass(frozen=True)
class Name:
    name: str
    alternatives: list[str]
    weak: bool  # a person should look at it before keeping it


class Namer:
    def __init__(
        self,
        folder: Path | None,
        encoder: Encoder,
        intents: Sequence[str] = (),
        centres: Floats | None = None,
        device: DeviceChoice = "auto",
        threads: int | None = None,
    ) -> None:
        """`folder` holds FlanT5; without it, names are keywords. `centres` are the intents'."""
        self.generator = Generator(folder, device, threads) if folder else None
        self.device: Device = self.generator.device if self.generator else "cpu"
        self.encoder = encoder
        self.general_encoder = encoder  # for intents that are not this bot's
        self._intents = list(intents)
        self._centres = np.empty((0, encoder.dimensions)) if centres is None else centres
        self._style = Style.of(intents)

    @classmethod
    def from_bundle(
        cls,
        bundle: Bundle,
        encoder: Encoder,
        device: DeviceChoice = "auto",
        threads: int | None = None,
    ) -> Namer:
        has_namer = any(name.startswith(f"{NAMER}/") for name in bundle.manifest.files)
        folder = bundle.namer_folder() if has_namer else None
        centres = bundle.vectors.centres[: len(bundle.intents)]
        namer = cls(folder, encoder, bundle.intents, centres, device, threads)
        # FlanT5 comes with the published encoder that the default one was tuned from.
        own = Path(bundle.manifest.encoder).name
        published = f"{NAMER}/{own.removeprefix('intentry-')}"
        if (graph := f"{published}/{GRAPHS[encoder.device]}") in bundle.manifest.files:
            files = bundle.path / graph, bundle.path / published / TOKENIZER
            namer.general_encoder = Encoder(*files, encoder.device, threads)
        return namer

    def for_bundle(self, bundle: Bundle, encoder: Encoder) -> Namer:
        """For another bundle that has the same naming model, which is not loaded again."""
        namer = Namer(None, encoder, bundle.intents, bundle.vectors.centres[: len(bundle.intents)])
        namer.generator, namer.device = self.generator, self.device
        if self.general_encoder is not self.encoder:
            namer.general_encoder = self.general_encoder
        return namer

    def name(self, texts: Sequence[str]) -> Name:
        return self.name_clusters([texts])[0]

    def name_clusters(
        self,
        clusters: Sequence[Sequence[str]],
        taken: Sequence[str] = (),
        progress: Progress = silent,
    ) -> list[Name]:
        """A name for each cluster: none is an intent's, in `taken`, or another cluster's."""
        samples = [Sample.of(texts, self.encoder) for texts in clusters]
        centres = np.vstack([self._centres, *(sample.centre for sample in samples)])
        used = {identity(name) for name in chain(self._intents, taken)}
        names: list[Name] = []
        for start in range(0, len(samples), _CLUSTERS_AT_ONCE):
            progress("Naming", start, len(samples))
            some = samples[start : start + _CLUSTERS_AT_ONCE]
            for sample, proposals in zip(some, self._proposals(some), strict=True):
                names.append(self._choose(self._wordings(sample, proposals, centres), used))
                used.add(identity(names[-1].name))
        progress("Naming", len(names), len(samples))
        return names

    def _proposals(self, samples: list[Sample]) -> list[list[Proposal]]:
        """FlanT5's, for each sample that it can read."""
        if not (generator := self.generator):
            return [[] for _ in samples]
        prompts = [
            list(map(naming_prompt, sample.typical_sets()))
            if has_content(sample.texts) and generator.can_read(" ".join(sample.texts))
            else []
            for sample in samples
        ]
        answers = iter(generator.propose(list(chain(*prompts)), _BEAMS))
        return [list(chain(*islice(answers, len(own)))) for own in prompts]

    def _wordings(
        self, sample: Sample, proposals: list[Proposal], centres: Floats
    ) -> list[Wording]:
        """Best first, and never empty."""
        keywords = keyword_names(sample.texts)
        if script_of(" ".join(sample.texts)) not in (LATIN, None):
            keywords = telling_names(sample.texts, sample.centre, self.encoder.embed)
        rivals = [Proposal(" ".join(words), UNLIKELY) for words in keywords]
        if proposals and (ranked := rank(proposals + rivals, sample, centres, self.encoder)):
            return ranked
        return [Wording(words, weak=True) for words in keywords or [["unnamed"]]]

    def _choose(self, wordings: list[Wording], used: set[str]) -> Name:
        written = {self._style.write(wording.words): wording.weak for wording in wordings}
        if free := [name for name in written if identity(name) not in used]:
            return Name(free[0], free[1 : 1 + _ALTERNATIVES], weak=written[free[0]])
        stem = wordings[0].words[: MAX_WORDS - 1]
        numbered = (self._style.write([*stem, str(number)]) for number in count(2))
        return Name(next(name for name in numbered if identity(name) not in used), [], weak=True)
