"""The whole person network, as it is exported."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from resight.people.parts import DEPTH, GRID, LENGTH, MAP, TAPS
from resight.training import descriptors
from resight.training.dino import WIDTH, Dino, standardised
from resight.training.projections import Block, Fusion
from resight.training.segmenter import Segmenter

WHOLE = {
    "stripes12": Block(384, 1),
    "parts12": Block(384, 0.9),
    "stripes6": Block(192, 0.3),
    "parts6": Block(192, 0.45),
    "gaussians": Block(384, 0.7),
    "histograms": Block(128, 0.35),
}
"""What the embedding is made of."""
LOCAL = {"tokens": Block(64, 1), "colours": Block(18, 0.45)}
"""What a patch's features are."""


def shrunk(pictures: Tensor) -> Tensor:
    """Bring pictures x height x width x 3 from ``INPUT`` to ``MAP``."""
    planes = functional.interpolate(pictures.float().permute(0, 3, 1, 2), MAP, mode="bilinear")
    return planes.permute(0, 2, 3, 1)


class Describer(nn.Module):
    """Everything between the tokens and the projections."""

    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__()
        self.segmenter = segmenter

    def forward(
        self, tokens: Tensor, small: Tensor
    ) -> tuple[Tensor, Tensor, dict[str, Tensor], dict[str, Tensor]]:
        """Give the parts, the facing, and the blocks of ``WHOLE`` and of ``LOCAL``."""
        scaled, colours = standardised(small), small.permute(0, 3, 1, 2) / 255
        logits, facing = self.segmenter(tokens, scaled)
        parts = logits.softmax(1)
        levelled, half = descriptors.levelled(colours), descriptors.HALF
        whole = {
            "gaussians": descriptors.gaussians(levelled, descriptors.stripes(parts, half, 8)),
            "histograms": descriptors.histograms(levelled, descriptors.stripes(parts, half, 6)),
        }
        taps = torch.split(tokens.flatten(2).transpose(1, 2), WIDTH, 2)
        for name, weights in (
            ("stripes", descriptors.stripes(parts, GRID, 6)),
            ("parts", descriptors.regions(parts)),
        ):
            whole |= {
                f"{name}{tap}": (weights @ values).flatten(1)
                for tap, values in zip(TAPS, taps, strict=True)
                if f"{name}{tap}" in WHOLE
            }
        maps = {"tokens": tokens, "colours": descriptors.cells(levelled, parts)}
        return (
            parts,
            facing,
            whole,
            {name: values.permute(0, 2, 3, 1) for name, values in maps.items()},
        )


class Person(nn.Module):
    """From pictures of bytes at ``INPUT`` to the fields of ``people.network.Seen``.

    Args:
        dino: its tuned backbone.
        describer: its trained head.
        whole: avatars' blocks of the embedding, as people x views x numbers.
        local: the same for their patches, in groups that show one part of one person.
    """

    def __init__(
        self,
        dino: Dino,
        describer: Describer,
        whole: Mapping[str, Tensor],
        local: Mapping[str, Tensor],
    ) -> None:
        super().__init__()
        self.dino, self.describer = dino, describer
        self.whole, self.local = Fusion(WHOLE, whole, LENGTH), Fusion(LOCAL, local, DEPTH)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Give the parts, the facing, the embedding and the patches."""
        parts, facing, whole, local = self.describer(
            self.dino(standardised(pictures)), shrunk(pictures)
        )
        return parts, facing, self.whole(whole), self.local(local)
