"""The two themes. Charts and transcripts use the terminal's named colours, which Textual fits to each."""

from textual.theme import Theme

DARK = Theme(
    "labconsole-dark",
    primary="#2f7fb8",
    accent="#58d1eb",
    success="#98e024",
    warning="#fd971f",
    error="#f4506f",
    foreground="#e4e8ee",
    background="#12161c",
    surface="#1a2029",
    panel="#232c38",
)
LIGHT = Theme(
    "labconsole-light",
    primary="#1f6fb2",
    accent="#0b7699",
    success="#357a1e",
    warning="#a86400",
    error="#aa3731",
    foreground="#1d232b",
    background="#fbfbf9",
    surface="#f1f2f0",
    panel="#e2e6ea",
    dark=False,
)
