"""DETR (Carion et al., 2020) as an ONNX graph, assembled from its published weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats, Picture
from resight.models.backbones import DETR
from resight.models.runtime import Graph, Sketch
from resight.parallel import CORES
from resight.people.parts import MEAN, SPREAD

_STRIDE = 32  # The pixels to a token, each way


_RESNET = "model.backbone.conv_encoder.model"
_BLOCKS, _LAYERS, _HEADS, _WIDTH = (3, 4, 6, 3), 6, 8, 256
_MEAN, _SPREAD = np.array([MEAN, SPREAD], np.float32)
_GRAIN = 3.5  # Levels
_PERSON = 1  # Among COCO's classes


class Detr:
    """Gives a picture's 100 guesses: rows of centre, width and height in pixels, and a score."""

    def __init__(self) -> None:
        self._graph = _Assembly(DETR.weights()).graph()

    def __call__(self, picture: Picture) -> Floats:
        """Look at a picture, at its own size."""
        height, width, _ = picture.shape
        # Flat grey looks like the padding that DETR was trained with, and throws its boxes off.
        grain = np.random.default_rng(0).standard_normal((height, width, 1), np.float32) * _GRAIN
        planes = ((picture + grain - _MEAN) / _SPREAD).transpose(2, 0, 1)
        places = _places(-(-height // _STRIDE), -(-width // _STRIDE))
        boxes, classes = self._graph(np.ascontiguousarray(planes)[None], places)
        return np.column_stack([boxes * np.array([width, height] * 2, "f4"), classes[:, _PERSON]])


def _places(rows: int, columns: int) -> Floats:
    """Give each token's row and column as sines and cosines."""
    grid = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns)
    angles = 2 * np.pi * grid[..., None] / 10_000 ** np.linspace(0, 1, _WIDTH // 4, endpoint=False)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, _WIDTH).astype("f4")


class _Assembly:
    """Each method adds a layer, and gives its output's name. A weight is taken out as it is used."""

    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self._take, self._sketch = weights.pop, Sketch()
        self._node = self._sketch.node

    def graph(self) -> Graph:
        node = self._node
        weight, bias = self._layer("model.input_projection")
        x = node("Conv", self._resnet("pixels"), weight, bias)
        memory = node("Transpose", node("Reshape", x, np.array([_WIDTH, -1])), perm=[1, 0])
        for i in range(_LAYERS):
            layer, placed = f"model.encoder.layers.{i}", node("Add", memory, "places")
            memory = self._attend(f"{layer}.self_attn", memory, placed, placed, memory)
            memory = self._feed(layer, memory)

        seeds = self._take("model.query_position_embeddings.weight")
        x, keys = node("Identity", np.zeros_like(seeds)), node("Add", memory, "places")
        for i in range(_LAYERS):
            layer, placed = f"model.decoder.layers.{i}", node("Add", x, seeds)
            x = self._attend(f"{layer}.self_attn", x, placed, placed, x)
            x = self._attend(f"{layer}.encoder_attn", x, node("Add", x, seeds), keys, memory)
            x = self._feed(layer, x)
        boxes = x = self._norm("model.decoder.layernorm", x)
        for i, squash in enumerate(("Relu", "Relu", "Sigmoid")):
            boxes = node(squash, self._linear(f"bbox_predictor.layers.{i}", boxes))
        classes = node("Softmax", self._linear("class_labels_classifier", x))
        inputs = {"pixels": [1, 3, "height", "width"], "places": ["tokens", _WIDTH]}
        return self._sketch.graph("DETR", inputs, [boxes, classes], CORES)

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
        """Convolve, with the frozen batch normalisation folded in."""
        weight, (gain, bias) = self._take(f"{name}.weight"), self._layer(norm)
        gain = gain / np.sqrt(self._take(f"{norm}.running_var") + 1e-5)
        weight *= gain[:, None, None, None]
        bias = bias - gain * self._take(f"{norm}.running_mean")
        pads = [weight.shape[-1] // 2] * 4
        return self._node("Conv", x, weight, bias, strides=[stride] * 2, pads=pads)

    def _attend(self, name: str, x: str, queries: str, keys: str, values: str) -> str:
        node = self._node

        def heads(part: str, tokens: str, order: list[int]) -> str:
            projected = self._linear(f"{name}.{part}_proj", tokens)
            return node(
                "Transpose", node("Reshape", projected, np.array([0, _HEADS, -1])), perm=order
            )

        products = node("MatMul", heads("q", queries, [1, 0, 2]), heads("k", keys, [1, 2, 0]))
        weights = node("Softmax", node("Mul", products, np.array((_HEADS / _WIDTH) ** 0.5, "f4")))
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

    def _layer(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._take(f"{name}.weight"), self._take(f"{name}.bias")
