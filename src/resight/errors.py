"""The errors that resight raises on purpose. Each message names its cause."""


class ResightError(Exception):
    """A job could not be done, for a reason that the user can act on."""


class UsageError(ResightError, ValueError):
    """An argument breaks a documented contract or limit."""


class SeveralPeopleError(UsageError):
    """A query photo shows several people, and the caller has to choose one.

    Attributes:
        photo: which of the query's photos, from 0.
        boxes: each person's left, top, right and bottom, from left to right.
    """

    def __init__(self, message: str, photo: int, boxes: list[tuple[int, int, int, int]]) -> None:
        super().__init__(message)
        self.photo, self.boxes = photo, boxes


class InputError(ResightError):
    """A file or folder cannot be read as what it should be."""


class GalleryError(ResightError):
    """A gallery is missing, damaged or busy, or lacks what was asked for."""


class ModelError(ResightError):
    """A network cannot be downloaded, loaded or run."""


class ClusterError(ResightError):
    """A Ray cluster cannot be reached, or cannot do the work."""
