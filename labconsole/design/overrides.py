"""Lays one design over another. `extends`, the flags and the setup screen all work this way."""

from msgspec import structs

from labconsole.design.schema import Block, Design, Settings
from labconsole.errors import UserError
from labconsole.games.bundled import path_parameters

_SCALARS = (
    *("title", "description", "n", "seed", "concurrency", "attempts", "judge", "tournament"),
    *("max_cost", "max_total_tokens", "personas", "robustness", "twin"),
)


def as_list(value: object) -> list:
    return value if isinstance(value, list) else [value]


def overlay(base: Design, top: Design) -> Design:
    given = {name: getattr(top, name) for name in _SCALARS if getattr(top, name) not in (None, "")}
    if top.personas and not top.n:  # The file says how many.
        given["n"] = None

    def beneath(settings: Settings) -> Settings:
        return {key: value for key, value in settings.items() if key not in top.conditions}

    def overridden(block: Block) -> Block:
        games = block.games or base.games
        return Block(
            games=[game for game in games if game in top.games] if top.games else block.games,
            models=[] if top.models else block.models,
            n=None if top.n or top.personas else block.n,
            conditions=beneath(block.conditions),
            vary=beneath(block.vary),
            optional=block.optional and not top.games,
        )

    blocks = [block for block in map(overridden, base.block) if block.games or not top.games]
    added = [game for game in top.games if not any(game in block.games for block in blocks)]
    return structs.replace(
        base,
        **given,
        extends="",
        games=top.games or base.games,
        models=top.models or base.models,
        conditions=base.conditions | top.conditions,
        vary=beneath(base.vary) | top.vary,
        wording=base.wording | top.wording,
        factor=base.factor | top.factor,
        without=base.without + top.without,
        departures=top.departures or base.departures,
        block=top.block or ([*blocks, Block(games=added)] if blocks and added else blocks),
    )


def parse_settings(assignments: list[str]) -> Settings:
    """`KEY=a,b` from the command line. A key given twice gathers its values."""
    settings: Settings = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or not key or not value:
            raise UserError(f"'{assignment}' is not KEY=VALUE. Write it like --set persona=teacher.")
        key = key.lower().replace("-", "_")
        whole = key in path_parameters() or (key == "partner" and "sequence:" in value)
        settings[key] = settings.get(key, []) + ([value] if whole else [part.strip() for part in value.split(",")])
    return {key: values if len(values) > 1 else values[0] for key, values in settings.items()}
