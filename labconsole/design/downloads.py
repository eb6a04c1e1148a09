"""Wording that is not this project's, which is fetched on first use."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labconsole import files, paths
from labconsole.design.plan import Plan
from labconsole.errors import UserError
from labconsole.games.definition import Download


def supply_downloads(plan: Plan, announce: Callable[[str], None]) -> None:
    for cell in list(plan.cells):
        download = cell.rules.download
        if download and not cell.parameters[download.parameter] and any(cell is each for each in plan.cells):
            own = cell.parameters[download.path_parameter]
            try:
                path = Path(own).expanduser() if own else fetched(download, announce)
            except UserError as error:
                if not cell.optional or all(each.game == cell.game for each in plan.cells):
                    raise
                plan.leave_out(cell.game, str(error))
                continue
            cell.parameters[download.parameter] = download.parse(files.read_text(path), str(path))


def fetched(download: Download, announce: Callable[[str], None]) -> Path:
    url = download.url
    cached = paths.cache_folder() / url.rpartition("/")[2]
    if cached.is_file():
        return cached
    import httpx
    import socksio

    from labconsole.models import network

    announce(f"Downloading the {download.what} (first use only) from {url}")
    try:
        route: dict[str, Any] = {"verify": network.certificates(), "trust_env": network.takes_proxy(url)}
        content = httpx.get(url, timeout=10, follow_redirects=True, **route).raise_for_status().content
    except (httpx.HTTPError, socksio.SOCKSError) as error:
        network.refuse_untrusted(error, url)
        content = b""
    if hashlib.sha256(content).hexdigest() != download.sha256:
        cause = "is not the expected file" if content else "could not be downloaded"
        raise UserError(
            f"The {download.what} {cause}. "
            f"Get {download.source} and supply it with --set {download.path_parameter}=PATH."
        )
    with files.replacing(cached) as draft:
        cached.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
    return cached
