"""Short names that tell system prompts apart."""

from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from labconsole.text import one_line

LONGEST = 36
NONE = "none"


def short_names(prompts: Collection[str]) -> dict[str, str]:
    """A short prompt is its own name. A long one is named from the word at which it parts from those like it."""
    names = {prompt: one_line(prompt, LONGEST) or NONE for prompt in prompts}
    for alike in _sharing(names):
        columns = zip(*(prompt.split() for prompt in alike), strict=False)
        shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
        # The word before may be needed to make sense of the difference, as in "not generous".
        names |= {prompt: one_line("…" + " ".join(prompt.split()[max(shared - 1, 0) :]), LONGEST) for prompt in alike}
    for alike in _sharing(names):
        names |= {prompt: f"{names[prompt]} #{place}" for place, prompt in enumerate(alike, 1)}
    return names


def _sharing(names: dict[str, str]) -> list[list[str]]:
    by_name = defaultdict(list)
    for prompt, name in names.items():
        by_name[name].append(prompt)
    return [prompts for prompts in by_name.values() if len(prompts) > 1]
