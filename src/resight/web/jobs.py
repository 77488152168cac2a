"""Adding footage in the background, one file at a time."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from resight.errors import GalleryError, ResightError
from resight.gallery import Gallery

_KEPT = 500  # Jobs that have ended


@dataclass
class Job:
    """One file's way into the gallery.

    Attributes:
        progress: from 0 to 1.
        sightings: how many it added.
        notes: why it was skipped, or what else the user should know.
    """

    id: int
    name: str
    state: Literal["waiting", "adding", "done", "skipped", "cancelled"] = "waiting"
    progress: float = 0
    sightings: int = 0
    notes: tuple[str, ...] = ()


class _CancelledError(Exception):
    pass


class Jobs:
    """A queue, with its worker."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery, self._numbers, self._lock = gallery, count(1), threading.Lock()
        self._jobs: dict[int, tuple[Job, threading.Event]] = {}
        self._running: tuple[Path | None, int, threading.Event] = None, 0, threading.Event()
        self._worker = ThreadPoolExecutor(1)
        self._worker.submit(gallery.uploads.sweep)

    def start(self, path: Path, **options: Any) -> Job:
        """Queue a file, with options for ``add``. An upload that is of no use is then deleted."""
        with self._lock:
            job, cancelled = Job(next(self._numbers), path.name), threading.Event()
            self._jobs[job.id] = job, cancelled
            ended = [
                i for i, (one, _) in self._jobs.items() if one.state not in ("waiting", "adding")
            ]
            for number in ended[:-_KEPT]:
                del self._jobs[number]
        queued = replace(job)
        self._worker.submit(self._run, job, cancelled, path, options)
        return queued

    def listed(self) -> list[Job]:
        """Give the jobs as they stand, the oldest first."""
        with self._lock:
            return [replace(job) for job, _ in self._jobs.values()]

    def cancel(self, number: int) -> None:
        """Stop a job. What it has added stays, and adding the file again goes on from there."""
        with self._lock:
            if number not in self._jobs:
                raise GalleryError(f"there is no job {number}")
            job, cancelled = self._jobs[number]
            cancelled.set()
            job.state = "cancelled" if job.state == "waiting" else job.state

    def stop(self, path: Path | None) -> None:
        """If this file is being added, cancel that, and wait until it has ended."""
        running, number, ended = self._running
        if running and running == path:
            self.cancel(number)
            ended.wait()

    def close(self) -> None:
        """Cancel everything, and wait for the worker."""
        for job in self.listed():
            self.cancel(job.id)
        self._worker.shutdown()

    def _run(
        self, job: Job, cancelled: threading.Event, path: Path, options: dict[str, Any]
    ) -> None:
        def progress(done: int, total: int) -> None:
            job.progress = done / total
            if cancelled.is_set() and done < total:
                raise _CancelledError

        state: Literal["done", "skipped", "cancelled"] = "skipped"
        self._running = path, job.id, (ended := threading.Event())
        try:
            progress(0, 1)
            job.state = "adding"
            added = self._gallery.add(path, **options, progress=progress)
            counts = {
                "Already in the gallery": added.known,
                "Left out, as erased before": added.forgotten,
            }
            job.notes = (
                *(skipped.cause for skipped in added.skipped),
                *(note.replace(str(path), path.name) for note in added.notes),
                *(f"{what}: {number}." for what, number in counts.items() if number),
            )
            job.sightings, state = len(added.sightings), "skipped" if added.skipped else "done"
        except _CancelledError:
            state = "cancelled"
        except Exception as error:  # No one else would see it.
            job.notes = (str(error),)
            if not isinstance(error, ResightError):
                logging.getLogger(__name__).exception("adding %r failed", path.name)
        try:
            self._gallery.uploads.release(path)
        finally:
            job.state, self._running = state, (None, 0, ended)
            ended.set()
