"""The variables, functions and calls of an app's C++, and which of them a name may mean."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from tree_sitter import Node

from droidtf.code.frontends.cpp import syntax as s
from droidtf.core.findings import Location
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

_BLOCKS = s.LOOPS | {"compound_statement", "function_definition", "lambda_expression"}
_DECLARATIONS = {"declaration", "field_declaration", "parameter_declaration", "for_range_loop"}
_MAKERS = ("make_unique", "make_shared")
_TEXT_TYPE = re.compile(r"\b(char|string|string_view)\b")
_VALUE_PLACES = s.WRAPPERS | {"argument_list", "initializer_list", "assignment_expression", "init_declarator"}


class Variable(Record, eq=False):
    name: str
    declaration: Node
    type: str = ""
    initial: Node | None = None
    """For a parameter or a loop's variable, its declaration."""
    is_indirect: bool = False
    """A pointer or a reference."""
    owner: str = ""
    """Its class or namespace."""
    is_member: bool = False
    is_local: bool = False


class CallSite(Record, eq=False):
    """A constructor has the name of its class."""

    node: Node
    qualifier: str
    name: str
    receiver: Node | None
    arguments: Sequence[Node]


class Function(Record, eq=False):
    node: Node
    owner: str
    name: str
    parameters: Sequence[Node]


class Index:
    def __init__(self) -> None:
        self.calls: dict[str, list[CallSite]] = defaultdict(list)
        self.call_at: dict[Node, CallSite] = {}
        self.returns: dict[Node | None, list[Node]] = defaultdict(list)
        self.mentions: dict[str, list[Node]] = defaultdict(list)
        self.declared_at: dict[Node, Variable] = {}
        self.members: dict[str, list[Variable]] = defaultdict(list)
        self.definitions: dict[str, list[tuple[Node, Node]]] = defaultdict(list)
        """Each `Class::name = value`, apart from its declaration."""
        self.macro_words: set[str] = set()
        """Macros are not expanded, so what they do with these is not seen."""
        self._functions: dict[str, list[Function]] = defaultdict(list)
        self._function_at: dict[Node | None, Function] = {}
        self._files: dict[Node, Blob] = {}
        self._locals: dict[tuple[Node, str], Variable] = {}
        self._shared: dict[str, list[Variable]] = defaultdict(list)
        self._bases: dict[str, list[str]] = {}
        for question in ("variables", "callees", "callers", "function_around", "file_of"):
            setattr(self, question, cache(getattr(self, question)))

    def add(self, file: Blob, nodes: Sequence[Node]) -> None:
        """All files are added before anything is asked."""
        self._files[nodes[0]] = file
        for node in nodes:
            self._note(node)

    def _note(self, node: Node) -> None:
        kind = node.type
        if kind in ("identifier", "field_identifier", "type_identifier"):
            self.mentions[s.text(node)].append(node)
        elif kind.removeprefix("optional_") in _DECLARATIONS:
            for declarator in node.children_by_field_name("declarator"):
                self._declare(node, declarator)
        elif kind in ("preproc_def", "enumerator"):
            name, owner = s.text(s.field(node, "name")), self._scope_of(node)[0]
            self._shared[name].append(Variable(name, node, initial=s.field(node, "value"), owner=owner))
        elif kind == "preproc_arg":
            self.macro_words.update(re.findall(r"\w+", s.text(node)))
        elif kind in s.CLASSES and s.field(node, "body"):
            bases = (b for part in s.parts(node) if part.type == "base_class_clause" for b in s.parts(part))
            self._bases[s.text(s.field(node, "name")) or "?"] = [s.split_name(base)[1] for base in bases]
        elif kind == "function_definition":
            self._define(node)
        elif kind == "return_statement":
            self.returns[s.function_around(node)] += s.parts(node)
        elif kind == "field_initializer" and (parts := s.parts(node)):
            self._add_call(node, parts[0], s.parts(parts[-1]))
        elif kind in ("call_expression", "new_expression"):
            callee = s.field(node, "function") or s.field(node, "type")
            self._add_call(node, callee, s.parts(s.field(node, "arguments")))

    def _add_call(self, node: Node, callee: Node | None, arguments: list[Node]) -> None:
        receiver = s.field(callee, "argument") if callee and callee.type == "field_expression" else None
        qualifier, name = s.split_name(callee)
        if name in _MAKERS:
            qualifier, name = ["", "", *re.findall(r"\w+", s.text(callee).partition("<")[2])][-2:]
        self.call_at[node] = call = CallSite(node, qualifier, name, receiver, arguments)
        self.calls[name].append(call)

    def _define(self, node: Node) -> None:
        chain = list(s.declarators(s.field(node, "declarator")))
        if signature := next((each for each in chain if each.type == "function_declarator"), None):
            owner, name = s.split_name(chain[-1])
            parameters = s.parts(s.field(signature, "parameters"))
            function = Function(node, owner or self._scope_of(node)[0], name, parameters)
            self._function_at[node] = function
            self._functions[name].append(function)

    def _declare(self, node: Node, declarator: Node) -> None:
        chain, type_ = list(s.declarators(declarator)), s.field(node, "type")
        kinds, (qualifier, name) = {each.type for each in chain}, s.split_name(chain[-1])
        block = next((each for each in (node, *s.ancestors(node)) if each.type in _BLOCKS), None)
        is_parameter, words = "parameter" in node.type, {s.text(part) for part in s.parts(node)[:2]}
        if "extern" in words or (not block and (is_parameter or "function_declarator" in kinds)):
            return
        if is_parameter and block and block.type == "compound_statement":
            return  # The grammar takes `Type name(a, b);` for a prototype. These are its arguments.
        value = s.field(declarator, "value") or s.field(node, "default_value")
        listed = value if value and value.type == "argument_list" else s.field(declarator, "parameters")
        if listed:
            self._add_call(declarator, type_, [_as_argument(part) for part in s.parts(listed)])
        initial = node if is_parameter or node.type == "for_range_loop" else declarator if listed else value
        if qualifier:
            self.definitions[name] += [(chain[-1], initial)] if initial else []
            return
        is_indirect = bool(kinds & {"pointer_declarator", "reference_declarator"}) or "_ptr<" in s.text(type_)
        owner, is_member = ("", False) if block else self._scope_of(node)
        is_local = block is not None and "static" not in words
        variable = Variable(name, declarator, s.text(type_), initial, is_indirect, owner, is_member, is_local)
        self.declared_at[node] = variable
        if block:
            self._locals[block, name] = variable
        else:
            self._shared[name].append(variable)
            self.members[owner] += [variable] if is_member and "static" not in words else []

    def _scope_of(self, node: Node) -> tuple[str, bool]:
        """The class or namespace around it, and whether that is a class."""
        scopes = (each for each in s.ancestors(node) if each.type in (*s.CLASSES, "namespace_definition"))
        scope = next(scopes, None)
        is_class = scope is not None and scope.type in s.CLASSES
        # `typedef struct { … } Name;`
        alias = s.field(scope.parent, "declarator") if scope and is_class else None
        return s.text(s.field(scope, "name") or alias), is_class

    def function_around(self, node: Node) -> Function | None:
        return self._function_at.get(s.function_around(node))

    def _lineage(self, name: str) -> list[str]:
        names = [name]
        for each in names:
            names += [base for base in self._bases.get(each, ()) if base not in names]
        return names

    def variables(self, node: Node) -> list[Variable]:
        """Those that a name or a member access may mean. An element stands for its array."""
        node = s.stored_in(node)[0]
        target = s.field(node, "argument") if node.type == "field_expression" else None
        if not target and node.type not in s.NAMES:
            return []
        qualifier, name = s.split_name(node)
        if not (target or qualifier or node.type == "field_identifier"):
            for block in s.ancestors(node):
                local = self._locals.get((block, name))
                if local and local.declaration.start_byte <= node.start_byte:
                    return [local]
        shared, function = self._shared.get(name, []), self.function_around(node)
        is_foreign = target is not None and target.type != "this"
        owners = [qualifier or (function.owner if function else self._scope_of(node)[0])]
        for owner in filter(None, self._classes_of(target) if target and is_foreign else owners):
            for each in self._lineage(owner):
                if own := [variable for variable in shared if variable.owner == each]:
                    return own
        rest = [] if qualifier else [variable for variable in shared if variable.is_member == is_foreign]
        file = self.file_of(node)
        return [variable for variable in rest if self.file_of(variable.declaration) is file] or rest

    def type_of(self, node: Node) -> str:
        """As it is written. For `auto`, the text of what it is given stands in."""
        if cast := s.cast_type(node):
            return cast
        return " ".join(s.text(v.initial) if v.type == "auto" else v.type for v in self.variables(node))

    def _classes_of(self, node: Node) -> list[str]:
        return [word for word in re.findall(r"\w+", self.type_of(node)) if word in self._bases]

    def callees(self, call: CallSite) -> list[Function]:
        count = len(call.arguments)
        named = [each for each in self._functions.get(call.name, ()) if len(each.parameters) >= count]
        if not named:
            return []
        if call.receiver and call.receiver.type != "this":
            classes = self._classes_of(call.receiver)
            is_typed = bool(classes or s.cast_type(call.receiver)) or any(
                v.type != "auto" for v in self.variables(call.receiver)
            )
            named = [each for each in named if each.owner and (not is_typed or self._is_akin(each, classes))]
        elif call.qualifier:
            named = [f for f in named if self._is_akin(f, [call.qualifier]) or f.owner == f.name]
        else:
            caller = self.function_around(call.node)
            own = [caller.owner] if caller else []
            named = [
                f for f in named if f.owner not in self._bases or f.owner == f.name or self._is_akin(f, own)
            ]
        named = [each for each in named if self._takes_texts_alike(each, call)] or named
        return [each for each in named if len(each.parameters) == count] or named

    def _takes_texts_alike(self, function: Function, call: CallSite) -> bool:
        """Overloads are told apart only by where they take strings."""
        for parameter, argument in zip(function.parameters, call.arguments, strict=False):
            given = "char" if argument.type == "string_literal" else self.type_of(argument)
            taken = s.text(s.field(parameter, "type"))
            is_known = bool(given) and all(each.type != "auto" for each in self.variables(argument))
            if is_known and bool(_TEXT_TYPE.search(given)) != bool(_TEXT_TYPE.search(taken)):
                return False
        return True

    def _is_akin(self, function: Function, classes: Sequence[str]) -> bool:
        """Whether one of these classes inherits it, or is a base whose method it may override."""
        return any(function.owner in self._lineage(c) or c in self._lineage(function.owner) for c in classes)

    def has_constructor(self, class_: str) -> bool:
        return class_ in self._functions

    def callers(self, function: Function) -> list[CallSite]:
        return [call for call in self.calls.get(function.name, ()) if function in self.callees(call)]

    def pointers_to(self, function: Function) -> list[Node]:
        """Where it is named without being called."""
        names = (
            n.parent if n.parent and n.parent.type in s.NAMES else n for n in self.mentions[function.name]
        )
        return [n for n in names if n.parent and n.parent.type in _VALUE_PLACES and not self.variables(n)]

    def file_of(self, node: Node) -> Blob:
        return self._files[[node, *s.ancestors(node)][-1]]

    def locate(self, node: Node) -> Location:
        label = " ".join(s.text(node).split())[:120]
        return self.file_of(node).at("app", label, node.start_point.row + 1)


def _as_argument(node: Node) -> Node:
    is_name = node.type == "parameter_declaration" and len(s.parts(node)) == 1
    return s.parts(node)[0] if is_name else node
