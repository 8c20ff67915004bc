"""What a user can choose about training. Importing this loads no heavy library."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from intentry.devices import DeviceChoice
from intentry.errors import InputError

if TYPE_CHECKING:
    from intentry.detection.bundle import Bundle

RecipeName = Literal["default", "paper", "hil"]
PUBLISHED_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_ENCODER = "intentry-all-MiniLM-L6-v2"  # that one, tuned for intents
SHIPPED_ENCODER = Path(__file__).with_name(DEFAULT_ENCODER)
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
AUTO = "auto"  # one of those two, by the script of the text


@dataclass(frozen=True)
class TrainSettings:
    encoder: str = AUTO  # or a name on the Hugging Face hub, or a folder
    recipe: RecipeName = "default"
    clusters: int | None = None  # known and new intents together; None estimates it
    seed: int = 0
    device: DeviceChoice = "auto"
    reject_share: float | None = None  # of messages like the examples; None suits live traffic
    namer: str | None = "default"  # None leaves FlanT5 out of the bundle
    mask_patterns: dict[str, str] = field(default_factory=dict)  # name -> regular expression
    calibration_folds: int = 5  # at most; each trains once, without a fifth of the examples

    @classmethod
    def following(cls, previous: Bundle | None, **given: Any) -> TrainSettings:
        """`given`, over the settings of `previous` that do not depend on its data or machine."""
        from intentry.data.redaction.own_patterns import overlaid

        earlier = previous.manifest.settings if previous else {}
        kept = {name: earlier[name] for name in earlier.keys() - {"clusters", "device"}}
        patterns = overlaid(kept.get("mask_patterns", {}), given.get("mask_patterns", {}))
        values: dict[str, Any] = kept | given | {"mask_patterns": patterns}
        return cls(**values)

    def __post_init__(self) -> None:
        if self.recipe not in get_args(RecipeName):
            choices = ", ".join(get_args(RecipeName))
            raise InputError(f"Expected a recipe out of {choices}, but got {self.recipe!r}.")
        if self.clusters is not None and self.clusters < 1:
            raise InputError(f"Expected at least 1 cluster, but got {self.clusters}.")
        if self.clusters is not None and self.recipe == "hil":
            raise InputError("The hil recipe finds its own cluster count. Leave --clusters out.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"Expected a seed from 0 to {2**32 - 1}, but got {self.seed}.")
        if not 1 <= self.calibration_folds <= 5:
            raise InputError(
                f"Expected from 1 to 5 calibration folds, but got {self.calibration_folds}."
            )
        if self.reject_share is not None and not 0 <= self.reject_share < 1:
            raise InputError(
                "Expected a reject share of at least 0 and under 1, such as 0.03 for 3%, "
                f"but got {self.reject_share}."
            )
