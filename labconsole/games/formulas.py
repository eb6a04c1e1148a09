"""Formulas in presets: arithmetic over numbers and lists of numbers, and nothing else.

A formula is short, has no loop but one over a list of players, and works in floating point, so it cannot run for long.
"""

import ast
import math
import operator
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from statistics import fmean, median
from typing import Any

import simpleeval

from labconsole.errors import UserError, nearest
from labconsole.text import one_line

LONGEST = 500
_LONGEST_LIST = 250
_LARGEST = 1e15
_DIGITS = 9
"""Numbers are compared to this many decimals, so that a tie is not lost to rounding."""


def _number(value: Any) -> float:
    if not isinstance(value, int | float):
        raise TypeError("a list or text where a number is needed")
    return float(value)


def _finite(value: Any) -> float:
    if not abs(_number(value)) < _LARGEST:
        raise OverflowError
    return float(value)


def _arithmetic(apply: Callable[[float, float], float]) -> Callable[[Any, Any], float]:
    return lambda left, right: apply(_number(left), _number(right))


def _comparison(apply: Callable[[float, float], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: apply(round(_number(left), _DIGITS), round(_number(right), _DIGITS))


def _negative(value: Any) -> float:
    """A whole number stays one, as in others[-1]."""
    return -value if isinstance(value, int) else -_number(value)


def _rounded(value: Any, digits: Any = 0) -> float:
    return round(_number(value), int(digits))


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, list) and isinstance(right, list) and len(left) + len(right) <= _LONGEST_LIST:
        return left + right
    return _number(left) + _number(right)


def _over_numbers(apply: Callable[[list[float]], Any]) -> Callable[..., Any]:
    """Takes numbers and lists alike, as in min(own, others)."""

    def function(*given: Any) -> Any:
        numbers = [_number(each) for part in given for each in (part if isinstance(part, list) else [part])]
        if not numbers and apply not in (sum, len):
            raise ValueError("an empty list")
        return apply(numbers)

    return function


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": _over_numbers(min),
    "max": _over_numbers(max),
    "sum": _over_numbers(sum),
    "mean": _over_numbers(fmean),
    "median": _over_numbers(median),
    "len": _over_numbers(len),
    "abs": lambda value: abs(_number(value)),
    "round": _rounded,
    "sqrt": lambda value: math.sqrt(_number(value)),
    "log": lambda value: math.log(_number(value)),
    "exp": lambda value: math.exp(_number(value)),
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(operator.mul),
    ast.Div: _arithmetic(operator.truediv),
    ast.FloorDiv: _arithmetic(operator.floordiv),
    ast.Mod: _arithmetic(operator.mod),
    ast.Pow: _arithmetic(math.pow),
    ast.USub: _negative,
    ast.UAdd: _number,
    ast.Not: operator.not_,
    ast.Eq: _comparison(operator.eq),
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
}
_LOOPS = (ast.ListComp, ast.GeneratorExp)
_ALLOWED = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, ast.Call, ast.Subscript),
    *(ast.Name, ast.Constant, ast.List, ast.comprehension, ast.Load, ast.Store, *_LOOPS, *_OPERATORS),
)
RESERVED = {"own", "other", "others", "everyone", *_FUNCTIONS}
_CAUSES = {
    ZeroDivisionError: "it divides by zero",
    OverflowError: "a number grows too large",
    IndexError: "it asks for a place that the list does not have",
}


class Formula:
    def __init__(self, source: str) -> None:
        self.source = one_line(source, 60)
        if len(source) > LONGEST:
            raise UserError(f"a formula may have at most {LONGEST} characters. Name its parts under `define`.")
        try:
            self._tree = ast.parse(" ".join(source.split()), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise UserError(f"'{self.source}' is not a formula. Write one like 2 * min(others) - own.") from None
        nodes = list(ast.walk(self._tree))
        for node in nodes:
            self._vet(node)
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        words = [node for node in nodes if isinstance(node, ast.Name) and id(node) not in called]
        bound = {node.id for node in words if isinstance(node.ctx, ast.Store)}
        self.names = {node.id for node in words} - bound
        self.constants = {float(node.value) for node in nodes if isinstance(node, ast.Constant)}  # type: ignore[arg-type]
        self._size, self._loops = len(nodes), any(isinstance(node, _LOOPS) for node in nodes)
        self._evaluator = simpleeval.EvalWithCompoundTypes(_OPERATORS, dict(_FUNCTIONS))
        self._lock = threading.Lock()

    def _vet(self, node: ast.AST) -> None:
        if isinstance(node, ast.BitXor):
            raise UserError(f"'{self.source}' has ^. Write a power with **, as in own ** 2.")
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in _FUNCTIONS:
            raise UserError(f"a formula has no function '{node.func.id}'. It has {', '.join(_FUNCTIONS)}.")
        if not _is_plain(node):
            raise UserError(
                f"'{self.source}' is more than arithmetic, and a formula cannot run code. It may use numbers, "
                "names, comparisons, `A if TEST else B`, its functions, and `for x in others` with no loop inside."
            )

    def work(self, players: int) -> int:
        """Roughly, the steps that one evaluation takes."""
        return self._size * (players if self._loops else 1 + players // 10)

    def require(self, known: Mapping[str, Any] | set[str]) -> None:
        if unknown := sorted(self.names - set(known)):
            raise UserError(f"'{self.source}' has no `{unknown[0]}` to use. {nearest(unknown[0], known)}")

    def number(self, values: Mapping[str, Any]) -> float:
        found = self.value(values)
        if isinstance(found, list):
            raise UserError(f"'{self.source}' gives a list where a number is needed. Use sum, mean, min or max.")
        return found

    def value(self, values: Mapping[str, Any]) -> float | list[float]:
        try:
            with self._lock:
                self._evaluator.names = values
                found = self._evaluator.eval(self.source, self._tree)
            return [_finite(each) for each in found] if isinstance(found, list) else _finite(found)
        except simpleeval.NameNotDefined as error:
            raise UserError(f"'{self.source}' has no `{error.name}` to use. {nearest(error.name, values)}") from None
        except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError, simpleeval.InvalidExpression) as e:
            cause = _CAUSES.get(type(e)) or f"it cannot be worked out ({one_line(str(e), 60)})"
            raise UserError(f"'{self.source}' fails: {cause}.") from None


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=value):
            return isinstance(value, int | float) and abs(value) < _LARGEST
        case ast.Call():
            return isinstance(node.func, ast.Name)
        case ast.ListComp() | ast.GeneratorExp():
            inside = [part for part in ast.walk(node) if isinstance(part, _LOOPS)]
            loop = node.generators[0]
            return len(inside) == len(node.generators) == 1 and isinstance(loop.target, ast.Name)
        case _:
            return isinstance(node, _ALLOWED)


@lru_cache(maxsize=512)
def formula(source: str) -> Formula:
    return Formula(source)
