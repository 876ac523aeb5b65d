"""A class's fields and methods, and the search for the methods whose code names an index."""

import bisect
import re
import struct
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from droidtf.code.frontends.dex.bytecode import CodeItem
from droidtf.code.frontends.dex.tables import ClassDef, Cursor, DexTables

PRIVATE, STATIC, NATIVE, ABSTRACT = 0x2, 0x8, 0x100, 0x400

INVOKES = bytes([*range(0x6E, 0x73), *range(0x74, 0x79)])
FIELD_READS = bytes([*range(0x52, 0x59), *range(0x60, 0x67)])
FIELD_WRITES = bytes([*range(0x59, 0x60), *range(0x67, 0x6E)])
STRING_LOADS = bytes([0x1A, 0x1B])
NEW_INSTANCE = bytes([0x22])

_RETURNS = range(0x0E, 0x12)
_TYPE_BITS = 32
_LONGEST_OUTLINE = 100
_NUMBER = re.compile(rb"[\x80-\xff]{0,4}[\x00-\x7f]")


class Member(NamedTuple):
    id: int
    flags: int
    code: int = 0
    """The offset of a method's code, or 0."""


class Members(NamedTuple):
    fields: list[Member]
    """The static ones come first."""
    methods: list[Member]


def read_members(dex: DexTables, definition: ClassDef) -> Members:
    if not definition.data:
        return Members([], [])
    number = Cursor(dex.data, definition.data).unsigned
    counts = [number() for _ in range(4)]

    def read(count: int, has_code: bool) -> list[Member]:
        rows = [(number(), number(), number() if has_code else 0) for _ in range(count)]
        return [
            Member(id_, *row[1:]) for id_, row in zip(accumulate(row[0] for row in rows), rows, strict=True)
        ]

    return Members(
        read(counts[0], False) + read(counts[1], False), read(counts[2], True) + read(counts[3], True)
    )


def read_static_values(dex: DexTables, definition: ClassDef) -> Iterator[int | str | None]:
    """The initial values of the leading static fields; `None` for one that is no integer or string."""
    if not definition.static_values:
        return
    cursor = Cursor(dex.data, definition.static_values)
    for _ in range(cursor.unsigned()):
        argument, kind = divmod(cursor.byte(), 32)
        if kind in (0x1C, 0x1D):  # Arrays and annotations, which no compiler puts here.
            return
        if kind in (0x1E, 0x1F):  # Null and booleans have no further bytes.
            yield argument if kind == 0x1F else None
            continue
        number = int.from_bytes(cursor.take(argument + 1), "little", signed=kind <= 0x06)
        yield dex.string(number) if kind == 0x17 else number if kind in (0x00, 0x02, 0x04, 0x06) else None


class CodeSearch:
    """Finds instructions by their bytes, without decoding any method. Data may look like an instruction."""

    def __init__(self, dex: DexTables) -> None:
        self._dex = dex
        self._members = cache(partial(read_members, dex))

    def methods_naming(self, opcodes: bytes, indices: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The class's type index and the method's id, for each method with such an instruction."""
        for index in indices:
            start, low_bytes = self._low_bytes
            low, high = struct.pack("<H", index & 0xFFFF)
            # A literal first byte lets the regex engine skip ahead quickly.
            pattern = re.compile(b"%b(?<=[%b].)" % (re.escape(bytes([low])), re.escape(opcodes)), re.DOTALL)
            for position in (start + 2 * match.start() for match in pattern.finditer(low_bytes)):
                if self._dex.data[position + 1] == high:
                    yield from self._methods_at(position)

    def only_throws(self, method_id: int) -> bool:
        """Whether the method is short, and has no `return`."""
        definition = self._dex.classes.get(self._dex.owner_of(method_id))
        methods = self._members(definition).methods if definition else ()
        code = next((method.code for method in methods if method.id == method_id), 0)
        if not code or struct.unpack_from("<I", self._dex.data, code + 12)[0] > _LONGEST_OUTLINE:
            return False
        return not any(operation.opcode in _RETURNS for operation in CodeItem(self._dex, code).operations())

    def _methods_at(self, position: int) -> list[tuple[int, int]]:
        code = self._code
        end = bisect.bisect_left(code, (position + 1) << _TYPE_BITS)
        if not end:
            return []
        start = code[end - 1] >> _TYPE_BITS
        (units,) = struct.unpack_from("<I", self._dex.data, start + 12)
        if position >= start + 16 + 2 * units:
            return []
        sharing = code[bisect.bisect_left(code, start << _TYPE_BITS) : end]
        owners = (each % (1 << _TYPE_BITS) for each in sharing)
        members = ((owner, m) for owner in owners for m in self._members(self._dex.classes[owner]).methods)
        return [(owner, method.id) for owner, method in members if method.code == start]

    @cached_property
    def _low_bytes(self) -> tuple[int, bytes]:
        """Of each 16-bit unit of the code, where opcodes stand, with the offset of the first."""
        code, data = self._code, self._dex.data
        if not code:
            return 0, b""
        start, last = code[0] >> _TYPE_BITS & ~1, code[-1] >> _TYPE_BITS
        units = int.from_bytes(data[last + 12 : last + 16], "little")
        return start, data[start : min(last + 16 + 2 * units, len(data) - 1) : 2]

    @cached_property
    def _code(self) -> list[int]:
        """The offset of each method's code with its class, in order. R8 lets equal code be shared.

        This passes over every method of the app, so it splits the numbers with a regex and decodes few.
        """
        definitions = sorted((each for each in self._dex.classes.values() if each.data), key=lambda d: d.data)
        ends = [*(definition.data for definition in definitions[1:]), len(self._dex.data)]
        found: set[int] = set()
        for definition, end in zip(definitions, ends, strict=False):
            cursor, owner = Cursor(self._dex.data, definition.data), definition.type
            fields, methods = cursor.unsigned() + cursor.unsigned(), cursor.unsigned() + cursor.unsigned()
            count = 2 * fields + 3 * methods
            end = min(end if end > definition.data else len(self._dex.data), cursor.position + 5 * count)
            for number in _NUMBER.findall(self._dex.data, cursor.position, end)[2 * fields + 2 : count : 3]:
                raw = int.from_bytes(number, "little")
                if offset := raw & 0x7F | raw >> 1 & 0x3F80 | raw >> 2 & 0x1FC000 | raw >> 3 & 0xFE00000:
                    found.add(offset << _TYPE_BITS | owner)
        return sorted(found)
