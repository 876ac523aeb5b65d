"""Where in a script the evaluator stands, and what names mean there."""

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass, field

from droidtf.app.gradle.script import library, spelling
from droidtf.app.gradle.script.values import UNKNOWN, Closure, Names, Project, Reference, Value
from droidtf.core.records import replace


@dataclass
class Exit:
    """What a function may have returned so far."""

    values: list[Value] = field(default_factory=list)
    done: bool = False


@dataclass(frozen=True)
class Frame:
    """In the methods, an `owner` of `None` stands for a bare name."""

    project: Project
    script: str = ""
    variables: ChainMap[str, Value] = field(default_factory=ChainMap)
    exit: Exit = field(default_factory=Exit)
    scope: Names = ()
    """The path of the enclosing block."""
    in_ext: bool = False
    certain: bool = True
    callers: tuple[Closure, ...] = ()

    def uncertain(self) -> "Frame":
        return replace(self, certain=False)

    def settle(self, value: Value) -> Value:
        """A catalog's entry stays a reference until it is used, since `libs.a` may go on to `libs.a.b`."""
        return self.project.root.constants.get(value.path, value) if isinstance(value, Reference) else value

    def read(self, owner: Value, name: str) -> Value:
        match owner:
            case None if name in self.variables:
                return self.variables[name]
            case None if (
                name in spelling.RESERVED and self.scope[:1] in ((), ("android",)) and not self.in_ext
            ):
                return Reference(self.path(None, name))
            case None:
                return self._read_project(self.project, name, self.scope)
            case Project():
                return self._read_project(owner, name, ())
            case Reference(path):
                return Reference((*path, name))
        return library.member(owner, name)

    def _read_project(self, project: Project, name: str, scope: Names) -> Value:
        if name == "name" and scope:
            return UNKNOWN
        value = library.member(project, name)
        if value is not UNKNOWN or name in project.properties:
            return value
        if (name,) in project.root.constants or name in ("projects", "Integer"):
            return Reference((name,))
        return Reference(spelling.resolve(scope, name)) if project is self.project else UNKNOWN

    def table(self, owner: Value, name: str) -> MutableMapping[str, Value] | None:
        """Where the variable that an assignment names is kept; `None` if it names a setting."""
        match owner:
            case Project():
                return owner.properties
            case dict():
                return owner
            case None if name in self.variables:
                return next(table for table in self.variables.maps if name in table)
            case None if self.in_ext or (name in self.project.properties and self.scope[:1] != ("android",)):
                return self.project.properties
        return None

    def write(self, table: MutableMapping[str, Value], name: str, value: Value) -> None:
        table[name] = value if self.certain else UNKNOWN

    def forget(self, name: str) -> None:
        """Code that was not followed may have changed the variable `name`."""
        for table in (*self.variables.maps, self.project.properties):
            if name in table:
                table[name] = UNKNOWN

    def path(self, owner: Value, name: str) -> Names:
        if owner is None:
            return spelling.resolve(self.scope, name)
        if owner is self.project:
            return (name,)
        return (*owner.path, name) if isinstance(owner, Reference) else ("?", name)

    def mutate(self, owner: Value, name: str, arguments: list[Value]) -> bool:
        """Carry out a method that changes a variable, if `name` is one."""
        match self.project if owner is None else owner, name, arguments:
            case Project(properties=table) | (dict() as table), "set" | "put" | "setProperty", [
                str(key),
                value,
            ]:
                self.write(table, key, value)
            case list(items), "add" | "addAll", _ if self.certain:
                longer = library.make_list([items, *arguments])
                items[:] = longer if isinstance(longer, list) else [UNKNOWN]
            case list(items), _, _ if name.startswith(
                ("add", "remove", "retain", "clear", "set", "pop", "push")
            ):
                items[:] = [UNKNOWN]
            case _:
                return False
        return True
