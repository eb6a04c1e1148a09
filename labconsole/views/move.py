"""The input for a person's move, which comes from the question's space."""

from rich.style import Style
from rich.text import Text

from labconsole.games.declaration import Declaration
from labconsole.games.spaces import Prose, Space
from labconsole.games.talk import LONGEST_MESSAGE
from labconsole.games.turn import Turn
from labconsole.text import literal

_STARTS_A_MOVE = set("0123456789.$-")
_LONGEST_AMOUNT = 20


class Keypad:
    """Letters stay free for commands until an amount is begun. Then every key is part of it, and none is lost."""

    def __init__(self) -> None:
        self.typed = ""
        self.refusal = ""

    def takes(self, key: str, character: str | None, space: Space) -> bool:
        printable = bool(character and character.isprintable())
        if self.typed and key in ("escape", "ctrl+u"):
            return True
        if printable and (self.typed or isinstance(space, Prose)):
            return True
        return key in ("enter", "backspace") or character in _STARTS_A_MOVE

    def press(self, key: str, character: str | None, space: Space) -> str | None:
        """The move as it would be typed, once it is complete."""
        self.refusal = ""
        if key in ("backspace", "escape", "ctrl+u"):
            self.typed = self.typed[:-1] if key == "backspace" else ""
        elif key == "enter":
            move, self.typed = self.typed, ""
            return move if move or (isinstance(space, Prose) and space.limit) else None
        elif keys := space.keys():
            if character in keys:
                return keys[character][1]
            self.refusal = f"'{character}' is not a move here. Press {' or '.join(keys)}."
        elif character:
            self.typed = (self.typed + character)[: LONGEST_MESSAGE if isinstance(space, Prose) else _LONGEST_AMOUNT]
        return None


def _option(key: str, label: str, clickable: bool) -> Text:
    option = Text.assemble((f" {key} ", "bold reverse"), (f" {literal(label)}", "bold"))
    if clickable:
        option.stylize(Style(meta={"move": key}))
    return option


def move_lines(turn: Turn, declared: Declaration, keypad: Keypad, clickable: bool = False) -> list[Text]:
    question, space = turn.question, turn.question.space
    options = [_option(key, label, clickable) for key, (label, _) in space.keys().items()]
    decision = declared.decision(question.name)
    hints = decision.hints.get(question.seat) if decision else None
    if options and hints:
        lines = [Text.assemble(option, (f"  {hint}", "dim")) for option, hint in zip(options, hints, strict=False)]
    elif options:
        lines = options if len(options) > 2 else [Text("  ").join(options)]
    else:
        entry = Text.assemble(("› ", "bold green"), (keypad.typed, "bold"), ("█", "green"))
        if preview := space.preview(keypad.typed, question.given):
            entry.append(f"  {preview}", "dim")
        lines = [entry, Text(f"Type {space.expectation()}. Then Enter.", "dim")]
    if keypad.refusal:
        lines.append(Text(f"✗ {keypad.refusal}", "bold red"))
    return lines
