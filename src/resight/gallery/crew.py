"""Who does the reading for an ``add``. Results come back in order, to the one writer."""

from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Protocol, TypeVar

from resight.parallel import stream


class Task(Protocol):
    """Work on a file, which is known by its hash, or on an array."""

    @property
    def file(self) -> tuple[Path, bytes] | None:
        """The file that the work will open, if any."""


Given = TypeVar("Given", bound=Task)
Made = TypeVar("Made")


class Crew:
    """This machine's cores."""

    def each(self, work: Callable[[Given], Made], tasks: Iterable[Given]) -> Iterator[Made]:
        """Yield the result of each short task."""
        return stream(work, tasks)

    def follow(
        self, work: Callable[[Given], Generator[Made, None, None]], tasks: Iterable[Given]
    ) -> Iterator[tuple[Given, Generator[Made, None, None]]]:
        """Yield each long task, with its results as they come."""
        return ((task, work(task)) for task in tasks)
