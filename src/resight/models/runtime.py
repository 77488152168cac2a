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
_TYPES = {"tensor(float)": "float32", "tensor(float16)": "float16"}


class Graph:
    """A network, which threads may call at once.

    Args:
        path: an ONNX file.
        borrowed: the weights that the file leaves out, by name.
        cores: how many each call uses.
    """

    def __init__(
        self,
        path: Path,
        borrowed: Mapping[str, NDArray[Any]] | None = None,
        cores: int = 1,
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = cores, 4
        # Between calls, the cores have frames to decode.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # A detector sees many sizes of input, and would keep memory for each.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = cores == 1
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

    def picture_input(self, usual: tuple[int, int]) -> tuple[list[int], str]:
        """Give the shape and type of a batch of pictures, with this size where it is left open."""
        match self.inputs:
            case [given] if len(given.shape) == 4 and given.type in _TYPES:
                sizes = zip(given.shape, (1, 3, *usual), strict=True)
                shape = [n if isinstance(n, int) and n > 0 else other for n, other in sizes]
                if shape[1] == 3:
                    return shape, _TYPES[given.type]
        takes = " and ".join(f"{given.type} of {given.shape}" for given in self.inputs)
        raise ModelError(
            f"{self._path} takes {takes}, but must take floats, batch x 3 x height x width"
        )

    def __call__(self, *batches: NDArray[Any]) -> list[NDArray[Any]]:
        """Give every output, for one array an input."""
        feed = {given.name: batch for given, batch in zip(self.inputs, batches, strict=True)}
        try:
            return list(self._session.run(None, feed))
        except Exception as error:
            raise ModelError(f"cannot run the model {self._path}: {error}") from error
