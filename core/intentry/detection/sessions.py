"""Opens ONNX Runtime sessions, on the device that was asked for or not at all."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from weakref import WeakValueDictionary

import onnxruntime

from intentry.devices import Device, DeviceChoice, choose_device, has_gpu
from intentry.errors import SetupError

_CUDA = "CUDAExecutionProvider"
# Flash (1), memory-efficient (2), fused (4) and plain (16) attention. cuDNN's (8), the default
# from the H100 on, compiles a plan for each new shape, and keeps them all.
_ATTENTION_KERNELS = 1 | 2 | 4 | 16
_sharing = ContextVar("sharing", default=False)
_stages: WeakValueDictionary[bytes, onnxruntime.InferenceSession] = WeakValueDictionary()


def encoder_device(choice: DeviceChoice) -> Device:
    # The GPU build lists its provider on machines without a GPU too.
    cuda_found = _CUDA in onnxruntime.get_available_providers() and has_gpu()
    return choose_device(choice, cuda_found=cuda_found, library="ONNX Runtime")


@contextmanager
def sharing_weights() -> Iterator[None]:
    """CPU encoders that are opened in here hold the layers that they have in common once.

    Their answers stay the same to the bit. Opening takes longer, and a message 2% longer.
    """
    with _sharing.set(True):
        yield


def open_stages(graph: Path, device: Device) -> list[onnxruntime.InferenceSession]:
    """One session, or two to run in order where weights are shared."""
    if device != "cpu":
        return [_open_on_gpu(graph)]
    if not _sharing.get():
        return [open_on_cpu(graph)]
    from intentry.detection.stages import split

    sessions = []
    for place, stage in enumerate(split(graph.read_bytes())):
        digest = hashlib.sha256(stage).digest()
        # An arena for each bot's own stage would be larger than its weights.
        session = _stages[digest] = _stages.get(digest) or open_on_cpu(stage, arena=not place)
        sessions.append(session)
    return sessions


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # messages run side by side instead
    return options


def open_on_cpu(graph: Path | bytes, *, arena: bool = True) -> onnxruntime.InferenceSession:
    options = _options()
    options.enable_cpu_mem_arena = arena
    session = onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # its CPU kernel is ten times slower
        enable_fallback=False,
    )
    session._model_bytes = None  # it keeps them only to open the graph again, for a fallback
    return session


def _open_on_gpu(graph: Path) -> onnxruntime.InferenceSession:
    onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
    try:
        providers = [(_CUDA, {"enable_cuda_graph": "1", "sdpa_kernel": str(_ATTENTION_KERNELS)})]
        session = onnxruntime.InferenceSession(graph, _options(), providers, enable_fallback=False)
    except Exception as error:  # the runtime's errors share no other base
        raise _no_cuda(str(error).strip().splitlines()[0]) from None
    if _CUDA not in session.get_providers():
        raise _no_cuda("a CUDA library is missing")
    return session


def _no_cuda(cause: str) -> SetupError:
    return SetupError(
        f"ONNX Runtime could not start on the GPU: {cause}. Check the NVIDIA driver and the `gpu` "
        "extra, or use --device cpu."
    )
