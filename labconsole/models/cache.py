"""Where a downloaded model is kept."""

from pathlib import Path

from labconsole import paths
from labconsole.models.quantisations import parts_of


def folder_of(source: str) -> Path:
    return paths.cache_folder() / "models" / source.replace("/", "--")


def whole_model(folder: Path) -> list[str]:
    """llama.cpp is given the first part of a split model, and finds the others beside it."""
    models = (parts_of(file.name) for file in folder.glob("*.gguf"))
    return next((parts for parts in models if all((folder / part).is_file() for part in parts)), [])
