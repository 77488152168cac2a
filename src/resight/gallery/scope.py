"""The sightings that one search covers."""

from collections.abc import Iterator

from resight.gallery.blocks import Blocks, Kind, Summary
from resight.gallery.catalogue import Filter, require_cameras
from resight.records import Progress


class Scope:
    """The gallery as a search found it.

    Attributes:
        passed: which of the roll pass the filter.
        undated: how many fail it only for having no time.
    """

    def __init__(self, blocks: Blocks, keep: Filter, asked: int) -> None:
        with blocks.database.transaction() as db:
            require_cameras(db, keep.cameras)
        self.blocks, self.keep, self.roll = blocks, keep, blocks.roll(asked)
        self.passed, self.undated = self.roll.passing(keep)
        self.database = blocks.database

    def sweep(self, kind: Kind, progress: Progress | None) -> Iterator[tuple[slice, Summary]]:
        """Yield the rows and the summary of each block in which anybody passes."""
        return self.blocks.sweep(self.roll, kind, self.passed, progress)
