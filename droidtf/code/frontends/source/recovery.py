"""Keeps a syntax error within its function.

tree-sitter's own recovery often gives up the rest of the class. So each function of a damaged file, as its
indentation marks it out, is parsed alone, and the bodies of those that fail are emptied.
"""

import re
from collections.abc import Iterator

from tree_sitter import Parser, Tree

# Default values put `=` and `{` inside a signature, so the first is not always its end.
_SIGNATURE_ENDS = 16
_READ_BYTES = 4096
_LEAST_READS = 10_000


def parse_around_faults(parser: Parser, source: bytes, header: re.Pattern[bytes]) -> tuple[Tree, list[range]]:
    """The tree, and the lines of the functions that were emptied. `header` matches their first lines."""
    if tree := without_errors(parser, source):
        return tree, []
    lines = source.split(b"\n")
    emptied = []
    for start, end in list(_functions(lines, header)):
        function = b"\n".join(lines[start:end])
        if not _parses(parser, function):
            lines[start:end] = _without_body(parser, function).split(b"\n")
            emptied.append(range(start + 1, end + 1))
    if mended := without_errors(parser, b"\n".join(lines)):
        return mended, emptied
    damaged = _parse(parser, source)
    return (damaged, []) if damaged else (parser.parse(b""), [range(1, len(lines) + 1)])


def _parse(parser: Parser, source: bytes) -> Tree | None:
    """`None` if the parser goes round in circles, as it does on some damaged Kotlin."""
    allowed = _LEAST_READS + len(source) // 4

    # Starved of text, it stops. Its progress callback would serve, but crashes in tree-sitter 0.25.
    def read(offset: int, _: object) -> bytes:
        nonlocal allowed
        allowed -= 1
        return source[offset : offset + _READ_BYTES] if allowed >= 0 else b""

    tree = parser.parse(read)
    if allowed < 0:
        return None
    # Again from the bytes, so that a node's text does not come through `read`. A sound tree is reused whole.
    return parser.parse(source) if tree.root_node.has_error else parser.parse(source, tree)


def without_errors(parser: Parser, source: bytes) -> Tree | None:
    tree = _parse(parser, source)
    return tree if tree and not tree.root_node.has_error else None


def _functions(lines: list[bytes], header: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
    end = 0
    for start, line in enumerate(lines):
        if start >= end and header.match(line):
            end = _function_end(lines, start)
            yield start, end


def _function_end(lines: list[bytes], start: int) -> int:
    depth = _indentation(lines[start])
    end = start + 1
    for row in range(start + 1, len(lines)):
        content = lines[row].strip()
        if not content or content.startswith((b"//", b"/*", b"*")):
            continue
        indentation = _indentation(lines[row])
        if indentation < depth or (indentation == depth and content[:1] not in b"{})"):
            break
        end = row + 1
    return end


def _indentation(line: bytes) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _parses(parser: Parser, function: bytes) -> bool:
    return without_errors(parser, b"class A {\n%s\n}\n" % function) is not None


def _without_body(parser: Parser, function: bytes) -> bytes:
    """The signature alone if it parses, so that calls still find the function. Lines keep their numbers."""
    for opening in list(re.finditer(rb"[{=]", function))[:_SIGNATURE_ENDS]:
        kept, dropped = function[: opening.start()], function[opening.start() :]
        emptied = kept + b"{" + b"\n" * dropped.count(b"\n") + b"}"
        if _parses(parser, emptied):
            return emptied
    return b"\n" * function.count(b"\n")
