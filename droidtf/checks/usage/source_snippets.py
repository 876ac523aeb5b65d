"""A tensor as the JVM prints it, and as Java and Kotlin source spells it."""

from droidtf.core.findings import Variable
from droidtf.core.records import Record
from droidtf.core.tensors import DType, Shape

_PRIMITIVES = {
    DType.FLOAT32: ("float", "F"),
    DType.FLOAT64: ("double", "D"),
    DType.INT8: ("byte", "B"),
    DType.UINT8: ("byte", "B"),
    DType.INT16: ("short", "S"),
    DType.INT32: ("int", "I"),
    DType.INT64: ("long", "J"),
    DType.BOOL: ("boolean", "Z"),
    DType.STRING: ("String", "Ljava.lang.String;"),
}
_C_NAMES = {DType.FLOAT32: "float", DType.FLOAT64: "double"}
_UNNAMED = Variable("value")


def has_primitive(dtype: DType | None) -> bool:
    return dtype in _PRIMITIVES


class Value(Record):
    """One side of a comparison. What is not known prints as `?`, or as `n` in source code."""

    name: str
    dtype: DType | None
    shape: Shape | None
    size: int | None = None
    """In the unit that the API compares."""
    variable: Variable = _UNNAMED
    kotlin: bool = False

    @property
    def c_type(self) -> str:
        return _C_NAMES.get(self.dtype, self.dtype) if self.dtype else "?"

    @property
    def primitive(self) -> str:
        return self._primitive[0]

    @property
    def _primitive(self) -> tuple[str, str]:
        return _PRIMITIVES.get(self.dtype or DType.UINT8, _PRIMITIVES[DType.UINT8])

    @property
    def title(self) -> str:
        """As in `FloatBuffer` and `FloatArray`."""
        return self.primitive.capitalize()

    @property
    def rank(self) -> int:
        return 1 if self.shape is None else len(self.shape)

    @property
    def dims(self) -> str:
        """As `Arrays.toString` prints a shape."""
        return "[" + ", ".join("?" if size is None else str(size) for size in self.shape or ()) + "]"

    @property
    def class_name(self) -> str:
        """As `Class.getName` prints an array of this shape."""
        return "[" * self.rank + self._primitive[1] if self.rank else self._boxed

    @property
    def java_type(self) -> str:
        return self.primitive + "[]" * self.rank if self.rank else self._boxed

    @property
    def _boxed(self) -> str:
        return "java.lang." + ("Integer" if self.dtype is DType.INT32 else self.title)

    @property
    def kotlin_type(self) -> str:
        if self.dtype is DType.STRING or not self.rank:
            return "Array<" * self.rank + self.title + ">" * self.rank
        return "Array<" * (self.rank - 1) + f"{self.title}Array" + ">" * (self.rank - 1)

    @property
    def lengths(self) -> list[str]:
        return [
            "n" if size is None else str(size) for size in ((None,) if self.shape is None else self.shape)
        ]

    @property
    def product(self) -> str:
        return " * ".join(length for length in self.lengths if length != "1") or "1"

    def declare(self, java_type: str, expression: str) -> str:
        target = self.variable.name
        if self.variable.declared_here:
            kind = self.variable.keyword if self.kotlin else java_type
            target = " ".join([*self.variable.modifiers, kind, target])
        return self.statement(f"{target} = {expression}")

    def statement(self, expression: str) -> str:
        return expression if self.kotlin else f"{expression};"


def array(value: Value) -> str:
    if not has_primitive(value.dtype) or not value.rank:
        return byte_buffer(value)
    if not value.kotlin:
        lengths = "".join(f"[{length}]" for length in value.lengths)
        return value.declare(value.java_type, f"new {value.primitive}{lengths}")
    *outer, last = value.lengths
    expression = f'Array({last}) {{ "" }}' if value.dtype is DType.STRING else f"{value.title}Array({last})"
    for length in reversed(outer):
        expression = f"Array({length}) {{ {expression} }}"
    return value.declare(value.java_type, expression)


def flat_array(value: Value) -> str:
    java, kotlin = f"new {value.primitive}[{value.product}]", f"{value.title}Array({value.product})"
    return value.declare(f"{value.primitive}[]", kotlin if value.kotlin else java)


def byte_buffer(value: Value) -> str:
    width = value.dtype.size if value.dtype else None
    size = f"{value.product} * {width}" if width and width > 1 else value.product
    return value.declare("ByteBuffer", f"ByteBuffer.allocateDirect({size}).order(ByteOrder.nativeOrder())")


def typed_buffer(value: Value) -> str:
    if value.primitive not in ("float", "double", "short", "int", "long"):
        return byte_buffer(value)
    return value.declare(f"{value.title}Buffer", f"{value.title}Buffer.allocate({value.product})")
