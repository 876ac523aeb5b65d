"""Parses a file without the bodies of its functions, and a function alone when its code is needed.

Most files are parsed only for what they declare, and bodies are three quarters of the work.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node, Parser, Range, Tree

from droidtf.code.frontends.source.recovery import without_errors

Hollows = Sequence[tuple[int, int]]
"""The bytes that are left out, in order. Each stands between a pair of braces."""
MOST_HOLLOWS = 1000
"""tree-sitter goes through all of them for each token."""


def parse_hollowed(parser: Parser, source: bytes, hollows: Hollows) -> Tree | None:
    """Offsets and lines are those of the whole text. `None` for a syntax error."""
    offsets = [0, *(offset for hollow in hollows for offset in hollow), len(source)]
    points = list(_points(source, offsets))
    parser.included_ranges = [
        Range(points[at], points[at + 1], offsets[at], offsets[at + 1]) for at in range(0, len(offsets), 2)
    ]
    return without_errors(parser, source)


def parse_alone(parser: Parser, source: bytes, node: Node) -> Node | None:
    """The same declaration, with what was left out of it. `None` for a syntax error."""
    parser.included_ranges = [node.range]
    tree = without_errors(parser, source)
    found = tree.root_node.named_children if tree else []
    return found[0] if [each.type for each in found] == [node.type] else None


def within(hollows: Hollows, node: Node) -> Hollows:
    return hollows[bisect_left(hollows, (node.start_byte,)) : bisect_left(hollows, (node.end_byte,))]


def _points(source: bytes, offsets: Sequence[int]) -> Iterator[tuple[int, int]]:
    row = line_start = 0
    for start, end in pairwise((0, *offsets)):
        row += source.count(b"\n", start, end)
        line_start = source.rfind(b"\n", start, end) + 1 or line_start
        yield row, end - line_start
