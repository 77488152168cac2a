"""Running ONNX graphs."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from resight.errors import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import.
import onnxruntime

# Not every provider that is installed is local: Azure's sends the input to a server.
_PROVIDERS = ("CUDA", "MIGraphX", "Dml", "CoreML", "CPU")


class Graph:
    """A network with one input. It uses one core a call, and threads may call it at once.

    Args:
        path: an ONNX file.
        borrowed: the weights that the file leaves out, by name.
    """

    def __init__(self, path: Path, borrowed: Mapping[str, NDArray[Any]] | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        installed = onnxruntime.get_available_providers()
        providers = [p for name in _PROVIDERS if (p := f"{name}ExecutionProvider") in installed]
        self._path = path
        try:
            if borrowed:
                values = [onnxruntime.OrtValue.ortvalue_from_numpy(v) for v in borrowed.values()]
                options.add_external_initializers(list(borrowed), values)
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # ONNX Runtime's errors have no narrower base in common.
            raise ModelError(f"cannot load the model {path}: {error}") from error
        self.inputs = self._session.get_inputs()

    def __call__(self, batch: NDArray[Any]) -> list[NDArray[Any]]:
        """Give every output for a batch."""
        try:
            return list(self._session.run(None, {self.inputs[0].name: batch}))
        except Exception as error:
            raise ModelError(f"cannot run the model {self._path}: {error}") from error
