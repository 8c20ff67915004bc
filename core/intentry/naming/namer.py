"""Names clusters: FlanT5 proposes from typical messages, and the encoder ranks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np

from intentry.devices import Device, DeviceChoice
from intentry.errors import InputError
from intentry.model.bundle import NAMER, Bundle
from intentry.model.encoder import Encoder
from intentry.naming.generator import Generator
from intentry.naming.keywords import has_content, keyword_names
from intentry.naming.privacy import without_personal_data
from intentry.naming.prompts import naming_prompt
from intentry.naming.style import Style, identity, words_in
from intentry.progress import Progress, silent
from intentry.vectors import Floats, unit

MAX_WORDS = 5
_SAMPLE = 48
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
        self._intents = list(intents)
        self._centres = centres

    @classmethod
    def from_bundle(
        cls,
        bundle: Bundle,
        encoder: Encoder,
        device: DeviceChoice = "auto",
        threads: int | None = None,
    ) -> "Namer":
        has_namer = any(name.startswith(f"{NAMER}/") for name in bundle.manifest.files)
        folder = bundle.namer_folder() if has_namer else None
        centres = bundle.vectors.centres[: len(bundle.intents)]
        return cls(folder, encoder, bundle.intents, centres, device, threads)

    def name(self, texts: Sequence[str]) -> Name:
        return self.name_clusters([texts])[0]

    def name_clusters(
        self,
        clusters: Sequence[Sequence[str]],
        taken: Sequence[str] = (),
        progress: Progress = silent,
    ) -> list[Name]:
        used = {identity(name) for name in chain(self._intents, taken)}
        style = Style.of(self._intents)
        names = []
        for texts in clusters:
            if not texts:
                raise InputError("A cluster needs at least one message to be named.")
            sample = without_personal_data(texts[:: -(-len(texts) // _SAMPLE)])
            proposed = self._propose(sample)
            options = proposed + keyword_names(sample) or [["unnamed"]]
            free = [style.write(words) for words in options if "".join(words) not in used]
            free = list(dict.fromkeys(free)) or [next(_numbered(options[0], style, used))]
            used.add(identity(free[0]))
            names.append(Name(free[0], free[1 : 1 + _ALTERNATIVES], weak=not proposed))
            progress("Naming", len(names), len(clusters))
        return names

    def _propose(self, texts: list[str]) -> list[list[str]]:
        if not (self.generator and has_content(texts) and self.generator.can_read(" ".join(texts))):
            return []
        embeddings = self.encoder.embed(texts)
        centre = unit(embeddings.mean(0))
        typical = [texts[row] for row in np.argsort(-embeddings @ centre)[:3]]
        proposals = self.generator.propose([naming_prompt(typical)], 6)[0]
        names = [words[:MAX_WORDS] for p in proposals if (words := words_in(p.text))]
        fit = self.encoder.embed([" ".join(words) for words in names]) @ centre
        return [names[row] for row in np.argsort(-fit)]


def _numbered(words: list[str], style: Style, used: set[str]) -> Iterator[str]:
    names = (style.write([*words[: MAX_WORDS - 1], str(number)]) for number in count(2))
    return (name for name in names if identity(name) not in used)
