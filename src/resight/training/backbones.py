"""The first layers of DINOv2-small and of ResNet-18, in PyTorch."""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from resight.models.backbones import DINO, RESNET
from resight.people.parts import GRID, MEAN, SPREAD, TAPS

WIDTH = 384
_HEADS, _PATCH, _TRAINED_GRID = 6, 14, 37


def standardised(pictures: Tensor) -> Tensor:
    """Turn pictures x height x width x 3 bytes into what both backbones were trained on."""
    mean, spread = (torch.tensor(values, device=pictures.device) for values in (MEAN, SPREAD))
    return ((pictures.float() - mean) / spread).permute(0, 3, 1, 2)


class Dino(nn.Module):
    """Gives the patch tokens after each of the ``TAPS``, as pictures x channels x ``GRID``.

    It is never trained. Its weights keep their published names, so that an exported graph can
    leave them out and take them from the downloaded file.
    """

    def __init__(self) -> None:
        super().__init__()
        published = load_file(DINO.file())
        self.published = nn.ParameterDict(
            {
                name.replace(".", "/"): nn.Parameter(value, False)
                for name, value in published.items()
            }
        )
        places = published["embeddings.position_embeddings"]
        square = places[:, 1:].mT.reshape(1, WIDTH, _TRAINED_GRID, _TRAINED_GRID)
        self.places = nn.Buffer(functional.interpolate(square, GRID, mode="bicubic"))
        self.first = nn.Buffer(published["embeddings.cls_token"] + places[:, :1])

    def forward(self, pictures: Tensor) -> Tensor:
        """Take standardised pictures."""
        cut = functional.conv2d(
            pictures, *self._pair("embeddings/patch_embeddings/projection"), _PATCH
        )
        tokens = (cut + self.places).flatten(2).transpose(1, 2)
        tokens = torch.cat([self.first.expand(tokens.shape[0], -1, -1), tokens], 1)
        taps = []
        for layer in range(max(TAPS)):
            tokens = self._block(tokens, f"encoder/layer/{layer}")
            if layer + 1 in TAPS:
                taps.append(functional.layer_norm(tokens[:, 1:], [WIDTH]))
        return torch.cat(taps, 2).transpose(1, 2).reshape(-1, WIDTH * len(TAPS), *GRID)

    def _block(self, tokens: Tensor, at: str) -> Tensor:
        def linear(values: Tensor, name: str) -> Tensor:
            return functional.linear(values, *self._pair(f"{at}/{name}"))

        def normalised(name: str) -> Tensor:
            return functional.layer_norm(tokens, [WIDTH], *self._pair(f"{at}/{name}"), eps=1e-6)

        given, count = normalised("norm1"), 1 + GRID[0] * GRID[1]
        query, key, value = (
            linear(given, f"attention/attention/{name}")
            .reshape(-1, count, _HEADS, WIDTH // _HEADS)
            .transpose(1, 2)
            for name in ("query", "key", "value")
        )
        attention = (query @ key.transpose(2, 3) * (WIDTH // _HEADS) ** -0.5).softmax(-1)
        mixed = (attention @ value).transpose(1, 2).reshape(-1, count, WIDTH)
        tokens = tokens + self.published[f"{at}/layer_scale1/lambda1"] * linear(
            mixed, "attention/output/dense"
        )
        hidden = functional.gelu(linear(normalised("norm2"), "mlp/fc1"))
        return torch.add(
            tokens, self.published[f"{at}/layer_scale2/lambda1"] * linear(hidden, "mlp/fc2")
        )

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.published[f"{name}/weight"], self.published[f"{name}/bias"]


class Block(nn.Module):
    """A residual block of ResNet-18."""

    def __init__(self, given: int, made: int) -> None:
        super().__init__()
        stride = made // given
        self.conv1, self.bn1 = (
            nn.Conv2d(given, made, 3, stride, 1, bias=False),
            nn.BatchNorm2d(made),
        )
        self.conv2, self.bn2 = nn.Conv2d(made, made, 3, 1, 1, bias=False), nn.BatchNorm2d(made)
        shortcut = nn.Conv2d(given, made, 1, stride, bias=False), nn.BatchNorm2d(made)
        self.downsample = nn.Sequential(*shortcut[: 2 * (stride > 1)])

    def forward(self, values: Tensor) -> Tensor:
        """Add the block's change to its input."""
        change = self.bn2(self.conv2(self.bn1(self.conv1(values)).relu_()))
        return torch.relu_(change + self.downsample(values))


class ResNet(nn.Module):
    """The first three stages of ResNet-18, with its ImageNet weights."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(Block(given, made), Block(made, made))
            for given, made in ((64, 64), (64, 128), (128, 256))
        )
        published = load_file(RESNET.file())
        self.load_state_dict({name: published[name] for name in self.state_dict()})

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Give the second stage's features and the third's."""
        stem = functional.max_pool2d(self.bn1(self.conv1(pictures)).relu_(), 3, 2, 1)
        second = self.layer2(self.layer1(stem))
        return second, self.layer3(second)
