"""The Support library after R8: the size of the bytes in a TensorBuffer, found by rehearsing its code.

Nothing is known here of any op or processor.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine import frames
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.index import Index
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import UNKNOWN, Instance, LabelCount, Place, Site, Unknown, Value
from droidtf.code.facts import Defect, Flaw
from droidtf.code.platforms.jvm.buffers import BYTE_BUFFER, Buffer
from droidtf.code.platforms.jvm.rehearsal.library import capacity_of, numbers_in
from droidtf.code.platforms.jvm.rehearsal.machine import Activation, Machine, StopError
from droidtf.code.platforms.jvm.rehearsal.objects import FieldKey, Held, Made, settled_without_forking
from droidtf.code.platforms.jvm.restoring import Restorer, texts_in
from droidtf.code.program import Class, Method
from droidtf.core.records import replace
from droidtf.core.remembering import remembered
from droidtf.core.tensors import DType
from droidtf.runtimes.tflite.calls_jvm.interpreter import LabelledBytes
from droidtf.runtimes.tflite.calls_jvm.minified.support_layout import LABEL, READ, layout_of, recognise
from droidtf.runtimes.tflite.calls_jvm.names import PACKAGE, RESTORED

_WRONG_BUFFER = "The size of byte buffer and the shape do not match. Expected: "
_WRONG_ARRAY = "The size of the array to be loaded does not match the specified shape."
_WRONG_LABELS = " mismatch the shape on axis "
_DTYPES = {1: DType.UINT8, 4: DType.FLOAT32}
_FARTHEST = 3


@remembered
def _checks_in(_: Index, method: Method) -> set[str]:
    return {_WRONG_BUFFER, _WRONG_ARRAY, _WRONG_LABELS}.intersection(texts_in(method))


class _WrongLoad(NamedTuple):
    given: int
    held: int
    is_array: bool


class _Contents(NamedTuple):
    shape: tuple[int, ...] | None
    dtype: DType
    size: int
    wrong_load: _WrongLoad | None
    loaded: Buffer | None


class _Rehearsal(Machine):
    def __init__(self, evaluator: Evaluator, guesses: list[bool] | None, depth: int = 0) -> None:
        super().__init__(evaluator, guesses)
        self._layout = layout_of(evaluator.index)
        self._depth = depth
        self._rebuilt: dict[Instance, Made | None] = {}
        self._mismatch: _WrongLoad | None = None
        self._pending: _WrongLoad | None = None
        self._wrong_loads: list[tuple[Held, _WrongLoad]] = []
        self._replaced: list[tuple[Held, Held]] = []
        self._has_failed = False

    def is_order_needed(self, key: FieldKey) -> bool:
        return key[0] == self._layout.buffer[0] or key in self._layout.images

    def from_outside(self, held: Held, key: FieldKey, ask: Callable[[], Value] | None) -> Held:
        """Apps put a processed image back into its field. The first run sees the one that they made."""
        index, images = self.evaluator.index, {owner for owner, _ in self._layout.images}
        class_ = index.app_class(key[0])
        if not class_ or class_.fields[key[1]].type not in images:
            return super().from_outside(held, key, ask)
        made = dict(_stores_of_new_objects(index, class_, key[1]))
        holder, write = self.settled(held), self.evaluator.choose(("image", key), list(made))
        if write is None or not isinstance(holder, Instance):
            return UNKNOWN
        return self.evaluator.value(Site(frames.frame_on(self.evaluator, write, holder), made[write]))

    def outlasts(self, holder: Made, key: FieldKey) -> bool:
        """A buffer of fixed size refuses another size. A dynamic one is flagged, and starts empty."""
        class_ = self.evaluator.index.app_class(key[0])
        if not class_ or key[0] != self._layout.buffer[0]:
            return False
        flags = (holder.fields.get((key[0], f.name)) for f in class_.fields.values() if f.type == "boolean")
        count = holder.fields.get(self._layout.elements) if self._layout.elements else None
        return not any(flags) and settled_without_forking(self.evaluator, count) != 0

    def rebuilt(self, instance: Instance) -> Made | None:
        if instance.site and instance not in self._rebuilt and self._depth < _FARTHEST:
            self._rebuilt[instance] = None
            making = _Making(self.evaluator, None, self._depth + 1)
            making.rehearse(_way_to(instance.site))
            self._rebuilt[instance] = making.finished
        return self._rebuilt.get(instance)

    def as_compiled(self, instruction: ir.Instruction) -> ir.Instruction:
        if isinstance(instruction, ir.Invoke) and instruction.name == READ:
            return ir.GetField(instruction.target, instruction.receiver, *self._layout.buffer)
        if isinstance(instruction, ir.Invoke) and instruction.name == LABEL:
            return replace(instruction, name="put")
        return instruction

    def compared(self, method: Method, left: Held, right: Held) -> None:
        if checks := _checks_in(self.evaluator.index, method) - {_WRONG_LABELS}:
            given, held = self._number(left), self._number(right)
            if given and held and given != held and max(given, held) > 1:
                # A method into which both checks were inlined is taken to load a buffer.
                self._mismatch = _WrongLoad(given, held, _WRONG_BUFFER not in checks)

    def _number(self, held: Held) -> int | None:
        number = self.settled(held)
        return number if isinstance(number, int) else None

    def failed(self) -> None:
        self._has_failed |= self._mismatch is None and self._pending is None
        self._pending, self._mismatch = self._mismatch or self._pending, None

    def write(self, holder: Held, key: FieldKey, value: Held) -> None:
        if key == self._layout.shape:
            self._wrong_loads += [(holder, self._pending)] if self._pending else []
            self._mismatch = self._pending = None
        elif key == self._layout.buffer:
            self._replaced.append((holder, self.read(holder, key)))
        super().write(holder, key, value)

    def contents_of(self, holder: Held) -> _Contents | None:
        buffer = self.read(holder, self._layout.buffer)
        shape = numbers_in(self, self.read(holder, self._layout.shape)) if self._layout.shape else None
        count = (
            prod(shape)
            if shape
            else self._layout.elements and self._number(self.read(holder, self._layout.elements))
        )
        wrong = next((load for loaded, load in self._wrong_loads if loaded is holder), None)
        size = wrong.held if wrong and not wrong.is_array else self._number(capacity_of(self, buffer))
        if size is None:
            # If it is of fixed size, what was loaded is as large as what that replaced.
            replaced = [earlier for each, earlier in self._replaced if each is holder]
            size = self._number(capacity_of(self, replaced[-1])) if replaced else None
        if size == 0:
            return _Contents(None, DType.UINT8, 0, None, None)
        if not count or not size or size / count not in _DTYPES or self._has_failed:
            return None
        loaded = self.settled(buffer)
        source = loaded if isinstance(loaded, Buffer) else None
        return _Contents(tuple(shape) if shape else None, _DTYPES[size // count], size, wrong, source)


class _Making(_Rehearsal):
    """Up to the end of the method that makes one object."""

    _made: tuple[Activation, Held] | None = None
    finished: Made | None = None

    def arrived(self, activation: Activation, site: Site) -> None:
        self._made = activation, activation[getattr(site.instruction, "target", None)]

    def left(self, activation: Activation) -> None:
        if self._made and self._made[0] is activation:
            self.escape(made := self._made[1])
            self.finished = made if isinstance(made, Made) else None
            raise StopError


class _Reading(_Rehearsal):
    """Up to a read of a TensorBuffer's bytes."""

    contents: _Contents | None = None

    def arrived(self, activation: Activation, site: Site) -> None:
        self.contents = self.contents_of(self._holder)
        raise StopError

    def read(self, holder: Held, key: FieldKey, ask: Callable[[], Value] | None = None) -> Held:
        if key == self._layout.buffer:
            self._holder = holder
        return super().read(holder, key, ask)


class _Labelling(_Rehearsal):
    """To the end of the app's method, for a TensorLabel that holds a list against a dimension."""

    def __init__(self, evaluator: Evaluator, dimension: int) -> None:
        super().__init__(evaluator, None)
        self._dimension = dimension
        self.count: LabelCount | None = None

    def compared(self, method: Method, left: Held, right: Held) -> None:
        if _WRONG_LABELS in _checks_in(self.evaluator.index, method):
            dimension, count = self.settled(left), self.settled(right)
            if isinstance(count, LabelCount) and dimension == self._dimension:
                self.count = count
                raise StopError


def _stores_of_new_objects(index: Index, class_: Class, field: str) -> Iterator[tuple[Place, int]]:
    """Each with the position of its `new`."""
    for write in index.accesses(class_, field, True):
        source = Restorer(index.program).source(write, getattr(write.instruction, "source", None))
        if source and getattr(source.instruction, "dispatch", None) is ir.Dispatch.NEW:
            yield write, source.position


def _way_to(site: Site) -> list[Site]:
    way = [site]
    while caller := way[0].frame.caller:
        way.insert(0, caller)
    return way


def _way_from_app(read: Invocation) -> list[Site]:
    """From the outermost method that is not itself handed one of the library's objects."""
    evaluator, way = read.evaluator, _way_to(read.site)
    layout = layout_of(evaluator.index)
    classes = {*evaluator.index.descendants(layout.buffer[0]), *(owner for owner, _ in layout.images)}
    for _ in range(_FARTHEST):
        method = way[0].frame.method
        is_handed = classes.intersection(parameter.type for parameter in method.parameters)
        caller = evaluator.caller_of(way[0].frame) if is_handed else None
        if caller is None:
            break
        way = [*_way_to(caller), *way]
    return way


def _agreed_contents(evaluator: Evaluator, way: Sequence[Site]) -> _Contents | None:
    """What it holds whichever way the branches go that are not known."""
    found: list[_Contents] = []
    guesses: list[bool] = []
    while True:
        reading = _Reading(evaluator, guesses)
        reading.rehearse(way)
        if reading.contents is None or any(each[1:4] != reading.contents[1:4] for each in found):
            return None
        found.append(reading.contents)
        while guesses and guesses[-1]:
            guesses.pop()
        if not guesses:
            return found[0]
        guesses[-1] = True


def _label_count(evaluator: Evaluator, way: Sequence[Site], dimension: int | None) -> int | None:
    if not dimension or not any(evaluator.index.program.methods_using(_WRONG_LABELS)):
        return None
    labelling = _Labelling(evaluator, dimension)
    labelling.rehearse(way)
    return labelling.count


def _bytes(read: Invocation) -> Value:
    evaluator = read.evaluator
    contents = None if evaluator.is_forkless else _agreed_contents(evaluator, way := _way_from_app(read))
    if contents is None:
        return Unknown(BYTE_BUFFER)
    shape, dtype, size, wrong, loaded = contents
    width = dtype.size or 1
    defect = loaded.defect(writing=True) if loaded else None
    if wrong:
        name, given = ("loadArray", wrong.given * width) if wrong.is_array else ("loadBuffer", wrong.given)
        detail = f"{name} puts {given} bytes into a TensorBuffer of {size} bytes"
        defect = Defect(Flaw.WRONG_ARRAY if wrong.is_array else Flaw.WRONG_LOAD, detail, (read.location(),))
    tensor = LabelledBytes(read, dtype, shape, size, defect)
    tensor.label_count = partial(_label_count, evaluator, way, shape[-1] if shape else None)
    return tensor


def register(apis: ApiTable) -> None:
    apis.recognisers.append(recognise)
    apis.function([RESTORED], READ)(_bytes)
    apis.harmless(LABEL)
    apis.followed_when_minified[f"{PACKAGE}.support."] = None
