"""Opens ONNX Runtime sessions, on the device that was asked for or not at all."""

from pathlib import Path

import onnxruntime

from intentry.devices import Device, DeviceChoice, choose_device, has_gpu
from intentry.errors import SetupError

_CUDA = "CUDAExecutionProvider"


def encoder_device(choice: DeviceChoice) -> Device:
    # The GPU build lists its provider on machines without a GPU too.
    cuda_found = _CUDA in onnxruntime.get_available_providers() and has_gpu()
    return choose_device(choice, cuda_found=cuda_found, library="ONNX Runtime")


def open_session(graph: Path, device: Device) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # messages run side by side instead
    if device == "cpu":
        return onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # its CPU kernel is ten times slower
        )
    onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
    try:
        providers = [(_CUDA, {"enable_cuda_graph": "1"})]
        session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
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
