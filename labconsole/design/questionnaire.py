"""The IPIP-50's statements, which are fetched on first use since the wording is not this project's."""

import csv
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labconsole import files, paths
from labconsole.design.plan import Plan
from labconsole.errors import UserError
from labconsole.games.big_five import ITEMS

URL = "https://raw.githubusercontent.com/yutxie/ChatGPT-Behavioral/main/data/bigfive.tsv"
SHA256 = "ad8f24e8965784a92d2b644640133c30c79b068b8dffd8330a197e99235cbea1"
PLACEHOLDERS = {item: f"(statement {item} of the IPIP-50)" for item in ITEMS}


def supply_statements(plan: Plan, announce: Callable[[str], None]) -> None:
    for cell in plan.cells:
        if "survey" in cell.rules.traits and not cell.parameters["statements"]:
            own = cell.parameters["items"]
            cell.parameters["statements"] = read_statements(Path(own).expanduser() if own else fetched(announce))
            cell.__dict__.pop("staked", None)


def fetched(announce: Callable[[str], None], url: str = URL, checksum: str = SHA256) -> Path:
    cached = paths.cache_folder() / "bigfive.tsv"
    if cached.is_file():
        return cached
    import httpx
    import socksio

    from labconsole.models import network

    announce(f"Downloading the 50 Big Five statements (2 kB, first use only) from {url}")
    try:
        route: dict[str, Any] = {"verify": network.certificates(), "trust_env": network.takes_proxy(url)}
        content = httpx.get(url, timeout=10, follow_redirects=True, **route).raise_for_status().content
    except (httpx.HTTPError, socksio.SOCKSError) as error:
        network.refuse_untrusted(error, url)
        content = b""
    if hashlib.sha256(content).hexdigest() != checksum:
        cause = "is not the expected file" if content else "could not be downloaded"
        raise UserError(
            f"The Big Five questionnaire {cause}. Get data/bigfive.tsv from "
            "github.com/yutxie/ChatGPT-Behavioral and supply it with --set items=PATH."
        )
    with files.replacing(cached) as draft:
        cached.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
    return cached


def read_statements(path: Path) -> dict[str, str]:
    """Lines of an item's name, a separator and its statement."""
    statements: dict[str, str] = {}
    for line in files.read_text(path).split("\n"):
        match = re.match(r'\s*"?([ENACO]\d{1,2})"?\s*([\t,;])\s*(.{1,2000})', line, re.I)
        if match and match[1].upper() in ITEMS:
            statement = next(csv.reader([match[3]], delimiter=match[2]))[0] if match[3][0] == '"' else match[3]
            statement = statement.strip().rstrip(match[2]).strip()
            if statements.setdefault(match[1].upper(), statement) != statement:
                raise UserError(f"{path} has two different statements for {match[1]}. Keep one.")
    if missing := [item for item in ITEMS if not statements.get(item)]:
        raise UserError(
            f"{path} lacks {len(missing)} of the 50 statements, starting with {missing[0]}. "
            "Each line needs an item's name, a tab and its statement, as in bigfive.tsv."
        )
    return {item: statements[item] for item in ITEMS}
