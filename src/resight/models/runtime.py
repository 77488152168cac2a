"""Running ONNX graphs."""

import os
from collections.abc import Mapping, Sequence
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
        model: the file's content, where it is not on disk. The path then only names it.
    """

    def __init__(
        self,
        path: Path | str,
        borrowed: Mapping[str, NDArray[Any]] | None = None,
        cores: int = 1,
        model: bytes | None = None,
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = cores, 4
        # Between calls, the cores have frames to decode.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = cores == 1  # It would keep a plan for every size of input.
        installed = onnxruntime.get_available_providers()
        providers = [p for name in _PROVIDERS if (p := f"{name}ExecutionProvider") in installed]
        self._path = path
        try:
            if borrowed:
                values = [onnxruntime.OrtValue.ortvalue_from_numpy(v) for v in borrowed.values()]
                options.add_external_initializers(list(borrowed), values)
            self._session = onnxruntime.InferenceSession(model or path, options, providers)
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


class Sketch:
    """A graph that is being put together, one operator at a time."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add an operator on earlier outputs and on constants, and name its output."""
        from onnx import helper

        output = f"n{len(self._nodes)}"
        names = [x if isinstance(x, str) else f"{output}.{i}" for i, x in enumerate(inputs)]
        self._constants |= {
            name: x for name, x in zip(names, inputs, strict=True) if not isinstance(x, str)
        }
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def graph(
        self, name: str, inputs: Mapping[str, Sequence[Any]], outputs: Sequence[str], cores: int
    ) -> Graph:
        """Load it, with float inputs of these shapes. Large constants are not copied on the way."""
        from onnx import TensorProto, helper, numpy_helper

        large = {key: value for key, value in self._constants.items() if value.size > 16}
        constants = [
            TensorProto(
                name=key,
                dims=value.shape,
                data_type=helper.np_dtype_to_tensor_dtype(value.dtype),
                data_location=TensorProto.EXTERNAL,
                external_data=[{"key": "location", "value": "borrowed"}],
            )
            if key in large
            else numpy_helper.from_array(value, key)
            for key, value in self._constants.items()
        ]
        given, made = (
            [helper.make_tensor_value_info(key, TensorProto.FLOAT, side[key]) for key in side]
            for side in (inputs, dict.fromkeys(outputs))
        )
        model = helper.make_model_gen_version(
            helper.make_graph(self._nodes, name, given, made, constants),
            opset_imports=[helper.make_opsetid("", 18)],
        )
        return Graph(name, large, cores, model.SerializeToString())
