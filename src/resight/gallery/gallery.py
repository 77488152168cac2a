"""The ``Gallery`` class. It loads heavy libraries only when a method needs them."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from resight.description.clothing import Clothing
from resight.description.parser import read_description
from resight.description.terms import Term
from resight.errors import GalleryError, UsageError
from resight.gallery import catalogue, erasure, verdicts
from resight.gallery.arguments import at_least, check_add, check_query, sighting_ids
from resight.gallery.catalogue import Filter, camera_names, sighting_id
from resight.gallery.database import Database
from resight.media.files import flat, spare
from resight.records import Added, Listing, Progress, Results, Sighting, Stats, Trait
from resight.salience.methods import (
    DEFAULT_METHOD,
    METHODS,
    SHAPE_METHOD,
    check_method,
    shortlist_of,
)
from resight.salience.settings import Settings, learned_settings
from resight.shape.traits import check_regressor
from resight.times import parse_age

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from resight.gallery.fitted import Fitted
    from resight.gallery.recognition import Recognition

File: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = "File | NDArray[np.uint8]"
Named: TypeAlias = int | str | Sighting
Time: TypeAlias = str | date


class Gallery:
    """A folder of sightings. Threads may share one, and several processes may open it.

    Wherever a picture is taken, it is a file's path or an array: RGB, height x width x 3, uint8.
    A time is a ``datetime`` or ISO 8601 text, and is local unless it has a zone.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._searching = threading.Lock()
        self._fitted: Fitted | None = None
        self._recognition: Recognition | None = None

    @classmethod
    def open(cls, folder: File, *, create: bool = True) -> Self:
        """Open the gallery in a folder, making it if there is none and ``create`` allows."""
        if not os.fspath(folder):
            raise UsageError("the gallery's path is empty")
        return cls(Database(Path(folder), create=create))

    def close(self) -> None:
        """Release the gallery's file and memory."""
        self._fitted = self._recognition = None
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self,
        *inputs: "Input | Iterable[Input]",
        crops: bool = False,
        masks: bool = False,
        boxes: "ArrayLike | None" = None,
        camera: str | None = None,
        start: Time | None = None,
        restore: bool = False,
        progress: Progress | None = None,
    ) -> Added:
        """Add pictures of people. An unreadable file is skipped, and named in the result.

        Args:
            inputs: files, folders and arrays, or lists of them.
            crops: each picture is one person, already cut out.
            masks: each picture is one silhouette. An array may then be height x width.
            boxes: where the people are in one picture: left, top, right, bottom in pixels.
            camera: by default, the name of each file's folder, or "unknown" for an array.
            start: when the pictures were taken; by default, what each file's EXIF data claims.
            restore: also add what ``forget`` has erased.
            progress: told of each picture.
        """
        moment = check_add(crops or boxes is not None, masks, camera, start)
        from resight.gallery import ingest

        return ingest.add(
            self._database,
            flat(inputs, masks=masks),
            masks=masks,
            boxes=boxes,
            camera=camera,
            start=moment,
            restore=restore,
            progress=progress,
        )

    def find(
        self,
        *photos: "Input | Iterable[Input]",
        like: Named | Iterable[Named] | None = None,
        describe: str | Term | Clothing | Iterable[Term | Clothing] | None = None,
        boxes: "ArrayLike | None" = None,
        regressor: str = "network",
        method: str = DEFAULT_METHOD,
        mask: str | None = "body",
        top: int = 10,
        camera: str | Iterable[str] | None = None,
        after: Time | None = None,
        before: Time | None = None,
        model: File | None = None,
        shortlist: int | None = None,
        settings: Mapping[str, Any] | None = None,
        explain: File | None = None,
        progress: Progress | None = None,
    ) -> Results:
        """Rank the sightings by their likeness to one person, their fit to a description, or both.

        Args:
            photos: pictures of that person. They count together.
            like: stored sightings of that person, which are left out of the results.
            describe: that person's build, clothes and bags, in words or as terms.
            regressor: what measures the traits for a description: "network" or "svr".
            boxes: the person's box in each photo; by default, the whole photo.
            method: the matching method's name. With "shape", the photos are silhouettes.
            mask: what the papers' methods drop: "body" the patches that are usually background,
                "silhouette" those beside each person, and "none" nothing.
            top: how many matches to return.
            camera: search only this camera, or these.
            after: search only from this time on.
            before: search only up to this time.
            model: an ONNX file of your own, in place of the embedding.
            shortlist: match only this many closely; 0 matches all.
            settings: constants to change, by name.
            explain: a picture file in which to show the first matches and their evidence.
            progress: told of each batch of sightings that has to be prepared.
        """
        check_method(method, mask)
        check_regressor(regressor)
        top, keep = at_least("top", top, 1), Filter.of(camera, after, before)
        listed = shortlist_of(method) if shortlist is None else at_least("shortlist", shortlist, 0)
        listed = listed and max(listed, top)
        changes, learned = settings or {}, method == DEFAULT_METHOD
        chosen = learned_settings(changes, alone=True) if learned else Settings().changed(changes)
        stored = sighting_ids([] if like is None else [like])
        pictures = flat(photos, masks=method == SHAPE_METHOD)
        given = (part is not None for part in (describe, boxes, model))
        check_query(method, len(pictures) + len(stored), *given)
        description = None if describe is None else read_description(describe)
        path = self._picture_file(explain, pictures)
        self._require(stored, crops=method != SHAPE_METHOD)
        from resight.gallery import query

        if method == SHAPE_METHOD:
            from resight.gallery.outlined import find_outlined

            covers = query.read_masks(pictures)
            return find_outlined(self._database, covers, stored, keep, top, listed, path)
        wanted = query.Search(query.read_photos(pictures, boxes), stored, keep, chosen, top, listed)
        if method in METHODS:
            from resight.gallery import fitted, search

            with self._searching:
                recipe = fitted.Recipe(method, mask, chosen)
                return search.find(self._state(), wanted, recipe, path, progress)
        from resight.gallery import described

        judged = (
            described.judge(self._database, description, regressor, progress)
            if description
            else None
        )
        if judged and not (pictures or stored):
            return described.find_described(self._database, judged, keep, top, path)
        from resight.gallery import recognition
        from resight.people.own import own_model

        with self._searching:
            self._recognition = self._recognition or recognition.Recognition(self._database)
            return recognition.find(
                self._recognition, wanted, own_model(model), judged, path, progress
            )

    def confirm(self, a: Named, b: Named, *, different: bool = False, undo: bool = False) -> None:
        """Record that two sightings show one person, or two. Later searches learn from it.

        A new verdict on a pair replaces the last, and ``undo`` only withdraws that.
        """
        if different and undo:
            raise UsageError("give a verdict or undo one, not both")
        with self._database.transaction(write=True) as db:
            verdicts.record(db, sighting_id(a), sighting_id(b), None if undo else not different)

    def list(
        self,
        *,
        top: int | None = None,
        camera: str | Iterable[str] | None = None,
        after: Time | None = None,
        before: Time | None = None,
    ) -> Listing:
        """List the sightings, or the first ``top`` of them, filtered as in ``find``."""
        top = None if top is None else at_least("top", top, 1)
        keep = Filter.of(camera, after, before)
        with self._database.transaction() as db:
            return catalogue.listing(db, keep, top)

    def show(self, sighting: Named, *, picture: File | None = None) -> Sighting:
        """Fetch a sighting. With ``picture``, also draw its maps or its outline there."""
        with self._database.transaction() as db:
            (found,) = catalogue.require(db, [sighting_id(sighting)])
        path = self._picture_file(picture, [])
        if path and found.silhouette:
            from resight.gallery.outlined import draw_sighting

            draw_sighting(self._database, found.id, path)
        elif path:
            from resight.gallery import fitted, search

            with self._searching:
                search.draw_sighting(
                    self._state(), found.id, fitted.Recipe("ddsal", "body", Settings()), path
                )
        return found

    def crop(self, sighting: Named) -> "NDArray[np.uint8]":
        """Return the stored picture of a sighting: RGB, or height x width for a silhouette."""
        from resight.gallery import views

        number = sighting_id(sighting)
        with self._database.transaction() as db:
            catalogue.require(db, [number])
            view = views.load(db, [number])[number]
        return view.person().copy()

    def traits(self, sighting: Named, *, regressor: str = "network") -> dict[str, Trait]:
        """Give a sighting's traits by name."""
        check_regressor(regressor)
        from resight.gallery import shapes

        return shapes.load(self._database, [sighting_id(sighting)]).estimates(regressor).traits(0)

    def stats(self, *, plot: File | None = None, regressor: str = "network") -> Stats:
        """Count what the gallery holds. With ``plot``, also draw its traits' ranges there."""
        check_regressor(regressor)
        path = self._picture_file(plot, [])
        with self._database.transaction() as db:
            counts = catalogue.stats(db, self._database.size())
        if not counts.sightings:
            if path:
                raise GalleryError("the gallery is empty, so it has no traits to plot")
            return counts
        from resight.gallery import shapes

        traits = shapes.distributions(shapes.load(self._database), regressor, path)
        return replace(counts, traits=traits)

    def forget(
        self,
        *sightings: Named | Iterable[Named],
        source: File | Iterable[File] | None = None,
        camera: str | Iterable[str] | None = None,
        older_than: str | timedelta | None = None,
        dry_run: bool = False,
    ) -> tuple[int, ...]:
        """Erase, for good, the sightings that meet every condition given, and return their ids.

        A condition that is a list is met by any of its items, so an empty one erases nothing.
        The original files are never touched.

        Args:
            sightings: these sightings.
            source: those from this file, or from any file below this folder.
            camera: those on this camera.
            older_than: those recorded longer ago than this, such as "30d". An undated
                sighting's age counts from when it was added.
            dry_run: only say which they are.
        """
        ids = sighting_ids(sightings)
        age = None if older_than is None else parse_age(older_than)
        paths, cameras = flat([] if source is None else [source]), camera_names(camera)
        sources = [number for path in paths for number in erasure.sources_at(self._database, path)]
        if any(
            g is not None and not found
            for g, found in ((sightings or None, ids), (source, paths), (camera, cameras))
        ):
            return ()
        with self._searching, self._database.transaction(write=not dry_run) as db:
            chosen = erasure.select(db, ids, sources, cameras, age)
            if chosen and not dry_run:
                erasure.erase(db, chosen)
                self._fitted = self._recognition = None
        return tuple(chosen)

    def _require(self, ids: Sequence[int], *, crops: bool) -> None:
        with self._database.transaction() as db:
            masks = [sighting.id for sighting in catalogue.require(db, ids) if sighting.silhouette]
        if masks and crops:
            raise UsageError(f"sighting {masks[0]} is a silhouette: use --method shape")

    def _picture_file(self, given: File | None, photos: Sequence[Any]) -> Path | None:
        """Check where a picture is to be drawn: never over a photo or a source."""
        if given is None:
            return None
        from resight.drawing.canvas import check_suffix

        path = check_suffix(Path(given))
        with self._database.transaction() as db:
            sources = catalogue.source_files(db)
        spare([path], [*(Path(p) for p in photos if isinstance(p, str | os.PathLike)), *sources])
        return path

    def _state(self) -> "Fitted":
        from resight.gallery.fitted import Fitted

        self._fitted = self._fitted or Fitted(self._database)
        return self._fitted
