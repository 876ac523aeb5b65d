"""Puts right the grammar's view of an expression: a flat chain of selectors, and operators in no order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from droidtf.code.frontends.dart.written import Written, written_in
from droidtf.code.frontends.source.syntax import UnreadableError, part, parts, text
from droidtf.core.records import Record, replace

_LEVELS = ("?", "??", "||", "&&", "== !=", "< <= > >= as is", "|", "^", "&", "<< >> >>>", "+ -", "* / % ~/")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_OPERATIONS = {
    f"{kind}_expression"
    for kind in (
        *("conditional", "if_null", "logical_or", "logical_and", "equality", "relational", "type_cast"),
        *("type_test", "bitwise_or", "bitwise_xor", "bitwise_and", "shift", "additive", "multiplicative"),
    )
}
_MEMBERS = ("unconditional_assignable_selector", "conditional_assignable_selector", "cascade_selector")
_SELECTORS = ("selector", "cascade_section", "argument_part", *_MEMBERS)


class Step(Record):
    kind: Literal["member", "index", "call", "cascade"]
    node: Node
    name: str = ""
    arguments: Sequence[tuple[str | None, Sequence[Node]]] = ()
    type_arguments: Sequence[Written] = ()


@dataclass
class Chain:
    head: Node
    steps: list[Step] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    """The selectors that the steps were read from."""


class Operation(Record):
    operator: str
    node: Node
    left: "Expression"
    right: "Expression | None" = None
    """`as` and `is` have their type in `node`."""
    middle: Sequence[Node] = ()
    """What stands between `?` and `:`."""


Expression = Chain | Operation
_Token = Chain | tuple[str, Node, Sequence[Node]]


def read_expression(nodes: Sequence[Node]) -> Expression:
    tokens: list[_Token] = []
    _flatten(nodes, tokens)
    return _climb(_with_generic_calls(tokens)[::-1], 0)


def _flatten(nodes: Sequence[Node], tokens: list[_Token]) -> None:
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if node.type in _OPERATIONS:
            pending += reversed(node.children)
        elif node.type in _SELECTORS and tokens and isinstance(chain := tokens[-1], Chain):
            chain.steps += steps_of([node])
            chain.nodes.append(node)
        elif node.type in ("type_cast", "type_test"):
            tokens.append(("as" if node.type == "type_cast" else "is", node, ()))
        elif node.type == "?":
            middle = []
            while pending and (inner := pending.pop()).type != ":":
                middle.append(inner)
            tokens.append(("?", node, middle))
        elif node.type.endswith("_operator") or node.type in _PRECEDENCE:
            tokens.append((text(node), node, ()))
        elif not node.type.endswith("comment"):
            tokens.append(Chain(node))


def _with_generic_calls(tokens: list[_Token]) -> list[_Token]:
    """The grammar takes `f<T>(x)` for two comparisons, which Dart never lets follow each other."""
    found: list[_Token] = []
    for token in tokens:
        found.append(token)
        match found[-5:]:
            case [Chain() as callee, ("<", _, _), Chain() as type_, (">", _, _), Chain() as rest] if (
                rest.head.type == "parenthesized_expression"
            ):
                written = Written("", type_.steps[-1].name if type_.steps else text(type_.head))
                call = Step("call", rest.head, "", [(None, rest.head.children[1:-1])], [written])
                found[-5:] = [replace(callee, steps=[*callee.steps, call, *rest.steps])]
    return found


def _climb(pending: list[_Token], least: int) -> Expression:
    left: Expression | _Token | None = pending.pop() if pending else None
    if not isinstance(left, Chain | Operation):
        raise UnreadableError("has syntax that droidtf does not know")
    while pending:
        token = pending[-1]
        if isinstance(token, Chain) or token[0] not in _PRECEDENCE:
            raise UnreadableError("has syntax that droidtf does not know")
        operator, node, middle = token
        if (level := _PRECEDENCE[operator]) < least:
            break
        pending.pop()
        right = None if operator in ("as", "is") else _climb(pending, level + (operator != "?"))
        left = Operation(operator, node, left, right, middle)
    return left


def steps_of(nodes: Sequence[Node]) -> list[Step]:
    steps = []
    for node in nodes:
        if node.type == "selector":
            steps += steps_of(node.children)
        elif node.type == "cascade_section":
            steps.append(Step("cascade", node))
        elif node.type == "argument_part":
            generics = part(node, "type_arguments")
            steps.append(call_step(node, written_in(generics.children) if generics else ()))
        elif node.type in _MEMBERS and (index := part(node, "index_selector")):
            steps.append(Step("index", node, "", [(None, index.children[1:-1])]))
        elif node.type in _MEMBERS:
            steps.append(Step("member", node, text(node.children[-1])))
    return steps


def call_step(node: Node, type_arguments: Sequence[Written] = ()) -> Step:
    """Of a node that has `arguments`. Dart lets a named one stand first; here they come last."""
    listed = part(node, "arguments")
    arguments: list[tuple[str | None, Sequence[Node]]] = [
        (None, a.children) for a in parts(listed, "argument")
    ]
    arguments += [(text(a.children[0].children[0]), a.children[1:]) for a in parts(listed, "named_argument")]
    return Step("call", node, "", arguments, type_arguments)
