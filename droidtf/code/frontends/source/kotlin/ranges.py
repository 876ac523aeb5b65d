"""Kotlin's ranges, where they are counted through or tested against."""

from collections.abc import Collection

from tree_sitter import Node

from droidtf.code import ir
from droidtf.code.frontends.source import calls, members, operators
from droidtf.code.frontends.source.builder import Label
from droidtf.code.frontends.source.calls import Call
from droidtf.code.frontends.source.loops import Round
from droidtf.code.frontends.source.lowering import Lowering
from droidtf.code.frontends.source.syntax import first, parts, text
from droidtf.code.ir import Register
from droidtf.core.records import Record, replace

_LIMITS = {"..": "<=", "until": "<", "downTo": ">="}


class Range(Record):
    start: Register
    comparison: str
    """How each of its values compares with `limit`."""
    limit: Register
    step: Register | None = None


def read(lowering: Lowering, node: Node) -> Range | None:
    """Emits nothing unless `node` is a range."""
    if node.type == "parenthesized_expression":
        return read(lowering, first(node))
    if node.type == "navigation_expression" and text(node.children[-1]) == "indices":
        size = members.member(lowering, lowering.value(first(node)), "size").read()
        return Range(lowering.code.constant(0, "int"), "<", size)
    if node.type not in ("range_expression", "infix_expression"):
        return None
    left, operator, right = first(node), text(node.children[1]), parts(node)[-1]
    if operator == "step" and (stepped := read(lowering, left)):
        return replace(stepped, step=lowering.value(right))
    return (
        Range(lowering.value(left), _LIMITS[operator], lowering.value(right)) if operator in _LIMITS else None
    )


def count(lowering: Lowering, labels: Collection[str], values: Range, body: Round) -> None:
    code = lowering.code
    counter = code.define(ir.Copy, values.start, type=lowering.type_of(values.start))

    def test(end: Label) -> None:
        code.branch(operators.binary(lowering, values.comparison, counter, values.limit), end, when=False)

    def advance(_: Label) -> None:
        step = code.constant(1, "int") if values.step is None else values.step
        operator = "-" if values.comparison == ">=" else "+"
        code.emit(ir.Binary, counter, operator, counter, step, code.kind(operator, counter, step))

    with lowering.variables.scope():
        code.loop(labels, lambda: body(counter), before=test, after=advance)


def count_up_to(lowering: Lowering, labels: Collection[str], limit: Register, body: Round) -> None:
    count(lowering, labels, Range(lowering.code.constant(0, "int"), "<", limit), body)


def contains(lowering: Lowering, container: Node, value: Register) -> Register:
    values = read(lowering, container)
    if values is None:
        return calls.call_on(
            lowering, lowering.value(container), Call("contains", lowering.code.line, [value])
        )
    if values.step is not None:
        return lowering.code.opaque(type="boolean")
    is_reached = operators.binary(lowering, "<=" if values.comparison == ">=" else ">=", value, values.start)
    return operators.binary(
        lowering, "&", is_reached, operators.binary(lowering, values.comparison, value, values.limit)
    )
