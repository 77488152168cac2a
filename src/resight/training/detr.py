"""DETR's ONNX graph, with the names of its published weights in their place. Nothing is trained."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from resight.models.backbones import DETR
from resight.people.detr import WIDTH

_RESNET = "model.backbone.conv_encoder.model"
_BLOCKS, _LAYERS, _HEADS = (3, 4, 6, 3), 6, 8


def detr_graph() -> ModelProto:
    """Assemble the graph."""
    return _Assembly().model()


class _Assembly:
    """Each method adds a layer, and gives its output's name."""

    def __init__(self) -> None:
        self._shapes = {name: weight.shape for name, weight in DETR.weights().items()}
        self._nodes: list[NodeProto] = []
        self._constants: dict[str, TensorProto] = {}

    def model(self) -> ModelProto:
        node = self._node
        weight, bias = self._layer("model.input_projection")
        x = node("Conv", self._resnet("pixels"), weight, bias)
        memory = node("Transpose", node("Reshape", x, np.array([WIDTH, -1])), perm=[1, 0])
        for i in range(_LAYERS):
            layer, placed = f"model.encoder.layers.{i}", node("Add", memory, "places")
            memory = self._attend(f"{layer}.self_attn", memory, placed, placed, memory)
            memory = self._feed(layer, memory)

        seeds = "model.query_position_embeddings.weight"
        x, keys = node("Sub", seeds, seeds), node("Add", memory, "places")
        for i in range(_LAYERS):
            layer, placed = f"model.decoder.layers.{i}", node("Add", x, seeds)
            x = self._attend(f"{layer}.self_attn", x, placed, placed, x)
            x = self._attend(f"{layer}.encoder_attn", x, node("Add", x, seeds), keys, memory)
            x = self._feed(layer, x)
        boxes = x = self._norm("model.decoder.layernorm", x)
        for i, squash in enumerate(("Relu", "Relu", "Sigmoid")):
            boxes = node(squash, self._linear(f"bbox_predictor.layers.{i}", boxes))
        classes = node("Softmax", self._linear("class_labels_classifier", x))
        inputs: dict[str, Any] = {"pixels": [1, 3, "height", "width"], "places": ["tokens", WIDTH]}
        given, made = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, side[name]) for name in side]
            for side in (inputs, dict.fromkeys([boxes, classes]))
        )
        graph = helper.make_graph(self._nodes, "DETR", given, made, list(self._constants.values()))
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 18)])

    def _resnet(self, x: str) -> str:
        node = self._node
        x = node("Relu", self._conv(f"{_RESNET}.conv1", f"{_RESNET}.bn1", x, 2))
        x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, count in enumerate(_BLOCKS, 1):
            for i in range(count):
                block, stride, y = f"{_RESNET}.layer{stage}.{i}", 1 + (stage > 1 and not i), x
                for n in (1, 2, 3):
                    y = self._conv(f"{block}.conv{n}", f"{block}.bn{n}", y, stride if n == 2 else 1)
                    y = node("Relu", y) if n < 3 else y
                if not i:
                    x = self._conv(f"{block}.downsample.0", f"{block}.downsample.1", x, stride)
                x = node("Relu", node("Add", y, x))
        return x

    def _conv(self, name: str, norm: str, x: str, stride: int) -> str:
        pads = [self._shapes[f"{name}.weight"][-1] // 2] * 4
        x = self._node("Conv", x, f"{name}.weight", strides=[stride] * 2, pads=pads)
        moments = f"{norm}.running_mean", f"{norm}.running_var"
        return self._node("BatchNormalization", x, *self._layer(norm), *moments)

    def _attend(self, name: str, x: str, queries: str, keys: str, values: str) -> str:
        node = self._node

        def heads(part: str, tokens: str, order: list[int]) -> str:
            projected = self._linear(f"{name}.{part}_proj", tokens)
            return node(
                "Transpose", node("Reshape", projected, np.array([0, _HEADS, -1])), perm=order
            )

        products = node("MatMul", heads("q", queries, [1, 0, 2]), heads("k", keys, [1, 2, 0]))
        weights = node("Softmax", node("Mul", products, np.array((_HEADS / WIDTH) ** 0.5, "f4")))
        mixed = node(
            "Transpose", node("MatMul", weights, heads("v", values, [1, 0, 2])), perm=[1, 0, 2]
        )
        out = self._linear(f"{name}.out_proj", node("Reshape", mixed, np.array([0, -1])))
        return self._norm(f"{name}_layer_norm", node("Add", x, out))

    def _feed(self, layer: str, x: str) -> str:
        out = self._linear(f"{layer}.fc2", self._node("Relu", self._linear(f"{layer}.fc1", x)))
        return self._norm(f"{layer}.final_layer_norm", self._node("Add", x, out))

    def _linear(self, name: str, x: str) -> str:
        return self._node("Gemm", x, *self._layer(name), transB=1)

    def _norm(self, name: str, x: str) -> str:
        return self._node("LayerNormalization", x, *self._layer(name))

    def _layer(self, name: str) -> tuple[str, str]:
        return f"{name}.weight", f"{name}.bias"

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add an operator on earlier outputs, published weights and constants."""
        output = f"n{len(self._nodes)}"
        names = [x if isinstance(x, str) else f"{output}.{i}" for i, x in enumerate(inputs)]
        for name, x in zip(names, inputs, strict=True):
            if not isinstance(x, str):
                self._constants[name] = numpy_helper.from_array(x, name)
            elif name in self._shapes:
                self._constants[name] = TensorProto(
                    name=name,
                    dims=self._shapes[name],
                    data_type=TensorProto.FLOAT,
                    data_location=TensorProto.EXTERNAL,
                    external_data=[{"key": "location", "value": "borrowed"}],
                )
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output
