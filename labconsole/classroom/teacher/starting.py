"""The dialogs that start an activity."""

from msgspec import structs

from labconsole.classroom.dealing import the_models_part
from labconsole.classroom.room import Room
from labconsole.design.choice import Choice
from labconsole.design.conditions import CONDITIONS
from labconsole.design.lessons import MODES, Assignment
from labconsole.design.overrides import as_list, parse_settings
from labconsole.design.parameters import settable
from labconsole.design.plan import spelled
from labconsole.text import count
from labconsole.tui.page import Page
from labconsole.tui.spending import launch, may_cost, size_and_cost

_DIVIDING = "Two values, as in 0.3, 0.8, divide the class at random between them. Empty gives the usual value."


async def may_cut_short(page: Page, room: Room, question: str) -> bool:
    activity = room.activity
    unfinished = activity.unfinished if activity and not activity.closed else 0
    consequence = f"it ends now for {count(unfinished, 'student')} not yet done"
    return not unfinished or await page.confirm(question, consequence, usual="no")


def _settings(room: Room, assignment: Assignment) -> list[Choice]:
    """The game's parameters, and the conditions that change it for the students."""
    cell = room.planner.example(assignment).cells[0]
    shaping = (key for key, each in CONDITIONS.items() if key in cell.conditions and (each.shapes or key == "chat"))
    keys = dict.fromkeys([*settable(room.planner.catalog.game(assignment.game)), *shaping, *assignment.set])
    values = {key: as_list(assignment.set.get(key, cell.settings.get(key))) for key in keys}
    spelt = {key: ", ".join(spelled(key, value).removesuffix(".0") for value in own) for key, own in values.items()}
    if "players" not in assignment.set and room.planner.modes(assignment) == ["together"]:
        spelt["players"] = "the whole class"
    return [Choice(f"set {key}", f"now {value}") for key, value in spelt.items() if value]


async def _changed(page: Page, room: Room, assignment: Assignment, key: str) -> Assignment:
    def with_value(typed: str) -> Assignment:
        others = {name: value for name, value in assignment.set.items() if name != key}
        changed = structs.replace(assignment, set=others | (parse_settings([f"{key}={typed}"]) if typed else {}))
        room.planner.modes(changed)
        return changed

    about = f"{CONDITIONS[key].summary}. {_DIVIDING}" if key in CONDITIONS else _DIVIDING
    typed = await page.ask(f"{assignment.game}: {key}", about, accept=with_value)
    return assignment if typed is None else with_value(typed)


async def choose_activity(page: Page, room: Room) -> Assignment | None:
    games = [Choice(name, game.summary) for name, game in room.planner.catalog.games.items()]
    game = await page.pick("Game", games, room.activity.game if room.activity else room.settings.game)
    if game is None:
        return None
    assignment = room.planner.usual(game)
    while True:
        modes = room.planner.modes(assignment)
        choices = [*(Choice(mode, MODES[mode]) for mode in modes), *_settings(room, assignment)]
        chosen = await page.pick(f"How to play {game}", choices)
        if chosen is None:
            return None
        if mode := next((mode for mode in modes if mode == chosen), None):
            return structs.replace(assignment, mode=mode)
        assignment = await _changed(page, room, assignment, chosen.removeprefix("set "))


async def _agreed_to_spend(page: Page, room: Room, assignment: Assignment) -> Assignment | None:
    plan = the_models_part(room.deal(assignment))
    if plan is None or not any(map(may_cost, plan.endpoints.values())):
        return assignment
    choices, who = [Choice("yes", "start"), Choice("no")], f"For {count(len(room.present), 'student')}, it takes"
    if not any(cell.has_person for cell in plan.cells):
        choices.insert(1, Choice("without", "start, with no plays by the model to compare"))
        who = "The model's own plays take"
    chosen = await page.pick("This costs money", choices, about=f"{who} {await size_and_cost(plan)}.")
    return {"yes": assignment, "without": structs.replace(assignment, model_beside=False)}.get(chosen or "")


async def start_activity(page: Page, room: Room, assignment: Assignment) -> bool:
    """Whether it was started."""
    if assignment.mode == "vote":
        started = await launch(page, room.planner.for_the_teacher(assignment))
        if started:
            await room.hold_vote(assignment, max(page.console.sessions))
        return started
    agreed = await _agreed_to_spend(page, room, assignment)
    if agreed:
        await room.start(agreed)
    return agreed is not None
