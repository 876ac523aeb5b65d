"""A source file and what it declares, in the same form for both languages.

Types here are as written, with `[]` for each dimension and no type arguments. `Names` resolves them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import tree_sitter
from tree_sitter import Node, Parser, Tree

from droidtf.code.frontends.offsets import DiskText, OffsetMap
from droidtf.code.frontends.source.hollows import MOST_HOLLOWS, Hollows, parse_alone, parse_hollowed, within
from droidtf.code.frontends.source.outline import Outline
from droidtf.code.frontends.source.patterns import any_script
from droidtf.code.frontends.source.recovery import parse_around_faults
from droidtf.code.frontends.source.surface import Surface, read_surface
from droidtf.code.frontends.source.syntax import UnreadableError, faults, lines_of, parts
from droidtf.core.errors import InputError
from droidtf.core.findings import Span
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

Emit = Callable[..., object]
"""Adds its code to the `Lowering` that it is given."""

_IMPORT_ALIAS = any_script(rb"import +(?>(?:\w++\.)*)(\w++) +as +(\w+)")
_JVM_NAME = any_script(rb'@file:\s*JvmName\s*\(\s*"(\w+)"')
_PACKAGE = any_script(
    rb"(?>(?:\s++|//.*+|/\*(?s:.*?)\*/|@(?:\w+:\s*)?(?:[\w.]++(?:\s*\([^)]*+\))?|\[[^]]*+\])|#!.*+)*)package\s+([^\s;/]+)"
)


class Respelled(Record):
    text: bytes
    maps: Sequence[OffsetMap] = ()
    """One for each pass."""
    hollows: Hollows = ()
    """What seems to be the code of functions."""


class Language(Record):
    is_kotlin: bool
    grammar: Callable[[], object]
    function_header: re.Pattern[bytes]
    """Matches a function's first line."""
    declare: Callable[[Unit, Node], None]
    """Enters one of the file's outermost nodes."""
    rules: Mapping[str, Callable[..., Any]]
    """The `Rule` by which each kind of node is lowered."""
    builtin_types: Mapping[str, str]
    respell: Callable[[bytes], Respelled] = Respelled
    """Rewrites what the grammar would misread."""

    def parser(self) -> Parser:
        return Parser(tree_sitter.Language(self.grammar()))

    def parse(self, source: bytes) -> tuple[Tree, list[range]]:
        """Also gives the lines of the functions that it had to empty."""
        return parse_around_faults(self.parser(), source, self.function_header)


class Variable(Record):
    name: str
    type: str | None
    default: Node | None = None
    is_vararg: bool = False


@dataclass(eq=False, kw_only=True)
class Property:
    """A Java field or a Kotlin property."""

    owner: Declaration
    name: str
    type: str | None
    is_static: bool = False
    is_final: bool = False
    is_private: bool = False
    is_open: bool = False
    is_stored: bool = True
    has_getter: bool = False
    has_setter: bool = False
    extends: str | None = None
    """The receiver type of an extension."""

    @property
    def storage(self) -> str:
        """The field's name. Behind a getter it differs, so that reading the property runs the getter."""
        return f"{self.name}$field" if self.has_getter else self.name


@dataclass(eq=False, kw_only=True)
class Function:
    owner: Declaration
    name: str
    parameters: Sequence[Variable] = ()
    type: str | None = None
    type_parameters: Sequence[str] = ()
    extends: str | None = None
    is_static: bool = False
    is_private: bool = False
    is_native: bool = False
    accesses: Property | None = None
    """The property whose getter or setter this is."""
    node: Node | None = None
    """`None` if a compiler would have supplied the function."""
    body: Node | None = None
    """Its code, where parts of that may have been left out of the tree. `Unit.whole` gives all of it."""
    emit: Emit | None
    """`None` if there is no body."""

    def accepts(self, count: int) -> bool:
        needed = sum(not (parameter.default or parameter.is_vararg) for parameter in self.parameters)
        is_open_ended = any(parameter.is_vararg for parameter in self.parameters)
        return needed <= count and (is_open_ended or count <= len(self.parameters))


class Initializer(Record):
    node: Node
    is_static: bool
    emit: Emit
    is_lazy: bool = False


@dataclass(eq=False, kw_only=True)
class Declaration:
    """A class, or the members at the top of a Kotlin file."""

    unit: Unit
    name: str
    header: range = range(0)
    """The lines that name the class, its supertypes and its primary constructor."""
    outer: Declaration | None = None
    supertypes: Sequence[str] = ()
    has_superclass: bool = False
    type_parameters: Sequence[str] = ()
    is_abstract: bool = False
    forwards: bool = False
    is_inner: bool = False
    """Its instances hold one of `outer`."""
    is_singleton: bool = False
    """An `object` whose members are those of its `INSTANCE`."""
    companion: str | None = None
    properties: dict[str, Property] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    initializers: list[Initializer] = field(default_factory=list)

    @property
    def simple_name(self) -> str:
        return simple_name(self.name)

    def nesting(self) -> Iterator[Declaration]:
        """This class, then those around it."""
        current: Declaration | None = self
        while current:
            yield current
            current = current.outer


@dataclass(eq=False)
class Unit:
    """A parsed file."""

    file: SourceFile
    root: Node
    imports: dict[str, str] = field(default_factory=dict)
    wildcards: list[str] = field(default_factory=list)
    aliases: dict[str, str | None] = field(default_factory=dict)
    classes: dict[str, Declaration] = field(default_factory=dict)
    top_level: Declaration | None = None
    emptied: list[range] = field(default_factory=list)
    """The lines of each function whose body was left out for a syntax error."""
    damage: list[range] = field(default_factory=list)
    """Those, and the lines of every other syntax error."""
    hollows: Hollows = ()
    _wholes: dict[Function, Node | None] = field(default_factory=dict)

    @property
    def functions(self) -> Iterator[Function]:
        return (function for declaration in self.classes.values() for function in declaration.functions)

    def whole(self, function: Function) -> Node | None:
        """The function's node, with nothing left out. `None` if its code does not parse."""
        if not (function.node and function.body and within(self.hollows, function.body)):
            return function.node
        if function not in self._wholes:
            parser, text = self.file.language.parser(), self.file.respelled.text
            self._wholes[function] = parse_alone(parser, text, function.node)
        return self._wholes[function]

    def declare(self, name: str, outer: Declaration | None, header: range) -> Declaration:
        qualified = f"{outer.name}${name}" if outer else qualify(self.file.package, name)
        declaration = Declaration(unit=self, name=qualified, outer=outer, header=header)
        self.classes.setdefault(qualified, declaration)
        return declaration


class SourceFile:
    def __init__(self, blob: Blob, language: Language) -> None:
        self.blob = blob
        self.language = language
        self.source = blob.text().encode(errors="replace") + b"\n"

    @cached_property
    def package(self) -> str:
        match = _PACKAGE.match(self.source)
        return match[1].decode().replace("`", "") if match else ""

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.source)

    @cached_property
    def surface(self) -> Surface:
        return read_surface(self.source, is_kotlin=self.language.is_kotlin)

    @cached_property
    def respelled(self) -> Respelled:
        return self.language.respell(self.source)

    @cached_property
    def unit(self) -> Unit:
        text, hollows = self.respelled.text, list(self.respelled.hollows[:MOST_HOLLOWS])
        while hollows and (tree := parse_hollowed(self.language.parser(), text, hollows)):
            unit = self._declarations(tree, [])
            # They were guessed from the text, and one in other code would be taken for empty.
            bodies = (function.body for function in unit.functions if function.body)
            unit.hollows = sorted(hollow for body in bodies for hollow in within(hollows, body))
            if unit.hollows == hollows:
                return unit
            hollows = unit.hollows
        return self._declarations(*self.language.parse(text))

    def _declarations(self, tree: Tree, emptied: list[range]) -> Unit:
        unit = Unit(
            self, tree.root_node, emptied=emptied, damage=[*emptied, *map(lines_of, faults(tree.root_node))]
        )
        for node in parts(tree.root_node):
            try:
                self.language.declare(unit, node)
            except (UnreadableError, RecursionError):
                unit.damage.append(lines_of(node))
        return unit

    @property
    def is_parsed(self) -> bool:
        return "unit" in vars(self)

    @cached_property
    def top_level_name(self) -> str:
        """The class that Kotlin makes of the file's own functions and properties."""
        if match := _JVM_NAME.search(self.source):
            return match[1].decode()
        stem = re.sub(r"\W", "_", self.blob.name.rpartition(".")[0])
        return f"{stem[:1].upper()}{stem[1:]}Kt"

    @cached_property
    def import_aliases(self) -> dict[str, str]:
        """What Kotlin's `import … as` renames, by the new name."""
        return {alias.decode(): name.decode() for name, alias in _IMPORT_ALIAS.findall(self.source)}

    def span_of(self, node: Node) -> Span | None:
        """`None` where the file's bytes cannot be told exactly."""
        if self._on_disk is None:
            return None
        # By row and column, which stay as they are when a damaged function is emptied.
        start, end = (
            self._respelled_rows[row] + column for row, column in (node.start_point, node.end_point)
        )
        for offsets in reversed(self.respelled.maps):
            start, end = offsets.original(start, end)
        first, last = (self._on_disk.offset(self.source, offset) for offset in (start, end))
        return None if first is None or last is None else Span(self.blob.path, first, last)

    @cached_property
    def _respelled_rows(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.respelled.text))]

    @cached_property
    def _on_disk(self) -> DiskText | None:
        try:
            return None if self.blob.entry else DiskText(self.blob.read())
        except (InputError, UnicodeError):
            return None

    def excerpt(self, lines: range) -> bytes:
        return b"\n".join(self._lines[lines.start - 1 : lines.stop - 1])

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.source.split(b"\n")


def qualify(package: str, name: str) -> str:
    return f"{package}.{name}" if package else name


def simple_name(name: str) -> str:
    return re.split(r"[.$]", name)[-1]


def accessor(verb: str, name: str) -> str:
    return verb + name[:1].upper() + name[1:]


def accessed_names(method: str) -> list[str]:
    """The properties that a method would get or set, going by its name."""
    if not (match := re.fullmatch(r"(get|set|is)((?![a-z\d])\w+)", method)):
        return []
    verb, rest = match.groups()
    return [method] if verb == "is" else [rest[0].lower() + rest[1:], rest, rest.lower(), f"is{rest}"]
