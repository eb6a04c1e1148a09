"""Choosing among a repository's GGUF files, which may each be split into parts."""

import re
from pathlib import PurePath

_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")  # model-Q8_0-00001-of-00003.gguf
_NO_MODEL = ("mmproj", "imatrix")
_FAITHFUL = ("q8_0", "q4_k_m", "q5_k_m", "q6", "q5", "q8", "q4", "fp4", "f16", "fp16", "f32", "fp32")
_COARSE = ("q3", "q2", "q1")


def parts_of(name: str) -> list[str]:
    """Every file of the model that this file belongs to, in order."""
    split = _PART.search(name)
    if not split:
        return [name]
    return [_PART.sub(f"-{number:05}-of-{split[2]}", name) for number in range(1, int(split[2]) + 1)]


def whole_name(file: PurePath) -> str:
    return _PART.sub("", file.name).removesuffix(".gguf")


def best_gguf(names: list[str]) -> list[str]:
    """The files of the best quantisation that is all there, or none."""
    models = [name for name in names if name.endswith(".gguf") and not any(w in name.lower() for w in _NO_MODEL)]
    complete = [parts for parts in map(parts_of, models) if parts and set(parts) <= set(names)]
    return min(complete, key=lambda parts: (_rank(parts[0]), len(parts)), default=[])


def _rank(name: str) -> int:
    """A file that names no quantisation comes after the faithful ones and before the coarse."""
    order = (*_FAITHFUL, None, *_COARSE)
    # The first one named counts: in Q2_K-f16-embeddings.gguf most weights have two bits.
    named = re.search("|".join(_FAITHFUL + _COARSE), name.lower())
    return order.index(named[0] if named else None)
