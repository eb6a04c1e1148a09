"""What a user's game must not inherit from a bundled one that has grown since it was written."""

from msgspec import structs

from labconsole.design.plugins import rules_named
from labconsole.design.schema import Game


def is_another_game(game: Game, parent: Game) -> bool:
    """With a formula or a table of its own, its parent's humans and theory no longer hold."""
    changed = (value for key, value in game.parameters.items() if value != parent.parameters.get(key, value))
    return game.rules not in ("", parent.rules) or any(isinstance(value, str | list | dict) for value in changed)


def as_extended(parent: Game, wording: dict[str, str], settings: list[str]) -> Game:
    """The parent that a preset with this wording, which sets these parameters and conditions, was written against.

    Instructions that use nothing that the game has gained may state other numbers than its parameters. They would
    contradict its example, and be scored and compared as if they did not.
    """
    if not parent.former_rules:
        return parent
    from labconsole.design import templates  # Late: the console's first frame needs no Jinja.

    former = rules_named(parent.former_rules).parameters.__struct_fields__
    gained = {*parent.parameters, *rules_named(parent.rules).parameters.__struct_fields__} - set(former)
    if gained & {*settings, *templates.variables(wording.values())}:
        return structs.replace(parent, former_rules="")
    if "rules" not in wording:
        return parent
    return Game(
        rules=parent.former_rules,
        title=parent.title,
        summary=parent.summary,
        order=parent.order,
        attempts=parent.attempts,
        parameters={key: value for key, value in parent.parameters.items() if key in former},
        conditions=parent.conditions,
        wording=parent.wording | {"example": ""},
    )
