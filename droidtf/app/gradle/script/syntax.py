"""The syntax that Groovy and Kotlin scripts share."""

from droidtf.core.records import Record


class Node(Record):
    pass


class Literal(Node):
    value: str | int | bool | None


class Name(Node):
    name: str


class Member(Node):
    """`owner.key` and `owner[key]`."""

    owner: Node
    key: Node


class Operation(Node):
    """An operator and its operands. `""` joins a string's parts, `[]` makes a list and `[:]` a map."""

    operator: str
    operands: tuple[Node, ...]


class Block(Node):
    statements: tuple[Node, ...]
    parameters: tuple[str, ...] = ()


class Call(Node):
    target: Node
    arguments: tuple[Node, ...]
    """Named arguments form one map, and a trailing block comes last."""
    line: int


class Assign(Node):
    target: Node
    operator: str
    value: Node
    line: int


class Declare(Node):
    """A local variable or a function."""

    name: str
    value: Node


class If(Node):
    condition: Node
    then: Node
    otherwise: Node


class Return(Node):
    value: Node


class Opaque(Node):
    """Code that is not followed. Its words show which settings it may touch."""

    words: tuple[str, ...] = ()
    line: int = 0


def method(owner: Node, name: str) -> Member:
    return Member(owner, Literal(name))


def name_of(node: Node) -> str | None:
    """The last name in `name` or `owner.name`."""
    match node:
        case Name(name) | Member(_, Literal(str(name))):
            return name
    return None
