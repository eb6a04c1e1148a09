"""What is known of a model beforehand: the settings that it does not apply, and when it is retired."""

from datetime import date
from typing import Any

from msgspec import Struct


class Limits(Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    ignores: list[str] = []
    """Parameters that have no effect."""
    ranges: dict[str, tuple[float, float]] = {}
    """A value outside its range runs as the nearest inside it."""


class Facts(Limits, kw_only=True):
    """None of this says where a request goes, so a stranger's file may hold it."""

    thinking: Limits | None = None
    not_thinking: Limits | None = None
    """Further limits, by whether the reasoning effort is `none`."""
    refuses: list[str] | None = None
    """Ignored parameters that a design may not even hold fixed. If unset, those that its own presets ignore."""
    unconfirmed: list[str] = []
    """Parameters that may have no effect."""
    efforts: list[str] = []
    """The levels of reasoning effort that run as themselves, where they are known."""
    defaults: dict[str, Any] = {}
    """What the server usually applies to a parameter that is not sent."""
    ends: date | None = None
    successor: str = ""
    answered_by: str = ""
    """The model that answers under this name after its end."""

    def has_ended(self, today: date) -> bool:
        return self.ends is not None and self.ends <= today

    def retirement(self, name: str, today: date) -> str:
        """A warning, or nothing."""
        if self.ends is None:
            return ""
        successor = f" Its successor is {self.successor}." if self.successor else ""
        if not self.has_ended(today):
            return f"{name} will be retired on {self.ends}, after which this cannot be repeated.{successor}"
        if self.answered_by:
            return (
                f"{name} was retired on {self.ends}, and ANOTHER MODEL, {self.answered_by}, now answers "
                f"under its name. Replies since then are not those of {name}."
            )
        return f"{name} was retired on {self.ends}.{successor}"
