"""Algorithm 1: from reference pictures to the scores of probes against candidates."""

import time
from collections.abc import Sequence

import numpy as np

from resight.arrays import Floats, Picture, Positions
from resight.parallel import each, in_slices, run_all, single_threaded_blas
from resight.salience import outliers, priors, sdalf
from resight.salience.correspondence import Patches, adjacency_search
from resight.salience.dlabsift import colour_directions, soften
from resight.salience.encoded import Encoded
from resight.salience.features import Features
from resight.salience.methods import Method
from resight.salience.ocsvm import ocsvm_salience
from resight.salience.projection import Projection
from resight.salience.settings import Settings
from resight.salience.similarity import match_terms

FEWEST_REFERENCES = 10
"""With fewer, nothing can be called unusual, and all patches weigh alike."""

_ENOUGH_REFERENCES = 50  # Up to here, salience is evened out by as much as references lack
_SAMPLE = 32  # Reference pictures from each side that set the projection, bounds and hubness
_PROBES = 32  # Pictures a task: whole vectors of patches, and results that stay in the cache
_CANDIDATES = 128


def trust_in(references: int, settings: Settings) -> float:
    """Give the share of its full effect that salience has with so many references."""
    return min(1, references / min(_ENOUGH_REFERENCES, settings.references))


class Matcher:
    """One method, fitted to reference pictures of other people. It never sees a label.

    The score of a pair depends on that pair and the references alone.

    Args:
        method: what to compute.
        mask: "body" keeps only the probe's patches that are usually on a person.
        features: describes pictures, and carries the settings.
        reference: pictures like the candidates. Probes are salient where they differ from these.
        probe_reference: pictures like the probes, which do the same for candidates. By default
            ``reference`` serves both sides.

    Attributes:
        keep: rows x columns: the probe's patches that count.
        salience_seconds: the time spent so far on finding salience.
    """

    def __init__(
        self,
        method: Method,
        mask: str,
        features: Features,
        reference: Sequence[Picture],
        probe_reference: Sequence[Picture] = (),
    ) -> None:
        self.method, self.settings, self._features = method, features.settings, features
        self.salience_seconds = 0.0
        sides = [
            side[: self.settings.references] for side in (reference, probe_reference) if len(side)
        ]
        self._plentiful = min(map(len, sides)) >= min(FEWEST_REFERENCES, self.settings.references)
        self._trust = trust_in(min(map(len, sides)), self.settings)
        self._kind = method.salience if self._plentiful else None

        self.keep = np.ones(self.settings.grid, bool)
        self._centring = np.ones(self.keep.size, np.float32)
        if mask == "body" or (method.head and mask == "none"):
            guesses = each(features.foreground, (picture for side in sides for picture in side))
            occupied = priors.occupancy(guesses)
            if method.adaptive:
                self._centring = occupied.ravel() ** self.settings.centring
            body = priors.body_prior(occupied, self.settings)
            self.keep = body if mask == "body" else priors.head_prior(body, self.settings)

        self._projection = self._fit_projection([p for side in sides for p in side[:_SAMPLE]])
        described = [self._describe(side) for side in sides]
        self._for_probes, self._for_candidates = described[0], described[-1]
        self._reference_colours = self._colours(sides[0])

        self._bounds, self._crowd = (0.0, 1.0), None
        if self._kind:
            crowd = self._for_candidates[:_SAMPLE]
            raw = self._outlierness(crowd, self._for_probes)
            back = self._outlierness(self._for_probes[:_SAMPLE], self._for_candidates)
            distances = np.concatenate([raw[0], back[0]])
            self._bounds = float(distances.min()), float(distances.max())
            if method.adaptive:
                self._crowd = Encoded.of(crowd, self._scale(raw), [])

    def encode_probes(self, pictures: Sequence[Picture]) -> Encoded:
        """Describe the pictures to search for."""
        return self._encode(pictures, self._for_probes)

    def encode_candidates(self, pictures: Sequence[Picture]) -> Encoded:
        """Describe the pictures to search among."""
        encoded = self._encode(pictures, self._for_candidates)
        encoded.salience[:] *= self._centring
        if self._crowd is not None:
            # Eq. 16 favours candidates that are salient all over, whoever is sought.
            usual = np.median(self._similarity(self._crowd, encoded), axis=0)
            encoded.weight[:] = np.maximum(usual, 1e-6) ** -(self._trust * self.settings.hubness)
        return encoded

    def scores(self, probes: Encoded, candidates: Encoded) -> Floats:
        """Score probes x candidates; higher is more alike."""
        scores = self._similarity(probes, candidates) * candidates.weight
        if self.method.sdalf:
            parts = in_slices(
                lambda part: self._colour_distance(probes[part], candidates), len(probes), _PROBES
            )
            scores -= np.concatenate(parts)
        return scores

    def terms(self, probes: Encoded, candidates: Encoded) -> tuple[Floats, Positions]:
        """Give Eq. 16's terms and their matches' positions, as candidates x kept x probes."""
        mine, theirs = (probes.patches, probes.salience), (candidates.patches, candidates.salience)
        return match_terms(*mine, *theirs, self.settings, self.keep)

    def _similarity(self, probes: Encoded, candidates: Encoded) -> Floats:
        tiles = [
            (slice(p, p + _PROBES), slice(c, c + _CANDIDATES))
            for p in range(0, len(probes), _PROBES)
            for c in range(0, len(candidates), _CANDIDATES)
        ]
        scores = np.empty((len(probes), len(candidates)), np.float32)

        def fill(tile: tuple[slice, slice]) -> None:
            terms, _ = self.terms(probes[tile[0]], candidates[tile[1]])
            scores[tile] = np.einsum("cpq->qc", terms)

        run_all(fill, tiles)
        return scores

    def _fit_projection(self, pictures: Sequence[Picture]) -> Projection | None:
        settings = self.settings
        if not (settings.dimensions and self._plentiful):
            return None
        sample = each(
            lambda p: self._soft(self._features.descriptors(p)).reshape(-1, settings.depth)[::3],
            pictures,
        )
        # Descriptors have no negative values, so no two are further apart than this.
        longest = (2 * 3 * (len(settings.scales) + 1)) ** 0.5
        # A colour that no reference wears is the best clue of all, so it must survive.
        colours = self._soft(colour_directions(settings))
        whitening = settings.whitening if self.method.adaptive else 0
        # Without salience the finer components matter more, and there is time to spare for them.
        dimensions = settings.dimensions * (1 if self.method.salience else 2)
        with single_threaded_blas():
            return Projection.fit(np.concatenate(sample), colours, dimensions, longest, whitening)

    def _soft(self, descriptors: Floats) -> Floats:
        return soften(descriptors, self.settings) if self.method.adaptive else descriptors

    def _describe(self, pictures: Sequence[Picture]) -> Patches:
        def describe(picture: Picture) -> Patches:
            descriptors = self._soft(self._features.descriptors(picture))
            return (
                self._projection(descriptors)
                if self._projection
                else Patches.exact(descriptors[None])
            )

        return Patches.join(each(describe, pictures))

    def _encode(self, pictures: Sequence[Picture], reference: Patches) -> Encoded:
        patches = self._describe(pictures)
        if self._kind:
            salience = self._scale(self._outlierness(patches, reference))
        else:
            salience = np.ones((len(patches), self.keep.size), np.float32)
        return Encoded.of(patches, salience, self._colours(pictures))

    def _outlierness(self, patches: Patches, reference: Patches) -> Floats:
        """Give each patch's unscaled distance salience and then any density salience, stacked."""
        settings, began = self.settings, time.perf_counter()

        def from_distances(part: slice) -> Floats:
            distances = outliers.sorted_distances(
                adjacency_search(patches[part], reference, settings.slack)
            )
            if self._kind == "knn":
                return outliers.knn_salience(distances, settings.knn_share)[None]
            return outliers.distance_and_density(distances, settings)

        if self._kind == "ocsvm":
            batches = (patches[i : i + 512] for i in range(0, len(patches), 512))
            searches = (adjacency_search(batch, reference, settings.slack) for batch in batches)
            parts = [ocsvm_salience(found, reference, settings)[None] for found in searches]
        else:
            parts = in_slices(from_distances, len(patches), _PROBES)
        self.salience_seconds += time.perf_counter() - began
        return np.concatenate(parts, axis=1)

    def _scale(self, raw: Floats) -> Floats:
        low, high = self._bounds
        scaled = np.clip((raw[0] - low) / max(high - low, 1e-6), 0, 1)
        if self._kind == "density-distance":
            salience = outliers.combined_salience(raw[1], scaled, self.settings.alpha)
        else:
            salience = self.settings.floor + (1 - self.settings.floor) * scaled
        return np.asarray(self._trust * salience + (1 - self._trust))

    def _colours(self, pictures: Sequence[Picture]) -> list[tuple[Floats, Floats]]:
        if not self.method.sdalf:
            return []
        return each(lambda p: (self._features.hsv(p), self._features.regions(p)), pictures)

    def _colour_distance(self, probes: Encoded, candidates: Encoded) -> Floats:
        """Weigh SDALF's distances, each MSCR term over its greatest among the references."""
        settings, count = self.settings, len(candidates)
        hsv, regions = zip(*probes.colours, strict=True)
        other_hsv, other_regions = zip(*candidates.colours, *self._reference_colours, strict=True)
        gaps = sdalf.region_distances(regions, other_regions)
        height, colour = gaps[..., :count] / np.maximum(
            gaps[..., count:].max(axis=2, keepdims=True), 0.01
        )
        return np.asarray(
            settings.hsv_weight * sdalf.hsv_distance(np.stack(hsv), np.stack(other_hsv[:count]))
            + settings.mscr_height_weight * height
            + settings.mscr_colour_weight * colour
        )
