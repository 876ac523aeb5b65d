"""Dart files as a `Program`."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import pairwise

from tree_sitter import Node

from droidtf.code import ir
from droidtf.code.frontends.dart import bodies, members
from droidtf.code.frontends.dart.declarations import Function, Holder, Role
from droidtf.code.frontends.dart.files import WORD, File, Files
from droidtf.code.frontends.dart.names import Names
from droidtf.code.frontends.dart.reach import Reach
from droidtf.code.frontends.source.syntax import UnreadableError, faults, line_of, part
from droidtf.code.program import Class, Field, Method, Parameter, Program
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked, Variable
from droidtf.core.records import replace
from droidtf.io.blobs import Blob

_RULE = "unchecked-code"
_LABEL_LENGTH = 160
_TAG = Parameter(None, has_default=True)
_ASSIGNMENT = re.compile(r"((?:static |late )*)(?:(final|const|var) )?([\w<>?, .]+ )?([\w$.]+) *=[^=>]")


class DartProgram(Program):
    def __init__(self, sources: Mapping[str, Blob], known: Collection[str]) -> None:
        """`sources` are by URI. `known` is as for `Names`."""
        self._problems: list[Unchecked] = []
        self._files = Files(self._read(sources))
        self._names = Names(self._files, known)
        self._class = cache(self._make_class)
        self._declarations: dict[Method, tuple[Holder, Function | None]] = {}
        self._sought: set[str] = set()

    def _read(self, sources: Mapping[str, Blob]) -> Iterator[File]:
        for uri, blob in sources.items():
            try:
                yield File(uri, blob)
            except InputError as error:
                self._problems.append(Unchecked(_RULE, blob.name, error.cause_at(blob), (blob.at("app"),)))

    def find_class(self, name: str) -> Class | None:
        holder = self._names.holder(name)
        return self._class(holder) if holder else None

    def subclasses(self, name: str) -> Iterable[Class]:
        return map(self._class, self._names.subclasses(name))

    def methods_calling(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        if name in (ir.CONSTRUCTOR, "new"):
            # A constructor calls its superclass's without naming it.
            below = [child.name for owner in owners for child in self._names.subclasses(owner)]
            classes = filter(None, map(self.find_class, (*owners, *below)))
            own = [
                m
                for each in classes
                for m in each.methods
                if m.name in (ir.CONSTRUCTOR, ir.CLASS_INITIALIZER)
            ]
            return dict.fromkeys([*self._holding(owner.rpartition(".")[2] for owner in owners), *own])
        accessed = (
            [name[3:], name[3].lower() + name[4:]] if name.startswith(("get", "set")) and name[3:] else []
        )
        return self._holding([name, *accessed])

    def methods_accessing(self, name: str, owners: Collection[str], *, writing: bool) -> Iterable[Method]:
        return self._holding([name])

    def classes_named(self, prefix: str) -> Iterable[str]:
        return (name for name in self._packages if name.startswith(prefix))

    def may_be_untyped(self, name: str, method: Method) -> bool:
        file = self._names.file(self._declarations[method][0])
        package, _, simple = name.rpartition(".")
        return self._names.external(file, "", simple) == package

    def why_unreached(self, method: Method) -> str | None:
        return self._reach.why_unreached(*self._declarations[method])

    def problems(self) -> Iterable[Unchecked]:
        damaged = {file: None for name in sorted(self._sought) for file in self._files.holding(name)}
        return [*self._problems, *filter(None, map(self._damage, damaged))]

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self._names)

    @cached_property
    def _packages(self) -> list[str]:
        """Each imported package, as the start of its classes' names."""
        uris = {each.uri for file in self._files.by_uri.values() for each in file.directives}
        return sorted({f"{uri.removeprefix('package:').partition('/')[0]}." for uri in uris})

    def _holding(self, words: Iterable[str]) -> list[Method]:
        found: dict[Method, None] = {}
        for word in dict.fromkeys(words):
            self._sought.add(word)
            for file in self._files.holding(word):
                for offset in file.offsets_of(word):
                    found |= dict.fromkeys(self._methods_at(file, offset))
        return list(found)

    def _methods_at(self, file: File, offset: int) -> list[Method]:
        """The function there, or else the methods that run the initialisers of variables."""
        inside = (each for each in file.unit.classes.values() if offset in range(*each.node.byte_range))
        holder = next(inside, file.unit.top)
        methods = self._class(holder).methods
        for method, function in zip(methods, holder.functions, strict=False):
            if function.nodes and function.nodes[0].start_byte <= offset < function.nodes[-1].end_byte:
                return [method]
        return [method for method in methods if method.name in (ir.CONSTRUCTOR, ir.CLASS_INITIALIZER)]

    def _make_class(self, holder: Holder) -> Class:
        names = self._names
        fields = {
            name: Field(
                name,
                names.type(holder, variable.type),
                variable.is_static,
                is_open=not variable.is_static and names.is_overridden(holder, name),
            )
            for name, variable in holder.variables.items()
        }
        return Class(
            name=holder.name,
            supertypes=tuple(names.supertypes(holder)),
            is_abstract=part(holder.node, "abstract", "sealed", "mixin") is not None,
            fields=fields,
            methods=tuple(self._method(holder, function) for function in (*holder.functions, None)),
        )

    def _method(self, holder: Holder, function: Function | None) -> Method:
        """Without a function, the one that initialises the static variables."""
        names, declared = self._names, function or Function(ir.CLASS_INITIALIZER, Role.FUNCTION, True)
        parameters = [
            Parameter(names.type(holder, p.type), p.name, p.is_optional) for p in declared.parameters
        ]
        if declared.role is Role.CONSTRUCTOR:
            tags = members.signature(holder, declared)
            parameters = [replace(p, type=tag) for p, tag in zip([*parameters, _TAG], tags, strict=True)]
        elif holder.extends and not declared.is_static:
            parameters.insert(0, Parameter(names.type(holder, holder.extends)))
        has_body = function is None or function.role is Role.CONSTRUCTOR or function.node("function_body")
        method = Method(
            owner=holder.name,
            name=members.method_name(declared),
            parameters=tuple(parameters),
            return_type=None if declared.role is Role.CONSTRUCTOR else names.type(holder, declared.returns),
            is_static=declared.is_static or holder.extends is not None,
            is_private=declared.name.startswith("_") and declared.role is Role.FUNCTION,
            is_abstract=not has_body and not declared.is_static,
            lower=partial(self._lower, holder, function) if has_body else lambda: None,
            locate=partial(_locate, names.file(holder), line_of((*declared.nodes, holder.node)[0])),
        )
        self._declarations[method] = holder, function
        return method

    def _lower(self, holder: Holder, function: Function | None) -> ir.Body | None:
        try:
            if function is None:
                return bodies.lower_statics(self._names, holder)
            return bodies.lower_function(self._names, holder, function)
        except (UnreadableError, RecursionError) as error:
            reason = "is nested too deeply" if isinstance(error, RecursionError) else error
            name = members.method_name(function) if function else ir.CLASS_INITIALIZER
            at = _locate(
                self._names.file(holder), line_of((*(function.nodes if function else ()), holder.node)[0])
            )
            message = f"`{holder.simple_name}.{name}` {reason}, so its code was not read"
            self._problems.append(Unchecked(_RULE, f"{holder.name}.{name}", message, (at,)))
            return None

    def _damage(self, file: File) -> Unchecked | None:
        """A statement that did not parse matters if it holds a name that was looked for."""
        for fault in faults(file.root):
            words = WORD.findall(file.source, *_lost_with(fault).byte_range)
            if not self._sought.isdisjoint(word.decode() for word in words):
                reason = f"{file.blob.name} has syntax that droidtf does not know, so part of it was not read"
                return Unchecked(_RULE, file.name, reason, (_locate(file, line_of(fault)),))
        return None


def _lost_with(fault: Node) -> Node:
    """The outermost statement of a function that holds the fault, or else the whole declaration."""
    above = [fault]
    while (parent := above[-1].parent) and parent.type != "program":
        above.append(parent)
    statements = (node for node, parent in pairwise(above) if parent.type == "block")
    return [above[-1], *statements][-1]


def _locate(file: File, line: int, at: ir.Instruction | None = None) -> Location:
    line = (at and at.line) or line
    whole = file.lines[min(line, len(file.lines)) - 1].strip()
    label = whole if len(whole) <= _LABEL_LENGTH else f"{whole[:_LABEL_LENGTH]}…"
    assigned = None
    if match := _ASSIGNMENT.match(label):
        keyword = "final" if match[2] in ("final", "const") else "var"
        assigned = Variable(match[4], tuple(match[1].split()), keyword, bool(match[2] or match[3]))
    span = file.span(*at.span) if at and at.span else None
    return replace(file.blob.at("app", label, line), assigns=assigned, span=span)
