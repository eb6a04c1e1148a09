"""The six strategies of Dal Bó and Fréchette (2011), as machines. True is to cooperate.

A machine starts in state 0, and cooperates only there. It moves on by both players' moves.
"""

from collections.abc import Callable, Iterable

Machine = Callable[[int, bool, bool], int]
"""The next state, from this one, the player's own move and the other's."""


def _t2(state: int, own: bool, other: bool) -> int:
    """Either player's defection sets off two rounds of defection."""
    if state:
        return state - 1
    return 0 if own and other else 2


MACHINES: dict[str, Machine] = {
    "always-defect": lambda state, own, other: 1,
    "always-cooperate": lambda state, own, other: 0,
    "grim": lambda state, own, other: int(bool(state) or not (own and other)),
    "tit-for-tat": lambda state, own, other: int(not other),
    "win-stay-lose-shift": lambda state, own, other: int(own != other),
    "t2": _t2,
}
_STARTS = {"always-defect": 1}


def prescribed(strategy: str, history: Iterable[tuple[bool, bool]]) -> list[bool]:
    """The strategy's move in each round of a match with this (own, other's) history, and in the round after."""
    state = _STARTS.get(strategy, 0)
    moves = [not state]
    for own, other in history:
        state = MACHINES[strategy](state, own, other)
        moves.append(not state)
    return moves
