"""Teaching a ResNet which avatars are the same person."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from resight.arrays import Grey, Picture
from resight.avatars.photos import LOOKS, VIEWS
from resight.people.parts import MAP
from resight.records import Progress
from resight.training.backbones import ResNet, standardised
from resight.training.lessons import DEVICE, Lesson, for_convolving, teach

STRIPES, DEPTH = 4, 128
FAMILIES = 7
"""In one step."""

_BACKGROUND = 0.2  # How much of it shows: enough to judge the light by
_REMEMBERED = 12  # Steps whose people still serve as strangers
_SHARPNESS = 14


class Embedder(nn.Module):
    """Describes each stripe of a person whose background has been faded."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet()
        self.stripes = nn.Sequential(
            nn.BatchNorm1d(256 * STRIPES),
            nn.Unflatten(1, (256 * STRIPES, 1)),
            nn.Conv1d(256 * STRIPES, DEPTH * STRIPES, 1, groups=STRIPES, bias=False),
        )

    def forward(self, pictures: Tensor, cover: Tensor) -> tuple[Tensor, Tensor]:
        """Give pictures x stripes x depth, each of unit length, and features on the ``GRID``."""
        local, last = self.resnet(pictures * (_BACKGROUND + (1 - _BACKGROUND) * cover))
        pooled = functional.avg_pool2d(last, (2, 3)).transpose(1, 2).flatten(1)
        return functional.normalize(self.stripes(pooled).reshape(-1, STRIPES, DEPTH), dim=2), local


def train_embedder(
    pictures: Picture, parts: Grey, lesson: Lesson, progress: Progress | None
) -> Embedder:
    """Learn from whole families' photos at ``MAP``, by a contrastive loss."""
    torch.manual_seed(lesson.seed)
    model, size = Embedder(), LOOKS * VIEWS
    for early in (model.resnet.conv1, model.resnet.bn1, model.resnet.layer1):
        early.requires_grad_(False)  # They cost the most, and have the least to learn.
    # The queue is part of the model's state while it learns, so that a checkpoint keeps it.
    pupil = nn.ModuleList([model])
    pupil.register_buffer("queue", torch.zeros(_REMEMBERED * FAMILIES * size, STRIPES, DEPTH))
    pupil.to(DEVICE)
    for_convolving(model.resnet)
    queue, people = pupil.get_buffer("queue"), torch.arange(FAMILIES * size, device=DEVICE) // VIEWS
    itself = torch.eye(len(people), dtype=torch.bool, device=DEVICE)
    same, kin = (people[:, None] // n == people // n for n in (1, LOOKS))

    def loss(random: np.random.Generator) -> Tensor:
        families = random.choice(len(pictures) // size, FAMILIES, replace=False)
        batch = (families[:, None] * size + np.arange(size)).ravel()
        given, cover = (torch.from_numpy(a).to(DEVICE) for a in (pictures[batch], parts[batch] > 0))
        stripes, _ = model(*_varied(given, cover))
        likeness = _SHARPNESS * torch.einsum("asd,bsd->sab", stripes, torch.cat([stripes, queue]))
        queue.copy_(torch.cat([stripes.detach(), queue[: -len(stripes)]]))
        # Look-alikes may be the same in one stripe, so only the whole has to part them.
        whole = _contrast(1.5 * likeness.mean(0), same & ~itself, itself)
        return whole + 0.5 * _contrast(likeness, same & ~itself, itself | kin & ~same)

    teach(pupil, loss, lesson, progress)
    return model


def _contrast(likeness: Tensor, wanted: Tensor, ignored: Tensor) -> Tensor:
    """Set each wanted pair against all the strangers of its row."""
    own = likeness[..., : len(wanted)]
    barred = functional.pad(wanted | ignored, (0, likeness.shape[-1] - len(wanted)))
    strangers = likeness.masked_fill(barred, -1e4).logsumexp(-1, keepdim=True)
    return functional.softplus(strangers - own)[..., wanted].mean()


def _varied(pictures: Tensor, cover: Tensor) -> tuple[Tensor, Tensor]:
    """Mirror and tint pictures, and give their silhouettes a segmenter's mistakes."""
    count, device = len(pictures), pictures.device
    chances = torch.rand(3, count, 1, 1, 1, device=device)
    cast = torch.randn(count, 1, 1, 3, device=device) * torch.where(chances[0] < 0.1, 0.15, 0.02)
    tinted = (pictures * cast.exp()).clamp(max=255)
    given = standardised(torch.where(chances[1] < 0.03, tinted.mean(3, keepdim=True), tinted))
    rough = functional.avg_pool2d(cover[:, None].float(), 4)
    drift = functional.interpolate(
        torch.randn(count, 1, 10, 4, device=device), MAP, mode="bilinear"
    )
    soft = torch.sigmoid(
        7 * (functional.interpolate(rough, MAP, mode="bilinear") - 0.47 + 0.25 * drift)
    )
    given, soft = (
        torch.where(chances[2] < 0.5, values.flip(3), values) for values in (given, soft)
    )
    return given.contiguous(memory_format=torch.channels_last), soft
