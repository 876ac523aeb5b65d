"""What an expression is wherever it is evaluated: a function, a class, a module or a part of a library."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache

from tree_sitter import Node

from droidtf.code.frontends.js.files import File
from droidtf.code.frontends.js.scopes import Class, Function, Unit, Variable
from droidtf.code.frontends.js.syntax import NAMES, Path, bare, bound_by, child, entries, items, key_of
from droidtf.code.frontends.source.syntax import field, part, parts, text
from droidtf.code.js_forms import GLOBAL
from droidtf.core.records import Record

# These give back their first argument, or something that does as well.
TRANSPARENT = (
    *("react.useCallback", "react.memo", "react.forwardRef"),
    *(f"{GLOBAL}.Object.freeze", f"{GLOBAL}.Promise.resolve", f"{GLOBAL}.Promise.all"),
)


class Library(Record):
    name: str
    """The package or `GLOBAL`, then each member. `f()` is what the function `f` gives."""


class Asset(Record):
    resource: str


class Literal(Record):
    """An object whose text is at hand."""

    file: File
    node: Node


class Cell(Record):
    """A part of React's state: it keeps one value, in the field of a variable."""

    kind: str
    """`ref`, `shared`, `context` or `setter`."""
    variable: Variable


Entity = Function | Class | File | Library | Asset | Literal | Cell | None
SHARED_VALUES = ("react-native-reanimated.useSharedValue", "react-native-worklets-core.useSharedValue")
CELL_KEYS = {"current": "ref", "value": "shared"}
"""The property that holds the value of each kind of cell."""
_CELLS: dict[tuple[str, Path], str] = {
    ("react.useRef()", ()): "ref",
    **{(f"{name}()", ()): "shared" for name in SHARED_VALUES},
    ("react.createContext()", ()): "context",
}


class Names:
    def __init__(self, files: Mapping[str, File], imports: Mapping[tuple[str, str], str]) -> None:
        self._files = files
        self._imports = imports
        self._held: dict[Variable, Entity] = {}
        self._returned: dict[Function, Entity] = {}
        self._exports: dict[tuple[File, str], Variable | Entity] = {}
        self.unit = cache(Unit)

    def entity(self, file: File, node: Node | None) -> Entity:
        found = self.place(file, node)
        return self.held_by(found) if isinstance(found, Variable) else found

    def place(self, file: File, node: Node | None) -> Variable | Entity:
        """The variable that the expression names, if it names one."""
        if node is None:
            return None
        node, unit = bare(node), self.unit(file)
        if node.type in NAMES:
            variable = unit.meant.get(node)
            return self._imported(variable) if variable else Library(f"{GLOBAL}.{text(node)}")
        match node.type:
            case "member_expression":
                return self.member(self.entity(file, child(node, "object")), key_of(child(node, "property")))
            case "call_expression":
                return self._result(file, node)
            case "import_statement" | "export_statement":
                return self._module(file, child(node, "source"))
            case "binary_expression" if text(field(node, "operator")) in ("||", "??"):
                return _agreed(self.entity(file, child(node, side)) for side in ("left", "right"))
            case "object":
                return Literal(file, node)
            case "this":
                function = unit.around(node)
                while function.node.type == "arrow_function" and function.parent:
                    function = function.parent
                holder = function.node.parent
                holder = holder.parent if holder and holder.type == "pair" else holder
                is_in_literal = holder is not None and holder.type == "object"
                own = function.class_ if function.is_static else None
                return Literal(file, holder) if holder and is_in_literal else own
        return unit.classes.get(node) or unit.functions.get(node)

    def member(self, holder: Entity, key: str | int | None) -> Variable | Entity:
        if not isinstance(key, str):
            return None
        match holder:
            case Library(name):
                return holder if key == "default" else Library(f"{name}.{key}")
            case Asset() if key == "default":
                return holder
            case File():
                if (holder, key) not in self._exports:
                    self._exports[holder, key] = None  # For modules that export each other.
                    self._exports[holder, key] = self._exported(holder, key)
                return self._exports[holder, key]
            case Class():
                return next((each.statics[key] for each in self.lineage(holder) if key in each.statics), None)
            case Literal(file, node):
                # A literal's data may change, so only its code is taken for granted.
                values = [value for name, value in entries(node) if key_of(name) == key]
                found = self.entity(file, values[-1]) if values else None
                return found if isinstance(found, Function | Class | Cell) else None
            case Cell(kind, variable) if CELL_KEYS.get(key) == kind:
                return variable
            case Cell("context") if key == "Provider":
                return holder
        return None

    def holder_of(self, literal: Literal) -> Variable | None:
        """The variable of a script's top level that is only ever this object."""
        held = (each for each in self.unit(literal.file).variables if each.function.parent is None)
        return next((each for each in held if each.values and self.held_by(each) == literal), None)

    def lineage(self, class_: Class) -> list[Class]:
        found = [class_]
        for each in found:
            parent = self.entity(
                each.file, child(part(part(each.node, "class_heritage"), "extends_clause"), "value")
            )
            found += [parent] if isinstance(parent, Class) and parent not in found else []
        return found

    def held_by(self, variable: Variable) -> Entity:
        if variable not in self._held:
            self._held[variable] = None  # For one whose value leads back to itself.
            values = (self._value(variable, *each) for each in variable.values if not _is_blank(each[0]))
            self._held[variable] = _agreed(values)
        return self._held[variable]

    def _value(self, variable: Variable, node: Node | None, path: Path) -> Entity:
        file = variable.function.file
        found = self.entity(file, node)
        if isinstance(found, Library) and (kind := _CELLS.get((found.name, path))):
            return Cell(kind, variable)
        if found == Library("react.useState()") and path == (1,) and node and node.parent:
            names = bound_by(child(node.parent, "name") or node)
            state = next((self.unit(file).meant.get(name) for name, at in names if at == (0,)), None)
            return Cell("setter", state) if state else None
        for key in path:
            inner = self.member(found, key)
            found = self.held_by(inner) if isinstance(inner, Variable) else inner
        return found

    def _imported(self, variable: Variable) -> Variable | Entity:
        """An import is the exporter's own variable."""
        node, path = variable.values[0] if variable.values else (None, ())
        if node is None or node.type != "import_statement":
            return variable
        module = self.entity(variable.function.file, node)
        return self.member(module, path[0]) if path else module

    def _module(self, file: File, source: Node | None) -> Entity:
        if source and (variable := self.unit(file).meant.get(source)) and len(variable.values) == 1:
            source = variable.values[0][0]  # Metro takes a constant for its text.
        if (specifier := key_of(source) if source and "string" in source.type else None) is None:
            return None
        target = self._imports.get((file.path, specifier))
        return Library(specifier) if target is None else self._files.get(target) or Asset(target)

    def _result(self, file: File, call: Node) -> Entity:
        function, first = child(call, "function"), next(iter(items(child(call, "arguments"))), None)
        if function and text(function) in ("require", "import"):
            return self._module(file, first)
        match self.entity(file, function):
            case Library(name):
                return self.entity(file, first) if name in TRANSPARENT else Library(f"{name}()")
            case Function() as callee:
                if callee not in self._returned:
                    self._returned[callee] = None
                    results = (
                        self.entity(callee.file, each) for each in callee.results if not _is_blank(each)
                    )
                    self._returned[callee] = _agreed(results)
                return self._returned[callee]
        return None

    def _exported(self, file: File, key: str) -> Variable | Entity:
        unit, statements = self.unit(file), parts(file.root, "export_statement")
        for statement in statements:
            declaration = child(statement, "declaration")
            declared = (
                child(each, "name") for each in (declaration, *parts(declaration, "variable_declarator"))
            )
            names = [name for pattern in declared if pattern for name, _ in bound_by(pattern)]
            if part(statement, "default"):
                if key == "default":
                    return unit.meant.get(names[0]) if names else unit.default
            elif name := next((name for name in names if text(name) == key), None):
                return unit.meant.get(name)
            for specifier in items(part(statement, "export_clause")):
                if key_of(child(specifier, "alias", "name")) == key:
                    inner, module = child(specifier, "name"), self.entity(file, statement)
                    return self.member(module, key_of(inner)) if module else self.place(file, inner)
        modules = [self.entity(file, each) for each in statements if part(each, "*")]
        modules.sort(key=lambda module: not isinstance(module, File))
        found = (self.member(module, key) for module in modules)
        return next(filter(None, found), None) if statements else self._exported_by_assignment(file, key)

    def _exported_by_assignment(self, file: File, key: str) -> Variable | Entity:
        """As CommonJS does it."""
        found = None
        for statement in parts(file.root, "expression_statement"):
            target, value = (
                child(part(statement, "assignment_expression"), side) for side in ("left", "right")
            )
            name = text(target).removeprefix("module.") if target else ""
            if name == f"exports.{key}" or (name, key) == ("exports", "default"):
                found = value
            elif name == "exports" and value and value.type == "object":
                found = next((each for at, each in entries(value) if key_of(at) == key), None)
        return self.place(file, found)


def _is_blank(node: Node | None) -> bool:
    return node is not None and node.type in ("null", "undefined")


def _agreed(entities: Iterable[Entity]) -> Entity:
    found = set(entities)
    return found.pop() if len(found) == 1 else None
