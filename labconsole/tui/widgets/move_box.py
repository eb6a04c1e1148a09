"""Where a person makes a move."""

from rich.text import Text
from textual import events
from textual.widgets import Static

from labconsole.engine.interventions import editable_strategies
from labconsole.engine.match import Match
from labconsole.errors import UserError
from labconsole.games.declaration import is_numbered
from labconsole.players.person import Person
from labconsole.runs.events import Prompt
from labconsole.text import literal
from labconsole.views.move import Keypad, move_lines


class MoveBox(Static):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(id="move")
        self.keypad = Keypad()
        self._person: Person | None = None
        self._question: object = None
        self._shown: tuple[str, list[Text]] = ("", [])

    def present(self, match: Match | None) -> None:
        self._person = next((p for p in match.players.values() if isinstance(p, Person)), None) if match else None
        turn = self._person.turn if self._person else None
        if turn and turn.question is not self._question:
            self._question, self.keypad = turn.question, Keypad()
        if match and turn:
            prompts = (e.text for e in reversed(match.events) if isinstance(e, Prompt) and e.seat == turn.question.seat)
            asked = [part for part in next(prompts, "").split("\n\n") if "[[" not in part and '{"' not in part][-1:]
            role = f" as {turn.question.seat}" if len(match.players) > 1 and not is_numbered(turn.question.seat) else ""
            self._show(
                f"Your {'message' if turn.question.purpose == 'message' else 'move'}{role}",
                [*(Text(literal(part)) for part in asked), *move_lines(turn, match.cell.declared, self.keypad, True)],
            )
        elif match and match.held:
            then = "begins play; w edits a strategy first." if editable_strategies(match) else "plays the next move."
            self._show("Waiting for you", [Text.assemble((" Enter ", "bold reverse"), f" {then}")])
        elif match and self._person:
            self._show(
                "Their move",
                [
                    Text(
                        (
                            f"Waiting for "
                            f"{', '.join(literal(match.players[s].label) for s in match.live) or 'the others'}…"
                        ),
                        "dim",
                    )
                ],
            )
        else:
            self._show("", [])

    def _show(self, title: str, lines: list[Text]) -> None:
        if (title, lines) != self._shown:
            self._shown = (title, lines)
            self.display, self.border_title = bool(lines), title
            self.set_class(title.startswith("Their"), "-idle")
            self.update(Text("\n").join(lines))

    def press(self, key: str, character: str | None) -> bool:
        """Whether the key was part of a move."""
        if self._person is None or self._person.turn is None:
            return False
        space = self._person.turn.question.space
        if not self.keypad.takes(key, character, space):
            return False
        move = self.keypad.press(key, character, space)
        try:
            if move is not None:
                self._person.submit(move)
        except UserError as error:
            self.keypad.refusal = str(error)
        return True

    def on_click(self, event: events.Click) -> None:
        if move := event.style.meta.get("move"):
            self.press(move, move)
