"""Ways to get about in a tree-sitter tree."""

from collections.abc import Iterator

from tree_sitter import Node


class UnreadableError(Exception):
    """A function cannot be lowered. The message completes the sentence "NAME …"."""


def text(node: Node) -> str:
    """Without the backticks that quote a Kotlin name."""
    return (node.text or b"").decode().strip("`")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def lines_of(node: Node) -> range:
    return range(line_of(node), node.end_point[0] + 2)


def parts(node: Node | None, *kinds: str) -> list[Node]:
    """The children of the given kinds, or else all that are neither punctuation nor comments."""
    if node is None:
        return []
    if kinds:
        return [child for child in node.children if child.type in kinds]
    return [child for child in node.named_children if not child.type.endswith("_comment")]


def part(node: Node | None, *kinds: str) -> Node | None:
    """The first of the `parts`."""
    if node is not None:
        for child in node.children if kinds else node.named_children:
            if child.type in kinds if kinds else not child.type.endswith("_comment"):
                return child
    return None


def required(node: Node | None) -> Node:
    if node is None:
        raise UnreadableError("has syntax that droidtf does not know")
    return node


def first(node: Node, *kinds: str) -> Node:
    return required(part(node, *kinds))


def field(node: Node, name: str) -> Node:
    return required(node.child_by_field_name(name))


def after(node: Node, token: str) -> Node | None:
    """The part that follows the child `token`."""
    mark = part(node, token)
    return mark and next((child for child in parts(node) if child.start_byte >= mark.end_byte), None)


def modifiers(node: Node) -> set[str]:
    return {text(word) for group in parts(node, "modifiers") for word in group.children}


def faults(node: Node) -> Iterator[Node]:
    """The outermost nodes that the parser could not place, or had to invent."""
    pending = [node] if node.has_error else []
    while pending:
        current = pending.pop()
        damaged = [child for child in current.children if child.has_error]
        if current.is_error or not damaged:
            yield current
        else:
            pending += reversed(damaged)
