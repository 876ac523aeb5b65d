"""Kotlin's control flow and local declarations."""

from functools import partial

from tree_sitter import Node

from droidtf.code import ir
from droidtf.code.frontends.source import closures, loops, operators
from droidtf.code.frontends.source.builder import Block, Label
from droidtf.code.frontends.source.declarations import accessor
from droidtf.code.frontends.source.kotlin import delegates, functions, ranges, sites, types
from droidtf.code.frontends.source.kotlin.expressions import JUMPS, type_test
from droidtf.code.frontends.source.kotlin.respelling import END_OF_SUPERTYPES, GUARD
from droidtf.code.frontends.source.lowering import Lowering, Meaning, Rule
from droidtf.code.frontends.source.syntax import after, field, first, part, parts, required, text
from droidtf.code.ir import Register

_PASS_VALUE_ON = ("block", "catch_block", "if_expression", "try_expression", "when_entry", "when_expression")
_DROP_VALUE = ("anonymous_initializer", "finally_block", "lambda_literal", "secondary_constructor")


def supertype_nodes(declaration: Node) -> list[Node]:
    """The superclass comes first, with its arguments."""
    written = parts(part(declaration, "delegation_specifiers"))
    entries = [first(entry) for entry in written if text(entry) != END_OF_SUPERTYPES]
    return sorted(entries, key=lambda entry: entry.type != "constructor_invocation")


def supertype_name(entry: Node) -> str | None:
    return types.written_type(entry) or types.type_in(entry)


def member_names(body: Node | None) -> list[str]:
    """Of a class's methods, and of the getters of its properties."""
    methods = [text(field(method, "name")) for method in parts(body, "function_declaration")]
    variables = [part(entry, "variable_declaration") for entry in parts(body, "property_declaration")]
    return methods + [accessor("get", text(first(variable))) for variable in variables if variable]


def _block(lowering: Lowering, node: Node) -> Register | None:
    return lowering.block(parts(node))


def _property(lowering: Lowering, node: Node) -> None:
    variable, is_final = first(node, *functions.VARIABLE_KINDS), not part(node, "var")
    if delegate := part(node, "property_delegate"):
        delegates.declare_local(lowering, variable, delegate, is_final=is_final)
    elif accessors := [
        body for entry in parts(node, "getter", "setter") if (body := part(entry, "function_body"))
    ]:
        held = [closures.region(lowering, {None}, partial(lowering.run, body)) for body in accessors]
        functions.declare(lowering, variable, lowering.code.opaque(*held), is_final=is_final)
        lowering.variables.distrust(text(first(variable)))
    else:
        functions.declare(lowering, variable, lowering.run(after(node, "=")), is_final=is_final)


def _if(lowering: Lowering, node: Node) -> Register:
    then, otherwise = after(node, ")"), after(node, "else")
    branches = lowering.later(None if then == otherwise else then), lowering.later(otherwise)
    return lowering.code.choose(lowering.unless(field(node, "condition")), *branches)


def _when(lowering: Lowering, node: Node) -> Register:
    code, header = lowering.code, part(node, "when_subject")
    result, end = code.register(), Label()
    with lowering.variables.scope():
        subject = header and lowering.value(parts(header)[-1])
        if variable := part(header, "variable_declaration"):
            functions.declare(lowering, variable, subject)
        for entry in parts(node, "when_entry"):
            following = Label()
            _test_entry(lowering, entry, header, subject, following)
            code.merge(result, lowering.later(after(entry, "->"))())
            code.jump(end)
            code.place(following)
    if _is_value_used(node):
        code.emit(ir.Throw)
    else:
        code.merge(result, None)
    code.place(end)
    return result


def _test_entry(
    lowering: Lowering, entry: Node, header: Node | None, subject: Register | None, failed: Label
) -> None:
    code, conditions, matched = lowering.code, entry.children_by_field_name("condition"), Label()
    is_guarded = (
        conditions and conditions[-1].type == "call_expression" and text(first(conditions[-1])) == GUARD
    )
    guard = sites.read_site(conditions.pop()).arguments[0] if is_guarded else None
    for condition in conditions:
        if header is None or subject is None:
            lowering.jump_if(condition, matched, True)
        elif condition.type == "type_test":
            variable = part(header, "identifier") or part(first(header), "identifier")
            code.branch(type_test(lowering, variable, subject, condition), matched)
        elif condition.type == "range_test":
            code.branch(
                ranges.contains(lowering, first(condition), subject), matched, when=not part(condition, "!in")
            )
        else:
            code.branch(operators.binary(lowering, "==", subject, lowering.value(condition)), matched)
    if conditions:
        code.jump(failed)
    code.place(matched)
    if guard:
        lowering.jump_if(guard, failed, False)


def _is_value_used(node: Node) -> bool:
    """If so, the compiler has made sure that a `when` covers every case."""
    parent = required(node.parent)
    if parent.type in _DROP_VALUE or parent.type.endswith("_statement"):
        return False
    if parent.type == "function_body":
        return part(parent, "=") is not None
    if parent.type == "block" and parts(parent)[-1] != node:
        return False
    return _is_value_used(parent) if parent.type in _PASS_VALUE_ON else True


def _labels(loop: Node) -> list[str]:
    return [text(label).rstrip("@") for label in parts(loop, "label")]


def _for(lowering: Lowering, node: Node) -> None:
    variable, items = first(node, *functions.VARIABLE_KINDS), required(after(node, "in"))

    def body(item: Register) -> None:
        functions.declare(lowering, variable, item)
        lowering.run(after(node, ")"))

    def indexed_body(item: Register) -> None:
        functions.declare(lowering, parts(variable)[0], lowering.code.define(ir.Turn, type="int"))
        functions.declare(lowering, parts(variable)[1], item)
        lowering.run(after(node, ")"))

    call = sites.read_site(items) if items.type == "call_expression" else None
    is_pair = variable.type == "multi_variable_declaration" and len(parts(variable)) == 2
    if values := ranges.read(lowering, items):
        ranges.count(lowering, _labels(node), values, body)
    elif is_pair and call and call.name == "withIndex" and call.receiver:
        loops.each_element(lowering, _labels(node), lowering.value(call.receiver), indexed_body)
    else:
        loops.each_element(lowering, _labels(node), lowering.value(items), body)


def _while(lowering: Lowering, node: Node) -> None:
    condition = field(node, "condition")
    body = [entry for entry in parts(node) if entry != condition and entry.type != "label"]
    statements = parts(body[0]) if body and body[0].type == "block" else body
    loops.conditional(
        lowering, _labels(node), condition, statements, tests_first=node.type == "while_statement"
    )


def _labeled(lowering: Lowering, node: Node) -> Meaning | None:
    """The grammar takes `break@outer` for the expression `outer` with the label `break`."""
    label, labeled = text(first(node)).rstrip("@"), parts(node)[-1]
    if label in JUMPS:
        lowering.code.leave(JUMPS[label], text(labeled))
        return None
    if labeled.type == "lambda_literal":
        return functions.lambda_region(lowering, labeled, {label})
    return lowering.meaning(labeled)


def _return(lowering: Lowering, node: Node) -> None:
    label = node.child_by_field_name("label")
    value = next((entry for entry in parts(node) if entry != label), None)
    lowering.code.leave("return", label and text(label), lowering.run(value))


def _throw(lowering: Lowering, node: Node) -> None:
    lowering.run(first(node))
    lowering.code.emit(ir.Throw)


def _try(lowering: Lowering, node: Node) -> Register:
    cleanup = part(node, "finally_block")
    catches = [_catch(lowering, clause) for clause in parts(node, "catch_block")]
    body = lowering.later(first(node, "block"))
    return lowering.code.attempt(body, catches, cleanup and lowering.later(first(cleanup, "block")))


def _catch(lowering: Lowering, clause: Node) -> tuple[tuple[str, ...], Block]:
    name, body = text(first(clause, "identifier")), first(clause, "block")
    return lowering.catch(name, [types.type_in(clause)], body)


def _object(lowering: Lowering, node: Node) -> Register:
    """An object expression, or a local class."""
    entry, body = next(iter(supertype_nodes(node)), None), part(node, "class_body")
    methods = parts(body, "function_declaration")

    def lower_members() -> None:
        for member in parts(body, "property_declaration", "anonymous_initializer") + methods:
            lowering.run(member)

    with lowering.variables.scope():
        parameters = parts(part(part(node, "primary_constructor"), "class_parameters"))
        closures.declare_parameters(lowering, map(types.class_parameter, parameters))
        is_extending = entry and entry.type == "constructor_invocation"
        call = functions.constructor_call(lowering, entry) if entry and is_extending else None
        supertype = lowering.type(entry and supertype_name(entry))
        return closures.anonymous_object(lowering, supertype, call, member_names(body), lower_members)


RULES: dict[str, Rule] = {
    "annotated_expression": lambda lowering, node: lowering.meaning(parts(node)[-1]),
    "anonymous_initializer": _block,
    "block": _block,
    "class_declaration": _object,
    "do_while_statement": _while,
    "for_statement": _for,
    "if_expression": _if,
    "labeled_expression": _labeled,
    "object_literal": _object,
    "property_declaration": _property,
    "return_expression": _return,
    "throw_expression": _throw,
    "try_expression": _try,
    "when_expression": _when,
    "while_statement": _while,
}
