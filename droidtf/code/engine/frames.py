"""Binds a method's `this` and arguments, looking for its callers if it has none yet."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sized
from functools import partial
from typing import cast

from droidtf.code import ir
from droidtf.code.engine import dispatch
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.index import Index
from droidtf.code.engine.invocation import as_invoke
from droidtf.code.engine.values import (
    UNKNOWN,
    Frame,
    Instance,
    Parsed,
    Place,
    Site,
    Unknown,
    Value,
    may_be_same,
)
from droidtf.code.engine.worlds import Choices, Infeasible
from droidtf.code.program import Method
from droidtf.core import limits
from droidtf.core.records import Record
from droidtf.core.remembering import remembered

# Once the steps have run out, a method or class with more users counts as general-purpose.
_FEW_OPTIONS = 48
_RECEIVER = -1


class _Caller(Record):
    """The choice of who calls a frame."""

    frame: Frame


def _are_too_many(evaluator: Evaluator, options: Sized) -> bool:
    return len(options) > (_FEW_OPTIONS if evaluator.budget.skips_sizes else limits.CALLERS)


@remembered
def _resumed(index: Index) -> set[Method]:
    return index.dialect.resumed_methods(index.program)


def caller_of(evaluator: Evaluator, frame: Frame) -> Site | None:
    if frame.caller:
        return frame.caller
    if frame.method in _resumed(evaluator.index):
        return None
    places = evaluator.index.callers(frame.method)
    if frame.this and frame.method.name == ir.CONSTRUCTOR:
        return None
    if _are_too_many(evaluator, places):
        evaluator.give_up()
        return None
    place = evaluator.choose(_Caller(frame), places, partial(_what_is_passed_down, evaluator.index, frame))
    if place is None or place.method is frame.method:
        return None
    site = Site(frame_on(evaluator, place, frame.this) if frame.this else Frame(place.method), place.position)
    if frame == evaluator.chain[-1].frame and not evaluator.is_forkless and site not in evaluator.chain:
        evaluator.chain.append(site)
    return site if _really_calls(evaluator, site, frame) else None


def _what_is_passed_down(index: Index, frame: Frame, choices: Choices) -> Hashable:
    """The way down from a frame, told only by what becomes of its arguments, with all other choices."""
    top, others = frame, dict(choices)
    steps = [(key, place) for key, place in choices.items() if isinstance(key, _Caller)]
    passed: Mapping[int | None, Hashable] = {n: n for n in (_RECEIVER, *range(len(frame.method.parameters)))}
    while step := next((s for s in steps if cast(Place, s[1]).method is frame.method), None):
        steps.remove(step)
        frame = step[0].frame
        passed = _passed_on(index, cast(Place, others.pop(step[0])), frame.method, passed)
    return top, frame, tuple(passed.items()), frozenset(others.items())


def _passed_on(
    index: Index, place: Place, callee: Method, given: Mapping[int | None, Hashable]
) -> dict[int | None, Hashable]:
    def source(register: ir.Register) -> Hashable:
        match index.flow(place.method).origin(place.position, register):
            case ir.Argument(position=position, default=None):
                return given.get(position)
            case ir.This():
                return given.get(_RECEIVER)
            case ir.Constant(value=value, kind=kind):
                return value, kind
            case origin:
                return id(origin) if origin else (place, register), *given.items()

    call = place.instruction
    assert isinstance(call, ir.Invoke)
    passed = {parameter_for(callee, call, n): source(each) for n, each in enumerate(call.arguments)}
    return passed if call.receiver is None else passed | {_RECEIVER: source(call.receiver)}


def _really_calls(evaluator: Evaluator, site: Site, frame: Frame) -> bool:
    """False if that cannot be told. A world in which the site calls something else is infeasible."""
    call = site.instruction
    assert isinstance(call, ir.Invoke)
    if not evaluator.is_forkless and not evaluator.is_live(site):
        raise Infeasible
    targets = dispatch.possible_callees(evaluator, site, call)
    if call.receiver is not None and (frame.this or targets != [frame.method]):
        receiver = evaluator.read(site, call.receiver)
        if evaluator.dialect.is_null(receiver) or not may_be_same(receiver, frame.this):
            raise Infeasible
        if isinstance(receiver, Instance):
            called = dispatch.callee(evaluator, site, call)
            targets = [called.method] if called else []
    if targets and frame.method not in targets:
        raise Infeasible
    return targets == [frame.method]


def is_this(index: Index, place: Place, register: ir.Register | None) -> bool:
    flow = index.flow(place.method)
    return register is not None and isinstance(flow.origin(place.position, register), ir.This)


def frame_on(evaluator: Evaluator, place: Place, instance: Instance) -> Frame:
    """The activation in which a call or field access works on this object."""
    access = place.instruction
    register = getattr(access, "receiver", getattr(access, "instance", None))
    if not is_this(evaluator.index, place, register):
        makes_it = instance.site and instance.site.frame.method is place.method
        return instance.site.frame if instance.site and makes_it else Frame(place.method)
    if place.method.name == ir.CONSTRUCTOR:
        frame = next((f for f in constructors(evaluator, instance) if f.method is place.method), None)
    else:
        is_member = any(
            class_.name == place.method.owner for class_ in evaluator.index.lineage(instance.type)
        )
        frame = Frame(place.method, this=instance) if is_member else None
    if frame is None:
        raise Infeasible
    return frame


def constructors(evaluator: Evaluator, instance: Instance) -> list[Frame]:
    """The constructors that made an object, its own class's first."""
    if instance.site:
        frame = _called_constructor(evaluator, instance.site)
    else:
        own = [
            m
            for c in evaluator.index.lineage(instance.type)[:1]
            for m in c.methods
            if m.name == ir.CONSTRUCTOR
        ]
        method = evaluator.choose(("constructor", instance), own)
        frame = Frame(method, this=instance) if method else None
    chain: list[Frame] = []
    while frame:
        chain.append(frame)
        position = evaluator.choose(("delegation", frame), evaluator.index.flow(frame.method).delegations)
        frame = None if position is None else _called_constructor(evaluator, Site(frame, position))
        if frame and any(frame.method is earlier.method for earlier in chain):
            raise Infeasible
    return chain


def _called_constructor(evaluator: Evaluator, site: Site) -> Frame | None:
    assert isinstance(site.instruction, ir.Invoke)
    return dispatch.callee(evaluator, site, site.instruction)


def this(evaluator: Evaluator, frame: Frame) -> Value:
    if frame.this:
        return frame.this
    owner = frame.method.owner
    # An object that the app never constructs is the same one, whoever calls.
    caller = frame.caller or (caller_of(evaluator, frame) if evaluator.index.is_made(owner) else None)
    call = as_invoke(caller.instruction) if caller else None
    if caller and call and call.dispatch is ir.Dispatch.NEW:
        return evaluator.value(caller)
    if caller and call and call.receiver is not None:
        receiver = evaluator.read(caller, call.receiver)
        if evaluator.dialect.is_null(receiver):
            raise Infeasible
        if isinstance(receiver, Instance | Parsed):
            return receiver
        if owner in evaluator.index.inlined:
            return Unknown(owner)  # A runtime's objects are told apart, or not known.
    return any_instance(evaluator, owner, ("this", frame))


def any_instance(evaluator: Evaluator, owner: str, key: object) -> Instance | Unknown:
    """One of the objects that can be of this class."""
    options = _instances(evaluator.index, owner)
    if _are_too_many(evaluator, options):
        evaluator.give_up()
        return Unknown(owner)
    return evaluator.choose(key, options) or Unknown(owner)


@remembered
def _instances(index: Index, owner: str) -> list[Instance | Unknown]:
    places = index.allocations(owner)
    instances = [Instance(getattr(place.instruction, "owner", None) or owner, place.site) for place in places]
    if not instances:
        classes = [class_ for name in index.descendants(owner) if (class_ := index.app_class(name))]
        instances = [
            Instance(class_.name, None) for class_ in [c for c in classes if not c.is_abstract] or classes[:1]
        ]
    options: list[Instance | Unknown] = [*instances]
    if places and index.anonymous_objects(owner):
        options.append(Unknown(owner))
    return options


def argument(evaluator: Evaluator, site: Site, parameter: ir.Argument) -> Value:
    method = site.frame.method
    declared = method.parameters[parameter.position] if parameter.position < len(method.parameters) else None
    unknown = Unknown(declared.type if declared else None)
    caller = caller_of(evaluator, site.frame)
    call = as_invoke(caller.instruction) if caller else None
    if caller is None and not evaluator.index.callers(method):
        return evaluator.supplied(site, Unknown(unknown.type, is_injected=method.name == ir.CONSTRUCTOR))
    if caller is None or call is None or declared is None:
        return unknown
    passed = _passed_for(evaluator.index, method, call, parameter.position)
    if declared.is_vararg:
        # Source passes these one by one, unless it passes an array.
        value = evaluator.read(caller, passed[0]) if len(passed) == 1 else UNKNOWN
        return value if getattr(value, "type", None) == declared.type else unknown
    if passed:
        value = evaluator.read(caller, passed[0])
    else:
        value = UNKNOWN if parameter.default is None else evaluator.read(site, parameter.default)
    return unknown if value == UNKNOWN else value


@remembered
def _passed_for(_: Index, method: Method, call: ir.Invoke, parameter: int) -> list[ir.Register]:
    return [each for at, each in enumerate(call.arguments) if parameter_for(method, call, at) == parameter]


def parameter_for(method: Method, call: ir.Invoke, position: int) -> int | None:
    """The parameter that a call's argument is for."""
    name = call.argument_names[position] if position < len(call.argument_names) else None
    if name:
        return next((i for i, parameter in enumerate(method.parameters) if parameter.name == name), None)
    return next((i for i, p in enumerate(method.parameters) if i == position or p.is_vararg), None)
