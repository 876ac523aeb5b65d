"""What a name stands for in a file, and what a class inherits."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from droidtf.code import dart_types as types
from droidtf.code.frontends.dart.declarations import Function, Holder, Role, Variable
from droidtf.code.frontends.dart.files import Directive, File, Files
from droidtf.code.frontends.dart.written import Written, first_written, written_in
from droidtf.code.frontends.source.syntax import part, parts

_REMEMBERED = ("imports", "declared", "external", "supertypes", "lineage", "subclasses", "_sources")
_DEEPEST_TYPE = 12
# Most files that name a class only use it, and need not be parsed.
_AFTER_A_SUPERTYPE = rb"\s*(?:[{,<;/]|(?:with|implements)\b)"


class Names:
    def __init__(self, files: Files, known: Collection[str]) -> None:
        """`known` holds the classes and functions of packages, each after its package's name and a dot."""
        self.files = files
        self.inferred: dict[Variable, str | None] = {}
        """The types of the variables that state none, as far as they were needed."""
        self._known = known
        self._by_name = {file.name: file for file in files.by_uri.values()}
        for question in _REMEMBERED:
            setattr(self, question, cache(getattr(self, question)))

    def file(self, holder: Holder) -> File:
        return self.files.by_uri[holder.uri]

    def holder(self, name: str | None) -> Holder | None:
        if name in self._by_name:
            return self._by_name[name].unit.top
        library, _, simple = (name or "").rpartition(".")
        return self._by_name[library].unit.classes.get(simple) if library in self._by_name else None

    def imports(self, file: File) -> list[Directive]:
        return [each for each in self.files.library_of(file)[0].directives if each.keyword == "import"]

    def is_prefix(self, file: File, name: str) -> bool:
        return any(each.prefix == name for each in self.imports(file))

    def _sources(self, file: File, prefix: str, name: str) -> dict[str, None]:
        """The URIs of the libraries, and their parts, from which a file can get this name."""
        found = dict.fromkeys(() if prefix else (each.uri for each in self.files.library_of(file)))
        pending = [each for each in self.imports(file) if each.prefix == prefix and not name.startswith("_")]
        for directive in pending:
            if directive.uri not in found and directive.admits(name):
                found[directive.uri] = None
                source = self.files.by_uri.get(directive.uri)
                pending += [each for each in source.directives if each.keyword != "import"] if source else []
        return found

    def _candidates(self, file: File, prefix: str, name: str) -> Iterator[File]:
        holding = {each.uri: each for each in self.files.holding(name)}
        return (holding[uri] for uri in self._sources(file, prefix, name) if uri in holding)

    def declared(self, file: File, prefix: str, name: str) -> File | None:
        """The file of the app that declares a top-level name."""
        for other in self._candidates(file, prefix, name):
            if name in other.unit.classes or name in other.unit.aliases or other.unit.top.declares(name):
                return other
        return None

    def external(self, file: File, prefix: str, name: str) -> str:
        """The package that a name comes from, as far as that matters."""
        packages = (
            uri.removeprefix("package:").partition("/")[0] for uri in self._sources(file, prefix, name)
        )
        return next((package for package in packages if f"{package}.{name}" in self._known), types.LIBRARY)

    def extension(self, file: File, name: str, on: str | None) -> tuple[Holder, Function] | None:
        for other in self._candidates(file, "", name):
            for holder in other.unit.classes.values():
                function = holder.extends and holder.function(name, Role.FUNCTION, Role.GETTER)
                if function and self._extends(holder, on):
                    return holder, function
        return None

    def _extends(self, extension: Holder, type_: str | None) -> bool:
        extended = self.type(extension, extension.extends)
        lineage = self.lineage(holder) if (holder := self.holder(type_)) else []
        are_lists = types.is_list(extended) and types.is_list(type_)
        return type_ in (None, extended) or are_lists or any(each.name == extended for each in lineage)

    def type(self, holder: Holder, written: Written | None, depth: int = 0) -> str | None:
        if written is None or depth > _DEEPEST_TYPE:
            return None
        file, (prefix, name, arguments) = self.file(holder), written
        if name in (*types.SCALARS, types.NUM):
            return name
        if name in ("dynamic", "Object"):
            return types.DYNAMIC
        if name in ("List", "Future", "FutureOr"):
            inner = self.type(holder, arguments[0], depth + 1) if arguments else types.DYNAMIC
            return types.list_of(inner) if name == "List" else inner
        if home := self.declared(file, prefix, name):
            if name in home.unit.classes:
                return home.unit.classes[name].name
            return self.type(home.unit.top, home.unit.aliases.get(name), depth + 1)
        is_variable = len(name) < 3 or name in _type_parameters(holder)
        if is_variable or name in ("Iterable", "Function"):
            return None
        return f"{self.external(file, prefix, name)}.{name}"

    def supertypes(self, holder: Holder) -> list[str]:
        return list(filter(None, (self.type(holder, written) for written in holder.supertypes)))

    def superclass(self, holder: Holder) -> Holder | None:
        clause = part(holder.node, "superclass")
        return self.holder(self.type(holder, first_written(clause.children))) if clause else None

    def mixins(self, holder: Holder) -> list[Holder]:
        clauses = [*parts(part(holder.node, "superclass"), "mixins"), *parts(holder.node, "mixins")]
        named = (self.type(holder, each) for clause in clauses for each in written_in(clause.children))
        return list(filter(None, map(self.holder, named)))

    def lineage(self, holder: Holder) -> list[Holder]:
        found = [holder]
        for each in found:
            found += [up for name in self.supertypes(each) if (up := self.holder(name)) and up not in found]
        return found

    def subclasses(self, name: str) -> list[Holder]:
        simple = name.rpartition(".")[2]
        listed = re.compile(re.escape(simple.encode()) + _AFTER_A_SUPERTYPE)
        files = (file for file in self.files.holding(simple) if listed.search(file.source))
        classes = (each for file in files for each in file.unit.classes.values())
        named = (each for each in classes if any(written.name == simple for written in each.supertypes))
        return [each for each in named if name in self.supertypes(each)]

    def is_overridden(self, holder: Holder, name: str) -> bool:
        below = [holder]
        for each in below:
            below += [child for child in self.subclasses(each.name) if child not in below]
        return any(each.declares(name) for each in below[1:])

    def declaring(self, type_: str | None, name: str) -> Holder | None:
        holder = self.holder(type_)
        return next((each for each in self.lineage(holder) if each.declares(name)), None) if holder else None


def _type_parameters(holder: Holder) -> list[str]:
    declared = part(holder.node, "type_parameters")
    found = (first_written(node.children) for node in declared.named_children) if declared else ()
    return [written.name for written in found if written]
