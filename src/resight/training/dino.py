"""DINOv2-small in PyTorch, with a learnt change of low rank to each of its later linear maps."""

from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from resight.models.backbones import DINO
from resight.people.parts import GRID, MEAN, SPREAD, TAPS

WIDTH = 384
_HEADS, _PATCH, _TRAINED_GRID = 6, 14, 37
_RANK = 32
_FIXED = 2  # The first layers, which stay as published
_MAPS = {
    "attend": [f"attention/attention/{name}" for name in ("query", "key", "value")],
    "mix": ["attention/output/dense"],
    "widen": ["mlp/fc1"],
    "narrow": ["mlp/fc2"],
}


def standardised(pictures: Tensor) -> Tensor:
    """Turn pictures x height x width x 3 bytes into what the backbone was trained on."""
    mean, spread = (torch.tensor(values, device=pictures.device) for values in (MEAN, SPREAD))
    return ((pictures.float() - mean) / spread).permute(0, 3, 1, 2)


class Dino(nn.Module):
    """The backbone, which computes at the precision of the pictures that it is given.

    The published weights never change, and keep their names, so that an exported graph can leave
    them out and take them from the downloaded file.
    """

    def __init__(self) -> None:
        super().__init__()
        published = {name.replace(".", "/"): v for name, v in load_file(DINO.file()).items()}
        self.published = nn.Module()
        for name, value in published.items():
            self.published.register_buffer(name, value, persistent=False)
        places = published["embeddings/position_embeddings"]
        square = places[:, 1:].mT.reshape(1, WIDTH, _TRAINED_GRID, _TRAINED_GRID)
        self.places = nn.Buffer(functional.interpolate(square, GRID, mode="bicubic"))
        self.first = nn.Buffer(published["embeddings/cls_token"] + places[:, :1])
        self.changes = nn.ModuleDict(
            {
                f"{layer}/{kind}": _Change(*self._pair(layer, *names)[0].shape)
                for layer in range(_FIXED, max(TAPS))
                for kind, names in _MAPS.items()
            }
        )

    def forward(self, pictures: Tensor) -> Tensor:
        """Give the patches' tokens after each of the ``TAPS``: pictures x channels x ``GRID``."""
        taps = torch.cat(self.taps(pictures), 2)[:, 1:]
        return taps.transpose(1, 2).reshape(-1, WIDTH * len(TAPS), *GRID)

    def taps(self, pictures: Tensor, kept: Tensor | None = None) -> list[Tensor]:
        """Give pictures x tokens x ``WIDTH``: the class token, then all patches or those kept."""
        weight, bias = (
            self.published.get_buffer(f"embeddings/patch_embeddings/projection/{name}").to(pictures)
            for name in ("weight", "bias")
        )
        cut = functional.conv2d(pictures, weight, bias, _PATCH) + self.places.to(pictures)
        tokens = cut.flatten(2).transpose(1, 2)
        if kept is not None:
            tokens = tokens.take_along_dim(kept[..., None], 1)
        tokens = torch.cat([self.first.to(tokens).expand(tokens.shape[0], -1, -1), tokens], 1)
        taps = []
        for layer in range(max(TAPS)):
            tokens = self._layer(tokens, layer)
            if layer + 1 in TAPS:
                taps.append(functional.layer_norm(tokens, [WIDTH]))
        return taps

    def _layer(self, tokens: Tensor, layer: int) -> Tensor:
        def linear(values: Tensor, kind: str) -> Tensor:
            weight, bias = self._pair(layer, *_MAPS[kind])
            rows = values.reshape(-1, int(weight.shape[1]))  # ONNX then needs no transposed weight.
            made: Tensor = (
                functional.linear(rows, weight.to(values), bias.to(values))
                if layer < _FIXED
                else self.changes[f"{layer}/{kind}"](rows, weight, bias)
            )
            return made.reshape(-1, int(tokens.shape[1]), int(weight.shape[0]))

        def normalised(name: str) -> Tensor:
            weight, bias = (part.to(tokens) for part in self._pair(layer, name))
            return functional.layer_norm(tokens, [WIDTH], weight, bias, eps=1e-6)

        def added(change: Tensor, name: str) -> Tensor:
            scale = self.published.get_buffer(f"encoder/layer/{layer}/{name}/lambda1")
            return tokens + scale.to(tokens) * change

        # PyTorch's fused attention is six times slower than these products, on a processor.
        shape = -1, int(tokens.shape[1]), 3, _HEADS, WIDTH // _HEADS
        heads = linear(normalised("norm1"), "attend").reshape(shape).permute(2, 0, 3, 1, 4)
        query, key, value = heads.contiguous().unbind()
        attention = (query @ key.transpose(2, 3) * shape[-1] ** -0.5).softmax(-1)
        mixed = (attention @ value).transpose(1, 2).reshape(*shape[:2], WIDTH)
        tokens = added(linear(mixed, "mix"), "layer_scale1")
        hidden = functional.gelu(linear(normalised("norm2"), "widen"))
        return added(linear(hidden, "narrow"), "layer_scale2")

    def _pair(self, layer: int, *names: str) -> list[Tensor]:
        """Give a weight and a bias. Several maps of one input are stacked into one."""
        at = [f"encoder/layer/{layer}/{name}" for name in names]
        pair = (
            [self.published.get_buffer(f"{n}/{part}") for n in at] for part in ("weight", "bias")
        )
        return [torch.cat(pieces) if len(at) > 1 else pieces[0] for pieces in pair]


class _Change(nn.Module):
    """Low-rank adaptation (Hu et al., 2022). ONNX Runtime adds it to the weight as it loads."""

    def __init__(self, made: int, given: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, given) * given**-0.5)
        self.up, self.shift = (
            nn.Parameter(torch.zeros(made, _RANK)),
            nn.Parameter(torch.zeros(made)),
        )

    def forward(self, values: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        bias = (bias + self.shift).to(values)
        if not self.training:
            return functional.linear(values, weight.addmm(self.up, self.down).to(values), bias)
        given = (part.to(values) for part in (weight, self.up, self.down))
        return torch.as_tensor(_Changed.apply(values, bias, *given))  # type: ignore[no-untyped-call]


class _Changed(torch.autograd.Function):
    """Spares the gradient of the whole weight, which would be a third of the work."""

    @staticmethod
    def forward(
        context: Any, values: Tensor, bias: Tensor, weight: Tensor, up: Tensor, down: Tensor
    ) -> Tensor:
        context.save_for_backward(values, weight := torch.addmm(weight, up, down), up, down)
        return functional.linear(values, weight, bias)

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor | None, ...]:
        values, weight, up, down = context.saved_tensors
        changes = slopes.T @ (values @ down.T), (slopes @ up).T @ values
        return slopes @ weight, slopes.sum(0), None, *changes
