"""Arithmetic on what registers hold: constants, polynomials and shades."""

import math
from collections.abc import Sequence
from functools import partial

from droidtf.code import ir
from droidtf.code.engine import arithmetic, widths
from droidtf.code.engine.dialect import Dialect
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.values import UNKNOWN, Value, with_kind
from droidtf.code.timeline.held import Comparison, Deferred, Formula, Held, Operation, Pending, Row, Shade
from droidtf.code.timeline.polynomials import Number, Polynomial, divided, variable
from droidtf.core.records import replace

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_DEEPEST_PENDING = 6
_LARGEST_FORMULA = 200
_FUNCTIONS = {"min": min, "max": max, "round": lambda number: math.floor(number + 0.5)}


class Calculator:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._dialect = evaluator.dialect
        self._resolved: dict[object, Value] = {}

    def value(self, held: Held) -> Value:
        """As the engine has it."""
        if isinstance(held, Pending):
            held = self.force(held)
        if not isinstance(held, Deferred):
            return held if isinstance(held, int | float | None) else UNKNOWN
        key, evaluator = (held.site, held.register), self._evaluator
        if key not in self._resolved:
            self._resolved[key] = evaluator.without_forking(
                partial(evaluator.value, held.site)
                if held.register is None
                else partial(evaluator.read, held.site, held.register)
            )
        return self._resolved[key]

    def force(self, held: Held) -> Held:
        """A number in place of what is deferred, if it is one."""
        if isinstance(held, Pending):
            return self._compute(held.step, [self.force(operand) for operand in held.operands], held)
        value = self.value(held) if isinstance(held, Deferred) else None
        return value if isinstance(value, int | float) else held

    def number(self, held: Held) -> Number:
        held = self.force(held)
        if isinstance(held, int | Polynomial):
            return held
        return variable(held.name if isinstance(held, Deferred) else None)

    def apply(self, step: ir.Binary | ir.Cast, operands: Sequence[Held]) -> Held:
        depth = 1 + max(each.depth if isinstance(each, Pending) else 0 for each in operands)
        is_open = any(isinstance(each, Deferred | Pending) for each in operands)
        if (
            is_open
            and depth < _DEEPEST_PENDING
            and not any(isinstance(o, Polynomial | Shade) for o in operands)
        ):
            return Pending(step, tuple(operands), depth)
        return self._compute(step, [self.force(operand) for operand in operands], None)

    def exceeds(self, number: Number, bound: Number) -> Held:
        return _symbolic(">", [number, bound])

    def function(self, name: str, operands: Sequence[Held], kind: ir.Kind | None = None) -> Held:
        """An operator, `min`, `max` or `round`, as a library's function computes it."""
        forced = [self.force(operand) for operand in operands]
        if any(isinstance(operand, Shade) for operand in forced):
            return _shaded(name, forced, kind)
        result = operate(self._dialect, name, [self.value(operand) for operand in forced], kind)
        return result if isinstance(result, int | float) else variable()

    def _compute(self, step: ir.Binary | ir.Cast, operands: list[Held], name: Pending | None) -> Held:
        operator, held_as = (
            (step.operator, step.kind) if isinstance(step, ir.Binary) else (step.type, step.source_kind)
        )
        decode = partial(self._dialect.operand, kind=held_as, program=self._evaluator.index.program)
        values = [decode(self.value(operand)) for operand in operands]
        if any(isinstance(operand, Shade) for operand in operands):
            pairs = zip(operands, values, strict=True)
            return _shaded(operator, [v if isinstance(v, int | float) else o for o, v in pairs], step.kind)
        result = operate(self._dialect, operator, values, step.kind)
        if isinstance(result, int | float):
            return result
        is_whole = step.kind not in widths.FRACTIONAL and held_as not in widths.FRACTIONAL
        if not is_whole or any(isinstance(operand, float | Row | None) for operand in operands):
            return variable(name)
        if isinstance(operands[0], Comparison) and operands[1:] == [0] and operator in ("==", "!="):
            return operands[0] if operator == "!=" else operands[0].negated()
        symbolic = _symbolic(operator, [self.number(operand) for operand in operands])
        return variable(name) if symbolic is None else symbolic


def _symbolic(operator: str, operands: list[Number]) -> Number | Comparison | None:
    if len(operands) == 1:
        return operands[0] if operator in ("int", "long") else None
    left, right = operands
    match operator, right:
        case "+", _:
            return left + right
        case "-" | "cmp", _:
            return left - right
        case "*", _:
            return left * right
        case "<<", int() if 0 <= right < 31:
            return left * (1 << right)
        case "/", int():
            return divided(left, right)
    if operator not in _COMPARISONS:
        return None
    difference = left - right
    if isinstance(difference, Polynomial):
        return Comparison(operator, difference)
    return int(("<" if difference < 0 else ">" if difference else "=") in operator.replace("!=", "<>"))


def _shaded(operator: str, operands: Sequence[Held], kind: ir.Kind | None) -> Held:
    shades = {replace(operand, formula=None) for operand in operands if isinstance(operand, Shade)}
    parts = [o.formula if isinstance(o, Shade) else o for o in operands if isinstance(o, Shade | int | float)]
    size = 1 + sum(part.size for part in parts if isinstance(part, Operation))
    if len(shades) != 1 or len(parts) != len(operands) or size > _LARGEST_FORMULA:
        return variable()
    return replace(shades.pop(), formula=Operation(operator, tuple(parts), kind, size))


def operate(dialect: Dialect, operator: str, operands: Sequence[Value], kind: ir.Kind | None) -> Value:
    if operator in _FUNCTIONS:
        are_numbers = all(isinstance(operand, int | float) for operand in operands)
        return _FUNCTIONS[operator](*operands) if are_numbers else UNKNOWN  # type: ignore[operator]
    if len(operands) == 1:
        return with_kind(dialect.convert(operands[0], operator), kind)
    return arithmetic.apply(dialect, operator, operands[0], operands[1], kind)


def evaluate(dialect: Dialect, formula: Formula | int | float, given: Value) -> Value:
    if not isinstance(formula, Operation):
        return given if formula is None else formula
    operands = [evaluate(dialect, operand, given) for operand in formula.operands]
    return operate(dialect, formula.operator, operands, formula.kind)


def composed(outer: Formula, inner: Formula) -> Formula:
    """`outer` of `inner`."""
    if outer is None:
        return inner
    operands = (each if isinstance(each, int | float) else composed(each, inner) for each in outer.operands)
    return replace(outer, operands=tuple(operands), size=outer.size * (1 + (inner.size if inner else 0)))
