"""The state of lowering one function, and the walk that hands each node to its language's rule."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from tree_sitter import Node

from droidtf.code import ir
from droidtf.code.frontends.source import jvm
from droidtf.code.frontends.source.builder import Block, Builder, Label
from droidtf.code.frontends.source.declarations import Function
from droidtf.code.frontends.source.names import Names
from droidtf.code.frontends.source.syntax import line_of, parts
from droidtf.code.frontends.source.variables import Local, Variables
from droidtf.code.ir import Register
from droidtf.core.records import Record

INSTANCE = "INSTANCE"


class Place(Record):
    """A variable, field or element."""

    read: Callable[[], Register]
    write: Callable[[Register], object]
    is_final: bool = False


class ClassName(Record):
    name: str


class Condition(Record):
    """A truth value that is best expressed by jumping: to the label, if it equals the flag."""

    jump: Callable[[Label, bool], None]


Meaning = Register | Place | ClassName | Condition
Rule = Callable[["Lowering", Node], Meaning | None]


class Receiver(Record):
    """What an unqualified member may belong to."""

    type: str | None
    label: str | None
    instance: Callable[[], Register] | None
    """`None` where only static members are in reach."""
    is_anonymous: bool = False


class Lowering:
    def __init__(self, names: Names, function: Function) -> None:
        self.names = names
        self.function = function
        self.owner = function.owner
        self.unit = function.owner.unit
        self.is_kotlin = self.unit.file.language.is_kotlin
        self.code = Builder()
        self.variables = Variables(self.code)
        self.receivers: list[Receiver] = []
        """Innermost first."""
        self.anonymous_fields: dict[Register, Mapping[str, Local]] = {}
        self.return_type = names.declared_type(function)

    def body(self, emit: Callable[["Lowering"], object]) -> ir.Body:
        node = self.function.node
        self.code.line = line_of(node) if node else self.owner.header.start or None
        self._enter_classes()
        self._take_arguments()
        emit(self)
        self.variables.hide_raced_reads()
        return self.code.finish()

    def meaning(self, node: Node) -> Meaning | None:
        """`None` for a statement."""
        if node.has_error:
            return self.code.opaque()
        outer = self.code.line, self.code.span
        self.code.line, self.code.span = line_of(node), node.byte_range
        rule: Rule = self.unit.file.language.rules.get(node.type, _unknown)
        meaning = rule(self, node)
        self.code.line, self.code.span = outer
        return meaning

    def run(self, node: Node | None) -> Register | None:
        if node is None or (meaning := self.meaning(node)) is None:
            return None
        outer = self.code.line, self.code.span
        self.code.line, self.code.span = line_of(node), node.byte_range
        value = self.load(meaning)
        self.code.line, self.code.span = outer
        return value

    def value(self, node: Node | None) -> Register:
        return self.load(self.run(node))

    def load(self, meaning: Meaning | None) -> Register:
        match meaning:
            case int():
                return meaning
            case Place():
                return meaning.read()
            case ClassName(name):
                return self.code.define(ir.GetField, None, name, INSTANCE, type=name)
            case Condition(jump):
                truth = partial(self.code.constant, type="boolean")
                return self.code.choose(lambda to: jump(to, False), partial(truth, 1), partial(truth, 0))
        return self.code.opaque()

    def jump_if(self, node: Node, to: Label, when: bool) -> None:
        meaning = self.meaning(node)
        if isinstance(meaning, Condition):
            meaning.jump(to, when)
        else:
            self.code.branch(self.load(meaning), to, when=when)

    def unless(self, node: Node) -> Callable[[Label], None]:
        return lambda to: self.jump_if(node, to, False)

    def block(self, statements: Collection[Node]) -> Register | None:
        """Gives the value of the last statement."""
        with self.variables.scope():
            values = [self.run(statement) for statement in statements]
        return values[-1] if values else None

    def later(self, node: Node | None) -> Block:
        return partial(self.block, [node] if node else [])

    def catch(self, name: str, written: Iterable[str | None], body: Node) -> tuple[tuple[str, ...], Block]:
        """A clause for `Builder.attempt`."""
        caught = tuple(self.type(type) or jvm.THROWABLE for type in written)

        def block() -> Register | None:
            with self.variables.scope():
                self.variables.declare(name, caught[0], self.code.opaque())
                return self.run(body)

        return caught, block

    def type(self, written: str | None) -> str | None:
        return self.names.type(written, self.owner, self.function.type_parameters)

    def type_of(self, value: Register) -> str | None:
        return self.code.types.get(value)

    def widened(self, value: Register, type: str | None) -> Register:
        """Java widens a number wherever a wider one is expected. Kotlin does so only to a literal."""
        literal = self.code.literals.get(value)
        if type not in ("long", *jvm.FRACTIONAL) or self.type_of(value) == type:
            return value
        if isinstance(literal, int):
            return self.code.constant(literal if type == "long" else float(literal), type)
        return value if self.is_kotlin else self.code.cast(value, type)

    @contextmanager
    def receiving(self, value: Register, label: str | None, *, is_anonymous: bool = False) -> Iterator[None]:
        """Code in which `value` is `this`."""
        self.receivers.insert(0, Receiver(self.type_of(value), label, lambda: value, is_anonymous))
        yield
        del self.receivers[0]

    def this(self, label: str | None = None) -> Register:
        receiver = next((receiver for receiver in self.receivers if label in (None, receiver.label)), None)
        if receiver is None or receiver.instance is None:
            return self.load(ClassName(receiver.type) if receiver and receiver.type else None)
        return receiver.instance()

    def _enter_classes(self) -> None:
        instance: Callable[[], Register] | None = None
        if not self.function.is_static:
            this = self.code.define(ir.This, type=self.owner.name)
            instance = partial(self.load, this)
        for declaration in self.owner.nesting():
            self.receivers.append(Receiver(declaration.name, declaration.simple_name, instance))
            if instance and declaration.is_inner and declaration.outer:
                instance = partial(self._outer_instance, instance, declaration.name, declaration.outer.name)
            else:
                instance = None

    def _outer_instance(self, inner: Callable[[], Register], inner_type: str, type: str) -> Register:
        return self.code.define(ir.GetField, inner(), inner_type, "this$0", type=type)

    def _take_arguments(self) -> None:
        function, position = self.function, 0
        if function.extends:
            extended = self.code.define(ir.Argument, 0, type=self.type(function.extends))
            self.receivers.insert(0, Receiver(self.type_of(extended), function.name, lambda: extended))
            position = 1
        arguments = []
        for offset, parameter in enumerate(function.parameters, position):
            default = self.value(parameter.default) if parameter.default else None
            argument = self.code.define(ir.Argument, offset, default)
            arguments.append((parameter, argument))
            # A default value may use the parameters before it.
            self.variables.bind(parameter.name, self.type(parameter.type), argument)
        if not self.is_kotlin:
            for parameter, argument in arguments:
                type = self.code.types.pop(argument)
                self.variables.declare(parameter.name, type, self.widened(argument, type), is_final=False)


def _unknown(lowering: Lowering, node: Node) -> Register:
    return lowering.code.opaque(*map(lowering.value, parts(node)))
