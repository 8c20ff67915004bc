"""What a user can choose about instruction tuning. Importing this loads no heavy library."""

from dataclasses import dataclass

from intentry.errors import InputError

_LORA_RATE = 1e-3
_FULL_RATE = 1e-5  # the paper's


@dataclass(frozen=True)
class TuneSettings:
    base: str = "google/flan-t5-large"  # a size, a hub name, or an earlier run's folder
    full: bool = False  # tune every weight, as the paper does, instead of a LoRA adapter
    samples: int = 4000
    batch: int = 8
    options: int = 8  # the most that a prompt lists
    demonstrations: int = 4  # the most that a prompt shows; the paper's k
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"samples": 1, "batch": 1, "options": 2, "demonstrations": 0, "seed": 0}
        for name, bound in least.items():
            if getattr(self, name) < bound:
                raise InputError(
                    f"Expected {name} of at least {bound}, but got {getattr(self, name)}."
                )
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise InputError(
                f"Expected a learning rate between 0 and 1, but got {self.learning_rate}."
            )

    @property
    def rate(self) -> float:
        return self.learning_rate or (_FULL_RATE if self.full else _LORA_RATE)
