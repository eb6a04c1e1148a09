"""What the side panels are drawn from."""

from dataclasses import dataclass, field

from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.runs.record import Record
from labconsole.stats.sample import Sample
from labconsole.text import one_line


@dataclass
class Scene:
    result: CellResult
    record: Record | None
    """The subject being followed."""
    overlay: str = ""
    """A published model to draw as well."""
    peers: list[CellResult] = field(default_factory=list)
    """Cells to set beside this one: a fork's other arm, or the model beside a person."""
    original: Record | None = None
    you: str = ""
    """The seat that the viewer holds."""
    you_are: str = "you"
    called: str = ""
    """A name for the subjects, in place of the usual one."""
    masked: bool = False
    """Nothing may tell the viewer who their opponent is."""
    pending: dict[str, str] = field(default_factory=dict)
    """By seat, what stands for a move of this round that is not yet on the table."""
    sample: Sample | None = None
    """In place of the cell's own."""
    beside: tuple[str, Sample] | None = None
    """A named sample to draw as well."""

    @property
    def subject_name(self) -> str:
        return self.called or short_name(self.result)

    def name_of(self, seat: str) -> str:
        """One word for whoever holds a seat, which also gives its colour."""
        if seat == self.you:
            return self.you_are
        if self.masked:
            return "opponent"
        player = self.result.cell.players.get(seat)
        kinds = {"model": "model", "simulated": "simulated"}
        return kinds.get(player.kind, "partner") if player else seat

    @property
    def playing(self) -> bool:
        return bool(self.you) and (self.record is None or self.record.status == "running")

    @property
    def keeps_secrets(self) -> bool:
        """The viewer is playing a game in which nobody learns who did what."""
        return self.playing and any(decision.secret for decision in self.result.cell.declared.decisions)

    @property
    def hides_others(self) -> bool:
        """What others chose would anchor the person who is choosing, or give the answer or a secret move away."""
        cell = self.result.cell
        telling = cell.kind == "person" or (cell.declared.has("treatments") and bool(cell.humans))
        return self.keeps_secrets or (self.playing and telling)

    def second_series(self, measure: Measure) -> tuple[str, Sample] | None:
        if self.beside and self.beside[1].n:
            return self.beside
        if published := self.result.overlays(measure.humans).get(self.overlay):
            return self.overlay, published
        others = [(peer, peer.sample_of(own)) for peer in self.peers if (own := peer.outcomes.named(measure.name))]
        found = [(short_name(peer), sample) for peer, sample in others if peer.cell.kind != self.result.cell.kind]
        return next((series for series in found if series[1].n), None)

    def nothing_yet(self) -> str:
        left_out = not self.result.includes_intervened and any(record.intervened for record in self.result.records)
        return "Subjects that you intervened in are left out; i includes them." if left_out else "No choices yet."

    def humans_note(self) -> str:
        reference, humans = self.result.reference, self.result.who_the_humans_are
        who = f"People: {humans}" if humans else ""
        return " ".join(filter(None, (who, *reference.caveats, reference.missing))).replace("`", "")


def short_name(result: CellResult) -> str:
    usual = {"person": "class" if result.plan.origin == "class" else "you", "simulated": "simulated", "model": "model"}
    return usual.get(result.cell.kind) or one_line(result.cell.model, 12)
