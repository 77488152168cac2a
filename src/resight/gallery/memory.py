"""What an open gallery remembers between searches. None of it is written to disk."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from resight.gallery.database import Database

if TYPE_CHECKING:
    from resight.gallery.fitted import Fitted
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

    def clear(self) -> None:
        """Drop both."""
        for name in ("fitted", "recognition"):
            vars(self).pop(name, None)
