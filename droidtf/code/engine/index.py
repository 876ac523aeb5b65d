"""Questions about a whole program whose answers hold in every world: hierarchy, callers, writers."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cache

from droidtf.code import ir
from droidtf.code.engine.conditions import deciding
from droidtf.code.engine.dialect import Dialect
from droidtf.code.engine.flow import Flow
from droidtf.code.engine.known_apis import KnownApis
from droidtf.code.engine.values import Place
from droidtf.code.program import Class, Method, Program

_REMEMBERED = (
    "flow",
    "_calls_by_name",
    "declaring",
    "is_dead",
    "is_made",
    "has_implicit_callers",
    "is_library",
    "app_class",
    "is_own",
    "takes_lambdas",
    "mentions",
    "lineage",
    "descendants",
    "overloads",
    "overriding",
    "callers",
    "allocations",
    "anonymous_objects",
    "accesses",
    "forwarders",
    "resume_field",
    "depends_on_argument",
)


def places_in(methods: Iterable[Method]) -> Iterator[tuple[Place, ir.Instruction]]:
    for method in methods:
        for position, instruction in enumerate(method.body.instructions if method.body else ()):
            yield Place(method, position), instruction


def accepts(method: Method, call: ir.Invoke) -> bool:
    """Whether the call could be of this overload."""
    if call.name != method.name:
        return False
    if call.parameter_types is not None:
        # A bridge method differs from its target only in what it returns.
        returns_it = call.return_type in (None, method.return_type)
        return returns_it and call.parameter_types == tuple(parameter.type for parameter in method.parameters)
    required = sum(not (p.has_default or p.is_vararg) for p in method.parameters)
    unlimited = any(parameter.is_vararg for parameter in method.parameters)
    return required <= len(call.arguments) and (unlimited or len(call.arguments) <= len(method.parameters))


class Index:
    def __init__(self, program: Program, dialect: Dialect, apis: KnownApis) -> None:
        self.program = program
        self.dialect = dialect
        self.apis = apis
        recognitions = [recognise(program) for recognise in apis.recognisers]
        self.inlined = {name for recognition in recognitions for name in recognition.inlined}
        self._restored = list(dict.fromkeys(m for each in recognitions for m in each.restored))
        for question in _REMEMBERED:
            setattr(self, question, cache(getattr(self, question)))
        self.answers: dict[Hashable, object] = {}
        self.overruns: dict[Place, None] = {}
        """The calls for which the steps ran out while a buffer's past was followed."""
        self._invocations: dict[tuple[str, frozenset[str], bool], list[Place]] = {}

    def flow(self, method: Method) -> Flow:
        return Flow(method.body or ir.Body(()))

    def is_library(self, name: str) -> bool:
        return self.apis.owns(name) and name not in self.inlined and not self.program.is_followed(name)

    def is_own(self, method: Method) -> bool:
        """Whether the app's authors wrote it."""
        return method.owner not in self.inlined and not self.is_library(method.owner)

    def mentions(self, name: str) -> bool:
        """Whether the program may use a class."""
        is_restored = any(getattr(call, "owner", None) == name for _, call in places_in(self._restored))
        return is_restored or self.dialect.may_use(self.program, name)

    def app_class(self, name: str | None) -> Class | None:
        return self.program.find_class(name) if name and not self.is_library(name) else None

    def lineage(self, name: str | None) -> list[Class]:
        """The class and its supertypes in the app, nearest first."""
        found: list[Class] = []
        pending = [name]
        while pending:
            if (class_ := self.app_class(pending.pop())) and class_ not in found:
                found.append(class_)
                pending += reversed(class_.supertypes)
        return found

    def descendants(self, name: str) -> list[str]:
        """The class and all of its subclasses."""
        found = [name]
        for parent in found:
            found += [child.name for child in self.program.subclasses(parent) if child.name not in found]
        return found

    def foreign_parents(self, name: str) -> set[str]:
        """The supertypes from outside the app, but for the one that every class has."""
        parents = {parent for class_ in self.lineage(name) for parent in class_.supertypes}
        return {
            parent for parent in parents if not self.app_class(parent) and parent != self.dialect.root_class
        }

    def is_component(self, name: str) -> bool:
        """Whether a framework may construct the class itself."""
        return self.dialect.is_component(self.lineage(name))

    def declaring(self, owner: str | None, field: str) -> Class | None:
        return next((class_ for class_ in self.lineage(owner) if field in class_.fields), None)

    def overloads(self, owner: str | None, call: ir.Invoke) -> list[Method]:
        """The methods that the call could run on an object of exactly this class."""
        found: dict[tuple[str | None, ...], Method] = {}
        classes = self.lineage(owner)
        if not classes and owner and call.dispatch is ir.Dispatch.STATIC and call.name.endswith(ir.RESHAPED):
            # A shrinker moves an argument that never varies, such as a model's name, into the library.
            classes = [class_] if (class_ := self.program.find_class(owner)) else []
        if call.name == ir.CONSTRUCTOR and call.parameter_types is None:
            classes = classes[:1]
        for method in (
            m for class_ in classes for m in class_.methods if accepts(m, call) and not m.is_abstract
        ):
            found.setdefault(tuple(parameter.type for parameter in method.parameters), method)
        return list(found.values())

    def overriding(self, owner: str, call: ir.Invoke) -> list[list[Method]]:
        """The distinct `overloads` among the class and its subclasses."""
        found = dict.fromkeys(tuple(self.overloads(name, call)) for name in self.descendants(owner))
        return [list(methods) for methods in found if methods]

    def invocations(self, name: str, owners: Collection[str], *, is_static: bool = False) -> list[Place]:
        """The app's calls of `name` on one of `owners`, or on a receiver of unstated type."""
        key = (name, frozenset(owners), is_static)
        if key not in self._invocations:
            search = self.program.methods_naming if is_static else self.program.methods_calling
            self._invocations[key] = self._calls_in(search(name, owners), name, owners)
        return self._invocations[key]

    def _calls_in(self, methods: Iterable[Method], name: str, owners: Collection[str]) -> list[Place]:
        wanted = {*owners, None}
        return [
            Place(method, position)
            for method in dict.fromkeys([*methods, *self._restored])
            if not self.is_library(method.owner)
            for position, owner in self._calls_by_name(method).get(name, ())
            if owner in wanted
        ]

    def _calls_by_name(self, method: Method) -> dict[str, list[tuple[int, str | None]]]:
        """The position and the owner of each."""
        calls: dict[str, list[tuple[int, str | None]]] = {}
        for position, call in enumerate(method.body.instructions if method.body else ()):
            if isinstance(call, ir.Invoke):
                calls.setdefault(call.name, []).append((position, call.owner))
        return calls

    def callers(self, method: Method) -> list[Place]:
        owners = {method.owner}
        if method.name != ir.CONSTRUCTOR and not method.is_private:
            owners.update(self.descendants(method.owner))
            if not method.is_static:
                owners.update(class_.name for class_ in self.lineage(method.owner))
        places = self.invocations(method.name, owners)
        return [p for p in places if isinstance(p.instruction, ir.Invoke) and accepts(method, p.instruction)]

    def with_callers(self, methods: Iterable[Method], levels: int) -> set[Method]:
        """The methods, and those that reach one of them in at most so many calls."""
        found = level = set(methods)
        for _ in range(levels):
            level = {place.method for method in level for place in self.callers(method)} - found
            found = found | level
        return found

    def allocations(self, name: str) -> list[Place]:
        """Where the class or a subclass is constructed."""
        return self._makings(self.descendants(name))

    def is_made(self, name: str) -> bool:
        """Whether it has `allocations`. The first ends the search, as a class may have many subclasses."""
        pending: list[Iterator[str]] = [iter([name])]
        seen = set()
        while pending:
            if (owner := next(pending[-1], None)) is None:
                pending.pop()
            elif owner not in seen:
                if self._makings([owner]):
                    return True
                seen.add(owner)
                pending.append(child.name for child in self.program.subclasses(owner))
        return False

    def _makings(self, owners: Collection[str]) -> list[Place]:
        places = self._calls_in(self.program.methods_making(owners), ir.CONSTRUCTOR, owners)
        return [p for p in places if isinstance(p.instruction, ir.Invoke) and p.instruction.receiver is None]

    def anonymous_objects(self, name: str) -> list[ir.AnonymousObject]:
        """Those that extend the class or a subclass. Compiled code has a class for each instead."""
        owners = self.descendants(name)
        return [
            made
            for _, made in places_in(self.program.methods_extending(owners))
            if isinstance(made, ir.AnonymousObject) and made.supertype in owners
        ]

    def takes_lambdas(self, name: str | None) -> bool:
        """Whether it is an interface of one method, in source. Compiled code has a class for each lambda."""
        class_ = None if self.program.is_compiled else self.app_class(name)
        return class_ is not None and [method.is_abstract for method in class_.methods] == [True]

    def forwarders(self, name: str) -> set[str]:
        """The subclasses whose inherited members may really be those of another object."""
        classes = filter(None, map(self.app_class, self.descendants(name)[1:]))
        return {each for class_ in classes if class_.forwards for each in self.descendants(class_.name)}

    def accesses(self, class_: Class, field: str, writing: bool) -> list[Place]:
        methods = self.program.methods_accessing(field, self.descendants(class_.name), writing=writing)
        return [
            place
            for place, access in places_in(methods)
            if isinstance(access, ir.SetField | ir.GetField)
            and isinstance(access, ir.SetField) == writing
            and access.name == field
            and (access.owner is None or self.declaring(access.owner, field) is class_)
        ]

    def has_implicit_callers(self, class_: Class, field: str, prefix: str) -> bool:
        """Whether code uses a field through an accessor that the source does not spell out."""
        name = self.dialect.implicit_accessor(prefix, field)
        if name is None or any(method.name == name for method in class_.methods):
            return False
        return any(getattr(p.instruction, "owner", None) for p in self.invocations(name, [class_.name]))

    def depends_on_argument(self, place: Place) -> bool:
        """Whether an argument of its method has a part in whether the place is reached."""
        flow = self.flow(place.method)
        return any(isinstance(flow.body.instructions[i], ir.Argument) for i in deciding(flow, place.position))

    def resume_field(self, method: Method) -> tuple[str | None, str] | None:
        return self.dialect.resume_field(method, self.declaring)

    def is_dead(self, method: Method) -> bool:
        """Whether the method is private, and only such methods call it."""
        found, pending = {method}, [method]
        for each in pending:
            if not each.is_private or each.name == ir.CLASS_INITIALIZER:
                return False
            name = self.dialect.property_of(each.name)
            if name and any(self.program.methods_accessing(name, [each.owner], writing=False)):
                return False
            pending += dict.fromkeys(
                place.method for place in self.callers(each) if place.method not in found
            )
            found.update(pending[len(found) :])
        return True
