"""What a student is told of their own play, in plain words."""

from statistics import fmean

from labconsole.classroom.match import ClassMatch
from labconsole.classroom.reveal import Reveal
from labconsole.design.plan import Player
from labconsole.games.declaration import Decision
from labconsole.games.spaces import Amount, Options, Space, Value
from labconsole.players.person import Person
from labconsole.results.activities import treatment_of
from labconsole.results.attendance import Place
from labconsole.runs.events import FORCED, STAND_IN, Answer
from labconsole.runs.run import Run
from labconsole.text import capitalised, cents, count


def _sentences(*said: str) -> str:
    return " ".join(filter(None, said))


def about_stand_ins(match: ClassMatch, seat: str) -> str:
    """While playing. In a blind match that is nothing about the partner."""
    empty = [s for s, player in match.players.items() if isinstance(player, Person) and s not in match.students]
    others = {other for other, made in match.stood_in.items() if made} - {seat, *empty}
    said = []
    if own := match.stood_in.get(seat):
        last = own[-1]
        where = f"In round {last.match_round or last.round}" if match.cell.horizon.repeats else "This time"
        said.append(f"{where} a stand-in chose {last.space.show(last.value)} for you, as you had not moved.")
    if empty:
        said.append(f"No classmate was left for {count(len(empty), 'seat')}, so a stand-in plays there.")
    if others and match.mode != "blind":
        said.append(f"A stand-in made some of {'the others’' if len(match.players) > 2 else 'your partner’s'} moves.")
    return _sentences(*said)


def _forced_rounds(run: Run, place: Place, decision: Decision) -> set[int]:
    """Only an answer to another's move can be left with one legal value."""
    events = run.events(place.cell.number, place.record.subject) if decision.after else []
    answers = (event for event in events if isinstance(event, Answer) and event.seat == place.seat)
    return {answer.round for answer in answers if answer.player == FORCED and answer.name == decision.name}


def _choices(run: Run, place: Place) -> str:
    """Of the seat's main decision."""
    decision = next((each for each in place.cell.declared.of(place.seat) if place.subject.moves(each.name)), None)
    if decision is None or place.cell.declared.has("survey"):
        return ""
    forced, space = _forced_rounds(run, place, decision), decision.space
    values = [move.value for move in place.subject.moves(decision.name) if move.round not in forced]
    said = [_summary(space, values, decision.label) if values else ""]
    return _sentences(*said, f"In {count(len(forced), 'round')} you had nothing to decide." if forced else "")


def _summary(space: Space, values: list[Value], label: str) -> str:
    if len(values) == 1 and isinstance(space, Options):
        return f"You chose {space.show(values[0])}."
    if len(values) == 1 and isinstance(space, Amount):
        return f"You chose {space.show(values[0])} ({label})."
    if isinstance(space, Options):
        return f"You chose {space.labels[0]} {values.count(space.values[0])} of {count(len(values), 'time')}."
    if isinstance(space, Amount):
        return f"Over {len(values)} rounds you chose {space.show(round(fmean(values), 2))} on average ({label})."
    return ""


def _scores(place: Place) -> str:
    scores = {} if place.stand_in_moves else place.record.scores.get(place.seat, {})
    own = [outcome for outcome in place.cell.declared.outcomes if outcome.headline and outcome.name in scores]
    if len(own) == 1 and own[0].meaning:
        return f"Your {own[0].plain or own[0].label} is {scores[own[0].name]:.3f}. {own[0].meaning}"
    return _sentences(*(f"{capitalised(each.label)}: {scores[each.name]:.3g}." for each in own))


def _earnings(place: Place) -> str:
    paid = [each for each in place.record.paid if place.seat in each.payoffs]
    if not paid:
        return ""
    announced = f"{capitalised(paid[0].note)}. " if len(paid) == 1 and paid[0].note else ""
    if place.cell.declared.notes:
        announced = ""
    missed = len({move.round for move in place.stand_in_moves})
    left_out = f", not counting {count(missed, 'round')} that a stand-in played for you" if missed else ""
    return f"{announced}You earned {cents(place.earned)}{left_out}."


def own_play(run: Run, place: Place) -> str:
    if not place.took_part and place.stand_in_moves:
        return "A stand-in played for you, so you have no result this time."
    if place.record.status != "complete" and not place.record.paid:
        return "The activity ended before you had finished."
    return _sentences(_choices(run, place), _scores(place), _earnings(place)) or "You have finished."


def own_partner(place: Place, model: Player) -> str:
    """Of a blind match, once it is revealed."""
    (other,) = (seat for seat in place.cell.players if seat != place.seat)
    machine = "the model" if model.kind == "model" else "a simulated player, not a language model"
    said = f"Your partner was {'a classmate' if place.cell.players[other].kind == 'person' else machine}."
    if place.guess is None:
        return f"{said} You made no guess."
    guess, truth = place.guess
    if truth == STAND_IN:
        return f"{said} A stand-in made some of their moves, so your guess does not count."
    return f"{said} You guessed {'right' if guess == truth else 'wrong'}."


def own_treatment(place: Place, reveal: Reveal) -> str:
    divided = sum(each.number == reveal.number for each in reveal.treatments) > 1
    return f"You were in the part of the class with {treatment_of(place.cell)}." if divided else ""
