"""Finds, by their text, the functions that may call a method or touch a field."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial

from droidtf.code.frontends.source.declarations import (
    Function,
    Property,
    SourceFile,
    accessed_names,
    accessor,
    simple_name,
)
from droidtf.code.frontends.source.files import FileIndex, literally
from droidtf.code.frontends.source.inventory import Inventory
from droidtf.code.frontends.source.lowering import INSTANCE
from droidtf.code.frontends.source.names import Names
from droidtf.code.frontends.source.outline import words_of
from droidtf.code.frontends.source.patterns import any_script
from droidtf.code.frontends.source.reach import Reach
from droidtf.code.frontends.source.syntax import lines_of, modifiers
from droidtf.code.ir import CLASS_INITIALIZER, CONSTRUCTOR

_DESTRUCTURING = rb"\b(?:va[lr]|for\s*\()\s*\(|[{,]\s*\([^()]*\)\s*(?:[,:]|->)"
_ASSIGNED = rb"[`)\s]*(?:[-+*/%&|^]?=(?!=)|<<=|>>>?=|\+\+|--)"
_TWO_INDICES = rb"\[(?:[^\[\],]|\[[^\[\]]{0,80}\]){1,200},"
_UNNAMED_OBJECT = re.compile(rb"object\s*[:/]|object(?<=companion object)[^{\n]*\s*:")
_compiled = lru_cache(maxsize=4096)(re.compile)
_END_OF_WORD = re.compile(rb"\W")
_LOCAL_CLASS = re.compile(rb"class(?<![\w:]class)\s")
_FEW_FILES = 50
_IMPORT = re.compile(rb"import [\w .*`]+;?\s*\n")
_QUALIFIER = any_script(rb"(?<!\w)([A-Z]\w*)\s*\.\s*\Z")


class Search:
    def __init__(self, index: FileIndex, inventory: Inventory, names: Names) -> None:
        self._index = index
        self._inventory = inventory
        self._names = names
        self._reach = Reach(index, names)

    def calling(self, name: str, owners: Collection[str]) -> Iterator[Function]:
        if name == CONSTRUCTOR:
            return self.naming(name, owners)
        spellings = {spelling for owner in owners for spelling in self.spellings(owner)}
        owners = self._having(name, owners)
        if re.fullmatch(r"component\d+", name):
            reach = self._reach.of(owners)
            files = self._index.in_order(self._index.files if reach is None else reach)
            return _matching(files, (), [_DESTRUCTURING, literally(name)])
        if name == "invoke":
            # Kotlin calls it without its name, on any value.
            return _matching(self._holding([name, *spellings], owners), (), [b"(?m)^"])
        declared = [function for owner in owners for function in self._names.functions(owner, name)]
        properties = accessed_names(name)
        uses = [literally(used) + (_ASSIGNED if name.startswith("set") else b"") for used in properties]
        files = _home_if_private(declared) or [
            file
            for file in self._holding([name, *properties], owners)
            if (properties and file.language.is_kotlin) or self._may_call(file, name, spellings)
        ]
        return _matching(files, [name], [_call(name), *uses])

    def naming(self, name: str, owners: Collection[str]) -> Iterator[Function]:
        spellings = {spelling for owner in owners for spelling in self.spellings(owner)}
        files = self._holding(spellings, owners)
        if name == CONSTRUCTOR:
            return _matching(files, spellings, map(literally, spellings))
        return _matching(files, [name], [_call(name)])

    def named(self, name: str) -> Iterator[Function]:
        """The functions of this name, in whatever class."""
        escaped = re.escape(name.encode())
        after_a_type = literally(name) + rb"(?<=[\w>\]]\s%s)\s*\(" % escaped
        found = _matching(self._index.holding([name]), (), [after_a_type])
        return (function for function in found if function.name == name and not function.is_static)

    def making(self, owners: Collection[str]) -> list[Function]:
        """A class at a time, because a base class may have hundreds of subclasses."""
        found: dict[SourceFile, set[Function]] = {}
        for owner in owners:
            spellings, home = self.spellings(owner), self._names.find(owner)
            files = self._holding(spellings, [owner])
            calls = _matching(files, spellings, (pattern for name in spellings for pattern in _making(name)))
            # No text shows how an enum's constants, an `object` or a data class's copy are made.
            own = (f for c in home.nesting() for f in c.functions) if home else ()
            for function in (*calls, *(f for f in own if f.name in (CLASS_INITIALIZER, "copy"))):
                found.setdefault(function.owner.unit.file, set()).add(function)
        return [f for file in self._index.in_order(found) for f in file.unit.functions if f in found[file]]

    def accessing(self, field: str, owners: Collection[str], *, writing: bool) -> Iterator[Function]:
        name = field.removesuffix("$field")
        declared = [found for owner in owners if (found := self._names.property(owner, name))]
        if name == INSTANCE and writing:
            # No text names the field that holds a Kotlin `object`.
            yield from (f for owner in owners for f in self._names.functions(owner, CLASS_INITIALIZER))
        verb = "set" if writing else "get"
        accessors = [accessor(verb, name), accessor(verb, name.removeprefix("is"))]
        patterns = [literally(name), *map(literally, accessors)]
        # An initialiser, a constructor's `val` and a setter write it with no assignment in sight.
        home = list(dict.fromkeys(found.owner.unit.file for found in declared))
        yield from _matching(home, [name], patterns)
        if not _home_if_private(declared):
            if writing:
                patterns[:1] = [
                    literally(name) + _ASSIGNED,
                    rb"(?:\+\+|--)[\w\x80-\xff.?!()]*" + literally(name),
                ]
            files = self._holding([name, *accessors], owners)
            yield from _matching((file for file in files if file not in home), [name], patterns)

    def indexing(self, extension: str) -> Iterator[Function]:
        package, _, name = extension.rpartition(".")
        imports = re.compile(rf"import {re.escape(package)}\.(?:{re.escape(name)}\b|\*)".encode())
        files = (file for file in self._index.holding([package]) if imports.search(file.source))
        return _matching(files, (), [_TWO_INDICES])

    def extending(self, owner: str) -> list[SourceFile]:
        """The files that may declare a subclass."""
        spellings = self.spellings(owner)
        naming = self._index.holding(spellings)
        # Where a class can reach is worth finding out only if it may have many namesakes.
        return [
            file
            for file in (naming if len(naming) <= _FEW_FILES else self._holding(spellings, [owner]))
            if any(
                words_of(name.encode()) <= file.surface.headers
                for name in (*spellings, *_import_aliases(file, spellings))
            )
        ]

    def extending_in_place(self, owners: Collection[str]) -> Iterator[Function]:
        spellings = {spelling for owner in owners for spelling in self.spellings(owner)}
        files = filter(_may_declare_in_place, self._holding(spellings, owners))
        return _matching(files, spellings, map(literally, spellings))

    def spellings(self, owner: str) -> list[str]:
        """The simple name of a class, and its type aliases."""
        names = [simple_name(owner), *(["to"] if owner == "kotlin.Pair" else [])]
        for name in names:
            names += [alias for alias in self._inventory.type_aliases.get(name, ()) if alias not in names]
        return names

    def _holding(self, names: Collection[str], owners: Collection[str]) -> list[SourceFile]:
        """The files that have one of the names, and can have a value of one of the classes."""
        return self._index.holding(names, self._reach.of(owners)) if self._index.has_any(names) else []

    def _having(self, name: str, owners: Collection[str]) -> Collection[str]:
        """Without the supertypes that lack the method."""
        names = self._names
        declared = [function for owner in owners for function in names.functions(owner, name)]
        if not declared:
            return owners
        is_inherited = all(map(_may_override, declared))
        return [
            owner
            for owner in owners
            if names.functions(owner, name) or (is_inherited and names.has_unseen_members(owner))
        ]

    def _may_call(self, file: SourceFile, name: str, spellings: Collection[str]) -> bool:
        """Not if each call is of another class's static method, as most calls of `create` are."""
        qualifier_before = partial(_QUALIFIER.search, file.source)
        for match in re.finditer(_call(name), file.source):
            found = qualifier_before(max(0, match.start() - 80), match.start())
            qualifier = found[1].decode() if found else ""
            if (
                qualifier in spellings
                or qualifier not in self._inventory.simple_names
                or _import_aliases(file, [name, *spellings])
            ):
                return True
        return False


def has_type_argument(file: SourceFile, name: str) -> bool:
    return bool(re.search(literally(name) + rb"\??\s*>", file.source))


def _may_declare_in_place(file: SourceFile) -> bool:
    """Whether it may have an object expression, a companion with a supertype, or a local class."""
    if not file.language.is_kotlin or _UNNAMED_OBJECT.search(file.source):
        return True
    if b"class" not in file.source:
        return False
    initializers = (each for owner in file.unit.classes.values() for each in owner.initializers)
    nodes = (*(function.node for function in file.unit.functions), *(each.node for each in initializers))
    return any(node and _LOCAL_CLASS.search(node.text or b"") for node in nodes)


def _may_override(function: Function) -> bool:
    """Java need not say so."""
    file, node = function.owner.unit.file, function.node
    if node is None or function.accesses or not file.language.is_kotlin:
        return True
    return "override" in modifiers(node)


def _home_if_private(members: Sequence[Function | Property]) -> list[SourceFile]:
    is_private = all(member.is_private for member in members)
    return list(dict.fromkeys(member.owner.unit.file for member in members)) if is_private else []


def _call(name: str) -> bytes:
    """The name, but not where it is declared, nor as Kotlin's `run { … }`: both are everywhere."""
    escaped = re.escape(name.encode())
    scope_function = rb"(?!\s*\{)" if name == "run" else b""
    return literally(name) + rb"(?<!\bvoid %s)(?<!\bfun %s)" % (escaped, escaped) + scope_function


def _making(name: str) -> list[bytes]:
    """The name, but not where it is plainly declared, inherited from, a type or a qualifier."""
    escaped = re.escape(name.encode())
    declared = rb"(?<!\bclass %s)(?<![^?]: %s)" % (escaped, escaped)
    return [literally(name) + declared + rb"(?![,)=?>]|\.[^\d]| =)", rb"::\s*`?" + escaped]


def _import_aliases(file: SourceFile, names: Collection[str]) -> list[str]:
    return [alias for alias, name in file.import_aliases.items() if name in names]


def _matching(
    files: Iterable[SourceFile], names: Collection[str], patterns: Iterable[bytes]
) -> Iterator[Function]:
    """The functions whose text has one of the patterns, or an import's alias for one of `names`."""
    # One by one, because `re` is slow to search for alternatives.
    common = list(patterns)
    for file in files:
        aliases = map(literally, _import_aliases(file, names))
        if lines := _lines_with(file.source, (*common, *aliases)):
            for function in file.unit.functions:
                if function.emit and not all(map(lines.isdisjoint, _extent(function))):
                    yield function


def _lines_with(source: bytes, patterns: Iterable[bytes]) -> set[int]:
    """Imports aside, so that they alone have no file parsed."""
    lines, line, offset = set(), 1, 0
    # Many start with a name that the file lacks, and compiling one costs more than looking for that.
    possible = (_compiled(each) for each in patterns if _END_OF_WORD.split(each, 1)[0] in source)
    for start in sorted(match.start() for pattern in possible for match in pattern.finditer(source)):
        line += source.count(b"\n", offset, start)
        offset = start
        if not _IMPORT.match(source, source.rfind(b"\n", 0, start) + 1):
            lines.add(line)
    return lines


def _extent(function: Function) -> Iterator[range]:
    """The lines that the function is made from."""
    owner, initializes = function.owner, function.name in (CONSTRUCTOR, CLASS_INITIALIZER)
    if function.node:
        yield lines_of(function.node)
    if initializes or not function.node:
        yield owner.header
        if owner.outer and owner.has_superclass:
            # The body of an enum constant extends the enum without naming it.
            yield owner.outer.header
    if initializes:
        yield from (
            lines_of(entry.node) for entry in owner.initializers if entry.is_static == function.is_static
        )
