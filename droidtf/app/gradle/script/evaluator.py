"""Follows a script as far as its own text decides, and records its settings. Nothing is executed."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from pathlib import Path

from droidtf.app.gradle.script import library, spelling, syntax
from droidtf.app.gradle.script.frame import Exit, Frame
from droidtf.app.gradle.script.tokens import ScriptError
from droidtf.app.gradle.script.values import (
    UNKNOWN,
    Action,
    Closure,
    Names,
    Project,
    Reference,
    Setting,
    Unknown,
    Value,
    as_text,
    flatten,
    options_of,
    truth,
)
from droidtf.core import limits
from droidtf.core.findings import Location
from droidtf.core.records import Record, replace

_ASSIGNMENTS = {"=": Action.SET, "+=": Action.ADD, "-=": Action.REMOVE}
_SCOPE_FUNCTIONS = ("apply", "with", "run", "configure", "also", "let", "ext", "extra")
_DEEPEST_CALL = 24


class SharedBlock(Record):
    """A block of the root project's script that configures other projects."""

    block: Closure
    project_path: str | None = None
    """`None` for every project."""
    certain: bool = True


class _Call(Record):
    owner: Value
    name: str
    arguments: list[Value]
    line: int


class Evaluator:
    """Runs the scripts of one project. `load` gives the script that `apply from:` names, if it can."""

    def __init__(self, project: Project, load: Callable[[Path], Closure | None]) -> None:
        self.settings: list[Setting] = []
        self.shared_blocks: list[SharedBlock] = []
        self._project = project
        self._load = load
        self._steps = 0

    def run(self, script: Closure, *, certain: bool = True) -> None:
        self._invoke(script, [self._project], Frame(self._project, certain=certain))

    def declare(self, source: Closure, known: dict[str, Value]) -> dict[str, Value]:
        """The objects, functions and constants at the top level of a Kotlin source file."""
        declarations = tuple(node for node in source.block.statements if isinstance(node, syntax.Declare))
        values = self._object(
            syntax.Block(declarations), Frame(self._project, source.script, ChainMap(known))
        )
        return {
            name: value for name, value in values.items() if truth(value) and name not in spelling.GRADLES_OWN
        }

    def _invoke(self, closure: Closure, arguments: Sequence[Value], frame: Frame) -> Value:
        if len(frame.callers) > _DEEPEST_CALL:
            raise ScriptError("its calls nest too deeply")
        frame = replace(frame, script=closure.script, exit=Exit(), callers=(*frame.callers, closure))
        last = self._block(closure, arguments, frame)
        return _agreed(frame.exit.values if frame.exit.done else [*frame.exit.values, last])

    def _block(self, closure: Closure, arguments: Sequence[Value], frame: Frame) -> Value:
        names = closure.block.parameters or ("it",)[: len(arguments)]
        variables = closure.variables.new_child(dict.fromkeys(names, UNKNOWN))
        variables.update(zip(names, arguments, strict=False))
        frame = replace(frame, variables=variables)
        for statement in closure.block.statements:
            if isinstance(statement, syntax.Declare) and isinstance(statement.value, syntax.Block):
                self._value(statement, frame)  # A function may be called above its definition.
        value: Value = None
        for statement in closure.block.statements:
            if frame.exit.done:
                break
            value = self._value(statement, frame.uncertain() if frame.exit.values else frame)
        return value

    def _value(self, node: syntax.Node, frame: Frame) -> Value:
        return frame.settle(self._evaluate(node, frame))

    def _evaluate(self, node: syntax.Node, frame: Frame) -> Value:
        self._steps += 1
        if self._steps > limits.ANALYSIS_STEPS:
            raise ScriptError("it takes too many steps")
        match node:
            case syntax.Literal(value):
                return value
            case syntax.Name() | syntax.Member():
                return frame.read(*self._owner_and_name(node, frame))
            case syntax.Block():
                return Closure(node, frame.variables, frame.script)
            case syntax.Operation("object", [syntax.Block() as body]):
                return self._object(body, frame)
            case syntax.Operation(operator, operands):
                return library.operate(operator, [self._value(operand, frame) for operand in operands])
            case syntax.Call(target, arguments, line):
                owner, name = self._owner_and_name(target, frame)
                return self._call(_Call(owner, name, [self._value(a, frame) for a in arguments], line), frame)
            case syntax.If():
                return self._conditional(node, frame)
        self._perform(node, frame)
        return UNKNOWN

    def _perform(self, node: syntax.Node, frame: Frame) -> None:
        match node:
            case syntax.Assign():
                self._assign(node, frame)
            case syntax.Declare(name, value):
                frame.variables[name] = self._value(value, frame)
            case syntax.Return(value):
                frame.exit.values.append(self._value(value, frame))
                frame.exit.done = frame.certain
            case syntax.Opaque(words, line) if words:
                self._record((*frame.scope, "?", *words), Action.ADD, [UNKNOWN], line, frame)
                for word in words:
                    frame.forget(word)

    def _object(self, body: syntax.Block, frame: Frame) -> dict[str, Value]:
        members: dict[str, Value] = {}
        for statement in body.statements:
            self._value(statement, replace(frame, variables=frame.variables.new_child(members)))
        return members

    def _conditional(self, node: syntax.If, frame: Frame) -> Value:
        decided = truth(self._value(node.condition, frame))
        if decided is not None:
            return self._value(node.then if decided else node.otherwise, frame)
        return _agreed([self._value(branch, frame.uncertain()) for branch in (node.then, node.otherwise)])

    def _assign(self, node: syntax.Assign, frame: Frame) -> None:
        owner, name = self._owner_and_name(node.target, frame)
        value = self._value(node.value, frame)
        if (table := frame.table(owner, name)) is not None:
            if node.operator != "=":
                value = library.operate(node.operator[0], [table.get(name, UNKNOWN), value])
            frame.write(table, name, value)
        elif not (isinstance(owner, list) and frame.mutate(owner, "set", [])):
            values = [value, *_file_named_by(owner)]
            self._record(frame.path(owner, name), _ASSIGNMENTS[node.operator], values, node.line, frame)

    def _owner_and_name(self, target: syntax.Node, frame: Frame) -> tuple[Value, str]:
        """The owner is `None` for a bare name."""
        if isinstance(target, syntax.Name):
            return None, target.name
        if isinstance(target, syntax.Member):
            owner = self._evaluate(target.owner, frame)
            return UNKNOWN if owner is None else owner, as_text(self._value(target.key, frame)) or "?"
        self._value(target, frame)
        return UNKNOWN, "?"

    def _call(self, call: _Call, frame: Frame) -> Value:
        owner, name, arguments = call.owner, call.name, call.arguments
        function = frame.read(owner, name)
        # `fun Project.exec() = providers.exec { … }` calls Gradle's function, not itself.
        if isinstance(function, Closure) and (owner is None or function not in frame.callers):
            return self._invoke(function, arguments, frame)
        if frame.mutate(owner, name, arguments):
            return arguments[-1] if name == "set" else UNKNOWN
        if arguments and isinstance(block := arguments[-1], Closure):
            return self._call_with_block(replace(call, arguments=arguments[:-1]), block, frame)
        if name == "apply" and self._apply_script(arguments, frame):
            return None
        value = library.call_method(self._project if owner is None else frame.settle(owner), name, arguments)
        return self._record_call(call, frame) if value is UNKNOWN else value

    def _call_with_block(self, call: _Call, block: Closure, frame: Frame) -> Value:
        match call.owner, call.name, call.arguments:
            case _, "allprojects" | "subprojects", _:
                self.shared_blocks.append(SharedBlock(block, certain=frame.certain))
                return self._block(block, [self._project], frame) if call.name == "allprojects" else None
            case _, "project", [str(path)] if not frame.scope:
                self.shared_blocks.append(SharedBlock(block, path, frame.certain))
            case None, "configure", [list() | Reference()] if not frame.scope:
                self.shared_blocks.append(SharedBlock(block, certain=False))
            case (_, "for", _) | (list(), "each" | "forEach", _):
                self._loop(call, block, frame)
            case _, name, _ if name in _SCOPE_FUNCTIONS:
                return self._scope_function(call, block, frame)
            case _, "fileTree", arguments:
                return self._file_tree(arguments, block, frame)
            case _:
                return self._open(call, block, frame)
        return None

    def _open(self, call: _Call, block: Closure, frame: Frame) -> Value:
        has_effect = call.arguments or _file_named_by(call.owner)
        path = frame.path(call.owner, call.name)
        inner = self._record_call(call, frame) if has_effect else Reference(spelling.call_result(path, ()))
        self._record(inner.path, Action.OPEN, [], call.line, frame)
        certain = frame.certain and spelling.runs_at_once(inner.path)
        self._invoke(block, [inner], replace(frame, scope=inner.path, in_ext=False, certain=certain))
        return inner

    def _loop(self, call: _Call, body: Closure, frame: Frame) -> None:
        # `return` leaves the function around a `for`, but only one turn of an `each`.
        run = self._block if call.name == "for" else self._invoke
        if not isinstance(call.owner, list):
            run(body, [UNKNOWN], frame.uncertain())
            return
        for item in list(call.owner):
            run(body, [item], frame.uncertain() if isinstance(item, Unknown) else frame)

    def _scope_function(self, call: _Call, block: Closure, frame: Frame) -> Value:
        owner = call.arguments[0] if call.arguments else call.owner
        if call.name in ("ext", "extra") or isinstance(owner, Project):
            frame = replace(frame, in_ext=True)
        elif isinstance(owner, Reference) and call.name not in ("also", "let"):
            frame = replace(frame, scope=owner.path)
        elif isinstance(owner, Reference | Unknown):
            frame = frame.uncertain()
        value = self._block(block, [] if owner is None else [owner], frame)
        return owner if call.name in ("apply", "also") else value

    def _file_tree(self, arguments: list[Value], block: Closure, frame: Frame) -> Value:
        start = len(self.settings)
        self._invoke(block, [], replace(frame, scope=("fileTree",)))
        options = dict(options_of(arguments))
        for setting in self.settings[start:]:
            key = setting.path[-1]
            options[key] = library.make_list([options.get(key, []), *setting.values])
        folder = [argument for argument in arguments if not isinstance(argument, dict)]
        return library.call_method(self._project, "fileTree", [*folder, options])

    def _apply_script(self, arguments: list[Value], frame: Frame) -> bool:
        path = library.as_path(options_of(arguments).get("from"), self._project.folder)
        script = self._load(path) if path else None
        if script:
            self._invoke(script, (), replace(frame, scope=()))
        return script is not None

    def _record_call(self, call: _Call, frame: Frame) -> Reference:
        path = frame.path(call.owner, call.name)
        self._record(
            *spelling.call_effect(path), [*call.arguments, *_file_named_by(call.owner)], call.line, frame
        )
        return Reference(spelling.call_result(path, call.arguments))

    def _record(self, path: Names, action: Action, values: list[Value], line: int, frame: Frame) -> None:
        location = Location(frame.script, line=line, role="build")
        self.settings.append(Setting(path, action, tuple(flatten(values)), frame.certain, location))


def _file_named_by(owner: Value) -> list[Value]:
    """What is done to a file, or to a command line, shows what a task touches."""
    return [owner] if isinstance(owner, str | Path) else []


def _agreed(values: Sequence[Value]) -> Value:
    return values[0] if values and all(value == values[0] for value in values) else UNKNOWN
