"""Every random draw comes from the run's seed and the draw's position, never from scheduling order."""

import hashlib
import random
import secrets


def _digest(position: tuple[object, ...]) -> int:
    return int.from_bytes(hashlib.blake2b(repr(position).encode(), digest_size=8).digest())


def request_seed(*position: object) -> int:
    """31 bits, the widest that every server accepts."""
    return _digest(position) >> 33


def generator(*position: object) -> random.Random:
    return random.Random(_digest(position))


def fresh_seed() -> int:
    return secrets.randbelow(1_000_000)
