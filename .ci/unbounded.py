"""Prints what the product and its tests need, without any bound on versions."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["dev"]:
    print(re.split("[<>=]", requirement)[0])
