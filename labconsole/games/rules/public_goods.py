"""Everyone contributes to a pot at once, and everyone gets a share of it."""

from typing import Annotated

from msgspec import Meta

from labconsole.games.script import Money, Parameters, Question, Rounds, Rules, Script, Settle, Table, Tell


class PublicGoods(Parameters):
    endowment: Money
    players: Annotated[int, Meta(ge=2, le=20)]
    return_rate: Annotated[float, Meta(gt=0, le=10)]
    rounds: Rounds


def script(table: Table) -> Script:
    p = table.p
    for number in range(1, p.rounds + 1):
        gifts = yield [
            Question(seat, number, "contribute", table.dollars(seat, p.endowment, "project")) for seat in table.seats
        ]
        pot = sum(gifts)
        given = dict(zip(table.seats, gifts, strict=True))
        earned = {seat: p.endowment - gift + p.return_rate * pot for seat, gift in given.items()}
        yield Settle(number, earned)
        for seat, gift in given.items():
            yield Tell(seat, {"round": number, "contributed": gift, "pot": pot, "earned": earned[seat]})
    return None


def seats(p: PublicGoods) -> tuple[str, ...]:
    return tuple(f"player-{index}" for index in range(1, p.players + 1))


RULES = Rules(script, PublicGoods, seats, ("endowment",), frozenset({"amount"}))
