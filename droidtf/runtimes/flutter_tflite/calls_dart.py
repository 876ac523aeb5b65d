"""`Tflite`, which holds one model at a time, and sizes the tensors itself from it and from the labels."""

from collections.abc import Sequence

from droidtf.code.engine.adjacent_calls import adjacent_calls
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import Value
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.facts import Defect, Fact, Flaw, ModelRef, Run, Transfer
from droidtf.code.pixels import BLUE, GREEN, LUMA, RED, Pixels
from droidtf.code.platforms import app_files
from droidtf.code.platforms.dart import files, typed_data
from droidtf.code.platforms.dart.dialect import named, position_of
from droidtf.code.platforms.dart.pixels import pixels_in
from droidtf.code.platforms.guarded_loads import load_of
from droidtf.code.platforms.sessions import places
from droidtf.core.records import replace
from droidtf.core.tensors import DType, Shape, byte_count
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Model
from droidtf.runtimes.flutter_tflite import RUNTIME

OWNERS = [f"{package}.Tflite" for package in RUNTIME.signs["plugins"]]
_READ_IN_SOURCE = ("tflite.Tflite", "flutter_tflite.Tflite")
_CLASSIFY, _DETECT, _SSD = "runModel", "detectObject", "SSDMobileNet"
_TASKS = (_CLASSIFY, _DETECT, "runPoseNet", "runSegmentation", "runPix2Pix")
_SCALING = ("imageMean", "imageStd")
_DEFAULT_SCALING = {
    "runModelOnImage": (117.0, 1.0),
    **dict.fromkeys(("runSegmentation", "runPix2Pix"), (0.0, 255.0)),
    "": (127.5, 127.5),
}
_RUNS = [f"{task}On{source}" for task in _TASKS for source in ("Image", "Frame", "Binary")]


def _file(load: Invocation, argument: str, *, is_mapped: bool = False) -> Value:
    name, is_asset = named(load, argument), named(load, "isAsset", 1)
    if not isinstance(is_asset, int):
        return None
    return files.asset(load, name, is_mapped=is_mapped) if is_asset else app_files.file(load, name)


def _model_of(load: Invocation) -> ModelRef | None:
    return files.reference_of(_file(load, "model", is_mapped=True))


def _load_before(run: Invocation) -> Invocation | None:
    """One on the way to the call. Failing that, one of its own class, or else any."""
    evaluator, loads = run.evaluator, []
    for load, is_certain, _ in adjacent_calls(run, OWNERS, ["loadModel"], forward=False):
        loads.append(load)
        if is_certain:
            break
    else:
        anywhere = evaluator.index.invocations("loadModel", OWNERS, is_static=True)
        own = [place for place in anywhere if place.method.owner == run.site.frame.method.owner]
        loads += [Invocation.at(evaluator, place.site) for place in own or anywhere if not loads]
    chosen = evaluator.choose(("load", run.site), range(len(loads)))
    if chosen is not None and len(loads) > 1 and not _may_serve(loads[chosen], run):
        others = (load for load in loads if load is not loads[chosen])
        if any(_may_serve(load, run) for load in others):
            raise Infeasible
    return None if chosen is None else loads[chosen]


def _may_serve(load: Invocation, run: Invocation) -> bool:
    """An app that loads several kinds of model is taken to give each task its own kind."""
    model = _read(load)
    if model is None or not run.name.startswith((_CLASSIFY, _DETECT)):
        return True
    is_classifier = len(model.outputs) == 1 and len(model.outputs[0].shape or ()) == 2
    return is_classifier if run.name.startswith(_CLASSIFY) else len(model.outputs) == 4


def _read(load: Invocation) -> Model | None:
    reference = _model_of(load)
    return load.evaluator.surroundings.model(reference) if reference else None


def _run(call: Invocation) -> Fact:
    if call.owner not in _READ_IN_SOURCE:
        call.evaluator.assume("this fork is taken to behave as the tflite plugin does")
    load = _load_before(call)
    model = _read(load) if load else None
    usage = Usage(Api(RUNTIME), locations=(call.location(),))
    reads = _reads(call, load, model) if load and model else []
    unknown = Transfer(Access(None, locations=usage.locations))
    feed = _feed(call, model) if model and model.inputs else unknown
    return Run(_model_of(load) if load else None, usage, (feed,), tuple(reads or [unknown]))


def _feed(call: Invocation, model: Model) -> Transfer:
    if call.name.endswith("Binary"):
        value = named(call, "binary")
        backing = value.backing if isinstance(value, typed_data.TypedData) else value
        access = Access(
            0, Container.BYTE_BUFFER, capacity=typed_data.byte_length(value), locations=places(call, backing)
        )
        return Transfer(access, typed_data.byte_order_defect(value), pixels=pixels_in(value))
    tensor = model.inputs[0]
    access = Access(0, Container.BYTE_BUFFER, sized_by_model=True, locations=(call.location(),))
    shape = tensor.initial_shape
    if shape is None or len(shape) != 4:
        return Transfer(access, Defect(Flaw.WRONG_LOAD, "") if shape else None)
    made = byte_count(
        DType.UINT8 if tensor.dtype is DType.UINT8 else DType.FLOAT32, (shape[1], shape[1], shape[3])
    )
    if made != byte_count(tensor.dtype, shape):
        return Transfer(access, Defect(Flaw.WRONG_LOAD, str(made)))
    if tensor.dtype is not DType.FLOAT32:
        return Transfer(access)
    is_left = call.name == "runModelOnImage" and all(position_of(call, name) is None for name in _SCALING)
    defect = Defect(Flaw.DEFAULT_RANGE, "") if is_left and not model.expected_pixels(tensor) else None
    return Transfer(access, defect, pixels=_pixels(call, shape[3]))


def _pixels(call: Invocation, channels: int | None) -> Pixels | None:
    defaults = next(numbers for start, numbers in _DEFAULT_SCALING.items() if call.name.startswith(start))
    mean, std = (named(call, name, default) for name, default in zip(_SCALING, defaults, strict=True))
    if not isinstance(mean, int | float) or not isinstance(std, int | float):
        return None
    levels = Pixels.of(LUMA) if channels == 1 else Pixels.of(RED, GREEN, BLUE)
    levels = replace(levels, advice="pass `imageMean: {mean}, imageStd: {std}`")
    return levels.normalised([mean], [std], call.location())


def _reads(call: Invocation, load: Invocation, model: Model) -> list[Transfer]:
    shapes: Sequence[Shape] = ()
    labels, at = None, (call.location(), load.location("load"))
    if call.name.startswith(_CLASSIFY):
        lines = files.read_lines(load, files.text_of(load, _file(load, "labels")))
        labels, shapes = (
            getattr(lines, "file", None),
            [(1, len(lines.lines) if isinstance(lines, files.Lines) else None)],
        )
    elif call.name.startswith(_DETECT) and named(call, "model", _SSD) == _SSD and model.outputs:
        count = (*(model.outputs[0].shape or ()), None, None)[1]
        shapes = [(1, count, 4), (1, count), (1, count), (1,)]
    return [
        Transfer(
            Access(
                n,
                Container.ARRAY,
                DType.FLOAT32,
                shape,
                sized_by_model=len(shapes) > 1,
                label_file=labels,
                locations=at,
            )
        )
        for n, shape in enumerate(shapes)
    ]


def register(apis: ApiTable) -> None:
    apis.sink(OWNERS, "loadModel")(lambda call: load_of(call, _model_of(call), RUNTIME))
    apis.sink(OWNERS, *_RUNS)(_run)
