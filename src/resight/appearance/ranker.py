"""The one ranker behind both ``find`` and ``evaluate``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resight.appearance import colour
from resight.salience.arrays import Floats, Indices, Picture
from resight.salience.features import Features
from resight.salience.grid import resize
from resight.salience.matcher import Encoded, Matcher
from resight.salience.methods import choose


@dataclass(frozen=True)
class Shot:
    """A picture of one person, with its camera's colour cast where the camera is known."""

    pixels: Picture
    cast: Floats | None = None


@dataclass(frozen=True)
class Probes:
    """Shots to search for, each under one or more readings of its colours.

    Attributes:
        readings: every reading, those of one shot together.
        mirrored: their mirror images, where the method uses them.
        firsts: where each shot's readings begin.
    """

    readings: Encoded
    mirrored: Encoded | None
    firsts: Indices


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
        casts = (shot.cast for shot in (*reference, *probe_reference))
        self._casts = list({c.tobytes(): c for c in casts if c is not None}.values())
        sides = self._corrected(reference), self._corrected(probe_reference)
        self.matcher = Matcher(self._method, mask, features, *sides)

    def probes(self, shots: Sequence[Shot]) -> Probes:
        """Prepare the shots to search for."""
        groups = [self._readings(shot) for shot in shots]
        pictures = self._corrected([reading for group in groups for reading in group])
        mirrored = None
        if self._method.adaptive:
            mirrored = self.matcher.encode_probes([picture[:, ::-1].copy() for picture in pictures])
        firsts = np.cumsum([0, *map(len, groups[:-1])])
        return Probes(self.matcher.encode_probes(pictures), mirrored, firsts)

    def candidates(self, shots: Sequence[Shot]) -> Encoded:
        """Prepare the shots to search among."""
        return self.matcher.encode_candidates(self._corrected(shots))

    def scores(self, probes: Probes, candidates: Encoded) -> Floats:
        """Score shots x candidates, each pair by its best reading; higher is more alike."""
        return np.asarray(np.maximum.reduceat(self._by_reading(probes, candidates), probes.firsts))

    def closest(self, probes: Probes, candidates: Encoded) -> list[tuple[int, Encoded]]:
        """Give each candidate's closest shot: its number, and the reading that matched."""
        best = self._by_reading(probes, candidates).argmax(axis=0)
        shots = probes.firsts.searchsorted(best, side="right") - 1
        return [
            (int(shot), probes.readings[i : i + 1]) for shot, i in zip(shots, best, strict=True)
        ]

    def _by_reading(self, probes: Probes, candidates: Encoded) -> Floats:
        if probes.mirrored is None:
            return self.matcher.scores(probes.readings, candidates)
        both = self.matcher.scores(Encoded.join([probes.readings, probes.mirrored]), candidates)
        # A wrong reading looks unusual all over, and Eq. 16 would reward it for that.
        level = probes.readings.salience.mean(axis=1)
        least = np.minimum.reduceat(level, probes.firsts).repeat(
            np.diff([*probes.firsts, len(level)])
        )
        evenness = np.square(least / np.maximum(level, 1e-6))[:, None]
        return np.asarray(both.reshape(2, -1, len(candidates)).mean(axis=0) * evenness)

    def _readings(self, shot: Shot) -> list[Shot]:
        if shot.cast is not None or not self._method.adaptive:
            return [shot]
        return [Shot(shot.pixels, cast) for cast in colour.possible_casts(shot.pixels, self._casts)]

    def _corrected(self, shots: Sequence[Shot]) -> list[Picture]:
        return [self._correct(shot) for shot in shots]

    def _correct(self, shot: Shot) -> Picture:
        picture = resize(shot.pixels, self._settings.height, self._settings.width)
        if not self._method.adaptive:
            return picture
        if shot.cast is not None:
            picture = colour.remove_cast(picture, shot.cast)
        return colour.to_grey(picture) if self._grey else picture
