"""ML Model Binding in source, where the class that the build generates for a model is absent.

In DEX the class is there, and is followed as any other down to Support's `Model`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import ANY_CLASS, Recognition
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Value
from droidtf.code.facts import Fact, Load, ModelRef, Run, Storage, Transfer
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.code.program import Program
from droidtf.core.records import replace
from droidtf.core.remembering import remembered
from droidtf.core.usage import Access, Container
from droidtf.runtimes.tflite import RUNTIME
from droidtf.runtimes.tflite.calls_jvm.interpreter import SUPPORT_MODEL, Interpreter, run_of
from droidtf.runtimes.tflite.calls_jvm.support import Holder
from droidtf.runtimes.tflite.calls_jvm.values import TENSOR_IMAGE, labellings, transfer

_GENERATED = re.compile(r".*\.ml\.(?:\w+\.)*([A-Z]\w*)$")
_ANY_OUTPUT = re.compile(r"get\w+(AsTensor\w+|AsCategoryList|ResultList)$")
_OUTPUT_GETTER = re.compile(r"getOutputFeature(\d+)AsTensorBuffer")


class Binding(Interpreter):
    pass


def class_names(namespace: str | None, assets: Iterable[str]) -> Iterator[str]:
    """The classes that the build may generate, for a wildcard import to mean."""
    for name in assets if namespace else ():
        stem, _, extension = name.rpartition("/")[2].rpartition(".")
        words = re.split("[^a-zA-Z0-9]", stem) if extension == "tflite" else []
        for spelling in (str.capitalize, lambda word: word[:1].upper() + word[1:]) if words else ():
            yield f"{namespace}.ml.{''.join(map(spelling, words))}"


@remembered
def _generated_classes(program: Program) -> Sequence[str]:
    """Those that are yet to be generated. Compiled code has them, and its calls are followed into them."""
    names = () if program.is_compiled else program.classes_named("")
    return [name for name in names if _GENERATED.match(name) and not program.find_class(name)]


def _recognise(program: Program) -> Recognition:
    """Where a generated class is there, its calls are shown where the app calls it."""
    makers = program.methods_calling("createModel", [SUPPORT_MODEL])
    classes = filter(None, (program.find_class(method.owner) for method in makers))
    generated = (
        c.name for c in classes if {"newInstance", "process"} <= {method.name for method in c.methods}
    )
    return Recognition(inlined=frozenset(generated))


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def _model_of(call: Invocation) -> ModelRef | None:
    """`ml/model_unquant.tflite` gives `ModelUnquant`."""
    match = _GENERATED.match(call.owner or "")
    names = [
        name
        for name in (call.evaluator.surroundings.assets() if match else ())
        if match and _letters(name.rpartition("/")[2]) == _letters(f"{match[1]}.tflite")
    ]
    return ModelRef(Storage.ASSET, names[0], location=call.location("load")) if len(names) == 1 else None


def _create(call: Invocation) -> Value:
    return Binding(call, _model_of) if _model_of(call) else UNKNOWN


def _load(call: Invocation) -> Fact | None:
    return Load(model, RUNTIME) if (model := _model_of(call)) else None


def _process(call: Invocation) -> Run | None:
    binding, getters = call.receiver, LibraryObject(call).uses.received
    if not (call.owner or isinstance(binding, Binding) or any(_ANY_OUTPUT.match(g.name) for g in getters)):
        return None  # Such as `ImageProcessor.process`, on a value of unstated type.
    model = binding.model if isinstance(binding, Binding) else None
    allocated = Access(0, Container.TENSOR, sized_by_model=True, locations=(call.location(),))
    reads = [
        Transfer(replace(allocated, tensor=position, dtype=output.dtype))
        for position, output in enumerate(model.outputs if model else ())
    ]
    for getter in getters:
        if match := _OUTPUT_GETTER.match(getter.name):
            reads += labellings(getter, int(match[1]))
    return run_of(
        call, [_feed(call, position) for position in range(call.count)], reads, all_feeds_known=True
    )


def _feed(call: Invocation, position: int) -> Transfer:
    value = call.object(position)
    if type_of(value) == TENSOR_IMAGE:
        # The generated code resizes and converts an image itself.
        return Transfer(
            Access(position, Container.BYTE_BUFFER, sized_by_model=True, locations=(call.location(),))
        )
    return transfer(call, position, value.as_bytes() if isinstance(value, Holder) else UNKNOWN, is_feed=True)


def register(apis: ApiTable) -> None:
    apis.recognisers.append(_recognise)
    apis.generators.append(class_names)
    apis.function(ANY_CLASS, "newInstance")(_create)
    apis.sink(_generated_classes, "newInstance")(_load)
    apis.sink(_generated_classes, "process", receiver=Binding)(_process)
