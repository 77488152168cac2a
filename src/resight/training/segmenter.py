"""The head that finds a person's parts and facing, from DINOv2's tokens and the picture."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from resight.arrays import Picture
from resight.avatars.photos import Photo
from resight.people.parts import TAPS, Part
from resight.records import Progress
from resight.training.dino import WIDTH, standardised
from resight.training.lessons import DEVICE, QUICK, Lesson, for_convolving, teach

BATCH = 32
_COARSE, _FINE = 96, 24


def _layer(given: int, made: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(given, made, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def forward(self, values: Tensor) -> Tensor:
        return torch.add(values, super().forward(values))  # type: ignore[no-untyped-call]


class Segmenter(nn.Module):
    """The tokens say what is where, and the picture sharpens the edges."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Sequential(
            _layer(WIDTH * len(TAPS), _COARSE, 1),
            _Residual(_layer(_COARSE, _COARSE), _layer(_COARSE, _COARSE)),
        )
        self.spread = nn.Sequential(nn.Conv2d(_COARSE, 16 * 16, 1), nn.PixelShuffle(4))
        self.edges = _layer(3, 16, 4, 2)
        self.fine = nn.Sequential(
            _layer(32, _FINE),
            _layer(_FINE, _FINE),
            nn.Conv2d(_FINE, 4 * len(Part), 1),
            nn.PixelShuffle(2),
        )
        self.rough = nn.Conv2d(16, len(Part), 1)
        self.facing = nn.Sequential(
            _layer(_COARSE, 64, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 2)
        )

    def forward(self, tokens: Tensor, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Give each pixel's logits of the parts, and the cosine and sine of the yaw."""
        coarse = self.coarse(tokens)
        spread = self.spread(coarse)
        rough = functional.interpolate(self.rough(spread), scale_factor=2, mode="bilinear")
        return rough + self.fine(torch.cat([spread, self.edges(pictures)], 1)), self.facing(coarse)


def train_segmenter(
    photos: Sequence[Photo],
    pictures: Picture,
    tokens: NDArray[np.float16],
    lesson: Lesson,
    progress: Progress | None,
) -> Segmenter:
    """Learn from photos, their pictures at ``MAP`` and their tokens, channels last."""
    torch.manual_seed(lesson.seed)
    for_convolving(model := Segmenter())
    parts, yaws = np.stack([p.parts for p in photos]), np.radians([p.yaw for p in photos])
    facings = np.stack([np.cos(yaws), np.sin(yaws)], axis=1).astype(np.float32)

    def loss(_: int, random: np.random.Generator) -> Tensor:
        batch = random.integers(len(photos), size=BATCH)
        given, seen, truth, facing = (
            torch.from_numpy(a[batch]).to(DEVICE) for a in (tokens, pictures, parts, facings)
        )
        # Real pictures' tokens lie a little apart from avatars', so no channel may be leant on.
        gains, shifts = torch.randn(2, BATCH, 1, 1, given.shape[-1], device=DEVICE)
        given = torch.addcmul(0.25 * shifts, given.float(), 1 + 0.4 * gains).permute(0, 3, 1, 2)
        with torch.autocast(DEVICE.type, QUICK, enabled=torch.float32 != QUICK):
            logits, turned = (made.float() for made in model(given, standardised(seen)))
        chances = logits.log_softmax(1)
        person, found = (truth > 0).float(), 1 - chances[:, 0].exp()
        overlap = (person * found).sum((1, 2))
        iou: Tensor = overlap / ((person + found).sum((1, 2)) - overlap + 1)
        return (
            functional.nll_loss(chances, truth.long())
            - 0.5 * iou.mean()
            + 0.2 * functional.mse_loss(turned, facing)
        )

    teach(model, loss, lesson, progress)
    return model
