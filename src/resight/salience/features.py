"""Everything that the methods compute from one picture alone."""

from collections.abc import Callable

from resight.arrays import Floats, Picture
from resight.salience import priors, sdalf
from resight.salience.dlabsift import dlabsift
from resight.salience.grid import prepare
from resight.salience.settings import Settings


class Features:
    """Computes a picture's features, and remembers them until ``memory`` bytes are used.

    An evaluation meets each picture again in every trial and method.
    """

    def __init__(self, settings: Settings, memory: int = 0) -> None:
        self.settings = settings
        self._free = memory
        self._known: dict[tuple[str, tuple[int, ...], bytes], Floats] = {}

    def descriptors(self, picture: Picture) -> Floats:
        """Return dLabSift, rows x columns x depth."""
        return self._recall("descriptors", picture, lambda: dlabsift(picture, self.settings))

    def foreground(self, picture: Picture) -> Floats:
        """Return each patch's guessed share of foreground."""
        return self._recall(
            "foreground", picture, lambda: priors.foreground(picture, self.settings)
        )

    def hsv(self, picture: Picture) -> Floats:
        """Return SDALF's weighted HSV histograms."""
        return self._recall(
            "hsv", picture, lambda: sdalf.weighted_hsv(prepare(picture, self.settings))
        )

    def regions(self, picture: Picture) -> Floats:
        """Return SDALF's stable colour regions."""
        return self._recall(
            "regions", picture, lambda: sdalf.stable_regions(prepare(picture, self.settings))
        )

    def _recall(self, kind: str, picture: Picture, compute: Callable[[], Floats]) -> Floats:
        key = (kind, picture.shape, picture.tobytes())
        if (known := self._known.get(key)) is not None:
            return known
        value = compute()
        if (size := value.nbytes + picture.nbytes) <= self._free:
            self._free -= size
            self._known[key] = value
        return value
