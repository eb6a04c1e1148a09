"""Where a person makes a move, with the chat line under it."""

from rich.text import Text
from textual import events
from textual.widgets import Static

from labconsole.games.declaration import Declaration, is_numbered
from labconsole.text import literal
from labconsole.tui.desk import Desk
from labconsole.views.ink import TROUBLE
from labconsole.views.move import entry, input_for, move_lines


class MoveBox(Static):
    ALLOW_SELECT = False

    def __init__(self, desk: Desk) -> None:
        super().__init__(id="move")
        self._desk = desk
        self._shown: tuple[str, str, list[Text]] = ("", "", [])

    def present(self, declared: Declaration, idle: tuple[str, str], chat: tuple[str, str], news: str = "") -> None:
        """`idle` is a title and a line for when nothing is asked; `chat` the chat line's label and its hint."""
        desk, width = self._desk, max(20, self.screen.size.width - 4)
        title, lines = idle[0], [Text(literal(idle[1]))] if idle[1] else []
        if asked := desk.asked:
            question = asked.turn.question
            role = "" if len(asked.turn.table.seats) == 1 or is_numbered(question.seat) else f" as {question.seat}"
            title = f"Your {'message' if question.purpose == 'message' else 'move'}{role}"
            lines = [Text(literal(asked.question))] if asked.question else []
            lines += move_lines(input_for(asked.turn, declared), desk.move, width, True, desk.focus == "move")
            lines += desk.advice
        elif desk.has_box:
            lines += [entry("", desk.move.typed, desk.focus == "move", width), Text(desk.move.refusal, TROUBLE)]
        if desk.say:
            line = entry(f"{chat[0]} ", desk.chat.typed, desk.focus == "chat", width)
            hint = "Enter plays that move." if desk.move_in_chat else chat[1]
            lines.append(line.append(f" {hint}", "dim") if desk.move_in_chat or not desk.chat.typed else line)
            lines += [Text(f"✗ {desk.chat.refusal}", f"bold {TROUBLE}")] if desk.chat.refusal else []
        if (title, news, lines) != self._shown:
            self._shown = (title, news, lines)
            self.display, self.border_title, self.border_subtitle = bool(lines), Text(title), Text(literal(news))
            self.set_class(asked is None, "-idle")
            self.update(Text("\n").join(lines))

    def on_click(self, event: events.Click) -> None:
        desk = self._desk
        if move := event.style.meta.get("move"):
            desk.focus = "move"
            desk.press(move, move)
        elif desk.say and event.y >= self.outer_size.height - 2:
            desk.open_chat()
        else:
            desk.focus = "move"
