"""The code blocks of the manual."""

import re
from pathlib import Path


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)
