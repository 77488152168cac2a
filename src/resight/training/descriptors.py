"""Summaries of a person's tokens and colours that take no training, for a projection to weigh."""

import torch
from torch import Tensor
from torch.nn import functional

from resight.people.parts import GRID, MAP, Part

HALF = (MAP[0] // 2, MAP[1] // 2)
_BINS = (6, 7, 7)


def stripes(parts: Tensor, size: tuple[int, int], count: int) -> Tensor:
    """Give pictures x stripes x positions: overlapping bands of the person, each summing to 1."""
    rows, middles = ((torch.arange(n, device=parts.device) + 0.5) / n for n in (size[0], count))
    bands = torch.exp(-0.5 * ((rows - middles[:, None]) * count / 0.6) ** 2)
    cover = functional.avg_pool2d(1.02 - parts[:, :1], MAP[0] // size[0])
    weights = (cover * bands[:, :, None]).flatten(2)
    return weights / weights.sum(2, keepdim=True)


def regions(parts: Tensor) -> Tensor:
    """Give the same for each part on the ``GRID``. One that is nearly absent sums to less."""
    cells = functional.avg_pool2d(parts, MAP[0] // GRID[0]).flatten(2)
    cells = torch.cat(
        [cells[:, 1 : Part.BACKPACK], cells[:, Part.BACKPACK :].sum(1, keepdim=True)], 1
    )
    return cells / (cells.sum(2, keepdim=True) + 2)


def levelled(colours: Tensor) -> Tensor:
    """Bring pictures of 0 to 1 to one mean brightness."""
    return 0.5 * colours / (colours.mean((1, 2, 3), keepdim=True) + 0.05)


def opponents(colours: Tensor) -> Tensor:
    """Give lightness, red against green, and yellow against blue. Light only shifts these."""
    red, green, blue = torch.split((colours + 0.08).log(), 1, 1)
    return torch.cat([(red + green + blue) / 6, 2 * (red - green), red + green - 2 * blue], 1)


def histograms(colours: Tensor, weights: Tensor) -> Tensor:
    """Give the square roots of each stripe's joint histogram, with finer bins near grey."""
    light, red, yellow = functional.avg_pool2d(opponents(colours), 2).flatten(2).unbind(1)
    places = (
        4 * light + 4.8,
        *(3 + 1.1 * (c + (c * c + 1).sqrt()).log() for c in (6 * red, 5 * yellow)),
    )
    first, second, third = (
        (
            1
            - (
                place.clamp(0, count - 1)[:, None]
                - torch.arange(count, device=place.device)[:, None]
            ).abs()
        ).relu()
        for place, count in zip(places, _BINS, strict=True)
    )
    left, right = (
        (a[:, :, None] * b[:, None]).flatten(1, 2) for a, b in ((weights, first), (second, third))
    )
    return (left @ right.transpose(1, 2)).sqrt().flatten(1)


def cells(colours: Tensor, parts: Tensor) -> Tensor:
    """Give the person's own colours in each patch, as waves of their values averaged."""
    opposed, cover = opponents(colours), 1.02 - parts[:, :1]
    phases = torch.cat([rate * opposed for rate in (1.5, 3, 6)], 1)
    waves, weights = (
        functional.avg_pool2d(v, MAP[0] // GRID[0])
        for v in (torch.cat([phases.sin(), phases.cos()], 1) * cover, cover)
    )
    return waves / weights


def gaussians(colours: Tensor, weights: Tensor) -> Tensor:
    """Describe each stripe by the mean and covariance of its small patches' means and spreads.

    This follows Matsukawa, Okabe, Suzuki and Sato's Gaussian of Gaussians (CVPR 2016), with a
    matrix root for their logarithm, as that takes only products.
    """
    opposed = opponents(colours)
    light = functional.pad(opposed[:, :1], (1, 1, 1, 1), "replicate")
    across, down = (
        light[..., 1:-1, 2:] - light[..., 1:-1, :-2],
        light[..., 2:, 1:-1] - light[..., :-2, 1:-1],
    )
    basic = torch.cat([2 * torch.cat([across, -across, down, -down], 1).relu(), opposed], 1)
    chroma = (opposed[:, 1:].square().sum(1, keepdim=True) + 0.003).sqrt()
    extra = torch.cat([0.3 * opposed[:, 1:] / (chroma + 0.05), 0.7 * chroma, 0.7 * colours], 1)
    means, squares, others = (
        functional.avg_pool2d(v, 4, 2, 1, count_include_pad=False)
        for v in (basic, basic * basic, extra)
    )
    spreads = 0.075 * ((squares - means * means).relu() + 1e-3).log()
    heights = torch.linspace(0, 2, HALF[0], device=colours.device)[:, None] + 0 * means[:, :1]
    patches = torch.cat([means, spreads, others, heights], 1).flatten(2)
    middles = weights @ patches.transpose(1, 2)
    offsets = patches[:, None] - middles[..., None]
    root = _root((offsets * weights[:, :, None]) @ offsets.transpose(2, 3), 21)
    upper = torch.tensor(
        [21 * row + column for row in range(21) for column in range(row, 21)], device=root.device
    )
    return torch.cat([0.4 * middles, root.flatten(2).index_select(2, upper)], 2).flatten(1)


def _root(matrices: Tensor, size: int) -> Tensor:
    """Take square roots by the Newton-Schulz iteration."""
    inverse = identity = torch.eye(size, device=matrices.device)
    matrices = matrices + 1e-4 * identity
    trace = (matrices * identity).sum((2, 3), keepdim=True)
    root = matrices / trace
    for _ in range(10):
        step = 1.5 * identity - 0.5 * inverse @ root
        root, inverse = root @ step, step @ inverse
    return root * trace.sqrt()
