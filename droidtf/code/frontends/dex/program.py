"""The DEX files of an app as one program."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TypeVar

from droidtf.code import ir
from droidtf.code.frontends.dex import members
from droidtf.code.frontends.dex.bytecode import CodeItem
from droidtf.code.frontends.dex.lowering import lower
from droidtf.code.frontends.dex.mapping import Mapping, Origin
from droidtf.code.frontends.dex.names import Names
from droidtf.code.frontends.dex.tables import DAMAGE, MAGIC, NO_INDEX, ClassDef, DexTables
from droidtf.code.program import Class, Field, Method, Parameter, Program
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace
from droidtf.io.blobs import Blob

T = TypeVar("T")
_R8_MARK = "~~R8{"


class DexProgram(Program):
    is_compiled = True

    def __init__(
        self,
        dex_files: Sequence[Blob],
        mapping: Blob | None = None,
        is_library: Callable[[str], bool] = lambda _: False,
        followed: dict[str, str | None] | None = None,
    ) -> None:
        """A library's members get their names back, unless its code is `followed`: see `KnownApis`."""
        self._followed = followed or {}
        self._mapping = Mapping(mapping)
        self._problems: list[Unchecked] = []
        self._classes: dict[str, Class | None] = {}
        self._files: list[_DexFile] = []
        for blob in dex_files:
            try:
                dex = DexTables(blob.read() if blob.head(len(MAGIC)) == MAGIC else b"")
                self._files.append(
                    _DexFile(blob, dex, self._mapping, self._problems, is_library, self._keeps_new_names)
                )
            except InputError as error:
                self._problems.append(_problem(blob, blob.name, error.cause_at(blob)))
            except DAMAGE:
                self._problems.append(_problem(blob, blob.name, "the DEX file is damaged"))

    @cached_property
    def as_packaged(self) -> "DexProgram":
        """The same program under the names that the device sees."""
        if self._mapping.is_empty:
            return self
        packaged = DexProgram(())
        packaged._files = [
            _DexFile(f.blob, f.dex, packaged._mapping, [], lambda _: False, lambda _: False)
            for f in self._files
        ]
        return packaged

    @cached_property
    def is_minified(self) -> bool:
        return not self._mapping.is_empty or any(file.is_from_r8 for file in self._files)

    def is_followed(self, name: str) -> bool:
        is_reworked = self.is_renamed(name) and name.startswith(self._followed_prefixes)
        return is_reworked or self._mapping.hosts_other_code(name)

    def _keeps_new_names(self, name: str) -> bool:
        """Also where the class has kept its own, since its methods may override those of one that has not."""
        return name.startswith(self._followed_prefixes) or self._mapping.hosts_other_code(name)

    @cached_property
    def _followed_prefixes(self) -> tuple[str, ...]:
        def has(name: str) -> bool:
            return any(self._from_each(lambda file: [file.dex.find_type(name) is not None]))

        return tuple(prefix for prefix, needed in self._followed.items() if needed is None or has(needed))

    def original_name(self, packaged: str) -> str:
        return self._mapping.original_type(packaged)

    def is_renamed(self, name: str) -> bool:
        return self._mapping.renamed_class(name) != name

    def has_string(self, text: str) -> bool:
        return any(self._from_each(lambda file: [file.dex.find_string(text) is not None]))

    def strings_that_name_no_field(self, pattern: bytes) -> list[str]:
        return self._from_each(lambda file: file.dex.strings_that_name_no_field(pattern))

    def defined_classes(self, prefix: str) -> list[str]:
        return self._from_each(
            lambda f: (f.names.type(i) for i in f.dex.types_named(prefix) if i in f.dex.classes)
        )

    def methods_called_on(self, owner: str) -> list[str]:
        return self._from_each(lambda file: file.methods_called_on(owner))

    def _from_each(self, search: Callable[["_DexFile"], Iterable[T]]) -> list[T]:
        found: dict[T, None] = {}
        for file in self._files:
            try:
                found.update(dict.fromkeys(search(file)))
            except DAMAGE:
                self._problems.append(_problem(file.blob, file.blob.name, "the DEX file is damaged"))
        return list(found)

    def find_class(self, name: str) -> Class | None:
        if name not in self._classes:
            self._classes[name] = next(iter(self._from_each(lambda file: file.classes_called(name))), None)
        return self._classes[name]

    def subclasses(self, name: str) -> Iterable[Class]:
        return self._from_each(lambda file: file.subclasses(name))

    def methods_calling(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        return self._from_each(lambda file: file.methods_calling(name, owners))

    def methods_accessing(self, name: str, owners: Collection[str], *, writing: bool) -> Iterable[Method]:
        return self._from_each(lambda file: file.methods_accessing(name, owners, writing))

    def methods_using(self, text: str) -> Iterable[Method]:
        return self._from_each(lambda file: file.methods_using(text))

    def classes_named(self, prefix: str) -> Iterable[str]:
        names = self._from_each(lambda file: map(file.names.type, file.dex.types_named(prefix)))
        kept = [name for name in names if name.startswith(prefix)]
        return dict.fromkeys([*kept, *self._mapping.classes_named(prefix)])

    def problems(self) -> Iterable[Unchecked]:
        return self._problems


def _problem(blob: Blob, subject: str, reason: str) -> Unchecked:
    return Unchecked("unchecked-code", subject, reason, (blob.at("app"),))


class _DexFile:
    def __init__(
        self,
        blob: Blob,
        dex: DexTables,
        mapping: Mapping,
        problems: list[Unchecked],
        is_library: Callable[[str], bool],
        keeps_new_names: Callable[[str], bool],
    ) -> None:
        self.blob = blob
        self.dex = dex
        self.names = Names(
            self.dex,
            mapping,
            lambda name: is_library(name) and not keeps_new_names(name),
        )
        self._mapping = mapping
        self._is_library = is_library
        self._problems = problems
        self.is_from_r8 = dex.has_string_starting(_R8_MARK)
        self._search = members.CodeSearch(self.dex)
        self._classes: dict[int, Class] = {}
        self._methods: dict[int, Method] = {}

    def _types(self, names: Collection[str]) -> list[int]:
        return sorted(index for index in map(self.names.find_type, names) if index is not None)

    def classes_called(self, name: str) -> list[Class]:
        return [self._class(index) for index in self._types([name]) if index in self.dex.classes]

    def methods_called_on(self, owner: str) -> list[str]:
        return [self.dex.method_name(i) for index in self._types([owner]) for i in self.dex.methods_of(index)]

    def subclasses(self, name: str) -> list[Class]:
        return [
            self._class(child) for index in self._types([name]) for child in self._children.get(index, ())
        ]

    def methods_calling(self, name: str, owners: Collection[str]) -> Iterator[Method]:
        types = self._types(owners)
        ids = [i for index in types for i in self.names.methods_called(name, index)]
        yield from self._naming(members.INVOKES, ids)
        if name == ir.CONSTRUCTOR:
            # R8 may inline a constructor, and leave only a call to its superclass's.
            yield from self._naming(members.NEW_INSTANCE, types)

    def methods_accessing(self, name: str, owners: Collection[str], writing: bool) -> Iterator[Method]:
        types = self._types(owners)
        ids = [i for index in types for i in self.dex.fields_of(index) if self.names.field(i).name == name]
        return self._naming(members.FIELD_WRITES if writing else members.FIELD_READS, ids)

    def methods_using(self, text: str) -> Iterator[Method]:
        index = self.dex.find_string(text)
        return self._naming(members.STRING_LOADS, [] if index is None else [index])

    def _naming(self, opcodes: bytes, indices: Iterable[int]) -> Iterator[Method]:
        for type_index, method_id in self._search.methods_naming(opcodes, indices):
            self._class(type_index)
            yield self._methods[method_id]

    def _supertypes(self, definition: ClassDef) -> list[int]:
        return [
            t for t in (definition.superclass, *self.dex.type_list(definition.interfaces)) if t != NO_INDEX
        ]

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for definition in self.dex.classes.values():
            for parent in self._supertypes(definition):
                children.setdefault(parent, []).append(definition.type)
        return children

    def _class(self, type_index: int) -> Class:
        if type_index not in self._classes:
            definition = self.dex.classes[type_index]
            fields, methods = members.read_members(self.dex, definition)
            initial = members.read_static_values(self.dex, definition)
            declared = [self._field(member, next(initial, None)) for member in fields]
            self._classes[type_index] = Class(
                name=self.names.type(type_index),
                supertypes=tuple(map(self.names.type, self._supertypes(definition))),
                is_abstract=bool(definition.flags & members.ABSTRACT),
                fields={field.name: field for field in declared},
                methods=tuple(self._method(definition, member) for member in methods),
            )
        return self._classes[type_index]

    def _field(self, member: members.Member, initial: int | str | None) -> Field:
        _, name, type_ = self.names.field(member.id)
        return Field(name, type_, bool(member.flags & members.STATIC), initial)

    def _method(self, definition: ClassDef, member: members.Member) -> Method:
        owner, name, parameters, returns = self.names.method(member.id)
        has_file = definition.source_file != NO_INDEX
        self._methods[member.id] = Method(
            owner=owner,
            name=name,
            parameters=tuple(map(Parameter, parameters)),
            return_type=returns,
            is_static=bool(member.flags & members.STATIC),
            is_private=bool(member.flags & members.PRIVATE),
            is_native=bool(member.flags & members.NATIVE),
            is_abstract=bool(member.flags & members.ABSTRACT),
            lower=partial(self._lower, member),
            locate=partial(
                self._locate,
                owner,
                self.dex.method_name(member.id),
                self.dex.string(definition.source_file) if has_file else "",
            ),
        )
        return self._methods[member.id]

    def _lower(self, member: members.Member) -> ir.Body | None:
        method = self.names.method(member.id)
        try:
            is_static = bool(member.flags & members.STATIC)
            return (
                lower(CodeItem(self.dex, member.code), method, is_static, self.names, self._only_throws)
                if member.code
                else None
            )
        except DAMAGE:
            self._problems.append(_problem(self.blob, f"{method.owner}.{method.name}", "its code is damaged"))
            return None

    def _only_throws(self, method_id: int) -> bool:
        """R8 outlines the building and throwing of an exception, and goes on as if that returned."""
        return self.is_from_r8 and self._search.only_throws(method_id)

    def _locate(self, owner: str, method: str, file: str, at: ir.Instruction | None) -> Location:
        # Negative where it counts code units, for want of debug information.
        line = at.line if at else None
        origins = self._mapping.origins(owner, method, -line - 1 if line and line < 0 else line)
        origin = next((o for o in origins if not self._is_library(o.owner)), Origin(owner, method, line))
        package, _, simple_name = origin.owner.rpartition(".")
        label = f"{simple_name}.{origin.method}"
        if origins:
            file = self._mapping.source_file(origin.owner) or f"{simple_name.partition('$')[0]}.java"
        if not file.endswith((".java", ".kt")):
            return replace(self.blob.at("app", label), method=label)
        path = "/".join([*filter(None, package.split(".")), file])
        return Location(
            path, None, origin.line if origin.line and origin.line > 0 else None, label, method=label
        )
