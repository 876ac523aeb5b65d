"""What arm64 instructions do to pointers and handles. Whatever else they compute is unknown.

The encodings are those of Arm's "A64 Instruction Set Architecture". No disassembler is used: only a dozen
forms matter, and for the rest it is enough to know which register they overwrite.
"""

from collections.abc import Hashable
from typing import NamedTuple

from droidtf.app.elf.image import Image
from droidtf.core.records import Record

SP = 31
_CALLEE_SAVED = 19
_BOUND = "bound"
_MOST_CASES = 512


class Stack(Record):
    """An address in the function's frame, from the stack pointer at its start."""

    offset: int


class Interface(Record):
    """A `JNIEnv *` or a `JavaVM *`."""

    name: str


class Functions(Record):
    """An interface's table of functions."""

    interface: str


class Function(Record):
    interface: str
    index: int


class Global(Record):
    address: int


class _Entry(Record):
    """One entry of a switch's table, at an unknown index."""

    table: int
    width: int
    is_signed: bool


class Cases(Record):
    """Where a switch may jump to."""

    targets: tuple[int, ...]


State = dict[Hashable, Hashable]
"""What is known of registers, by number, and of memory, by `Stack` or `Global`. A text is an import."""


class Transfer(NamedTuple):
    """An instruction that leaves the straight line."""

    targets: tuple[Hashable, ...] = ()
    is_call: bool = False
    is_return: bool = False


def _signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> (bits - 1) else value


def _moved(base: Hashable, distance: int) -> Hashable:
    if isinstance(base, Stack):
        return Stack(base.offset + distance)
    return base + distance if isinstance(base, int) else None


def assign(state: State, place: Hashable, value: Hashable) -> None:
    if value is None:
        state.pop(place, None)
    else:
        state[place] = value


def cell(address: Hashable) -> Stack | Global | None:
    if isinstance(address, Stack):
        return address
    return Global(address) if isinstance(address, int) else None


def after_call(state: State, result: Hashable) -> None:
    """The callee may overwrite the scratch registers, and the variables whose addresses they hold."""
    for register in range(_CALLEE_SAVED):
        held = state.pop(register, None)
        if register <= 8 and isinstance(held, Stack):
            state.pop(held, None)
    assign(state, 0, result)


class Machine:
    def __init__(self, image: Image) -> None:
        self._image = image

    def step(self, state: State, address: int) -> Transfer | None:
        word = self._image.number(address)
        group = word >> 25 & 15
        if group in (10, 11):
            return _branch(state, word, address)
        if group in (8, 9):
            _immediate(state, word, address)
        elif group & 5 == 4:
            self._access(state, word)
        elif group & 7 == 5:
            _write(state, word & 31, self._of_registers(state, word))
        elif group & 7 != 7:
            return Transfer()
        elif word & 0x5F20FC00 == 0x1E200000 or word & 0xBFE0EC00 == 0x0E002C00:
            is_to_general = word >> 28 & 1 == 0 or word >> 16 & 7 not in (2, 3, 7)
            if is_to_general:
                _write(state, word & 31, None)
        return None

    def _of_registers(self, state: State, word: int) -> Hashable:
        first, second = state.get(word >> 5 & 31), state.get(word >> 16 & 31)
        if word & 0xFFE0FFE0 == 0xAA0003E0:  # mov
            return None if word >> 16 & 31 == SP else second
        if word & 0xFF000000 != 0x8B000000:  # add
            return None
        is_extended = word >> 21 & 1
        shift = word >> 10 & (7 if is_extended else 63)
        base, entry = (second, first) if isinstance(first, _Entry) else (first, second)
        bound = state.get(_BOUND)
        if not isinstance(entry, _Entry) or not isinstance(base, int) or not isinstance(bound, int):
            return None
        layout = "BHIQ"[entry.width.bit_length() - 1]
        layout = layout.lower() if entry.is_signed or (is_extended and word >> 15 & 1) else layout
        rows = range(min(bound + 1, _MOST_CASES))
        distances = (self._image.number(entry.table + row * entry.width, layout) for row in rows)
        return Cases(tuple(sorted({base + (distance << shift) for distance in distances})))

    def _access(self, state: State, word: int) -> None:
        register, base, is_vector = word & 31, word >> 5 & 31, bool(word >> 26 & 1)
        form, size, operation = word >> 28 & 3, word >> 30, word >> 22 & 3
        if form == 2:
            width = 4 << (size if is_vector else size >> 1)
            registers, loads = [register, word >> 10 & 31], bool(operation & 1)
            distance, mode = _signed(word >> 15, 7) * width, word >> 23 & 3
        elif form == 3:
            width = 16 if is_vector and operation & 2 else 1 << size
            registers, loads = [register], bool(operation & 1 if is_vector else operation)
            if word >> 24 & 1:
                distance, mode = (word >> 10 & 0xFFF) * width, 0
            elif not word >> 21 & 1:
                distance, mode = _signed(word >> 12, 9), word >> 10 & 3
            else:
                if not is_vector and (loads or word >> 10 & 3 != 2):
                    table = state.get(base)
                    _write(
                        state,
                        register,
                        _Entry(table, width, operation > 1) if isinstance(table, int) else None,
                    )
                return
        else:
            # Literal, exclusive and ordered accesses.
            for overwritten in () if is_vector else (register, word >> 16 & 31):
                _write(state, overwritten, None)
            return
        start, after = state.get(base), _moved(state.get(base), distance)
        is_pointer = width == 8 and not is_vector
        for position, each in enumerate(registers):
            offset = (0 if mode == 1 else distance) + position * width
            if loads and not is_vector:
                _write(state, each, self._load(state, start, offset) if is_pointer else None)
            elif not loads:
                for part in range(0, width, 8):
                    if place := cell(_moved(start, offset + part)):
                        assign(state, place, state.get(each) if is_pointer and each != SP else None)
        if mode & 1:
            assign(state, base, after)

    def _load(self, state: State, base: Hashable, offset: int) -> Hashable:
        if isinstance(base, Interface):
            return None if offset else Functions(base.name)
        if isinstance(base, Functions):
            return Function(base.interface, offset // 8)
        place = cell(_moved(base, offset))
        if isinstance(place, Global) and place not in state:
            return self._image.pointer(place.address)
        return state.get(place)


def _write(state: State, register: int, value: Hashable) -> None:
    """For instructions in which register 31 discards the result."""
    if register != SP:
        assign(state, register, value)


def _immediate(state: State, word: int, address: int) -> None:
    target, kind = word & 31, word >> 23 & 7
    if kind < 2:  # adr, adrp
        distance = _signed(word >> 3 & 0x1FFFFC | word >> 29 & 3, 21)
        _write(state, target, (address & ~0xFFF) + (distance << 12) if word >> 31 else address + distance)
    elif kind == 2:  # add, sub, cmp
        amount = (word >> 10 & 0xFFF) << 12 * (word >> 22 & 1)
        if word >> 29 & 1:
            state[_BOUND] = amount
            _write(state, target, None)
        else:
            assign(state, target, _moved(state.get(word >> 5 & 31), -amount if word >> 30 & 1 else amount))
    else:
        is_small_constant = word & 0x7FE00000 == 0x52800000
        _write(state, target, word >> 5 & 0xFFFF if is_small_constant else None)


def _branch(state: State, word: int, address: int) -> Transfer | None:
    if word & 0x7C000000 == 0x14000000:  # b, bl
        return Transfer((address + 4 * _signed(word, 26),), is_call=bool(word >> 31))
    if word & 0xFF000000 == 0x54000000 or word & 0x7C000000 == 0x34000000:  # b.cond, cbz, tbz
        bits = 14 if word & 0x7E000000 == 0x36000000 else 19
        return Transfer((address + 4, address + 4 * _signed(word >> 5, bits)))
    if word & 0xFE000000 == 0xD6000000:  # br, blr, ret
        kind, target = word >> 21 & 3, state.get(word >> 5 & 31)
        if kind == 2:
            return Transfer(is_return=True)
        return Transfer(target.targets if isinstance(target, Cases) else (target,), is_call=kind == 1)
    if word & 0xFF000000 == 0xD4000000:  # brk, svc
        return Transfer()
    if word & 0xFFE00000 == 0xD5200000:  # mrs
        _write(state, word & 31, None)
    return None
