"""What a student is shown and asked, whichever door they came by.

In a blind match nothing here depends on who the partner is.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from labconsole.classroom import own_result
from labconsole.classroom.activity import Activity
from labconsole.classroom.match import ClassMatch
from labconsole.classroom.reveal import Reveal
from labconsole.classroom.room import Broadcast, Room
from labconsole.classroom.student import Student
from labconsole.design.lessons import is_timed
from labconsole.errors import UserError
from labconsole.games.spaces import Options
from labconsole.report.reveals import own_slide
from labconsole.runs.record import Record
from labconsole.text import cents, count
from labconsole.views.move import Input, input_for
from labconsole.views.scene import Scene
from labconsole.views.slides.slide import Slide

_SHARE_USED = "You have used your share of the model."
_NOT_AWAITED = "The others will not wait long for you until you press a key or touch the screen."
_VOTING = "Vote on the teacher's move. It does not change your own earnings."
_GUESSES = Options(("A classmate", "The model"))


@dataclass(frozen=True)
class Ask:
    id: str
    """An answer names it, so that one meant for an earlier question is never taken for this."""
    question: str
    offered: Input
    submit: Callable[[str], None]
    """An illegal answer raises."""


@dataclass
class Display:
    title: str = ""
    notice: str = ""
    """Who they are playing, and what stand-ins have done."""
    result: str = ""
    text: str = ""
    rules: str = ""
    ask: Ask | None = None
    status: str = ""
    clock: str = ""
    may_play_again: bool = False
    score: Scene | None = None
    """Of the rounds that they have played."""
    own: Slide | None = None
    reveal: Reveal | None = None
    watched: Broadcast | None = None


def _watched(room: Room, student: Student) -> Broadcast | None:
    """The teacher's run waits for a student whose timer is running."""
    timed = student.match and is_timed(student.match.mode) and not student.match.over
    return None if timed else room.watched


def _reveal(room: Room, student: Student) -> Reveal | None:
    """While an activity is open, the teacher can look at earlier results without disturbing it."""
    activity, finished = room.activity, student.match is not None and student.match.over
    return room.showing if activity is None or activity.revealed or (room.settings.headless and finished) else None


def state_of(room: Room, student: Student) -> object:
    """Cheap, and changes whenever the student's display might."""
    match, activity = student.match, room.activity
    watched, reveal = _watched(room, student), _reveal(room, student)
    return (
        activity and (activity, activity.closed),
        match and (match, len(match.moves), match.step, match.over, _clock(match, student)),
        (student.turn is None, student.guess, student.idle, student.enrolment.pin, len(student.enrolment.drawn)),
        watched and (watched.state, room.poll, room.poll and room.poll.votes.get(student)),
        reveal and (reveal, reveal.version, reveal.page, id(room.standings)),
    )


def ask_of(room: Room, student: Student) -> Ask | None:
    activity, match = room.activity, student.match
    if _watched(room, student):
        poll = room.poll
        return Ask(f"vote {poll.number}", poll.question, poll.offered, partial(poll.vote, student)) if poll else None
    if activity is None or match is None:
        return None
    if turn := student.turn:
        question = match.briefings[student.seat].asking(turn.question, typed=True)
        offered, name = input_for(turn, match.cell.declared), f"{activity.number} {student.plays} {match.step}"
        return Ask(name, question, offered, partial(activity.move, student))
    if activity.may_guess(student):
        submit = partial(_guess, activity, student)
        return Ask(f"{activity.number} guess", "Who was your partner?", Input(_GUESSES), submit)
    return None


def _guess(activity: Activity, student: Student, typed: str) -> None:
    activity.guess(student, _GUESSES.read_typed(typed).split()[-1])


def answer(room: Room, student: Student, asked: str, typed: str) -> None:
    ask = ask_of(room, student)
    if ask is None or ask.id != asked:
        raise UserError("That question has closed, so your answer was not used.")
    ask.submit(typed)


def display_of(room: Room, student: Student) -> Display:
    activity, match = room.activity, student.match
    if watched := _watched(room, student):
        return _watching(room, student, watched)
    if reveal := _reveal(room, student):
        return _results(room, student, reveal)
    if activity is None or match is None:
        keep = "Note your PIN. It gets your seat back, on this device or another."
        return Display(text=f"Welcome, {student.nickname}. You are in.\n\n{_why_waiting(activity)}\n\n{keep}")
    shown = Display(room.run.plan.games[match.cell.game].title, ask=ask_of(room, student))
    if match.over:
        place = match.place_of(student.seat)
        shown.result, shown.own = own_result.own_play(room.run, place), own_slide(match.cell, place.record)
        shown.notice, shown.score = own_result.about_stand_ins(match, student.seat), _score(match, student.seat)
        guessed = f"You guessed: {student.guess}. " if student.guess else ""
        shown.status = "" if shown.ask else f"{guessed}Waiting for the teacher to reveal the results."
    else:
        _in_play(shown, activity, student, match)
    return shown


def _watching(room: Room, student: Student, watched: Broadcast) -> Display:
    shown = Display(f"Watching: {watched.title}", ask=ask_of(room, student), watched=watched)
    if poll := room.poll:
        voted = student in poll.votes and poll.space.show(poll.votes[student])
        shown.status = f"You voted for {voted}. You can change that." if voted else _VOTING
    return shown


def _results(room: Room, student: Student, reveal: Reveal) -> Display:
    activity, match = room.activity, student.match
    shown = Display("Results", reveal=reveal)
    is_current = match is not None and activity is not None and activity.number == reveal.number
    place = match.place_of(student.seat) if match and is_current else reveal.places.get(student.nickname)
    if title := reveal.titles.get(reveal.number):
        shown.title = f"Results: {title}"
    if place:
        blind = reveal.activities[0].assignment.mode == "blind"
        said = [own_result.own_partner(place, room.shared.model)] if blind else []
        said += [own_result.own_play(room.run, place), own_result.own_treatment(place, reveal)]
        shown.result, shown.own = " ".join(said).strip(), own_slide(place.cell, place.record)
    news = ["You were drawn to be paid for this activity."] if reveal.number in student.enrolment.drawn else []
    for rank, nickname, total in room.standings or ():
        if nickname == student.nickname:
            news.append(f"You are number {rank} of {len(room.standings or ())} so far, with {cents(total)}.")
    if room.settings.headless and match:
        news.append(own_result.about_stand_ins(match, student.seat))
        shown.may_play_again = room.may_play(student)
        shown.status = "" if shown.may_play_again else _SHARE_USED
    shown.notice = " ".join(news).strip()
    return shown


def _partner(activity: Activity, match: ClassMatch) -> str:
    if activity.mode == "blind":
        return "Your partner is either a classmate or the model. Afterwards you guess which."
    if activity.mode == "model":
        simulated = activity.shared.model.kind != "model"
        return f"You are playing {'a simulated player, not a language model' if simulated else 'the model'}."
    if len(match.students) > 1:
        classmates = count(len(match.students) - 1, "classmate")
        return "You are playing a classmate." if len(match.players) == 2 else f"You are playing with {classmates}."
    return ""


def _in_play(shown: Display, activity: Activity, student: Student, match: ClassMatch) -> None:
    seat, prompt = student.seat, match.last_prompts.get(student.seat)
    notices = [_partner(activity, match), own_result.about_stand_ins(match, seat)]
    shown.notice = " ".join(filter(None, [*notices, _NOT_AWAITED if student.idle and activity.timed else ""]))
    shown.rules, shown.score = match.briefings[seat].rules(), _score(match, seat)
    if prompt is None:  # A second mover can read the rules before their timer starts.
        shown.text = shown.rules
    if shown.ask and prompt:
        shown.text, shown.clock = prompt.text.removesuffix(shown.ask.question).strip(), _clock(match, student)
        return
    made = match.ledger.answers.get((seat, match.step))
    own = made and made.source == "person" and made.purpose == "decision"
    chose = f"You chose {made.space.show(made.value)}. " if made and own else ""
    is_a_model = activity.mode == "model" and activity.shared.model.kind == "model"
    shown.status = f"{chose}Waiting for {'the model' if is_a_model else 'the other players'}…"


def _why_waiting(activity: Activity | None) -> str:
    if activity and not activity.timed and not activity.closed:
        return _SHARE_USED
    if activity and activity.playing:
        return "The others are in the middle of a match. You are in the next activity."
    return "The teacher will start the next activity soon."


def _clock(match: ClassMatch, student: Student) -> str:
    """In steps of ten seconds until the last ten, so that a waiting screen stays quiet."""
    if match.deadline is None or student.turn is None or student.idle:
        return ""
    left = max(0, math.ceil(match.deadline - time.monotonic()))
    return f"{left if left <= 10 else f'Under {math.ceil(left / 10) * 10}'} s left, then a stand-in moves for you."


def _score(match: ClassMatch, seat: str) -> Scene | None:
    # The match's own moves gain a partner's only once the step has closed for everyone. Its record has them sooner.
    record = Record(match.subject, moves=match.moves, paid=match.paid)
    if match.over:
        record = match.place_of(seat).record
    if not record.moves or not (match.cell.horizon.repeats or (record.paid and len(match.players) > 1)):
        return None
    return Scene(match.described, record, you=seat, called="you")
