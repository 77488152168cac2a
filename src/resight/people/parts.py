"""The parts that the person network tells apart, and the sizes that it works at."""

from enum import IntEnum


class Part(IntEnum):
    """What a pixel shows. ``LIMBS`` is bare arms and legs, hands and shoes."""

    BACKGROUND, HEAD, UPPER, LOWER, LIMBS, BACKPACK, BAG = range(7)


INPUT = (224, 84)
"""The height and width that every crop is stretched to."""
MAP = (128, 48)
"""Those of the map of parts."""
MEAN, SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
"""Those of ImageNet's red, green and blue, by which networks expect pictures to be scaled."""
GRID = (16, 6)
"""The rows and columns of patches."""
LENGTH, DEPTH = 768, 64
"""The numbers in an embedding, and in a patch's features."""
TAPS = (3, 6, 12)
"""The layers of DINOv2 whose tokens are used. None after them is run."""


def borrows(name: str) -> bool:
    """Tell whether the graph takes this weight from DINOv2's published file."""
    return name.startswith(("embeddings.patch", *(f"encoder.layer.{i}." for i in range(max(TAPS)))))
