"""What an open gallery remembers between searches. None of it is written to disk."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from resight.gallery.database import Database

if TYPE_CHECKING:
    from resight.gallery.blocks import Blocks
    from resight.gallery.fitted import Fitted
    from resight.gallery.judging import Norms
    from resight.gallery.recognition import Recognition


class Memory:
    """The rankers' fitted states, each made when it is first needed.

    Attributes:
        lock: held by whoever uses them.
    """

    def __init__(self, database: Database) -> None:
        self.lock, self._database = threading.Lock(), database

    @cached_property
    def fitted(self) -> "Fitted":
        """That of the papers' salience methods."""
        from resight.gallery.fitted import Fitted

        return Fitted(self._database)

    @cached_property
    def recognition(self) -> "Recognition":
        """That of the default method."""
        from resight.gallery.recognition import Recognition

        return Recognition(self._database)

    @cached_property
    def norms(self) -> "Norms":
        """That of descriptions."""
        from resight.gallery.judging import Norms

        return Norms(self._database)

    @cached_property
    def blocks(self) -> "Blocks":
        """The summaries that those two sift by."""
        from resight.gallery.blocks import Blocks

        return Blocks(self._database)

    def clear(self) -> None:
        """Drop all of it."""
        for name in ("fitted", "recognition", "norms", "blocks"):
            vars(self).pop(name, None)
