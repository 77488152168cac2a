"""The published networks that resight builds on, which are downloaded once and never changed."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from resight.errors import ModelError

FOLDER_VARIABLE = "RESIGHT_MODELS"
_FILE = "model.safetensors"


@dataclass(frozen=True)
class Backbone:
    """A model on the Hugging Face Hub, at one revision."""

    repository: str
    revision: str

    def weights(self, wanted: Callable[[str], bool] = bool) -> dict[str, NDArray[Any]]:
        """Load its weights by name: all, or those wanted."""
        from safetensors import SafetensorError, safe_open

        path = self.file()
        try:
            with safe_open(path, "np") as file:
                return {name: file.get_tensor(name) for name in filter(wanted, file.keys())}
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path} is damaged ({error}): download it again") from error

    def file(self) -> Path:
        """Give its weights: from the folder that the user names, or else from the Hub's cache.

        The Hub's client shows a progress bar, and puts a download in place only once it is whole.
        """
        name = Path(self.repository).name
        address = f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{_FILE}"
        if folder := os.environ.get(FOLDER_VARIABLE):
            if not os.path.isfile(path := Path(folder, name, _FILE)):
                raise ModelError(
                    f"{FOLDER_VARIABLE} is set, but {path} is missing: save {address} there"
                )
            return path
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, _FILE, revision=self.revision))
        except (
            Exception
        ) as error:  # The client raises its HTTP library's errors as well as its own.
            raise ModelError(
                f"cannot download {self.repository} ({' '.join(str(error).split())}). "
                f"On a machine with no network, save {address} as DIR/{name}/{_FILE}, and set "
                f"{FOLDER_VARIABLE} to DIR."
            ) from error


DINO = Backbone("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
DETR = Backbone("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b")
