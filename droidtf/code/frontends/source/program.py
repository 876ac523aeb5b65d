"""An app's Java and Kotlin files as a `Program`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from droidtf.code.frontends.source.allocations import assigned_variable
from droidtf.code.frontends.source.declarations import Declaration, Function, SourceFile, qualify
from droidtf.code.frontends.source.files import FileIndex, Shelf
from droidtf.code.frontends.source.inventory import Inventory
from droidtf.code.frontends.source.java.language import JAVA
from droidtf.code.frontends.source.kotlin.language import KOTLIN
from droidtf.code.frontends.source.lowering import Lowering
from droidtf.code.frontends.source.marks import marks_at
from droidtf.code.frontends.source.names import Names
from droidtf.code.frontends.source.providers import Providers
from droidtf.code.frontends.source.search import Search, has_type_argument
from droidtf.code.frontends.source.syntax import UnreadableError, line_of, lines_of
from droidtf.code.ir import CONSTRUCTOR, Argument, Body, GetField, Instruction
from droidtf.code.program import Class, Field, Method, Parameter, Program
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace
from droidtf.io.blobs import Blob
from droidtf.io.progress import track

_RULE = "unchecked-code"
_BAD_SYNTAX = "has a syntax error, or syntax that is too new for droidtf"
_LABEL_LENGTH = 160


class SourceProgram(Program):
    """`library_classes` are the qualified names, outside the program, that a wildcard import may mean."""

    def __init__(
        self, source_files: Sequence[Blob], library_classes: Collection[str], shelf: Shelf | None = None
    ) -> None:
        self._shelf = shelf or Shelf()
        self._blobs = source_files
        self._library_classes = library_classes
        self._problems: list[Unchecked] = []
        self._class = cache(self._make_class)
        self._method = cache(self._make_method)
        self._location = cache(_locate)

    def find_class(self, name: str) -> Class | None:
        declaration = self._names.find(name)
        return self._class(declaration) if declaration else None

    def subclasses(self, name: str) -> Iterator[Class]:
        for file in self._search.extending(name):
            for declaration in file.unit.classes.values():
                if name in self._names.supertypes(declaration):
                    yield self._class(declaration)

    def methods_calling(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        return map(self._method, self._search.calling(name, owners))

    def methods_naming(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        return map(self._method, self._search.naming(name, owners))

    def methods_named(self, name: str) -> Iterable[Method]:
        return map(self._method, self._search.named(name))

    def methods_making(self, owners: Collection[str]) -> Iterable[Method]:
        return map(self._method, self._search.making(owners))

    def methods_extending(self, owners: Collection[str]) -> Iterable[Method]:
        return map(self._method, self._search.extending_in_place(owners))

    def methods_accessing(self, name: str, owners: Collection[str], *, writing: bool) -> Iterable[Method]:
        return map(self._method, self._search.accessing(name, owners, writing=writing))

    def methods_indexing(self, extension: str) -> Iterable[Method]:
        return map(self._method, self._search.indexing(extension))

    def provider_of(self, method: Method, instruction: Instruction) -> Method | None:
        provider = None
        if isinstance(instruction, Argument) and (owner := self._names.find(method.owner)):
            function = next((f for f in owner.functions if self._method(f) is method), None)
            provider = function and self._providers.of_parameter(function, instruction.position)
        elif isinstance(instruction, GetField):
            field = self._names.property(instruction.owner, instruction.name)
            provider = self._providers.of_field(field.owner, field.name) if field else None
        return self._method(provider) if provider else None

    def may_be_untyped(self, name: str, method: Method) -> bool:
        home = self._names.find(method.owner)
        return any(
            name.encode() in file.source or not self._names.is_own_class(spelling, file.unit)
            for spelling in self._search.spellings(name)
            for file in self._index.holding([spelling])
            if (home and file is home.unit.file) or has_type_argument(file, spelling)
        )

    def marks(self, method: Method) -> frozenset[str]:
        declaration = self._names.find(method.owner)
        functions = declaration.functions if declaration else ()
        function = next((each for each in functions if self._method(each) is method), None)
        if function is None:
            return frozenset()
        file, node = function.owner.unit.file, function.node
        if function.accesses:
            return frozenset({"override"})  # The modifier would stand on the property.
        if function.name == CONSTRUCTOR:
            lines = range(line_of(node), line_of(node) + 1) if node else function.owner.header
            return frozenset({"Inject"} if b"Inject" in file.excerpt(lines) else ())
        return marks_at(file, line_of(node), function.name) if node else frozenset()

    def class_marks(self, name: str) -> frozenset[str]:
        declaration = self._names.find(name)
        if declaration is None or not declaration.header:
            return frozenset()
        return marks_at(declaration.unit.file, declaration.header.start, declaration.simple_name)

    def classes_named(self, prefix: str) -> list[str]:
        return self._inventory.starting_with(prefix)

    def problems(self) -> list[Unchecked]:
        parsed = [file for file in self._index.files if file.is_parsed]
        return [
            *self._problems,
            *(problem for file in parsed if (problem := _damage_between_functions(file))),
        ]

    @cached_property
    def _index(self) -> FileIndex:
        files = []
        for blob in track(self._blobs, "reading sources"):
            is_kotlin = blob.name.lower().endswith((".kt", ".kts"))
            try:
                files.append(self._shelf.file(blob, KOTLIN if is_kotlin else JAVA))
            except InputError as error:
                reason = error.cause_at(blob)
                self._problems.append(Unchecked(_RULE, blob.name, reason, (blob.at("app"),)))
        return FileIndex(files, self._shelf)

    @cached_property
    def _names(self) -> Names:
        return Names(self._index, self._inventory.defined.union(self._library_classes))

    @cached_property
    def _search(self) -> Search:
        return Search(self._index, self._inventory, self._names)

    @cached_property
    def _providers(self) -> Providers:
        return Providers(self._index, self._names)

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self._index, self._library_classes)

    def _make_class(self, declaration: Declaration) -> Class:
        stored = (entry for entry in declaration.properties.values() if entry.is_stored)
        return Class(
            name=declaration.name,
            supertypes=self._names.supertypes(declaration),
            is_abstract=declaration.is_abstract,
            forwards=declaration.forwards,
            fields={
                p.storage: Field(p.storage, self._names.declared_type(p), p.is_static, is_open=p.is_open)
                for p in stored
            },
            methods=tuple(map(self._method, declaration.functions)),
        )

    def _make_method(self, function: Function) -> Method:
        resolve = partial(self._names.type, within=function.owner, variables=function.type_parameters)
        extended = [Parameter(resolve(function.extends))] if function.extends else []
        declared = (
            Parameter(resolve(p.type), p.name, bool(p.default), p.is_vararg) for p in function.parameters
        )
        return Method(
            owner=function.owner.name,
            name=function.name,
            parameters=(*extended, *declared),
            return_type=self._names.declared_type(function),
            is_static=function.is_static,
            is_private=function.is_private,
            is_native=function.is_native,
            is_abstract=not (function.emit or function.is_native),
            lower=partial(self._lower, function),
            locate=partial(self._locate, function),
        )

    def _locate(self, function: Function, at: Instruction | None) -> Location:
        return self._location(function, at.line, at.span) if at else _locate(function, None)

    def _lower(self, function: Function) -> Body | None:
        if not function.emit:
            return None
        try:
            if _is_damaged(function):
                raise UnreadableError(_BAD_SYNTAX)
            return Lowering(self._names, function).body(function.emit)
        except (UnreadableError, RecursionError) as error:
            reason = "is nested too deeply" if isinstance(error, RecursionError) else error
            subject = f"{function.owner.name}.{function.name}"
            message = f"`{function.owner.simple_name}.{function.name}` {reason}, so its code was not read"
            self._problems.append(Unchecked(_RULE, subject, message, (_locate(function, None),)))
            return None


def _locate(function: Function, line: int | None, span: tuple[int, int] | None = None) -> Location:
    unit = function.owner.unit
    declared_at = line_of(function.node) if function.node else function.owner.header.start
    location = _at(unit.file, line or declared_at or 1)
    root = unit.whole(function) if span and function.body else unit.root
    node = root.descendant_for_byte_range(*span) if root and span else None
    return (
        replace(location, span=unit.file.span_of(node), assigns=assigned_variable(node)) if node else location
    )


def _at(file: SourceFile, line: int) -> Location:
    label = file.excerpt(range(line, line + 1)).decode().strip()
    return file.blob.at("app", label if len(label) <= _LABEL_LENGTH else f"{label[:_LABEL_LENGTH]}…", line)


def _is_damaged(function: Function) -> bool:
    unit = function.owner.unit
    if (node := unit.whole(function)) is None:
        return function.node is not None
    return node.has_error or any(node.end_point[0] + 1 in lines for lines in unit.emptied)


def _damage_between_functions(file: SourceFile) -> Unchecked | None:
    functions = [lines_of(function.node) for function in file.unit.functions if function.node]
    for damage in file.unit.damage:
        if not any(damage[0] in lines and damage[-1] in lines for lines in functions):
            reason = f"{file.blob.name} {_BAD_SYNTAX}, so part of it was not read"
            return Unchecked(_RULE, qualify(file.package, file.blob.name), reason, (_at(file, damage[0]),))
    return None
