"""A seat filled from a keyboard."""

import asyncio

from labconsole.errors import UserError
from labconsole.games.spaces import Amount, Space, Value
from labconsole.games.turn import Turn

ME = "me"
PERSON = "person"


def typed_move(space: Space, typed: str) -> Value:
    value = space.read_typed(typed)
    if isinstance(space, Amount) and space.money and value not in (round(value, 2), space.high):
        raise UserError("Give whole cents.")
    return value


class Person:
    label = PERSON

    def __init__(self) -> None:
        self.turn: Turn | None = None
        """Set while the person is being asked."""
        self._move: asyncio.Future[Value] | None = None

    async def decide(self, turn: Turn) -> Value:
        move = self._move = asyncio.get_running_loop().create_future()
        self.turn = turn
        try:
            return await move
        finally:
            if self._move is move:
                self.turn = None

    def submit(self, typed: str) -> None:
        """An illegal move raises, and the turn is kept."""
        if self.turn is None or self._move is None or self._move.done():
            raise UserError("It is not your turn.")
        self._move.set_result(typed_move(self.turn.question.space, typed))
        self.turn = None
