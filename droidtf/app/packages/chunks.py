"""The chunks and string pools of which binary XML and `resources.arsc` are made.

androguard reads both, but takes 0.3 s to import, 0.4 s more for a 780 kB table, and installs IPython.
"""

import struct
from collections.abc import Iterator
from typing import Any

from droidtf.core.records import Record

STRING_POOL = 0x0001
TYPE_STRING = 0x03
_HEADER = struct.Struct("<HHI")
_UTF8 = 0x100
# Strings may overlap, but not so much that they add up to many times the pool.
_MOST_READS_OF_A_BYTE = 8

# What damaged chunks raise.
DAMAGE = (struct.error, IndexError, ValueError)


class Chunk(Record):
    kind: int
    header_size: int
    data: memoryview
    """The header and the body."""

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from("<" + layout, self.data, offset)

    def children(self) -> Iterator["Chunk"]:
        position = self.header_size
        while position + _HEADER.size <= len(self.data):
            child = read_chunk(self.data[position:])
            yield child
            position += len(child.data)


def read_chunk(data: memoryview) -> Chunk:
    kind, header_size, size = _HEADER.unpack_from(data)
    if not _HEADER.size <= header_size <= size <= len(data):
        raise ValueError("a chunk does not fit")
    return Chunk(kind, header_size, data[:size])


class StringPool:
    """Decodes a string only when it is asked for."""

    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._count, _, flags, self._start = chunk.unpack("4I", 8)
        self._is_utf8 = bool(flags & _UTF8)
        self._decoded: dict[int, str] = {}
        self._allowance = _MOST_READS_OF_A_BYTE * len(chunk.data)

    def __getitem__(self, index: int) -> str:
        if index >= self._count:
            return ""
        # aapt gives equal strings one place, under several indexes.
        position = self._start + self._chunk.unpack("I", self._chunk.header_size + 4 * index)[0]
        if position not in self._decoded:
            self._decoded[position] = self._decode(position)
            self._allowance -= len(self._decoded[position])
            if self._allowance < 0:
                raise ValueError("the strings overlap")
        return self._decoded[position]

    def _decode(self, position: int) -> str:
        if self._is_utf8:
            _, position = self._length(position, "B")  # In characters; the next is in bytes.
            length, position = self._length(position, "B")
            return str(self._chunk.data[position : position + length], "utf-8", "replace")
        length, position = self._length(position, "H")
        return str(self._chunk.data[position : position + 2 * length], "utf-16-le", "replace")

    def _length(self, position: int, unit: str) -> tuple[int, int]:
        """A length of one unit, or of two if the first has its top bit set, and the position after it."""
        width = struct.calcsize(unit)
        top_bit = 1 << (8 * width - 1)
        (first,) = self._chunk.unpack(unit, position)
        if first < top_bit:
            return first, position + width
        (second,) = self._chunk.unpack(unit, position + width)
        return (first - top_bit) << (8 * width) | second, position + 2 * width
