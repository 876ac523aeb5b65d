"""A Kotlin call as it is written, which the grammar spreads over several nodes."""

from tree_sitter import Node

from droidtf.code.frontends.source.syntax import first, line_of, part, parts, text
from droidtf.core.records import Record

POSTFIX_KINDS = ("call_expression", "navigation_expression", "index_expression", "unary_expression")


class Site(Record):
    callee: Node
    name: str
    """`invoke` if the callee is a value."""
    line: int
    receiver: Node | None
    is_safe: bool
    type_arguments: Node | None
    arguments: list[Node]
    argument_names: list[str | None]

    @property
    def block(self) -> Node | None:
        """The lambda, if that is the last argument."""
        return self.arguments[-1] if self.arguments and self.arguments[-1].type == "lambda_literal" else None

    @property
    def spreads(self) -> bool:
        return any(argument.type == "spread_expression" for argument in self.arguments)

    def labels(self, block: Node) -> set[str | None]:
        """What a `return@` from one of its lambdas may say."""
        label = part(block.parent, "label")
        return {text(label).rstrip("@") if label else self.name}


def read_site(call: Node) -> Site:
    callee, suffixes = operand(call), parts(call)[1:]
    if (
        callee.type == "call_expression"
        and not part(call, "value_arguments")
        and not part(callee, "annotated_lambda")
    ):
        callee, suffixes = operand(callee), parts(callee)[1:] + suffixes
    name, receiver = callee, None
    if callee.type == "navigation_expression":
        name, receiver = parts(callee)[-1], operand(callee)
    elif callee.type != "identifier":
        receiver = callee
    arguments, argument_names = read_arguments(suffixes)
    return Site(
        callee,
        "invoke" if receiver == callee else text(name),
        line_of(name),
        receiver,
        part(callee, "?.") is not None,
        next((suffix for suffix in suffixes if suffix.type == "type_arguments"), None),
        arguments,
        argument_names,
    )


def infix_site(left: Node, name: str, right: Node) -> Site:
    return Site(left, name, line_of(right), left, False, None, [right], [None])


def read_arguments(suffixes: list[Node]) -> tuple[list[Node], list[str | None]]:
    """The values, and the name of each."""
    named: list[tuple[Node, str | None]] = []
    for suffix in suffixes:
        for argument in parts(suffix, "value_argument"):
            named.append((parts(argument)[-1], text(first(argument)) if part(argument, "=") else None))
        named += [(block, None) for block in parts(suffix, "lambda_literal")]
    return [value for value, _ in named], [name for _, name in named]


def is_prefixed(node: Node) -> bool:
    return node.type == "unary_expression" and not node.children[0].is_named


def operand(postfix: Node) -> Node:
    """What a call, dot, index or `!!` applies to, less its signs: the grammar takes `-a.b` for `(-a).b`."""
    node = first(postfix)
    while is_prefixed(node):
        node = first(node)
    return node


def misplaced_prefixes(postfix: Node) -> list[str]:
    """The signs that `operand` leaves off, outermost first, if `postfix` ends their chain."""
    node, prefixes = first(postfix), []
    while node.type in POSTFIX_KINDS:
        if is_prefixed(node):
            prefixes.append(node.children[0].type)
        node = first(node)
    parent = postfix.parent if prefixes else None
    while parent and is_prefixed(parent):
        postfix, parent = parent, parent.parent
    is_inside_chain = parent and parent.type in POSTFIX_KINDS and first(parent) == postfix
    return [] if is_inside_chain else prefixes
