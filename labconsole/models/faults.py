"""What a server's failure means: try again, drop a parameter, stop the cell or stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from labconsole.errors import UserError
from labconsole.text import one_line

_OVERFLOW = re.compile(r"context[ _-]?(length|size|window|overflow)|prompt is too long|too many tokens", re.I)
_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid) api[ _-]key", re.I)


class RunStopped(UserError):
    """Nothing more can be asked until the user acts. The run can be resumed."""


class CellStopped(UserError):
    """This cell's requests cannot succeed; other cells go on."""


class Fault(Exception):
    """A request that failed. It is never a model's reply, valid or invalid."""

    def __init__(self, message: str, status: int = 0, code: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.message, self.status, self.code, self.wait = message, status, code, wait
        self.parameter = ""
        self.likely_misconfigured = False

    @property
    def bad_key(self) -> bool:
        return self.status in (401, 403) or (self.status == 400 and bool(_BAD_KEY.search(self.message)))

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.code

    @property
    def overflow(self) -> bool:
        return self.status != 429 and bool(_OVERFLOW.search(f"{self.code} {self.message}"))

    @property
    def refused(self) -> bool:
        """The server understood the request and will not serve it."""
        return 300 <= self.status < 500 and self.status not in (408, 409, 425, 429)

    def names(self, parameter: str) -> bool:
        return parameter == self.parameter or bool(re.search(rf"(?<![\w-]){parameter}\b", self.message, re.I))


def misconfigured(message: str) -> Fault:
    fault = Fault(message)
    fault.likely_misconfigured = True
    return fault


def from_body(body: Any, status: int, headers: Mapping[str, str] | None = None) -> Fault:
    """Error bodies come as objects, lists of objects or text, and some carry their own status."""
    while isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    details = body if isinstance(body, dict) else {"message": body}
    message = str(details.get("message") or details.get("detail") or (body if body else "no details"))
    if message.lstrip().startswith("<"):
        message = "a web page"
    own_status = str(details.get("code"))
    if status == 200 and re.fullmatch(r"[45]\d\d", own_status):
        status = int(own_status)
    code = f"{details.get('code') or ''} {details.get('type') or ''}"
    fault = Fault(message, status, code, _retry_after(headers or {}))
    fault.parameter = str(details.get("param") or "")
    return fault


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None


def described(fault: Fault) -> str:
    status = f"HTTP {fault.status}: " if fault.status not in (0, 200) else ""
    return f"{status}{one_line(fault.message, 240).rstrip('.')}"
