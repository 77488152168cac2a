"""Teaching the backbone which avatars are the same person."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from resight.avatars.photos import LOOKS, Photo
from resight.people.parts import GRID, MAP, Part
from resight.records import Progress
from resight.training import descriptors
from resight.training.batches import Batches
from resight.training.dino import WIDTH, Dino, standardised
from resight.training.lessons import DEVICE, QUICK, Lesson, teach

_STRIPES, _DEPTH = 4, 128
_KEPT = 0.6  # The share of the patches that a step sees
_SHARPNESS = 14
_PARTS = 0.3  # The weight of knowing the parts, beside knowing the person


class Embedder(nn.Module):
    """The backbone, with the heads that teach it. Those are not exported."""

    def __init__(self) -> None:
        super().__init__()
        count = 1 + _STRIPES
        self.dino, self.parts = Dino(), nn.Linear(WIDTH, 4 * len(Part))
        self.stripes = nn.Sequential(
            nn.BatchNorm1d(WIDTH * count),
            nn.Unflatten(1, (WIDTH * count, 1)),
            nn.Conv1d(WIDTH * count, _DEPTH * count, 1, groups=count, bias=False),
        )

    def forward(self, pictures: Tensor, parts: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
        """Describe the whole and each stripe at unit length, and name each quarter of a patch."""
        tokens = self.dino.taps(standardised(pictures).to(QUICK), kept)[-1].float()
        weights = descriptors.stripes(parts, GRID, _STRIPES).take_along_dim(kept[:, None], 2)
        pooled = torch.cat([tokens[:, :1], weights / weights.sum(2, True) @ tokens[:, 1:]], 1)
        stripes = self.stripes(pooled.flatten(1)).unflatten(1, (-1, _DEPTH))[..., 0]
        return functional.normalize(stripes, dim=2), self.parts(tokens[:, 1:])


def tune(photos: Sequence[Photo], lesson: Lesson, progress: Progress | None) -> Dino:
    """Learn from whole families' photos, by a contrastive loss."""
    torch.manual_seed(lesson.seed)
    model, batches = Embedder().to(DEVICE), Batches(photos, lesson.seed)

    def loss(step: int, random: np.random.Generator) -> Tensor:
        people, pictures, labels = (
            torch.from_numpy(a).to(DEVICE) for a in batches.draw(step, random)
        )
        parts = functional.one_hot(labels.long(), len(Part)).permute(0, 3, 1, 2).float()
        # Leaving patches out saves time and stands for occlusion. The background goes first.
        quarters = functional.avg_pool2d(parts, MAP[0] // GRID[0] // 2)
        truth = functional.pixel_unshuffle(quarters, 2).flatten(2).mT
        odds = torch.rand_like(truth[..., 0]) - 0.7 * truth[..., :4].mean(2)
        # The last steps see all, as the finished network will.
        share = _KEPT if step < 0.96 * lesson.steps else 1
        kept = odds.topk(int(share * GRID[0] * GRID[1])).indices
        stripes, named = model(pictures, parts, kept)
        likeness = _SHARPNESS * torch.einsum("asd,bsd->sab", stripes, stripes)
        same, kin = (people[:, None] // n == people // n for n in (1, LOOKS))
        logits, truth = (
            values.reshape(-1, len(Part), 4)
            for values in (named, truth.take_along_dim(kept[..., None], 1))
        )
        # Look-alikes may be the same in one stripe, so only the whole has to part them.
        return (
            _contrast(1.5 * likeness.mean(0), same, same)
            + 0.5 * _contrast(likeness, same, kin)
            + _PARTS * functional.cross_entropy(logits, truth)
        )

    teach(model, loss, lesson, progress)
    return model.dino


def _contrast(likeness: Tensor, same: Tensor, spared: Tensor) -> Tensor:
    """Set each pair of one person's photos against all the strangers of its row."""
    strangers = likeness.masked_fill(spared, -1e4).logsumexp(-1, keepdim=True)
    return functional.softplus(strangers - likeness)[..., same.clone().fill_diagonal_(False)].mean()
