"""The two themes. Charts and transcripts use the terminal's named colours, set here for each."""

from contextlib import suppress

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from labconsole import paths

DARK = Theme(
    "labconsole-dark",
    primary="#3b5578",
    accent="#8fa3bf",
    success="#8ee05a",
    warning="#fd971f",
    error="#f4506f",
    foreground="#e4e8ee",
    background="#12161c",
    surface="#1a2029",
    panel="#232c38",
)
LIGHT = Theme(
    "labconsole-light",
    primary="#3b5578",
    accent="#51627a",
    success="#2c7d16",
    warning="#a86400",
    error="#aa3731",
    foreground="#1d232b",
    background="#fbfbf9",
    surface="#f1f2f0",
    panel="#e2e6ea",
    dark=False,
)


def _inks(theme: Theme, *colours: str) -> TerminalTheme:
    """Red, green, yellow, blue, magenta and cyan."""
    paper, pen, *inks = (Color.parse(colour or "").rgb for colour in (theme.background, theme.foreground, *colours))
    return TerminalTheme(paper, pen, [paper, *inks, pen])


DARK_INKS = _inks(DARK, "#ff6b6b", "#8ee05a", "#ffb340", "#a08cff", "#f582d0", "#4fd3ee")
LIGHT_INKS = _inks(LIGHT, "#c22727", "#2c7d16", "#b56500", "#5b43d1", "#b02a85", "#00789e")


def saved_theme() -> str:
    with suppress(OSError, ValueError):
        name = (paths.config_folder() / "theme").read_text(encoding="utf-8").strip()
        if name == LIGHT.name or name in BUILTIN_THEMES:
            return name
    return DARK.name


def save_theme(name: str) -> None:
    with suppress(OSError):
        paths.config_folder().mkdir(parents=True, exist_ok=True)
        (paths.config_folder() / "theme").write_text(name, encoding="utf-8")
