"""The input for a person's move, which comes from the question's space."""

from rich.style import Style
from rich.text import Text

from labconsole.games.rules.matrix import Matrix, outcomes
from labconsole.games.spaces import Allocation, Amount, Options, Space
from labconsole.games.turn import Turn
from labconsole.players.reading.typed import expectation
from labconsole.text import literal, money

_STARTS_A_MOVE = set("0123456789.$-")


class Keypad:
    """Letters stay free for commands until an amount is begun. Then every key is part of it, and none is lost."""

    def __init__(self) -> None:
        self.typed = ""
        self.refusal = ""

    def takes(self, key: str, character: str | None) -> bool:
        within = self.typed and (key in ("escape", "ctrl+u") or (character and character.isprintable()))
        return bool(within) or key in ("enter", "backspace") or character in _STARTS_A_MOVE

    def press(self, key: str, character: str | None, space: Space) -> str | None:
        """The move, once it is complete."""
        self.refusal = ""
        if key in ("backspace", "escape", "ctrl+u"):
            self.typed = self.typed[:-1] if key == "backspace" else ""
        elif key == "enter":
            move, self.typed = self.typed, ""
            return move or None
        elif labels_of(space):
            return character
        elif character:
            self.typed = (self.typed + character)[:20]
        return None


def labels_of(space: Space) -> tuple[str, ...]:
    return space.labels if isinstance(space, Options | Amount) else ()


def _option(index: int, label: str, clickable: bool) -> Text:
    option = Text.assemble((f" {index} ", "bold reverse"), (f" {literal(label)}", "bold"))
    if clickable:
        option.stylize(Style(meta={"move": str(index)}))
    return option


def move_lines(turn: Turn, keypad: Keypad, clickable: bool = False) -> list[Text]:
    space, parameters = turn.question.space, turn.table.p
    options = [_option(index, label, clickable) for index, label in enumerate(labels_of(space), 1)]
    if isinstance(parameters, Matrix) and options:
        cases = outcomes(parameters, turn.question.seat)
        stakes = [
            ", ".join(f"{money(case['earned'])} v. {case['other']}" for case in cases[at : at + 2]) for at in (0, 2)
        ]
        lines = [Text.assemble(option, (f"  {stake}", "dim")) for option, stake in zip(options, stakes, strict=True)]
    elif options:
        lines = options if len(options) > 2 else [Text("  ").join(options)]
    else:
        entry = Text.assemble(
            ("› ", "bold green"), (keypad.typed, "bold"), ("█", "green"), (_preview(turn, keypad.typed), "dim")
        )
        lines = [entry, Text(f"Type {expectation(space)}. Then Enter.", "dim")]
    return lines + [Text(f"✗ {keypad.refusal}", "bold red")] * bool(keypad.refusal)


def _preview(turn: Turn, typed: str) -> str:
    space, returns = turn.question.space, turn.question.given
    try:
        points = float(typed)
    except ValueError:
        return ""
    if not isinstance(space, Allocation) or not 0 <= points <= space.total:
        return ""
    dollars = (round(points * returns[0], 2), round((space.total - points) * returns[1], 2))
    return "  " + ", ".join(f"{key} {money(amount)}" for key, amount in zip(space.keys, dollars, strict=True))
