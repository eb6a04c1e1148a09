"""The input for a person's move, which comes from the question's space."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat

from rich.style import Style
from rich.text import Text

from labconsole.errors import UserError
from labconsole.games.declaration import Declaration
from labconsole.games.registry import preview
from labconsole.games.spaces import Prose, Space, Value
from labconsole.games.talk import LONGEST_MESSAGE
from labconsole.games.turn import Turn
from labconsole.players.person import typed_move
from labconsole.text import literal
from labconsole.views.ink import KEY, TROUBLE, YOU

_STARTS_A_MOVE = set("0123456789.$-")
_LONGEST_AMOUNT = 20
_ARROWS = {"right": 5, "left": -5, "down": 1, "up": -1}
"""Steps towards the first of two accounts, which a chart has across."""
EDITING = ("backspace", "ctrl+u", "ctrl+w")


class Keypad:
    def __init__(self) -> None:
        self.typed = ""
        self.refusal = ""

    def takes(self, key: str, character: str | None, space: Space) -> bool:
        """Letters stay free for commands until an amount is begun. Then every key is part of it, and none is lost."""
        printable = bool(character and character.isprintable())
        if self.typed and key in ("escape", *EDITING):
            return True
        if printable and (self.typed or isinstance(space, Prose)):
            return True
        if key in _ARROWS:
            return space.nudged(self.typed, 1) is not None
        return key in ("enter", "backspace") or character in _STARTS_A_MOVE

    def press(self, key: str, character: str | None, space: Space) -> str | None:
        """The move as it would be typed, once it is complete."""
        self.refusal = ""
        if key == "backspace":
            self.typed = self.typed[:-1]
        elif key == "ctrl+w":
            self.typed = self.typed[: self.typed.rstrip().rfind(" ") + 1]
        elif key in ("escape", "ctrl+u"):
            self.typed = ""
        elif key in _ARROWS:
            self.typed = space.nudged(self.typed, _ARROWS[key]) or self.typed
        elif key == "enter":
            move, self.typed = self.typed, ""
            return move if move or (isinstance(space, Prose) and space.limit) else None
        elif keys := space.keys():
            if character in keys:
                return keys[character][1]
            self.refusal = f"'{character}' is not a move here. Press {' or '.join(keys)}."
        elif character:
            self.add(character, space)
        return None

    def add(self, text: str, space: Space) -> None:
        longest = LONGEST_MESSAGE if isinstance(space, Prose) else _LONGEST_AMOUNT
        self.refusal = f"There is room for {longest} characters." if len(self.typed + text) > longest else ""
        self.typed = (self.typed + literal(text))[:longest]

    def value(self, space: Space) -> Value:
        """What has been typed so far, if that is a legal move."""
        try:
            return typed_move(space, self.typed) if self.typed and not isinstance(space, Prose) else None
        except UserError:
            return None


def entry(label: str, typed: str, focused: bool, width: int) -> Text:
    """A line that is typed in. A long one shows its end."""
    room = max(4, width - len(label) - 4)
    shown = Text(typed, "bold")
    while shown.cell_len > room:
        shown = Text("…" + shown.plain[max(2, (shown.cell_len - room) // 2) :], "bold")
    return Text.assemble((f"{label}› ", f"bold {YOU}" if focused else "dim"), shown, ("█" if focused else "", YOU))


@dataclass(frozen=True)
class Input:
    """What a person is offered to answer with."""

    space: Space
    hints: list[str] = field(default_factory=list)
    """A few words beside each option."""
    preview: Callable[[Value], str] = lambda value: ""


def _previewed(turn: Turn, value: Value) -> str:
    try:
        return "" if value is None else preview(turn, value)
    except UserError:  # A user's formula may have no value there.
        return ""


def input_for(turn: Turn, declared: Declaration) -> Input:
    question, space = turn.question, turn.question.space
    decision = declared.decision(question.name)
    hints = decision.hints.get(question.seat) if decision else None
    hints = hints or [_previewed(turn, space.read_typed(typed)) for _, typed in space.keys().values()]
    return Input(space, hints, partial(_previewed, turn))


def _options(offered: Input, clickable: bool) -> list[Text]:
    keys, hints = offered.space.keys(), offered.hints
    widest = max(len(label) for label, _ in keys.values()) if any(hints) else 0
    options = []
    for (key, (label, _)), hint in zip(keys.items(), hints or repeat(""), strict=False):
        option = Text.assemble((f" {key} ", KEY), (f" {literal(label).ljust(widest)}", "bold"), f"   {hint}".rstrip())
        if clickable:
            option.stylize(Style(meta={"move": key}))
        options.append(option)
    return options if any(hints) or len(options) > 2 else [Text("   ").join(options)]


def move_lines(offered: Input, keypad: Keypad, width: int, clickable: bool = False, focused: bool = True) -> list[Text]:
    space = offered.space
    if space.keys():
        lines = _options(offered, clickable)
    else:
        arrows = " Or move the point: ← → by 5, ↑ ↓ by 1." if space.nudged("", 1) else ""
        advice = Text(f"Type {space.expectation()}.{arrows} Then Enter.", "dim")
        previewed = offered.preview(keypad.value(space))
        lines = [entry("", keypad.typed, focused, width), Text(previewed) if previewed else advice]
    if keypad.refusal:
        lines.append(Text(f"✗ {keypad.refusal}", f"bold {TROUBLE}"))
    return lines
