"""What a game must not inherit from its parent, because it is no longer true of it."""

from msgspec import structs

from labconsole.design.plugins import rules_named
from labconsole.design.schema import Game, Twin


def is_another_game(game: Game, parent: Game) -> bool:
    """With a formula or a table of its own, its parent's humans and theory no longer hold."""
    changed = (value for key, value in game.parameters.items() if value != parent.parameters.get(key, value))
    return game.rules not in ("", parent.rules) or any(isinstance(value, str | list | dict) for value in changed)


def _reworded(game: Game, parent: Game) -> set[str]:
    return {key for key, text in game.wording.items() if text != parent.wording.get(key)}


def rewordings(game: Game, parent: Game) -> dict[str, dict[str, str]]:
    """The parent's are of the parent's templates, and not of those that replace them."""
    replaced, found = _reworded(game, parent), {}
    for name, wording in parent.rewording.items():
        found[name] = {key: text for key, text in wording.items() if key not in replaced}
    for name, wording in game.rewording.items():
        found[name.lower()] = found.get(name.lower(), {}) | wording
    return {name: wording for name, wording in found.items() if wording}


def twin(game: Game, parent: Game) -> Twin | None:
    """The parent's is measured from the parent's payoffs."""
    if game.twin or parent.twin is None:
        return game.twin
    changed = {key for key, value in game.parameters.items() if value != parent.parameters.get(key)} - {"rounds"}
    reworded = _reworded(game, parent) & set(parent.twin.wording)
    return None if changed or reworded or is_another_game(game, parent) else parent.twin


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
