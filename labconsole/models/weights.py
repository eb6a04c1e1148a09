"""Finds a local model's GGUF file, downloading and converting it on first use."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import httpx2
import socksio
from filelock import FileLock

from labconsole.errors import UserError
from labconsole.models import network
from labconsole.models.cache import folder_of, whole_model
from labconsole.models.download_progress import Progress
from labconsole.models.quantisations import best_gguf, parts_of
from labconsole.text import compact

Notify = Callable[[str], None]
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")


def gguf_file(source: str, notify: Notify) -> Path:
    """`source` is a GGUF file, a Hub repository, or `owner/repository/file.gguf`."""
    path = Path(source)
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise UserError(f"{path} is not a GGUF file. Name a .gguf file or a Hub repository.")
        return path
    folder = folder_of(source)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not whole_model(folder):
            _fetch(source, folder, notify)
    return folder / whole_model(folder)[0]


def _fetch(source: str, folder: Path, notify: Notify) -> None:
    from huggingface_hub import constants, errors

    owner, name, *inside = source.split("/")
    wanted = parts_of("/".join(inside)) if inside else []
    repository, downloads = f"{owner}/{name}", folder / "download"
    # The Hub's client makes its own connections; these name a bad setting before it trips over one.
    network.takes_proxy(constants.ENDPOINT)
    network.certificates()
    notify(f"Looking up {repository} on the Hugging Face Hub")
    try:
        listed = _files(repository)
        # Publishers keep their GGUF files in a sister repository.
        for candidate in (repository, f"{repository}-GGUF"):
            names = wanted or best_gguf(listed if candidate == repository else _files_if_any(candidate))
            if names:
                _download(candidate, names, downloads, notify)
                for part in names:
                    (downloads / part).replace(folder / Path(part).name)
                break
        else:
            _convert(repository, listed, downloads, folder, notify)
    except (
        errors.HfHubHTTPError,
        errors.EntryNotFoundError,
        errors.OfflineModeIsEnabled,
        httpx2.HTTPError,
        socksio.SOCKSError,
    ) as error:
        network.refuse_untrusted(error, constants.ENDPOINT)
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the Hub answered HTTP {status}; check the name" if status else "the Hub cannot be reached"
        raise UserError(
            f"Cannot download {source}: {cause}. Offline, use `local:FILE.gguf` or the simulated `sim:random`."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot save the model in {folder}: {error.strerror or error}.") from None
    shutil.rmtree(downloads, ignore_errors=True)


def _files(repository: str) -> list[str]:
    from huggingface_hub import model_info

    return [file.rfilename for file in model_info(repository).siblings or []]


def _files_if_any(repository: str) -> list[str]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return _files(repository)
    except HfHubHTTPError:
        return []


def _convert(repository: str, listed: list[str], downloads: Path, folder: Path, notify: Notify) -> None:
    from labconsole.models.convert import check_convertible, convert

    tensors = [name for name in listed if re.fullmatch(r"model[\w-]*\.safetensors", name)]
    if not tensors or not set(_SETTINGS) <= set(listed):
        raise UserError(f"{repository} has no GGUF file and no safetensors. Name a repository that has one.")
    _download(repository, list(_SETTINGS), downloads, lambda notice: None)
    check_convertible(downloads, repository)
    _download(repository, tensors, downloads, notify)
    draft = downloads / "converted"
    convert(downloads, draft, lambda share: notify(f"Converting {repository} for llama.cpp: {share:.0%}"))
    draft.replace(folder / f"{repository.split('/')[1]}-Q8_0.gguf")


def _download(repository: str, names: list[str], folder: Path, notify: Notify) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    sizes = {name: get_hf_file_metadata(hf_hub_url(repository, name)).size or 0 for name in names}
    size = sum(sizes.values())
    if shutil.disk_usage(folder.parent).free < 1.6 * size:
        raise UserError(f"{repository} needs {compact(1.6 * size)}B free in {folder.parent}. Make room there.")
    heading = f"Downloading {repository} ({compact(size)}B, first use only)"
    notify(heading)
    progress = Progress(size, lambda state: notify(f"{heading}: {state}"))
    for name in names:
        hf_hub_download(repository, name, local_dir=folder, tqdm_class=progress.bar_class())
        progress.finished(sizes[name])
