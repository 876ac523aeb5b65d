"""An app's native methods, and the symbols by which ART looks them up."""

import re
from collections.abc import Iterable
from functools import cached_property

from droidtf.code.engine.index import Index
from droidtf.code.frontends.dex.tables import descriptor
from droidtf.code.guards import Guards
from droidtf.code.program import Class, Method
from droidtf.core.findings import Location
from droidtf.core.records import Record

_ESCAPES = {".": "_", "/": "_", "_": "_1", ";": "_2", "[": "_3"}
_ESCAPED = re.compile(r"_0([0-9a-f]{4})|_1|_")
_ARGUMENTS = re.compile(r"__(?![01])")


class NativeMethod(Record):
    name: str
    signature: str
    location: Location
    is_called: bool


class NativeClass(Record):
    name: str
    methods: tuple[NativeMethod, ...]
    is_optional: bool
    """The app has no sure way to any of these methods."""


def _escape(character: str) -> str:
    is_plain = character.isascii() and character.isalnum()
    return character if is_plain else _ESCAPES.get(character, f"_0{ord(character):04x}")


def mangle(class_name: str, method: str) -> str:
    return "Java_" + "".join(map(_escape, f"{class_name}.{method}"))


def long_symbol(method: Method) -> str:
    parameters = "".join(descriptor(parameter.type or "") for parameter in method.parameters)
    return f"{mangle(method.owner, method.name)}__{''.join(map(_escape, parameters))}"


def exported_classes(symbols: Iterable[str]) -> dict[str, set[str]]:
    """The names of the methods that a library exports, by class."""

    def unescape(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else "_" if match[0] == "_1" else "."

    classes: dict[str, set[str]] = {}
    for symbol in sorted(symbol for symbol in symbols if symbol.startswith("Java_")):
        owner, _, method = _ESCAPED.sub(unescape, _ARGUMENTS.split(symbol[5:])[0]).rpartition(".")
        classes.setdefault(owner, set()).add(method)
    return classes


class NativeClasses:
    def __init__(self, index: Index, guards: Guards) -> None:
        self._index = index
        self._guards = guards

    def find(self, name: str) -> list[NativeClass]:
        """The class of this name or, if the app has none, its namesakes in other packages."""
        program = self._index.program
        names = [name] if program.find_class(name) else self._by_simple_name.get(name.rpartition(".")[2], [])
        return [self._describe(class_) for class_ in map(program.find_class, names) if class_]

    @cached_property
    def _by_simple_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self._index.program.classes_named(""):
            names.setdefault(name.rpartition(".")[2], []).append(name)
        return names

    def _describe(self, class_: Class) -> NativeClass:
        # Source files a companion's methods under the outer class, where ART would not look for them.
        natives = [
            m
            for m in class_.methods
            if m.is_native and (self._index.program.is_compiled or not _is_kotlin_static(m))
        ]
        callers = {method: self._index.callers(method) for method in natives}
        methods = tuple(
            NativeMethod(m.name, _signature(m), m.locate(None), bool(callers[m])) for m in natives
        )
        places = [place for found in callers.values() for place in found]
        return NativeClass(class_.name, methods, bool(places) and all(map(self._guards.is_caught, places)))


def _is_kotlin_static(method: Method) -> bool:
    return method.is_static and method.locate(None).path.endswith(".kt")


def _signature(method: Method) -> str:
    parameters = ", ".join(parameter.type or "?" for parameter in method.parameters)
    return f"{method.return_type or 'void'} {method.owner}.{method.name}({parameters})"
