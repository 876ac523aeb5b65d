"""The calls that ask a model about itself, and the branches that go by the answer."""

from droidtf.code import ir
from droidtf.code.engine.conditions import inputs_of
from droidtf.code.engine.flow import Flow, operands
from droidtf.code.engine.index import Index, places_in
from droidtf.code.program import Method
from droidtf.core.remembering import remembered


@remembered
def tests_of_model(index: Index, method: Method, assignments: tuple[int, ...]) -> list[int]:
    """The branches that pick among the assignments, by what the method has asked of a model."""
    answers, flow = _answers(index, method), index.flow(method)
    if not answers:
        return []
    return [
        position
        for position in sorted(answers)
        if position < assignments[-1] and isinstance(flow.body.instructions[position], ir.Branch)
        if len({_led_to(flow, target, assignments) for target in flow.successors(position)}) > 1
    ]


def _led_to(flow: Flow, start: int, assignments: tuple[int, ...]) -> tuple[int, ...]:
    follows = flow.onward(start)
    return tuple(position for position in assignments if follows[position])


@remembered
def _answers(index: Index, method: Method) -> set[int]:
    """The instructions that ask a model, and those that compute with nothing but its answers."""
    flow = index.flow(method)
    steps = list(enumerate(flow.body.instructions))
    found = {at for at, step in steps if isinstance(step, ir.Invoke) and asks_a_model(index, step)}
    if not found:
        return found
    constants = {at for at, step in steps if _is_constant(index, flow, at, step)}
    for position, step in steps:
        sources = [flow.assignments(each) - constants for each in (*inputs_of(step), *operands(step))]
        if any(sources) and all(each <= found for each in sources):
            found.add(position)
    return found


def _is_constant(index: Index, flow: Flow, position: int, step: ir.Instruction | None) -> bool:
    """A literal, or a library's constant such as `DataType.UINT8`."""
    if isinstance(step, ir.Copy):
        step = flow.origin(position, step.source)
    if isinstance(step, ir.GetField):
        return step.instance is None and not index.app_class(step.owner)
    return isinstance(step, ir.Constant)


def asks_a_model(index: Index, call: ir.Invoke) -> bool:
    owners, queries, actions = session_methods(index)
    return call.name not in actions and (
        call.owner in owners or (call.owner is None and call.name in queries)
    )


@remembered
def loads_a_model(index: Index, method: Method) -> bool:
    sinks = (sink for each in index.apis.loaders.values() for sink in each)
    loads = {(owner, sink.name) for sink in sinks if not callable(sink.owners) for owner in sink.owners}
    return any(isinstance(c, ir.Invoke) and (c.owner, c.name) in loads for _, c in places_in([method]))


@remembered
def session_methods(index: Index) -> tuple[set[str], set[str], set[str]]:
    """The classes that run models, the methods that they answer, and those that load or run."""
    sinks = [sink for sink in index.apis.model_sinks if sink.receiver in index.apis.loaders]
    owners = {owner for sink in sinks if not callable(sink.owners) for owner in sink.owners}
    methods = index.apis.methods.items()
    # A method that gives back the session itself says nothing of the model.
    queries = {
        name
        for name, meanings in methods
        for kind, _ in meanings
        if kind in index.apis.loaders and kind not in index.apis.fluent_names.get(name, ())
    }
    return owners, queries, {sink.name for sink in index.apis.model_sinks}
