"""The choice between CPU and GPU, made the same way by every part."""

from typing import Literal

from intentry.errors import SetupError

Device = Literal["cpu", "cuda"]
DeviceChoice = Literal["auto", "cpu", "cuda"]


def choose_device(choice: DeviceChoice, *, cuda_found: bool, library: str) -> Device:
    """Resolve "auto"; a request for CUDA that `library` cannot meet is an error, not a fallback."""
    if choice == "cuda" and not cuda_found:
        raise SetupError(
            f"CUDA was asked for, but {library} finds no GPU. Install the `gpu` extra on a machine "
            "with an NVIDIA driver, or use --device cpu."
        )
    return "cuda" if cuda_found and choice != "cpu" else "cpu"
