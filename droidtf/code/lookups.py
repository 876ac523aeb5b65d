"""What native code or reflection asks for by name, and whether the packaged classes have it."""

from droidtf.code import ir
from droidtf.code.program import Class, Method, Program
from droidtf.core.records import Record

_PLATFORM = (
    *("android.", "com.android.", "dalvik.", "java.", "javax.", "jdk.", "libcore.", "sun."),
    *("org.apache.http.", "org.json.", "org.w3c.", "org.xml.", "org.xmlpull."),
)
_OBJECT = "java.lang.Object"
_OBJECT_METHODS = (
    "clone",
    "equals",
    "finalize",
    "getClass",
    "hashCode",
    "notify",
    "notifyAll",
    "toString",
    "wait",
)


class Member(Record):
    name: str
    type: str
    """Of a field, or what a method returns."""
    parameters: tuple[str, ...] | None = None
    """`None` for a field."""
    is_static: bool = False

    @property
    def app_types(self) -> list[str]:
        """The classes in its signature that Android does not supply."""
        return [t.rstrip("[]") for t in (self.type, *(self.parameters or ())) if is_packaged_type(t)]

    def __str__(self) -> str:
        """As a keep rule spells it."""
        declared = self.name if self.name == ir.CONSTRUCTOR else f"{self.type} {self.name}"
        return declared if self.parameters is None else f"{declared}({', '.join(self.parameters)})"


class Lookup(Record):
    owner: str
    member: Member | None = None
    """`None` where the class itself is looked up."""
    is_exact: bool = True
    """False where the class is taken from an object, which may be of a subclass."""
    is_optional: bool = False
    """The code around it clears exceptions, so it may expect to fail."""


class Reached(Record):
    lookup: Lookup
    method: Method | None
    """The native method that leads to it. `None` for what runs when the library is loaded."""


def is_packaged_type(name: str) -> bool:
    return "." in name and not name.startswith(_PLATFORM)


def fails(lookup: Lookup, program: Program) -> bool:
    """Whether it is sure to find nothing. `program` has the names that the device sees."""
    if not is_packaged_type(lookup.owner) or lookup.owner.endswith("]"):
        return False
    class_ = program.find_class(lookup.owner)
    if class_ is None or lookup.member is None:
        return class_ is None and lookup.is_exact
    classes = [class_]
    for each in classes if not lookup.is_exact else ():
        classes += [child for child in program.subclasses(each.name) if child not in classes]
    return not any(_may_have(each, lookup.member, program) for each in classes)


def namesakes(class_: Class, member: Member) -> list[Member]:
    """The class's own members of that name and kind."""
    if member.parameters is None:
        field = class_.fields.get(member.name)
        return [Member(field.name, field.type or "", None, member.is_static)] if field else []
    return [
        Member(m.name, m.return_type or "", tuple(p.type or "" for p in m.parameters), member.is_static)
        for m in class_.methods
        if m.name == member.name
    ]


def _may_have(class_: Class, member: Member, program: Program) -> bool:
    if member.name == ir.CONSTRUCTOR:
        return member in namesakes(class_, member)
    names = [class_.name]
    for name in names:
        if ancestor := program.find_class(name):
            if member in namesakes(ancestor, member):
                return True
            names += [parent for parent in ancestor.supertypes if parent not in names]
        elif not member.app_types and (name != _OBJECT or member.name in _OBJECT_METHODS):
            return True
    return False
