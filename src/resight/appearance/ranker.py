"""The one ranker behind both ``find`` and ``evaluate``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resight.appearance import colour
from resight.salience.arrays import Floats, Picture
from resight.salience.features import Features
from resight.salience.grid import resize
from resight.salience.matcher import Encoded, Matcher
from resight.salience.methods import choose


@dataclass(frozen=True)
class Shot:
    """A picture of one person, with its camera's colour cast where the camera is known."""

    pixels: Picture
    cast: Floats | None = None


def lacks_colour(shots: Sequence[Shot]) -> bool:
    """Tell whether every shot is greyscale."""
    return all(colour.is_grey(shot.pixels) for shot in shots)


class Ranker:
    """Corrects pictures' colours as a method asks, and hands them to its matcher.

    Args:
        method: the method's name.
        mask: the background to drop; by default, the method's own.
        features: describes pictures, and carries the settings.
        reference: unlabelled shots like the candidates.
        probe_reference: unlabelled shots like the probes, if those differ.
        grey: whether the probes are greyscale. The adaptive method then ignores colour in every
            picture, or it would prefer people who wear none.
    """

    def __init__(
        self,
        method: str,
        mask: str | None,
        features: Features,
        reference: Sequence[Shot],
        probe_reference: Sequence[Shot] = (),
        *,
        grey: bool = False,
    ) -> None:
        self._method, mask = choose(method, mask)
        self._settings, self._grey = features.settings, grey
        sides = self._corrected(reference), self._corrected(probe_reference)
        self.matcher = Matcher(self._method, mask, features, *sides)

    def probes(self, shots: Sequence[Shot]) -> Encoded:
        """Prepare the shots to search for."""
        return self.matcher.encode_probes(self._corrected(shots))

    def candidates(self, shots: Sequence[Shot]) -> Encoded:
        """Prepare the shots to search among."""
        return self.matcher.encode_candidates(self._corrected(shots))

    def _corrected(self, shots: Sequence[Shot]) -> list[Picture]:
        return [self._correct(shot) for shot in shots]

    def _correct(self, shot: Shot) -> Picture:
        picture = resize(shot.pixels, self._settings.height, self._settings.width)
        if not self._method.adaptive:
            return picture
        cast = colour.cast(colour.tint(picture), 1) if shot.cast is None else shot.cast
        picture = colour.remove_cast(picture, np.asarray(cast))
        return colour.to_grey(picture) if self._grey else picture
