"""Finds the `@Provides` function from which Dagger or Hilt takes a parameter or a field."""

import re
from functools import cached_property

from droidtf.code.frontends.source.declarations import Declaration, Function
from droidtf.code.frontends.source.files import FileIndex
from droidtf.code.frontends.source.names import Names
from droidtf.code.frontends.source.syntax import lines_of

_ANNOTATION = re.compile(r"@(?:\w+:)?(?:\w+\.)*(\w+)(\([^()]*\))?")
_BEFORE_NAME = r"((?:@[\w:.]+(?:\([^()]*\))?\s+){1,8})(?:[\w.<>\[\]?]+\s+){0,4}"
_NO_QUALIFIER = re.compile(
    r"Provides|Inject|Singleton|Reusable|Nullable|No[nt]Null|(Jvm|Suppress)\w*|\w*Scoped?"
)

Annotations = frozenset[tuple[str, str]]
"""Each by its simple name, with its arguments."""


class Providers:
    def __init__(self, index: FileIndex, names: Names) -> None:
        self._index = index
        self._names = names

    def of_parameter(self, function: Function, position: int) -> Function | None:
        if function.extends or position >= len(function.parameters):
            return None
        header, parameter = _header(function), function.parameters[position]
        if not re.search(r"@(\w+\.)*(Inject|Provides)\b", header):
            return None
        type_ = self._names.type(parameter.type, function.owner)
        return self._providing(type_, _annotations(header, rf"{re.escape(parameter.name)}\s*[:,)]"))

    def of_field(self, owner: Declaration, name: str) -> Function | None:
        field = owner.properties.get(name)
        found = _annotations(owner.unit.file.source.decode(), rf"{re.escape(name)}\s*[:;]")
        is_injected = field is not None and ("Inject", "") in found
        return self._providing(self._names.declared_type(field), found) if field and is_injected else None

    def _providing(self, type_: str | None, annotations: Annotations) -> Function | None:
        """One whose type is left to inference is told by its qualifier alone."""
        wanted = _qualifiers(annotations)
        types = (type_, None) if wanted else (type_,) if type_ else ()
        found = [f for f, has in self._all if has == wanted and self._names.declared_type(f) in types]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _all(self) -> list[tuple[Function, Annotations]]:
        functions = (f for file in self._index.holding(["Provides"]) for f in file.unit.functions)
        annotated = ((f, _annotations(_header(f), rf"{re.escape(f.name)}\s*\(")) for f in functions if f.node)
        return [(function, _qualifiers(found)) for function, found in annotated if ("Provides", "") in found]


def _header(function: Function) -> str:
    node, lines = function.node, function.owner.header
    if node:
        # Kotlin's annotations are not in the tree, so they lie between the function and what precedes it.
        lines, before = lines_of(node), lines_of(node.prev_sibling or node)
        lines = range(min(lines.start, before.stop), lines.stop)
    return function.owner.unit.file.excerpt(lines).decode().partition("{")[0]


def _annotations(text: str, name_pattern: str) -> Annotations:
    match = re.search(_BEFORE_NAME + name_pattern, text)
    found = _ANNOTATION.findall(match[1]) if match else []
    return frozenset((name, re.sub(r"^\(\s*value\s*=|[()\s]", "", arguments)) for name, arguments in found)


def _qualifiers(annotations: Annotations) -> Annotations:
    return frozenset(each for each in annotations if not _NO_QUALIFIER.fullmatch(each[0]))
