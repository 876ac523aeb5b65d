"""One script: its text, and its tree and declarations on demand."""

import re
from functools import cache, cached_property

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from droidtf.code import ir
from droidtf.code.frontends.offsets import DiskText
from droidtf.code.frontends.source.files import literally
from droidtf.code.frontends.source.syntax import faults
from droidtf.core.findings import Location, Span, Variable
from droidtf.core.records import replace
from droidtf.io.blobs import Blob

_LABEL_LENGTH = 160
_ASSIGNMENT = re.compile(r"(export )?(?:(const|let|var) )?([\w$.]+)(?::[^=]+)? *=[^=>]")


@cache
def _parser(has_jsx: bool) -> Parser:
    """TypeScript's grammar reads JavaScript too. Only in a `.ts` file is `<T>x` a cast."""
    grammar = tree_sitter_typescript.language_tsx if has_jsx else tree_sitter_typescript.language_typescript
    return Parser(Language(grammar()))


class File:
    def __init__(self, path: str, name: str, blob: Blob) -> None:
        self.path = path
        self.name = name
        """Of the class that holds its functions and variables."""
        self.blob = blob
        self.source = blob.text().encode()

    @cached_property
    def root(self) -> Node:
        parser = _parser(not self.path.endswith(".ts"))
        root, readable = parser.parse(self.source).root_node, bytearray(self.source)
        # The grammar takes no `&` in the text of a JSX element.
        for fault in faults(root):
            if fault.parent and fault.parent.type == "jsx_element":
                readable[slice(*fault.byte_range)] = readable[slice(*fault.byte_range)].replace(b"&", b"+")
        return root if readable == self.source else parser.parse(bytes(readable)).root_node

    def mentions(self, word: str) -> list[Node]:
        found = (match.start() for match in re.finditer(literally(word), self.source))
        nodes = (self.root.descendant_for_byte_range(start, start + 1) for start in found)
        return [node for node in nodes if node and "identifier" in node.type]

    def locate(self, line: int, at: ir.Instruction | None = None) -> Location:
        line = (at and at.line) or line
        whole = self._lines[min(line, len(self._lines)) - 1].strip()
        label = whole if len(whole) <= _LABEL_LENGTH else f"{whole[:_LABEL_LENGTH]}…"
        match = _ASSIGNMENT.match(label)
        assigned = match and Variable(
            match[3], tuple((match[1] or "").split()), match[2] or "", bool(match[2])
        )
        span = self._span(*at.span) if at and at.span else None
        return replace(self.blob.at("app", label, line), assigns=assigned, span=span)

    def _span(self, start: int, end: int) -> Span | None:
        first, last = (self._on_disk.offset(self.source, offset) for offset in (start, end))
        return None if first is None or last is None else Span(self.blob.path, first, last)

    @cached_property
    def _lines(self) -> list[str]:
        return self.source.decode().split("\n")

    @cached_property
    def _on_disk(self) -> DiskText:
        return DiskText(self.blob.read())
