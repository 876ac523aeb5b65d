"""The classes and members that native code asks JNI for, on the paths from one of its functions.

Only calls that are handed the `JNIEnv` are followed, which leaves out nearly all of a large library. No
branch leads to a C++ exception handler, so those are left out too. A look-up counts only if its arguments
are the same on every path to it.
"""

import heapq
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from droidtf.app.elf.image import Image
from droidtf.code.arm64.machine import (
    SP,
    Function,
    Interface,
    Machine,
    Stack,
    State,
    Transfer,
    after_call,
    assign,
    cell,
)
from droidtf.code.frontends.dex.tables import java_type
from droidtf.code.lookups import Lookup, Member
from droidtf.core import limits
from droidtf.core.records import Record, replace

ENV, VM = Interface("JNIEnv"), Interface("JavaVM")
# Positions in the tables of the JNI specification.
_FIND_CLASS, _EXCEPTION_CLEAR, _GET_OBJECT_CLASS, _GET_OBJECT_FIELD, _REGISTER_NATIVES = 6, 17, 31, 95, 215
_NEW_REFERENCE = (21, 25, 226)
_GET_MEMBER_ID = {33: False, 94: False, 113: True, 144: True}
"""Whether the member is static."""
_GET_ENV = (4, 6, 7)

_NEVER_RETURNS = re.compile(r"abort|_?exit|__stack_chk_fail|__assert2?|__cxa_(re)?throw|_Unwind_Resume")
_TYPE = r"\[*(?:[ZBCSIJFDV]|L[\w$/]+;)"
_SIGNATURE = re.compile(rf"(?:\((?:{_TYPE})*\))?{_TYPE}")
_ARGUMENT_REGISTERS = range(8)
_SHORT_FUNCTION = 12
_DEEPEST = 24


class OutOfStepsError(Exception):
    pass


class Instance(Record):
    """A Java object of this class, or of a subclass."""

    type: str


class ClassHandle(Record):
    name: str
    is_exact: bool = True


class Registered(NamedTuple):
    """A native method that `RegisterNatives` binds to a function."""

    owner: str
    member: Member
    address: int


@dataclass
class Summary:
    """What a function does, with all that it calls."""

    lookups: list[Lookup] = field(default_factory=list)
    registered: list[Registered] = field(default_factory=list)
    clears_exceptions: bool = False
    result: Hashable = None


class Tracer:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._machine = Machine(image)
        self._summaries: dict[Hashable, Summary] = {}
        self._steps = 0

    def trace(self, address: int, arguments: Sequence[Hashable], depth: int = 0) -> Summary:
        key = (address, *arguments)
        if key not in self._summaries:
            self._summaries[key] = Summary()  # What a recursive call sees.
            known: State = {register: value for register, value in enumerate(arguments) if value is not None}
            self._summaries[key] = _joined(self._run(address, known | {SP: Stack(0)}, depth))
        return self._summaries[key]

    def _run(self, start: int, first: State, depth: int) -> list[tuple[Summary, bool]]:
        """Each call and return, and whether it ends the function. Only a place's last visit counts."""
        states, pending = {start: first}, [start]
        events: dict[int, tuple[Summary, bool]] = {}
        while pending:
            address = heapq.heappop(pending)
            state = dict(states[address])
            while (transfer := self._step(state, address)) is None and address + 4 not in states:
                address += 4
            targets = (address + 4,) if transfer is None else transfer.targets
            events.pop(address, None)
            if transfer and transfer.is_call:
                called = self._call(state, targets[0], depth)
                events[address], targets = (called or Summary(), False), (address + 4,) if called else ()
            elif transfer and transfer.is_return:
                events[address] = (Summary(result=state.get(0)), True)
            elif targets and not isinstance(targets[0], int):
                events[address], targets = (self._call(state, targets[0], depth) or Summary(), True), ()
            for target in targets:
                if isinstance(target, int) and _merge(states, target, state) and target not in pending:
                    heapq.heappush(pending, target)
        return [events[address] for address in sorted(events)]

    def _step(self, state: State, address: int) -> Transfer | None:
        self._steps += 1
        if self._steps > limits.NATIVE_STEPS:
            raise OutOfStepsError
        try:
            return self._machine.step(state, address)
        except ValueError:  # A path that fell through a call which never returns has left the code.
            return Transfer()

    def _call(self, state: State, target: Hashable, depth: int) -> Summary | None:
        """Brings `state` past the call. `None` if it never returns."""
        if isinstance(target, int):
            target = self._through_short_function(state, target)
            if isinstance(target, Summary):
                return target
        if isinstance(target, str) and _NEVER_RETURNS.fullmatch(target):
            return None
        # An address in this frame means nothing in the callee's.
        arguments = [state.get(register) for register in _ARGUMENT_REGISTERS]
        passed = [None if isinstance(each, Stack) else each for each in arguments]
        summary = Summary()
        if isinstance(target, Function) and target.interface == ENV.name:
            summary = self._ask(target.index, passed)
        elif isinstance(target, int) and {ENV, VM}.intersection(passed) and depth < _DEEPEST:
            summary = self.trace(target, passed, depth + 1)
        after_call(state, None if isinstance(summary.result, Stack) else summary.result)
        gives_env = isinstance(target, Function) and target.interface == VM.name and target.index in _GET_ENV
        if gives_env and (place := cell(arguments[1])):
            assign(state, place, ENV)
        return summary

    def _through_short_function(self, state: State, start: int) -> Hashable | Summary:
        """Runs a linker's stub, or code that the compiler outlined, in place. Gives what it goes on to."""
        trial = dict(state)
        for address in range(start, start + 4 * _SHORT_FUNCTION, 4):
            if transfer := self._step(trial, address):
                if transfer.is_call or not (transfer.is_return or len(transfer.targets) == 1):
                    break
                if trial.get(SP) != state.get(SP):
                    break
                state.clear()
                state.update(trial)
                return Summary() if transfer.is_return else transfer.targets[0]
        return start

    def _ask(self, index: int, arguments: Sequence[Hashable]) -> Summary:
        _, first, second, third, *_ = arguments
        if index == _FIND_CLASS and (text := self._text(first)):
            name = java_type(text) if text.startswith("[") else text.replace("/", ".")
            return Summary([Lookup(name.rstrip("[]"))], result=ClassHandle(name))
        if index in _NEW_REFERENCE:
            return Summary(result=first)
        if index == _GET_OBJECT_CLASS and isinstance(first, Instance):
            return Summary(result=ClassHandle(first.type, is_exact=False))
        if index == _GET_OBJECT_FIELD and isinstance(second, Member):
            return Summary(result=Instance(second.type))
        if index in _GET_MEMBER_ID and (member := self._member(second, third, _GET_MEMBER_ID[index])):
            lookups = [Lookup(first.name, member, first.is_exact)] if isinstance(first, ClassHandle) else []
            return Summary(lookups, result=member)
        if index == _REGISTER_NATIVES and isinstance(first, ClassHandle):
            registered = list(self._registered(first.name, second, third))
            return Summary([Lookup(first.name, each.member) for each in registered], registered)
        return Summary(clears_exceptions=index == _EXCEPTION_CLEAR)

    def _registered(self, owner: str, table: Hashable, count: Hashable) -> Iterator[Registered]:
        if isinstance(table, int) and isinstance(count, int):
            for row in range(table, table + 24 * count, 24):
                name, signature, function = (self._image.pointer(row + offset) for offset in (0, 8, 16))
                member = self._member(name, signature, is_static=False)
                if not member or not isinstance(function, int):
                    return
                yield Registered(owner, member, function)

    def _text(self, address: Hashable) -> str | None:
        return self._image.text(address) if isinstance(address, int) else None

    def _member(self, name_at: Hashable, signature_at: Hashable, is_static: bool) -> Member | None:
        name, signature = self._text(name_at), self._text(signature_at)
        if not name or not signature or not _SIGNATURE.fullmatch(signature):
            return None
        *parameters, type_ = map(java_type, re.findall(_TYPE, signature))
        return Member(name, type_, tuple(parameters) if signature.startswith("(") else None, is_static)


def _merge(states: dict[int, State], address: int, arriving: State) -> bool:
    """Keeps what every path to `address` agrees on. True if that is news."""
    known = states.get(address)
    common = dict(arriving) if known is None else {k: v for k, v in known.items() if arriving.get(k) == v}
    states[address] = common
    return known is None or len(common) < len(known)


def _joined(events: Sequence[tuple[Summary, bool]]) -> Summary:
    clears = any(each.clears_exceptions for each, _ in events)
    lookups = dict.fromkeys(lookup for each, _ in events for lookup in each.lookups)
    results = {each.result for each, ends in events if ends}
    return Summary(
        [replace(lookup, is_optional=True) if clears else lookup for lookup in lookups],
        list(dict.fromkeys(method for each, _ in events for method in each.registered)),
        clears,
        results.pop() if len(results) == 1 else None,
    )
