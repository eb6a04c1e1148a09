"""The server that flags name, and those added in the console, which become providers that the shell knows too."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from labconsole import files, paths
from labconsole.design.catalog import Catalog
from labconsole.errors import UserError
from labconsole.models.endpoint import check_url

# http://gpu.lab/v1, localhost:8000, 10.0.0.5:8000/v1, gpu.lab.edu:8000
_ADDRESS = re.compile(r"https?://.*|(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\]):\d{2,5}(?:/.*)?", re.I)
_CALLED = re.compile(r"/(?:chat/completions|completions|responses|models)$")


@dataclass(frozen=True)
class Server:
    """The --base-url, --api-key-env, --timeout and --patience flags."""

    base_url: str = ""
    key_env: str = ""
    timeout: float | None = None
    patience: float | None = None

    def __post_init__(self) -> None:
        if self.base_url:
            check_url(self.base_url)
        # Not echoed: the likeliest mistake is to give the key itself.
        looks_like_a_key = self.key_env not in os.environ and len(self.key_env) > 24 and not self.key_env.isupper()
        if looks_like_a_key or not re.fullmatch(r"([A-Za-z_]\w*)?", self.key_env):
            raise UserError("--api-key-env takes the name of a variable, such as MY_KEY, and not the key itself.")

    @property
    def waits(self) -> dict[str, Any]:
        """The endpoint's fields that were given."""
        given = {"timeout": self.timeout, "patience": self.patience}
        return {name: seconds for name, seconds in given.items() if seconds is not None}


def servers_file() -> Path:
    return paths.config_folder() / "servers.toml"


def looks_like_an_address(typed: str) -> bool:
    return bool(_ADDRESS.fullmatch(typed.strip()))


def base_url_of(typed: str) -> str:
    """An address as people paste it: with no scheme, with no /v1, or with the path of a request."""
    url = typed.strip().strip("<>\"'").rstrip("/")
    url = url if "://" in url else f"http://{url}"
    check_url(url)
    if _CALLED.search(url):
        return _CALLED.sub("", url)
    return url if urlsplit(url).path else f"{url}/v1"


def provider_name(catalog: Catalog, url: str) -> str:
    """The one that it has already, or else a new one after its host."""
    stem = re.sub(r"[^a-z\d.]+", "-", urlsplit(url).netloc.lower()).strip("-.")[:50] or "server"
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(catalog.providers) + 2))
    return next(name for name in names if catalog.providers.get(name, {"base_url": url}).get("base_url") == url)


def key_variable(name: str) -> str:
    """What a key that is typed for the server is held under."""
    return f"LABCONSOLE_KEY_{re.sub(r'[^A-Z0-9]', '_', name.upper())}"


def remember_server(name: str, url: str, key_env: str) -> None:
    """The file may be the user's own, so its comments and layout are kept."""
    import tomlkit

    path = servers_file()
    try:
        saved = tomlkit.parse(files.read_text(path) if path.exists() else "")
        path.parent.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError) as error:
        raise UserError(f"The server cannot be added to {path}: {error}. Mend or remove that file.") from None
    providers = saved.setdefault("provider", tomlkit.table(is_super_table=True))
    providers.setdefault(name, {"title": urlsplit(url).netloc, "base_url": url, "key_env": key_env})
    providers[name].update(base_url=url, key_env=key_env)
    with files.replacing(path) as draft:
        draft.write_text(tomlkit.dumps(saved), encoding="utf-8")
