"""Writing the person network as an ONNX file, without the weights that users download."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from resight.media.files import replacing
from resight.people.parts import INPUT, borrows
from resight.training.person import Person

_PUBLISHED = "dino.published."
_LARGE = 10_000  # Numbers in a weight that is kept at half precision


def export(person: Person, path: Path) -> None:
    """Trace the network on one picture."""
    traced, published = io.BytesIO(), person.dino.published
    for name, value in published.named_buffers():  # Only a persistent buffer keeps its name.
        published.register_buffer(name, value)
    with warnings.catch_warnings(action="ignore"):  # That the sizes are fixed, as they should be
        torch.onnx.export(
            person.cpu().eval(),
            (torch.zeros(1, *INPUT, 3, dtype=torch.uint8),),
            traced,  # type: ignore[arg-type]
            input_names=["picture"],
            output_names=["parts", "facing", "embedding", "patches"],
            opset_version=20,
            do_constant_folding=False,  # It would fold the published weights under other names.
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    graph, casts, renamed = model.graph, [], {}
    for weight in graph.initializer:
        name = weight.name.removeprefix(_PUBLISHED).replace("/", ".")
        if borrows(name):
            renamed[weight.name], weight.name = name, name
            onnx.external_data_helper.set_external_data(weight, "model.safetensors")
            weight.ClearField("raw_data")
        elif np.prod(weight.dims) > _LARGE:
            half = numpy_helper.from_array(
                numpy_helper.to_array(weight).astype(np.float16), f"{name}.half"
            )
            casts.append(helper.make_node("Cast", [half.name], [weight.name], to=TensorProto.FLOAT))
            weight.CopyFrom(half)
    nodes = [*casts, *graph.node]
    for node in nodes:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    model.graph.CopyFrom(
        helper.make_graph(nodes, "person", graph.input, graph.output, graph.initializer)
    )
    with replacing(path) as partial:
        partial.write_bytes(model.SerializeToString())
