"""A folder of sightings: storing, searching and erasing them."""

from resight.gallery.gallery import Gallery

__all__ = ["Gallery"]
