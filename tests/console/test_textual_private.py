"""Textual's private names are used in one module, and the installed Textual still has them."""

import ast
import importlib
import inspect
from functools import cache
from pathlib import Path

import pytest

import labconsole
from labconsole.tui import textual_private

PACKAGE = Path(labconsole.__file__).parent
# The import contracts keep Textual out of every other folder.
OTHERS = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for folder in ("tui", "classroom")
    for path in sorted((PACKAGE / folder).rglob("*.py"))
    if path.stem != "textual_private"
]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def nodes(thing):
    return list(ast.walk(ast.parse(inspect.getsource(thing))))


def classes(module):
    return [kind for _, kind in inspect.getmembers(module, inspect.isclass) if kind.__module__ == module.__name__]


def is_own(attribute):
    return ast.unparse(attribute.value) in ("self", "super()")


@cache
def private_names(kind):
    """Those that the class's own source defines or uses on itself."""
    used = {node.attr for node in nodes(kind) if isinstance(node, ast.Attribute) and is_own(node)}
    defined = {node.name for node in nodes(kind)[1].body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    return set(filter(is_private, used | defined))


def inherited_from_textual(kind):
    bases = [base for base in kind.__mro__ if base.__module__.split(".")[0] == "textual"]
    return {name for base in bases for name in (*private_names(base), *vars(base))}


@pytest.mark.parametrize("kind", classes(textual_private))
def test_each_private_name_still_exists(kind):
    assert private_names(kind)
    assert private_names(kind) - inherited_from_textual(kind) == set()


def test_the_private_input_parser_still_turns_text_into_keys():
    parser = textual_private.InputParser()
    assert [event.key for event in (*parser.tick(), *parser.feed("a\x1b[A"))] == ["a", "up"]


@pytest.mark.parametrize("name", OTHERS)
def test_no_other_module_uses_one(name):
    module, found = importlib.import_module(name), set()
    for kind in classes(module):
        found |= private_names(kind) & inherited_from_textual(kind)
    for node in nodes(module):
        match node:
            case ast.Attribute(attr=attribute) if not is_own(node):
                found.add(attribute)
            case ast.ImportFrom(module=source) if source.startswith("textual"):
                found.update(source.split("."), (alias.name for alias in node.names))
            case ast.alias(name=source) if source.startswith("textual"):
                found.update(source.split("."))
    assert set(filter(is_private, found)) == set()
