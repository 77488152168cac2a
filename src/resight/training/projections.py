"""Linear maps that keep what tells avatars apart, and damp what differs between views of one."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Block(NamedTuple):
    """How many numbers one kind of feature is cut to, and its weight beside the others."""

    length: int
    weight: float


class Projection(nn.Module):
    """Principal components of people x views x numbers, at unit length."""

    def __init__(self, sample: Tensor, length: int, *, damped: bool) -> None:
        super().__init__()
        mean = sample.mean((0, 1))
        axes = leading_axes((sample - mean).flatten(0, 1), length)[1]
        if damped:
            # Avatars' nuisances are only roughly real ones, so the damping is mild.
            variances, turned = leading_axes(
                ((sample - sample.mean(1, keepdim=True)) @ axes).flatten(0, 1), length
            )
            axes = axes @ turned * (1 + variances / variances.mean()).rsqrt()
        self.mean, self.axes = nn.Buffer(mean), nn.Buffer(axes)

    def forward(self, values: Tensor) -> Tensor:
        """Project the last axis."""
        return functional.normalize((values - self.mean) @ self.axes, dim=-1)


class Fusion(nn.Module):
    """Projects each block by itself, and then all of them together."""

    def __init__(
        self, blocks: Mapping[str, Block], sample: Mapping[str, Tensor], length: int
    ) -> None:
        super().__init__()
        self._blocks = blocks
        self.each = nn.ModuleDict(
            {
                name: Projection(sample[name], block.length, damped=True)
                for name, block in blocks.items()
            }
        )
        self.together = Projection(self._joined(sample), length, damped=False)

    def forward(self, values: Mapping[str, Tensor]) -> Tensor:
        """Fuse blocks by name."""
        return self.together.forward(self._joined(values))

    def _joined(self, values: Mapping[str, Tensor]) -> Tensor:
        return torch.cat(
            [block.weight * self.each[name](values[name]) for name, block in self._blocks.items()],
            -1,
        )


def leading_axes(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Give the largest mean squares of some rows, and as columns the directions that have them."""
    squares, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
    return squares.flip(0)[:count].clamp(0), axes.flip(1)[:, :count].contiguous()
