"""Keeps downloads and converted models in `.engines/`, so that each is fetched once."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download

from .errors import SetupError

FOLDER = Path(__file__).resolve().parent.parent / ".engines"


def fetch(name: str, files: list[str], convert: Callable[[Path, Path], None] | None = None) -> Path:
    """Return the folder of a model from Hugging Face.

    Args:
        name: The model's name on the hub.
        files: Patterns of the files to download.
        convert: Given the download's folder and an empty one, fills the latter with what to keep.
    """
    folder = FOLDER / name
    if folder.exists():
        return folder
    print(f"Downloading {name} into {FOLDER}, once.", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The folder gets its name last, so that an interrupted run leaves no half of a model.
    with TemporaryDirectory(dir=FOLDER) as scratch:
        kept = download = Path(scratch, "download")
        try:
            snapshot_download(name, allow_patterns=files, local_dir=download)
        except OSError as error:
            raise SetupError(f"{name} could not be downloaded: {error}") from error
        if convert:
            kept = Path(scratch, "converted")
            kept.mkdir()
            convert(download, kept)
        kept.rename(folder)
    return folder
