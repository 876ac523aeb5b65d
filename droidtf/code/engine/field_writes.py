"""What holds of a field's assignments in every world."""

from functools import cache, cached_property

from droidtf.code import ir
from droidtf.code.engine import frames
from droidtf.code.engine.index import Index
from droidtf.code.engine.values import Place
from droidtf.code.program import Class
from droidtf.core.remembering import remembered


class FieldWrites:
    def __init__(self, index: Index, class_: Class, name: str, is_static: bool) -> None:
        self._index = index
        self._class = class_
        self._field = class_.fields[name]
        self._is_static = is_static
        self.all = index.accesses(class_, name, True)
        self.is_number = index.dialect.zero_of(self._field.type or "") is not None
        self.is_zero = cache(self._is_zero)
        self.is_blank = cache(self._is_blank)
        self.is_own = cache(self._is_own)

    @cached_property
    def has_initial(self) -> bool:
        return any(map(self._initialises, self.all))

    @cached_property
    def later(self) -> list[Place]:
        """Those that come after the object or the class is made."""
        return [place for place in self.all if not self._initialises(place) and not self._is_unused(place)]

    @cached_property
    def is_contested(self) -> bool:
        rivals = [write for write in self.all if not self.is_blank(write)]
        return len(rivals) + self.is_number > 1 and not all(map(self._initialises, rivals))

    def _is_own(self, place: Place) -> bool:
        """Whether an access is to a static field, or to a field of `this`."""
        register = getattr(place.instruction, "instance", None)
        return self._is_static or frames.is_this(self._index, place, register)

    def _initialises(self, place: Place) -> bool:
        if place.method.name != (ir.CLASS_INITIALIZER if self._is_static else ir.CONSTRUCTOR):
            return False
        is_deferred = bool(self._index.flow(place.method).deferral(place.position))
        is_inside = not self._is_static or place.method.owner == self._class.name
        return is_inside and self.is_own(place) and not is_deferred

    def _stored(self, place: Place) -> ir.Instruction | None:
        write = place.instruction
        assert isinstance(write, ir.SetField)
        return self._index.flow(place.method).origin(place.position, write.source)

    def _is_zero(self, place: Place) -> bool:
        """A real value, as null and an empty text are not. Compiled code has 0 for null too."""
        stored, may_be_number = self._stored(place), self.is_number or self._field.type is None
        return may_be_number and isinstance(stored, ir.Constant) and stored.value == 0

    def _is_blank(self, place: Place) -> bool:
        stored = self._stored(place)
        return isinstance(stored, ir.Constant) and not stored.value and not self.is_zero(place)

    def _is_unused(self, place: Place) -> bool:
        """In a generated setter that nothing calls."""
        return (
            self._index.dialect.is_generated_setter(place.method, self._field.name)
            and isinstance(self._stored(place), ir.Argument)
            and not self._index.callers(place.method)
        )


@remembered
def writes_of(index: Index, class_: Class, name: str, is_static: bool) -> FieldWrites:
    return FieldWrites(index, class_, name, is_static)
