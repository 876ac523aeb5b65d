"""Resolves the names of classes and of their members, for both languages."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from droidtf.code.frontends.source import jvm
from droidtf.code.frontends.source.declarations import (
    Declaration,
    Function,
    Property,
    SourceFile,
    Unit,
    qualify,
)
from droidtf.code.frontends.source.files import FileIndex
from droidtf.code.frontends.source.patterns import any_script

_DECLARES_TYPE = re.compile(rb"\b(?:class|interface|enum|object|record|typealias)\s+`?$")
_WORD_CHARACTER = any_script(rb"\w")
_DECLARES_MEMBER = re.compile(rb"(?:fun|val|var)(?<!\w...)\b[^=\n]*+$")


class Names:
    def __init__(self, index: FileIndex, known_classes: Collection[str]) -> None:
        """`known_classes` are sure to exist, so that naming one parses no file."""
        self._index = index
        self._known = known_classes
        self._supertypes: dict[Declaration, tuple[str, ...]] = {}
        self.find = cache(self._find)
        self.lineage = cache(self._lineage)
        self.visible_class = cache(self._visible_class)
        self.imported = cache(lambda name, unit: list(self._imported(name, unit)))
        """Each class whose static member the file may call `name`, with the member's own name."""
        self._top_levels = cache(self._find_top_levels)
        self._declaring = cache(self._files_declaring)

    def type(self, written: str | None, within: Declaration, variables: Collection[str] = ()) -> str | None:
        """The qualified form of a written type. `None` for a type variable."""
        if written is None:
            return None
        base = written.rstrip("[]")
        if base in jvm.PRIMITIVES or base == "void":
            return written
        if base in variables or any(base in outer.type_parameters for outer in within.nesting()):
            return None
        head, *rest = base.split(".")
        name = self.visible_class(head, within)
        if name is None and not head[:1].isupper() and rest:
            return self.qualified(base) + written[len(base) :]
        return "$".join([name or qualify(within.unit.file.package, head), *rest]) + written[len(base) :]

    def is_own_class(self, name: str, unit: Unit) -> bool:
        """Whether the simple name means, in that file, a class of the program and so no library's."""
        meant = self.visible_class(name, Declaration(unit=unit, name=""))
        return meant is not None and self.find(meant) is not None

    def declared_type(self, member: Property | Function) -> str | None:
        variables = member.type_parameters if isinstance(member, Function) else ()
        return self.type(member.type, member.owner, variables)

    def qualified(self, dotted: str) -> str:
        """`a.b.C.D` as `a.b.C$D`."""
        segments = dotted.split(".")
        # A package may be capitalised, and a class may not be, so a class that is known goes first.
        splits = range(len(segments))
        spellings = [".".join([*segments[:at], "$".join(segments[at:])]) for at in splits]
        known = (at for at in splits if self._is_known(".".join(segments[: at + 1])))
        capitalised = (at for at in splits if at and segments[at][:1].isupper())
        return spellings[next(known, next(capitalised, -1))]

    def nested(self, outer: str, name: str) -> str | None:
        """The class `name` inside `outer`. Where `outer` is not in the program, its spelling decides."""
        lineage = self.lineage(outer)
        if not lineage:
            is_resource_type = re.search(r"(^|\.)R$", outer)
            is_class = is_resource_type or jvm.is_class_like(name) or f"{outer}${name}" in self._known
            return f"{outer}${name}" if is_class else None
        if name == lineage[0].companion:
            return outer
        return next((f"{c.name}${name}" for c in lineage if f"{c.name}${name}" in c.unit.classes), None)

    def supertypes(self, declaration: Declaration) -> tuple[str, ...]:
        if declaration not in self._supertypes:
            # Resolving them looks at the outer class's supertypes, which may lead back here.
            self._supertypes[declaration] = ()
            around = declaration.outer or Declaration(unit=declaration.unit, name="")
            names = (self.type(written, around) for written in declaration.supertypes)
            self._supertypes[declaration] = tuple(name for name in names if name)
        return self._supertypes[declaration]

    def superclass(self, declaration: Declaration) -> str | None:
        return next(iter(self.supertypes(declaration)), None) if declaration.has_superclass else None

    def has_unseen_members(self, name: str | None) -> bool:
        """Whether the class, or one that it inherits from, is outside the program."""
        lineage = self.lineage(name)
        return not lineage or any(not self.find(parent) for c in lineage for parent in self.supertypes(c))

    def property(self, owner: str | None, name: str) -> Property | None:
        return next((c.properties[name] for c in self.lineage(owner) if name in c.properties), None)

    def functions(self, owner: str | None, name: str) -> list[Function]:
        return [function for c in self.lineage(owner) for function in c.functions if function.name == name]

    def _imported(self, name: str, unit: Unit) -> Iterator[tuple[str, str]]:
        container, _, member = unit.imports.get(name, "").rpartition(".")
        if container:
            yield from ((owner, member) for owner in self._containers(container, member, unit))
            return
        for container in (unit.file.package, *unit.wildcards):
            yield from ((owner, name) for owner in self._containers(container, name, unit))

    def _containers(self, container: str, member: str, unit: Unit) -> Iterator[str]:
        if unit.file.language.is_kotlin:
            for file in self._declaring(container, member, _DECLARES_MEMBER):
                top_level = file.unit.top_level
                if top_level and (file.unit is unit or _is_shared(top_level, member)):
                    yield top_level.name
        if container not in self._index.packages and self._is_class(container):
            owner = self.qualified(container)
            outer, _, last = owner.rpartition("$")
            yield (self.find(outer) and self.nested(outer, last)) or owner

    def _find(self, name: str) -> Declaration | None:
        package, _, rest = name.rpartition(".")
        outermost = rest.partition("$")[0] or rest
        files = self._declaring(package, outermost, _DECLARES_TYPE) or self._top_levels(package).get(rest, [])
        return next((file.unit.classes[name] for file in files if name in file.unit.classes), None)

    def _find_top_levels(self, package: str) -> dict[str, list[SourceFile]]:
        """The package's Kotlin files, by the class that their own functions and properties make."""
        found: dict[str, list[SourceFile]] = {}
        for file in self._index.in_order(self._index.packages.get(package, ())):
            if file.language.is_kotlin:
                found.setdefault(file.top_level_name, []).append(file)
        return found

    def _files_declaring(self, package: str, name: str, lead: re.Pattern[bytes]) -> list[SourceFile]:
        """The package's files in which `name` follows `lead`, outside any class."""
        files = self._index.in_package(package, name)
        return [file for file in files if _declares_at_top(file.source, name, lead)]

    def _lineage(self, name: str | None) -> list[Declaration]:
        """The class and all that it inherits from, as far as the program declares them, nearest first."""
        found = [declaration] if name and (declaration := self.find(name)) else []
        for current in found:
            parents = (self.find(parent) for parent in self.supertypes(current))
            found += [parent for parent in parents if parent and parent not in found]
        return found

    def _visible_class(self, name: str, within: Declaration) -> str | None:
        """The class that a simple name is known to mean."""
        for outer in within.nesting():
            if name == outer.companion:
                return outer.name
            if self.find(outer.name) and (nested := self.nested(outer.name, name)):
                return nested
        unit = within.unit
        if imported := unit.imports.get(name):
            package, _, own_name = imported.rpartition(".")
            return self._in_package(package, own_name) or self._imported_class(imported)
        for container in (unit.file.package, *unit.wildcards):
            if found := self._in_package(container, name) or self._in_class(container, name):
                return found
        return unit.file.language.builtin_types.get(name)

    def _imported_class(self, dotted: str) -> str | None:
        """`None` if the import is of a member."""
        name = self.qualified(dotted)
        outer, _, last = name.rpartition("$")
        if outer:
            return self.nested(outer, last)
        return name if name.rpartition(".")[2][:1].isupper() else None

    def _in_class(self, container: str, name: str) -> str | None:
        if not self._is_class(container):
            return None
        nested = f"{self.qualified(container)}${name}"
        return nested if self._is_known(nested) else None

    def _in_package(self, package: str, name: str) -> str | None:
        if self._is_known(qualify(package, name)):
            return qualify(package, name)
        for file in self._declaring(package, name, _DECLARES_TYPE):
            if name in file.unit.aliases:
                return self._expand_alias(name, file.unit)
        return None

    def _expand_alias(self, name: str, unit: Unit) -> str | None:
        # Taken out meanwhile, so that aliases of each other end.
        written = unit.aliases.pop(name)
        expansion = self.type(written, Declaration(unit=unit, name=""))
        unit.aliases[name] = written
        return expansion or jvm.OBJECT

    def _is_class(self, dotted: str) -> bool:
        """A capital tells, but many scripts have none."""
        initial = dotted.rpartition(".")[2][:1]
        return initial.isupper() or (not initial.isascii() and self._is_known(self.qualified(dotted)))

    def _is_known(self, name: str) -> bool:
        return name in self._known or self.find(name) is not None


def _declares_at_top(source: bytes, name: str, lead: re.Pattern[bytes]) -> bool:
    # Not a pattern, because compiling one for each name costs more than the search.
    word, at = name.encode(), -1
    while (at := source.find(word, at + 1)) >= 0:
        is_whole = source[at - 1] in b" \t\n.`>" and not _WORD_CHARACTER.match(source, at + len(word))
        if is_whole and (found := lead.search(source, max(0, at - 120), at)):
            # Either sign alone can mislead: indentation is free, and strings hold braces.
            is_indented = source[source.rfind(b"\n", 0, found.start()) + 1] in b" \t"
            if not is_indented or source.count(b"{", 0, at) <= source.count(b"}", 0, at):
                return True
    return False


def _is_shared(top_level: Declaration, name: str) -> bool:
    """Whether other files see it. Many files of a package may each have a private `MODEL`."""
    members: list[Property | Function] = [*top_level.properties.values(), *top_level.functions]
    return any(member.name == name and not member.is_private for member in members)
