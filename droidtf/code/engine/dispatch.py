"""Decides what a call runs, and gives its result."""

from __future__ import annotations

from functools import partial

from droidtf.code import ir
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.invocation import Invocation, as_invoke
from droidtf.code.engine.known_apis import ANY_CLASS, ANY_METHOD
from droidtf.code.engine.values import UNKNOWN, Frame, Instance, Site, Unknown, Value
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.program import Method

DEEPEST_CALL = 12


def invoke(evaluator: Evaluator, site: Site) -> Value:
    call = as_invoke(site.instruction)
    assert call
    if call.dispatch is ir.Dispatch.NEW and call.owner and evaluator.index.app_class(call.owner):
        return Instance(call.owner, site)
    frame = callee(evaluator, site, call)
    if frame is None:
        value = _from_library(evaluator, site, call)
    elif may_be_overridden(evaluator, site, frame.method.owner, call):
        value = UNKNOWN
    else:
        value = result_of(evaluator, frame)
    declared = call.owner if call.dispatch is ir.Dispatch.NEW else call.return_type
    return Unknown(declared or (frame.method.return_type if frame else None)) if value == UNKNOWN else value


def may_be_overridden(evaluator: Evaluator, site: Site, owner: str, call: ir.Invoke) -> bool:
    """Whether the receiver may have a member by this name that no class of the program declares."""
    if call.dispatch is not ir.Dispatch.VIRTUAL or call.receiver is None:
        return False
    index = evaluator.index
    is_anonymous = any(call.name in each.members for each in index.anonymous_objects(owner))
    if not is_anonymous and not index.takes_lambdas(call.owner) and not index.forwarders(owner):
        return False
    receiver = evaluator.read(site, call.receiver)
    return (
        not isinstance(receiver, Instance)
        or receiver.site is None
        or receiver.type in index.forwarders(owner)
    )


def result_of(evaluator: Evaluator, frame: Frame) -> Value:
    if frame.depth > DEEPEST_CALL:
        return evaluator.give_up()
    returns = evaluator.index.flow(frame.method).results
    live = [position for position in returns if len(returns) == 1 or evaluator.is_live(Site(frame, position))]
    position = evaluator.choose(("return", frame), live)
    value = UNKNOWN if position is None else evaluator.read(Site(frame, position), returns[position])
    if evaluator.dialect.is_pending(value):
        raise Infeasible
    if position is not None and len(returns) > 1:
        for narrow in evaluator.apis.narrowers:
            value = narrow(evaluator, Site(frame, position), value)
    return value


def callee(evaluator: Evaluator, site: Site, call: ir.Invoke) -> Frame | None:
    """The activation of the app's own method that a call starts."""
    index = evaluator.index
    targets = possible_callees(evaluator, site, call)
    if (
        call.dispatch is ir.Dispatch.VIRTUAL
        and call.receiver is not None
        and (call.owner is None or len(targets) > 1)
    ):
        if call.owner is None and (*ANY_CLASS, call.name) in evaluator.apis.functions:
            return None
        receiver = evaluator.read(site, call.receiver)
        if isinstance(receiver, Instance):
            targets = _best(evaluator, site, call, index.overloads(receiver.type, call))
        elif call.owner is None:
            targets = _implementations(evaluator, site, call, evaluator.dialect.type_of(receiver))
    method = evaluator.choose(("callee", site), targets)
    return Frame(method, site) if method else None


def possible_callees(evaluator: Evaluator, site: Site, call: ir.Invoke) -> list[Method]:
    """The app's methods that a call may run, going by the class that it names."""
    if call.owner is None:
        return []
    if call.dispatch is ir.Dispatch.VIRTUAL:
        return _implementations(evaluator, site, call, call.owner)
    return _best(evaluator, site, call, evaluator.index.overloads(call.owner, call))


def _implementations(evaluator: Evaluator, site: Site, call: ir.Invoke, owner: str | None) -> list[Method]:
    index = evaluator.index
    if not owner or not index.app_class(owner):
        return []
    found = (
        method for each in index.overriding(owner, call) for method in _best(evaluator, site, call, each)
    )
    return list(dict.fromkeys(found))


def _best(evaluator: Evaluator, site: Site, call: ir.Invoke, overloads: list[Method]) -> list[Method]:
    """The overloads whose parameter types best match the arguments."""
    if len(overloads) < 2:
        return overloads
    arguments = [
        evaluator.without_forking(partial(evaluator.read, site, register)) for register in call.arguments
    ]

    def matches(method: Method) -> tuple[int, bool]:
        pairs = zip(arguments, method.parameters, strict=False)
        fitting = sum(evaluator.dialect.fits(value, p.type) for value, p in pairs)
        return fitting, len(arguments) == len(method.parameters)

    scores = [matches(method) for method in overloads]
    best = max(scores)
    return [method for method, score in zip(overloads, scores, strict=True) if score == best]


def _from_library(evaluator: Evaluator, site: Site, original: ir.Invoke) -> Value:
    if any(original.argument_names) and len(original.arguments) > 1 and not evaluator.dialect.names_arguments:
        return UNKNOWN  # Meanings go by position, and the order of a library's parameters is not known.
    call = Invocation.at(evaluator, site)
    meaning = evaluator.apis.functions.get((call.owner or "", call.name)) or evaluator.apis.functions.get(
        (*ANY_CLASS, call.name)
    )
    if meaning:
        return meaning(call)
    if call.is_extension:
        call = call.as_extension()
    meanings = [each for name in (call.name, ANY_METHOD) for each in evaluator.apis.methods.get(name, ())]
    if call.receiver_register is not None and meanings:
        receiver = evaluator.read(site, call.receiver_register)
        for kind, method in meanings:
            if isinstance(receiver, kind):
                return method(receiver, call)
    return _implicit_getter(evaluator, site, original)


def _implicit_getter(evaluator: Evaluator, site: Site, call: ir.Invoke) -> Value:
    """A call of the getter that a compiler generates for a property."""
    name = evaluator.dialect.property_of(call.name)
    if isinstance(site.instruction, ir.Invoke) and name and evaluator.index.declaring(call.owner, name):
        return evaluator.read_field(site, ir.GetField(call.target, call.receiver, call.owner, name))
    return UNKNOWN
