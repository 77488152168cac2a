"""The ranker of the papers' salience methods, behind both ``find`` and ``evaluate``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from resight.appearance import colour
from resight.arrays import Floats, Grey, Indices, Picture, resize
from resight.salience.encoded import Encoded
from resight.salience.features import Features
from resight.salience.grid import coverage
from resight.salience.matcher import Matcher
from resight.salience.methods import METHODS, check_method

_INSIDE = 0.4  # The share of a patch that a silhouette must cover


@dataclass(frozen=True)
class Shot:
    """A picture of one person.

    Attributes:
        pixels: the picture.
        cast: its camera's colour cast, where the camera is known.
        cover: where the person is, if the patches beside them are to be dropped.
    """

    pixels: Picture
    cast: Floats | None = None
    cover: Grey | None = None


@dataclass(frozen=True)
class Readings:
    """Shots under one or more readings of their colours.

    Attributes:
        encoded: every reading, those of one shot together.
        mirrored: their mirror images, where the method uses them.
        firsts: where each shot's readings begin.
    """

    encoded: Encoded
    mirrored: Encoded | None
    firsts: Indices


@dataclass
class Probes:
    """Shots to search for.

    Attributes:
        shots: the shots.
        readings: their colours.
        colourless: made when a candidate first shows no colours: the shots without theirs, and
            the slope and offset that put each one's scores on the scale of its other scores.
    """

    shots: Sequence[Shot]
    readings: Readings
    colourless: tuple[Readings, Floats, Floats] | None = None


def lacks_colour(shots: Sequence[Shot]) -> bool:
    """Tell whether no shot shows colours."""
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
        self._method, mask = METHODS[method], check_method(method, mask)
        self._settings, self._reference = features.settings, reference
        self._grey = self._method.adaptive and (grey or lacks_colour(reference))
        casts = (shot.cast for shot in (*reference, *probe_reference))
        self._casts = list({c.tobytes(): c for c in casts if c is not None}.values())
        sides = ([self._correct(shot) for shot in side] for side in (reference, probe_reference))
        self.matcher = Matcher(self._method, mask, features, *sides)

    def probes(self, shots: Sequence[Shot]) -> Probes:
        """Prepare the shots to search for."""
        return Probes(shots, self._read([self._possible(shot) for shot in shots]))

    def candidates(self, shots: Sequence[Shot]) -> Encoded:
        """Prepare the shots to search among."""
        encoded = self.matcher.encode_candidates([self._correct(shot) for shot in shots])
        self._outlined(encoded, shots)
        if self._method.adaptive and not self._grey:
            encoded.grey[:] = [colour.is_grey(shot.pixels) for shot in shots]
        return encoded

    def scores(self, probes: Probes, candidates: Encoded) -> Floats:
        """Score shots x candidates, each pair by its best reading; higher is more alike."""
        scores = self._by_shot(probes.readings, candidates)
        if len(grey := np.flatnonzero(candidates.grey)):
            readings, slope, offset = self._colourless(probes)
            scores[:, grey] = slope * self._by_shot(readings, candidates[grey]) + offset
        return scores

    def closest(self, probes: Probes, candidate: Encoded) -> tuple[int, Encoded]:
        """Give one candidate's closest shot: its number, and the reading that matched."""
        readings = self._colourless(probes)[0] if candidate.grey[0] else probes.readings
        best = int(self._by_reading(readings, candidate).argmax())
        shot = int(readings.firsts.searchsorted(best, side="right")) - 1
        return shot, readings.encoded[best : best + 1]

    def _by_shot(self, readings: Readings, candidates: Encoded) -> Floats:
        scores = self._by_reading(readings, candidates)
        return np.asarray(np.maximum.reduceat(scores, readings.firsts))

    def _by_reading(self, readings: Readings, candidates: Encoded) -> Floats:
        if readings.mirrored is None:
            return self.matcher.scores(readings.encoded, candidates)
        both = self.matcher.scores(Encoded.join([readings.encoded, readings.mirrored]), candidates)
        # A wrong reading looks unusual all over, and Eq. 16 would reward it for that.
        level = readings.encoded.salience.mean(axis=1)
        counts = np.diff([*readings.firsts, len(level)])
        least = np.minimum.reduceat(level, readings.firsts).repeat(counts)
        evenness = np.square(least / np.maximum(level, 1e-6))[:, None]
        return np.asarray(both.reshape(2, -1, len(candidates)).mean(axis=0) * evenness)

    def _colourless(self, probes: Probes) -> tuple[Readings, Floats, Floats]:
        """Make the references score alike, in mean and spread, with colours and without."""
        if probes.colourless is None:
            readings = self._read([[_drained(shot)] for shot in probes.shots])
            sides = zip((probes.readings, readings), self._yardsticks, strict=True)
            scores = np.stack([self._by_shot(*side) for side in sides])
            mean = scores.mean(axis=2, keepdims=True)
            spread = scores.std(axis=2, keepdims=True) + 0.01 * mean + 1e-9
            slope = spread[0] / spread[1]
            probes.colourless = readings, slope, mean[0] - slope * mean[1]
        return probes.colourless

    @cached_property
    def _yardsticks(self) -> tuple[Encoded, Encoded]:
        """The references that show colours, with them and without."""
        coloured = [shot for shot in self._reference if not colour.is_grey(shot.pixels)]
        return self.candidates(coloured), self.candidates([*map(_drained, coloured)])

    def _possible(self, shot: Shot) -> list[Shot]:
        if shot.cast is not None or self._grey or not self._method.adaptive:
            return [shot]
        return [
            replace(shot, cast=cast) for cast in colour.possible_casts(shot.pixels, self._casts)
        ]

    def _read(self, groups: Sequence[Sequence[Shot]]) -> Readings:
        shots = [reading for group in groups for reading in group]
        pictures = [self._correct(shot) for shot in shots]
        mirrored = None
        if self._method.adaptive:
            # Moved by half a step, the mirror image also has patches between the original's.
            width, half = self._settings.width, self._settings.step // 2
            columns = (np.arange(width)[::-1] + half).clip(0, width - 1)
            mirrored = self.matcher.encode_probes([p.take(columns, axis=1) for p in pictures])
            self._outlined(mirrored, shots, -1)
        firsts = np.cumsum([0, *map(len, groups[:-1])])
        return Readings(
            self._outlined(self.matcher.encode_probes(pictures), shots), mirrored, firsts
        )

    def _outlined(self, encoded: Encoded, shots: Sequence[Shot], direction: int = 1) -> Encoded:
        """Take all salience from the patches that lie outside each shot's own silhouette."""
        settings, (down, across) = self._settings, coverage(self._settings)
        for salience, shot in zip(encoded.salience, shots, strict=True):
            if shot.cover is not None:
                cover = resize(shot.cover, settings.height, settings.width)[:, ::direction]
                inside = (down @ cover @ across.T).ravel() > _INSIDE * 255 * settings.patch**2
                salience *= inside if inside.any() else 1
        return encoded

    def _correct(self, shot: Shot) -> Picture:
        picture = resize(shot.pixels, self._settings.height, self._settings.width)
        if not self._method.adaptive:
            return picture
        if self._grey or colour.is_grey(shot.pixels):
            return colour.to_grey(picture)
        return picture if shot.cast is None else colour.remove_cast(picture, shot.cast)


def _drained(shot: Shot) -> Shot:
    return Shot(colour.to_grey(shot.pixels), None, shot.cover)
