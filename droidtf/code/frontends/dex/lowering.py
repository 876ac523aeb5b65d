"""Lowers Dalvik instructions to the intermediate form."""

import bisect
from collections.abc import Callable, Sequence
from itertools import permutations

from droidtf.code import ir
from droidtf.code.frontends.dex.bytecode import CodeItem, Operation
from droidtf.code.frontends.dex.names import Names
from droidtf.code.frontends.dex.tables import MethodId
from droidtf.code.ir import Kind
from droidtf.code.jvm_numbers import KINDS
from droidtf.core.records import replace

_COMPARISONS = ("==", "!=", "<", ">=", ">", "<=")
_INTEGER_OPERATORS = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>")
_TYPES = ("int", "long", "float", "double")
# Both in the order of their opcodes.
_OPERATIONS = [
    *((operator, kind) for kind in (Kind.I32, Kind.I64) for operator in _INTEGER_OPERATORS),
    *((operator, kind) for kind in (Kind.F32, Kind.F64) for operator in "+-*/%"),
]
# Negation and complement, each as an operation with -1.
_UNARY = [*((op, kind) for kind in (Kind.I32, Kind.I64) for op in "*^"), ("*", Kind.F32), ("*", Kind.F64)]
_CONVERSIONS = [*permutations(_TYPES, 2), *(("int", narrow) for narrow in ("byte", "char", "short"))]
_DISPATCHES = (
    ir.Dispatch.VIRTUAL,
    ir.Dispatch.DIRECT,
    ir.Dispatch.DIRECT,
    ir.Dispatch.STATIC,
    ir.Dispatch.VIRTUAL,
)
# Shapes and name lists are short. A longer table is data, of which only the length matters.
_LONGEST_LITERAL = 64


def lower(
    code: CodeItem, method: MethodId, is_static: bool, names: Names, only_throws: Callable[[int], bool]
) -> ir.Body:
    return _Lowering(code, names, only_throws).body(method, is_static)


def _by_parameter(registers: Sequence[int], types: Sequence[str]) -> tuple[int, ...]:
    """One register for each parameter: a long or a double takes two."""
    firsts, position = [], 0
    for type_ in types:
        firsts.append(registers[position])
        position += 2 if type_ in ("long", "double") else 1
    return tuple(firsts)


class _Lowering:
    def __init__(self, code: CodeItem, names: Names, only_throws: Callable[[int], bool]) -> None:
        self._only_throws = only_throws
        self._code = code
        self._names = names
        self._out: list[ir.Instruction] = []
        self._result = self._last_temporary = code.register_count
        # Allocations not yet constructed or filled, by each register that holds them: (address, type).
        self._fresh: dict[int, tuple[int, str]] = {}

    def body(self, method: MethodId, is_static: bool) -> ir.Body:
        self._bind_parameters(method, is_static)
        lines, line = self._code.lines(), None
        addresses, starts = [], []
        for operation in self._code.operations():
            # Without debug information, R8's mapping is keyed on the address.
            line = lines.get(operation.address, line) if lines else -operation.address - 1
            addresses.append(operation.address)
            starts.append(len(self._out))
            self._lower(operation)
            self._out[starts[-1] :] = [replace(new, line=line) for new in self._out[starts[-1] :]]
        starts.append(len(self._out))

        def index(address: int) -> int:
            return starts[bisect.bisect_left(addresses, address)]

        instructions = (
            replace(i, to=index(i.to)) if isinstance(i, ir.Jump | ir.Branch) else i for i in self._out
        )
        handlers = (
            ir.Handler(index(start), index(end), index(to), (self._names.restore(caught),) if caught else ())
            for start, end, to, caught in self._code.tries()
        )
        return ir.Body(tuple(instructions), tuple(handlers))

    def _bind_parameters(self, method: MethodId, is_static: bool) -> None:
        first = self._code.first_parameter
        if not is_static:
            self._emit(ir.This(first))
        registers = range(first + (not is_static), self._code.register_count)
        for position, register in enumerate(_by_parameter(registers, method.parameters)):
            self._emit(ir.Argument(register, position))

    def _emit(self, instruction: ir.Instruction) -> None:
        if isinstance(instruction, ir.Definition):
            copied = self._fresh.get(instruction.source) if isinstance(instruction, ir.Copy) else None
            self._fresh.pop(instruction.target, None)
            if copied:
                self._fresh[instruction.target] = copied
        self._out.append(instruction)

    def _temporary(self) -> int:
        self._last_temporary += 1
        return self._last_temporary

    def _constant(self, value: float, kind: Kind = Kind.I32) -> int:
        register = self._temporary()
        self._emit(ir.Constant(register, value, kind))
        return register

    def _branch(self, operator: str, left: int, right: int, address: int) -> None:
        condition = self._temporary()
        self._emit(ir.Binary(condition, operator, left, right, Kind.I32))
        self._emit(ir.Branch(condition, address))

    def _lower(self, operation: Operation) -> None:
        opcode = operation.opcode
        if 0x01 <= opcode <= 0x0D or 0x12 <= opcode <= 0x1C:
            self._emit(self._load(operation))
        elif 0x0E <= opcode <= 0x11 or 0x27 <= opcode <= 0x2C or 0x32 <= opcode <= 0x3D:
            self._control(operation)
        elif 0x1F <= opcode <= 0x26:
            self._object(operation)
        elif 0x44 <= opcode <= 0x6D:
            self._emit(self._access(operation))
        elif 0x6E <= opcode <= 0x78 and opcode != 0x73:
            self._invoke(operation)
        elif 0x2D <= opcode <= 0x31 or 0x7B <= opcode <= 0xE2:
            self._emit(self._arithmetic(operation))
        elif opcode >= 0xFA:
            target = self._result if opcode <= 0xFD else operation.registers[0]
            self._emit(ir.Opaque(target, tuple(operation.registers)))

    def _load(self, operation: Operation) -> ir.Instruction:
        _, opcode, (target, *sources), operand = operation
        if opcode <= 0x0C:
            return ir.Copy(target, sources[0] if sources else self._result)
        if opcode == 0x0D:
            return ir.Opaque(target)
        if opcode <= 0x19:
            value = operand << {0x15: 16, 0x19: 48}.get(opcode, 0)
            return ir.Constant(target, value, Kind.I32 if opcode <= 0x15 else Kind.I64)
        if opcode <= 0x1B:
            return ir.Constant(target, self._names.dex.string(operand))
        return ir.ClassLiteral(target, self._names.type(operand))

    def _control(self, operation: Operation) -> None:
        address, opcode, registers, distance = operation
        if opcode <= 0x11:
            self._emit(ir.Return(*registers))
        elif opcode == 0x27:
            self._emit(ir.Throw())
        elif opcode <= 0x2A:
            self._emit(ir.Jump(address + distance))
        elif opcode <= 0x2C:
            for value, case in self._code.switch_cases(operation):
                self._branch("==", registers[0], self._constant(value), case)
        else:
            right = registers[1] if opcode <= 0x37 else self._constant(0)
            self._branch(_COMPARISONS[(opcode - 0x32) % 6], registers[0], right, address + distance)

    def _object(self, operation: Operation) -> None:
        address, opcode, registers, operand = operation
        if opcode == 0x1F:
            self._emit(ir.Cast(registers[0], registers[0], self._names.type(operand)))
        elif opcode == 0x20:
            self._emit(ir.TypeTest(registers[0], (registers[1],), self._names.type(operand)))
        elif opcode == 0x21:
            self._emit(ir.GetField(registers[0], registers[1], None, "length"))
        elif opcode <= 0x23:
            target, type_ = registers[0], self._names.type(operand)
            self._emit(ir.Opaque(target) if opcode == 0x22 else ir.NewArray(target, type_, (registers[1],)))
            self._fresh[target] = (address, type_)
        elif opcode <= 0x25:
            self._emit(ir.ArrayLiteral(self._result, self._names.type(operand), tuple(registers)))
        else:
            self._fill_array(operation)

    def _fill_array(self, operation: Operation) -> None:
        array = operation.registers[0]
        values = self._code.array_data(operation, _LONGEST_LITERAL)
        if values is not None and array in self._fresh:
            type_ = self._fresh[array][1]
            kind = Kind.I64 if type_ in ("long[]", "double[]") else Kind.I32
            self._initialise(ir.ArrayLiteral(array, type_, tuple(self._constant(v, kind) for v in values)))
        else:
            self._emit(ir.Opaque(self._temporary(), (array,)))

    def _initialise(self, definition: ir.Definition) -> None:
        """Define a fresh object, in every register that it was copied to since its allocation."""
        allocation = self._fresh.get(definition.target)
        copies = [r for r, held in self._fresh.items() if held == allocation and r != definition.target]
        self._emit(definition)
        for register in copies:
            self._emit(ir.Copy(register, definition.target))

    def _access(self, operation: Operation) -> ir.Instruction:
        _, opcode, (value, *holders), operand = operation
        writes = (opcode - 0x44) // 7 % 2
        if opcode <= 0x51:
            array, index = holders
            return ir.SetElement(array, index, value) if writes else ir.GetElement(value, array, index)
        owner, name, _ = self._names.field(operand)
        instance = holders[0] if holders else None
        return (
            ir.SetField(instance, owner, name, value) if writes else ir.GetField(value, instance, owner, name)
        )

    def _invoke(self, operation: Operation) -> None:
        _, opcode, registers, operand = operation
        owner, name, types, returns = self._names.method(operand)
        dispatch = _DISPATCHES[(opcode - 0x6E) % 6]
        receiver = None if dispatch is ir.Dispatch.STATIC else registers[0]
        arguments = _by_parameter(registers[receiver is not None :], types)
        if name.startswith(ir.CONSTRUCTOR) and receiver in self._fresh:
            allocated = self._fresh[receiver][1]
            self._initialise(ir.Invoke(receiver, ir.Dispatch.NEW, allocated, name, None, arguments, types))
        else:
            self._emit(
                ir.Invoke(self._result, dispatch, owner, name, receiver, arguments, types, (), returns)
            )
            if receiver is None and returns == "void" and self._only_throws(operand):
                self._emit(ir.Throw())

    def _arithmetic(self, operation: Operation) -> ir.Instruction:
        _, opcode, registers, literal = operation
        target = registers[0]
        if opcode <= 0x31:
            kind = (Kind.F32, Kind.F64, Kind.I64)[(opcode - 0x2D) // 2]
            return ir.Binary(target, "cmp", registers[1], registers[2], kind)
        if opcode <= 0x80:
            operator, kind = _UNARY[opcode - 0x7B]
            minus_one = self._constant(-1.0 if kind in (Kind.F32, Kind.F64) else -1, kind)
            return ir.Binary(target, operator, registers[1], minus_one, kind)
        if opcode <= 0x8F:
            source, type_ = _CONVERSIONS[opcode - 0x81]
            return ir.Cast(target, registers[1], type_, KINDS[type_], KINDS[source])
        if opcode <= 0xCF:
            operator, kind = _OPERATIONS[(opcode - 0x90) % len(_OPERATIONS)]
            return ir.Binary(target, operator, registers[-2], registers[-1], kind)
        operator = _INTEGER_OPERATORS[opcode - (0xD0 if opcode < 0xD8 else 0xD8)]
        operands = (registers[1], self._constant(literal))
        left, right = operands[::-1] if operator == "-" else operands
        return ir.Binary(target, operator, left, right, Kind.I32)
