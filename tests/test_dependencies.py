import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def normal(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    imported = set()
    for source in (ROOT / "labconsole").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
                imported |= {module.split(".")[0] for module in modules}
    owners = packages_distributions()
    needed = {normal(owners[module][0]) for module in imported - sys.stdlib_module_names - {"labconsole"}}
    assert needed == set(map(normal, project["dependencies"]))
