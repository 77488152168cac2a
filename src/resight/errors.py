"""The errors that resight raises on purpose. Each message names its cause."""


class ResightError(Exception):
    """A job could not be done, for a reason that the user can act on."""


class UsageError(ResightError, ValueError):
    """An argument breaks a documented contract or limit."""


class InputError(ResightError):
    """A file or folder cannot be read as what it should be."""


class GalleryError(ResightError):
    """A gallery is missing, damaged or busy, or lacks what was asked for."""


class ModelError(ResightError):
    """A network cannot be downloaded, loaded or run."""
