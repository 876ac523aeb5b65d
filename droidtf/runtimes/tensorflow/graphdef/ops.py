"""The types that a node takes and gives, worked out from its op's definition."""

from collections.abc import Mapping
from functools import cache
from typing import Self

from droidtf.core.records import Record
from droidtf.runtimes.tensorflow import RUNTIME
from droidtf.runtimes.tensorflow.graphdef import protos
from droidtf.runtimes.tensorflow.graphdef.protos import Message

Types = tuple[int, ...]
"""DataType numbers, one for each input or output."""

# A damaged count must not exhaust memory.
_LONGEST_LIST = 2**16


class _Argument(Record):
    """One input or output of an op, which may stand for a list of tensors."""

    fixed_type: int
    type_attr: str
    count_attr: str
    type_list_attr: str
    is_ref: bool

    @classmethod
    def of(cls, arg: Message) -> Self:
        return cls(arg.type, arg.type_attr, arg.number_attr, arg.type_list_attr, arg.is_ref)


class Op:
    """An op of TensorFlow's, or a function of the graph's library, which is called like one."""

    def __init__(self, definition: Message) -> None:
        self.name: str = definition.name
        self.defaults: Mapping[str, Message] = {
            attr.name: attr.default_value for attr in definition.attr if attr.HasField("default_value")
        }
        self.required = tuple(attr.name for attr in definition.attr if attr.name not in self.defaults)
        self._inputs = tuple(map(_Argument.of, definition.input_arg))
        self._outputs = tuple(map(_Argument.of, definition.output_arg))

    def input_types(self, attrs: Mapping[str, Message]) -> Types | None:
        return self._types(self._inputs, attrs)

    def output_types(self, attrs: Mapping[str, Message]) -> Types | None:
        return self._types(self._outputs, attrs)

    def value(self, name: str, attrs: Mapping[str, Message]) -> Message | None:
        """An attribute as a node sets it, or else its default."""
        return attrs[name] if name in attrs else self.defaults.get(name)

    def _types(self, arguments: tuple[_Argument, ...], attrs: Mapping[str, Message]) -> Types | None:
        types: Types = ()
        for argument in arguments:
            expanded = self._expand(argument, attrs)
            if expanded is None or 0 in expanded:
                return None
            if argument.is_ref:
                expanded = tuple(protos.base_type(code) + protos.REF_OFFSET for code in expanded)
            types += expanded
        return types

    def _expand(self, argument: _Argument, attrs: Mapping[str, Message]) -> Types | None:
        if argument.type_list_attr:
            listed = self.value(argument.type_list_attr, attrs)
            return None if listed is None else tuple(listed.list.type)
        code = argument.fixed_type
        if argument.type_attr:
            chosen = self.value(argument.type_attr, attrs)
            code = 0 if chosen is None else chosen.type
        if not argument.count_attr:
            return (code,)
        count = self.value(argument.count_attr, attrs)
        return None if count is None or not 0 <= count.i <= _LONGEST_LIST else (code,) * count.i


def find_op(name: str) -> Op | None:
    return _parse_op(name) if name in RUNTIME.table("ops.json")["ops"] else None


@cache
def _parse_op(name: str) -> Op:
    definition = protos.from_text("OpDef", RUNTIME.table("ops.json")["ops"][name])
    definition.name = name
    return Op(definition)
