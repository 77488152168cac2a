"""Training the two networks of ``shape.network``."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from resight.arrays import Floats, Indices
from resight.records import Progress
from resight.shape.network import FINE, FLAGS, LAYERS, OUTPUTS, Weights, inputs
from resight.shape.profile import KINDS, ROWS
from resight.shape.traits import TRAITS
from resight.training.examples import Example
from resight.training.lessons import Lesson, teach

_SIZES = (2 * KINDS * ROWS + 1, 256, 128, 128, OUTPUTS)
_BATCH, _RATE = 256, 2e-3
_EPOCHS = (10, 20)
_BLURS = (1, 0.06)


def fit_networks(
    profiles: Floats,
    examples: Sequence[Example],
    targets: Floats,
    scaling: Weights,
    seed: int,
    progress: Progress | None,
) -> dict[str, Floats]:
    """Train both, and give each layer's weights and biases as a stack of two."""
    torch.manual_seed(seed)
    pixels = np.array([len(example.cover) for example in examples], np.float32)
    views = np.array(
        [[e.shown, *(getattr(e, flag) for flag in FLAGS)] for e in examples], np.float32
    )
    steps = [max(100, epochs * len(examples) // _BATCH) for epochs in _EPOCHS]
    often = np.array([1 + example.segmented for example in examples])
    # The second network sees more of the views that show fine detail, and of the heads that stand
    # out, which are the ones that a witness describes.
    clear = (pixels > 150) & ~views[:, 1:].any(axis=1)
    heads = targets[:, np.char.startswith(TRAITS, "head")]
    striking = (often + 3 * clear) * (1 + 5 * (abs(heads) > 1.8).any(axis=1))

    def taught(count: int, blur: float, emphasis: Floats, repeats: Indices) -> list[nn.Linear]:
        linear = [nn.Linear(*sizes) for sizes in pairwise(_SIZES)]
        model = nn.Sequential(*[part for layer in linear for part in (nn.ReLU(), layer)][1:])
        pool = np.arange(len(examples)).repeat(repeats)

        def loss(_: int, random: np.random.Generator) -> Tensor:
            batch = random.choice(pool, _BATCH)
            given = inputs(_varied(profiles[batch], blur), pixels[batch], scaling)
            truth = map(torch.from_numpy, (targets[batch], views[batch], emphasis))
            return _loss(model(torch.from_numpy(given)), *truth)

        teach(model, loss, Lesson(count, _RATE, seed), progress)
        return linear

    # The second network has little but its own traits to learn, and they are the harder ones.
    emphases = np.where(FINE, [[1.0], [1.8]], [[1.0], [0.2]]).astype(np.float32)
    layers = list(map(taught, steps, _BLURS, emphases, (often, striking)))
    weights = {}
    for i in range(LAYERS):
        weights[f"w{i}"] = np.stack([net[i].weight.detach().numpy().T for net in layers])
        weights[f"b{i}"] = np.stack([net[i].bias.detach().numpy()[None] for net in layers])
    return weights


def _varied(batch: Floats, blur: float) -> Floats:
    """Mirror half the profiles, and slide and shake their rows.

    Left exact, they teach a network fine cues that hold for one mesh and for no real person.
    """
    profiles = torch.from_numpy(batch)
    profiles[::2] = profiles[::2].flip(1)

    def wave(channels: int, knots: int, ends: int = 0) -> Tensor:
        coarse = functional.pad(torch.randn(len(batch), channels, knots), (ends, ends))
        return blur * functional.interpolate(coarse, ROWS, mode="linear", align_corners=bool(ends))

    rows = (torch.arange(ROWS) + 3.5 * wave(1, 5, 1)).round().clamp(0, ROWS - 1).long()
    slid = profiles.gather(3, rows[:, None].expand_as(profiles)) * (1 + 0.03 * wave(1, 12)[:, None])
    return (slid + 0.022 * wave(2 * KINDS, 32).view_as(slid) * (slid > 0)).numpy()


def _loss(outputs: Tensor, traits: Tensor, views: Tensor, emphasis: Tensor) -> Tensor:
    means, scales, shown, flags = torch.split(outputs, [len(TRAITS), len(TRAITS), 1, len(FLAGS)], 1)
    person, scales = 1 - views[:, 1:2], scales.clamp(-3, 1)
    # Weighting the Gaussian likelihood by its own scale keeps the hard views from being ignored.
    likelihood = (
        ((means - traits) * (-scales).exp()).square() / 2 + scales
    ) * scales.detach().exp()
    extent = functional.smooth_l1_loss(shown, views[:, :1], reduction="none", beta=0.02)
    counted = torch.cat([torch.ones_like(person), *[person] * (len(FLAGS) - 1)], 1)
    kinds = functional.binary_cross_entropy_with_logits(flags, views[:, 1:], counted)
    return torch.mean((3 * emphasis * likelihood + 4 * extent) * person) + kinds
