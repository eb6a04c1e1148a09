"""The transcript. Finished entries are laid out once, so a chunk costs the same however long it has grown."""

from labconsole.tui.widgets.lines import Lines
from labconsole.views.transcript import Entry
from labconsole.views.transcript_lines import entry_lines


class Transcript(Lines):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.entries: list[Entry] = []
        self.following = True
        """Keeps to the end until the user scrolls away from it."""
        self.fits_its_text = False
        self.holds_its_place = False
        """For now it does not follow, so that the top can be read."""
        self._live: list[Entry] = []
        self._starts = [0]
        """The first line of each entry, and the line after the last."""
        self._unfolded = self.exact = False
        self._width = 0
        self._found = -1

    def set_entries(self, entries: list[Entry]) -> None:
        same = next((i for i, (old, new) in enumerate(zip(self.entries, entries, strict=False)) if old != new), None)
        same = min(len(entries), len(self.entries)) if same is None else same
        if same != len(entries) or same != len(self.entries):
            self.entries = entries
            self._lay_out(same)

    def set_live(self, entries: list[Entry]) -> None:
        if entries != self._live:
            self._live = entries
            self._lay_out(len(self.entries))

    def toggle_reasoning(self) -> None:
        self._unfolded = not self._unfolded
        self._lay_out(0)

    def toggle_exact(self) -> None:
        self.exact = not self.exact
        self._lay_out(0)

    def _lay_out(self, first: int) -> None:
        if self._width != self.text_width:
            self._width, first = self.text_width, 0
        del self.lines[self._starts[first] :], self._starts[first + 1 :]
        for entry in self.entries[first:]:
            self.lines += entry_lines(entry, self._width, self._unfolded, self.exact)
            self._starts.append(len(self.lines))
        for entry in self._live:  # Uncached: each is seen once.
            self.lines += entry_lines.__wrapped__(entry, self._width, self._unfolded, self.exact)
        if self.fits_its_text:
            self.styles.height = len(self.lines) + 2
        self.go_to(self.last_top if self.following and not self.holds_its_place else self.top)

    def scroll_by(self, lines: int) -> None:
        super().scroll_by(lines)
        self.following = self.top == self.last_top

    def on_resize(self) -> None:
        self._lay_out(len(self.entries))

    def find(self, phrase: str, onward: bool) -> tuple[int, int]:
        """Scrolls to the first or the next match. Returns (which, of how many)."""
        self.highlight, phrase = phrase, phrase.lower()
        plain = [line.plain.lower().lstrip("▏ ") for line in self.lines] + [""]
        # A phrase may run over the end of a line.
        rows = [
            row
            for row in range(len(self.lines))
            if phrase and 0 <= f"{plain[row]} {plain[row + 1]}".find(phrase) < len(plain[row])
        ]
        self._found = (self._found + 1) % len(rows) if onward and rows else 0
        if rows:
            self.following = False
            self.go_to(rows[self._found] - 2)
        self.refresh()
        return (self._found + 1, len(rows)) if rows else (0, 0)

    def as_text(self) -> str:
        return "\n\n".join("\n".join(filter(None, (e.speaker, e.text, e.remark))) for e in self.entries)
