"""Reads the declarations of a Kotlin file."""

import re
from functools import partial

from tree_sitter import Node

from droidtf.code.frontends.source import calls, closures, construction, members
from droidtf.code.frontends.source.calls import Call
from droidtf.code.frontends.source.declarations import Declaration, Function, Initializer, Property, Unit
from droidtf.code.frontends.source.kotlin import functions, properties, types
from droidtf.code.frontends.source.kotlin.statements import member_names, supertype_name, supertype_nodes
from droidtf.code.frontends.source.lowering import INSTANCE, Lowering
from droidtf.code.frontends.source.syntax import (
    after,
    field,
    first,
    line_of,
    lines_of,
    modifiers,
    part,
    parts,
    required,
    text,
)
from droidtf.code.ir import CONSTRUCTOR
from droidtf.core.records import replace

_PLAIN_NAME = re.compile(r"[\w.]+")
_CLASSES = ("class_declaration", "object_declaration")
_BODIES = ("class_body", "enum_class_body")


def declare(unit: Unit, node: Node) -> None:
    if node.type in _CLASSES:
        _class(unit, node, None)
    elif node.type in ("function_declaration", "property_declaration"):
        unit.top_level = unit.top_level or unit.declare(unit.file.top_level_name, None, range(0))
        _member(unit.top_level, node, is_static=True)
        construction.complete(unit.top_level, is_instantiable=False)
    elif node.type == "type_alias":
        unit.aliases[text(field(node, "type"))] = types.type_in(node)
    elif node.type == "import":
        _import(unit, node)


def _import(unit: Unit, node: Node) -> None:
    _, dotted, *rest = node.children
    name = text(dotted)
    if not _PLAIN_NAME.fullmatch(name):
        dotted = first(node)
        name = ".".join(map(text, parts(dotted))) or text(dotted)
    if rest and part(node, "*"):
        unit.wildcards.append(name)
    else:
        alias = after(node, "as") if rest else None
        unit.imports[text(alias) if alias else name.rpartition(".")[2]] = types.as_in_java(name)


def _class(unit: Unit, node: Node, outer: Declaration | None) -> None:
    body, words, supertypes = part(node, *_BODIES), modifiers(node), supertype_nodes(node)
    header = range(line_of(node), line_of(body) + 1) if body else lines_of(node)
    declaration = unit.declare(text(field(node, "name")), outer, header)
    is_object, is_interface = node.type == "object_declaration", bool(part(node, "interface"))
    delegations = [
        part(entry, "constructor_delegation_call") for entry in parts(body, "secondary_constructor")
    ]
    declaration.supertypes = [name for entry in supertypes if (name := supertype_name(entry))]
    declaration.has_superclass = any(entry.type == "constructor_invocation" for entry in supertypes) or any(
        part(delegation, "super") for delegation in delegations
    )
    declaration.type_parameters = types.type_parameters(node)
    declaration.is_abstract = is_interface or bool(words & {"abstract", "sealed"})
    declaration.forwards = any(entry.type == "explicit_delegation" for entry in supertypes)
    declaration.is_inner = "inner" in words
    declaration.is_singleton = is_object and bool(supertypes)
    is_static = is_object and not supertypes
    if not (is_interface or is_static) and (part(node, "primary_constructor") or not delegations):
        _primary_constructor(declaration, node)
    if declaration.is_singleton:
        construction.add_instance(
            declaration, INSTANCE, field(node, "name"), declaration.name, construction.no_arguments
        )
    for member in parts(body):
        _member(declaration, member, is_static=is_static, in_interface=is_interface)
    if entries := parts(body, "enum_entry"):
        construction.add_enum_values(declaration, [text(first(entry, "identifier")) for entry in entries])
    construction.complete(declaration, is_instantiable=False)


def _member(owner: Declaration, node: Node, *, is_static: bool, in_interface: bool = False) -> None:
    match node.type:
        case "function_declaration":
            owner.functions.append(_function(owner, node, is_static))
        case "property_declaration":
            properties.declare(owner, node, is_static=is_static, in_interface=in_interface)
        case "anonymous_initializer":
            owner.initializers.append(Initializer(node, is_static, partial(Lowering.run, node=node)))
        case "secondary_constructor":
            owner.functions.append(
                replace(_function(owner, node, False), emit=partial(_secondary_constructor, node))
            )
        case "companion_object":
            _companion(owner, node)
        case "enum_entry":
            _enum_entry(owner, node)
        case kind if kind in _CLASSES:
            _class(owner.unit, node, owner)


def _companion(owner: Declaration, node: Node) -> None:
    """Its members are static ones of the class. As a value of its supertypes, it is not followed."""
    name, body = part(node, "identifier"), part(node, *_BODIES)
    owner.companion = text(name) if name else "Companion"
    for member in parts(body):
        _member(owner, member, is_static=True)

    def emit(lowering: Lowering) -> None:
        for entry in supertype_nodes(node):
            closures.stand_in(lowering, lowering.type(supertype_name(entry)), member_names(body))

    if supertype_nodes(node):
        owner.initializers.append(Initializer(first(node, "delegation_specifiers"), True, emit))


def _function(owner: Declaration, node: Node, is_static: bool) -> Function:
    words, body, name = modifiers(node), part(node, "function_body"), node.child_by_field_name("name")
    return Function(
        owner=owner,
        name=text(name) if name else CONSTRUCTOR,
        parameters=types.function_parameters(node),
        type=types.return_type(node) or types.evident_type(part(body)),
        type_parameters=types.type_parameters(node),
        extends=types.extended_type(node),
        is_static=is_static,
        is_private="private" in words,
        is_native="external" in words,
        node=node,
        body=body,
        emit=body and _emit_function,
    )


def _emit_function(lowering: Lowering) -> None:
    functions.emit_body(first(required(lowering.unit.whole(lowering.function)), "function_body"), lowering)


def _primary_constructor(owner: Declaration, node: Node) -> None:
    header = part(node, "primary_constructor")
    entries = parts(part(header, "class_parameters"))
    parameters = [types.class_parameter(entry) for entry in entries]
    stored = [
        Property(
            owner=owner,
            name=parameter.name,
            type=parameter.type,
            is_final=not part(entry, "var"),
            is_open=properties.is_open(entry),
        )
        for entry, parameter in zip(entries, parameters, strict=True)
        if part(entry, "val", "var")
    ]
    owner.properties.update((entry.name, entry) for entry in stored)
    emit = partial(_construct, supertype_nodes(node), stored)
    is_private = header is not None and "private" in modifiers(header)
    owner.functions.append(
        Function(owner=owner, name=CONSTRUCTOR, parameters=parameters, is_private=is_private, emit=emit)
    )
    if "data" in modifiers(node) and entries:
        for position, entry in enumerate(stored, 1):
            construction.add_reader(entry, f"component{position}")
        # A parameter's own name, as its default, reads the property.
        copied = [
            replace(p, default=first(entry, "identifier"))
            for entry, p in zip(entries, parameters, strict=True)
        ]
        owner.functions.append(
            Function(owner=owner, name="copy", parameters=copied, type=owner.simple_name, emit=_copy)
        )


def _construct(supertypes: list[Node], stored: list[Property], lowering: Lowering) -> None:
    for entry in supertypes:
        if entry.type == "constructor_invocation":
            construction.delegate(lowering, functions.constructor_call(lowering, entry))
        elif entry.type == "explicit_delegation":
            lowering.code.opaque(lowering.value(after(entry, "by")))
    for kept in stored:
        members.storage_place(lowering, kept).write(lowering.load(members.variable(lowering, kept.name)))
        if not kept.is_final:
            lowering.variables.forget(kept.name)
    construction.initialize(lowering, sees_parameters=True)


def _copy(lowering: Lowering) -> None:
    values = [lowering.load(members.variable(lowering, entry.name)) for entry in lowering.function.parameters]
    copy = calls.construct(lowering, lowering.owner.name, Call(CONSTRUCTOR, lowering.code.line, values))
    lowering.code.leave("return", value=copy)


def _secondary_constructor(node: Node, lowering: Lowering) -> None:
    delegation = part(node, "constructor_delegation_call")
    to_this = bool(part(delegation, "this"))
    construction.delegate(
        lowering, delegation and functions.constructor_call(lowering, delegation), to_this=to_this
    )
    if not to_this:
        construction.initialize(lowering)
    lowering.run(part(node, "block"))


def _enum_entry(enum: Declaration, node: Node) -> None:
    name, arguments = text(first(node, "identifier")), partial(functions.constructor_call, node=node)
    if body := part(node, "class_body"):
        subclass = construction.add_constant_with_body(enum, name, node, arguments)
        for member in parts(body):
            _member(subclass, member, is_static=False)
    else:
        construction.add_instance(enum, name, node, enum.name, arguments)
