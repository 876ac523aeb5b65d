"""What MediaPipe's tasks demand of a model or a bundle. The messages are those of release 0.10.14."""

from collections.abc import Iterator, Sequence

from droidtf.checks.loading.compatibility import Compatibility
from droidtf.checks.loading.sampling import unchecked_runtime
from droidtf.core.findings import Doubt, Finding, Location, Result, Severity
from droidtf.core.records import replace
from droidtf.core.usage import Usage
from droidtf.models.model import Model
from droidtf.runtimes.mediapipe import RUNTIME, tasks
from droidtf.runtimes.mediapipe.reader import Bundle
from droidtf.runtimes.tflite.task_models import NO_NORMALIZATION, TaskModel

_OLDEST_TFLITE = (2, 10, 0)
_ALIGNMENT = 4
_REPACK = "pack it with MediaPipe's model_asset_bundle_utils, or with `zip -0` and then `zipalign 4`"
_SEGFAULT = "Fatal signal 11 (SIGSEGV)"
# From mediapipe_builtin_op_resolver.cc. The text tasks have more.
_BUILT_IN_OPS = (
    "Convolution2DTransposeBias",
    "Landmarks2TransformMatrix",
    "MaxPoolingWithArgmax2D",
    "MaxUnpooling2D",
    "TransformLandmarks",
    "TransformTensorBilinear",
)


class _Compatibility(Compatibility[Model]):
    def flaws(self, model: Model, usages: Sequence[Usage] = ()) -> Iterator[Result]:
        assert isinstance(model, Bundle)
        at = (model.source.at("model"),)
        if packed := [name for name, member in model.members.items() if member.blob.compressed]:
            message = f"`{packed[0]}` is compressed in `{model.name}`, and MediaPipe reads members in place"
            crash = "Expected uncompressed zip archive."
            yield Finding("compressed-model", Severity.ERROR, model.name, message, crash, _REPACK, at)
        elif odd := [
            (n, m.offset) for n, m in model.members.items() if m.model and (m.offset or 0) % _ALIGNMENT
        ]:
            name, offset = odd[0]
            yield Finding(
                "unreadable-model",
                Severity.WARNING,
                model.name,
                f"`{name}` starts at byte {offset:,} of `{model.name}`, so it is not aligned to 4 bytes",
                "The supplied buffer is not 4-bytes aligned",
                _REPACK,
                at,
                effect="such bundles are reported to fail on armeabi-v7a",
            )

    def check_task(self, model: Model, task: str, at: Location) -> Iterator[Result]:
        given = TaskModel(model, task, at)
        if objection := _of_bundle(given, model) if isinstance(model, Bundle) else _of_model(given):
            yield objection
        elif task not in (*tasks.MEMBERS, *tasks.BARE_MODEL_TASKS):
            yield unchecked_runtime(model, f"droidtf does not know what {task} demands of a model")
        elif not isinstance(model, Bundle):
            yield from given.ops(
                RUNTIME, _OLDEST_TFLITE, _BUILT_IN_OPS if task in tasks.IMAGE_TASKS else None
            )


PART = _Compatibility()


def _of_bundle(given: TaskModel, bundle: Bundle) -> Finding | None:
    if given.task in tasks.BARE_MODEL_TASKS:
        return given.wrong("a .tflite model", "is a bundle", RUNTIME.crashes["unreadable"])
    for name in tasks.MEMBERS.get(given.task, ()):
        if name not in bundle.members:
            held = ", ".join(other for other in bundle.members if "!" not in other) or "nothing"
            outer, _, inner = name.partition("!")
            crash = f"No file with name: {inner if outer in bundle.members else outer}."
            return given.wrong(f"a bundle with {name}", f"holds {held}", crash)
    return None


def _of_model(given: TaskModel) -> Finding | None:
    match given.task:
        case task if task in tasks.MEMBERS:
            # The files that metadata packs make a model a zip archive too.
            crash = None if given.model.metadata else "Unable to open zip archive."
            return given.wrong("a .task bundle", "is a bare model", crash)
        case "ImageClassifier":
            return _image(given) or given.labels()
        case "FaceDetector" | "ImageEmbedder":
            return _image(given)
        case "ObjectDetector":
            return given.detector_metadata() or _detector_outputs(given) or _image(given)
        case "ImageSegmenter":
            return _segmenter(given)
        case "AudioClassifier":
            crash = "Audio classifier models require TFLite Model Metadata but none was found"
            return given.audio_format("Expected AudioProperties" if given.model.metadata else crash)
    return None


def _image(given: TaskModel) -> Finding | None:
    several = "Image tflite models are assumed to have a single input."
    return given.image_input([3, 4], several=several) or given.normalization(
        NO_NORMALIZATION.format("float32")
    )


def _detector_outputs(given: TaskModel) -> Finding | None:
    count = len(given.model.outputs)
    crash = f"Expected a model with 2 or 4 output tensors, found {count}."
    return None if count in (2, 4) else given.wrong("a detector with 2 or 4 outputs", f"has {count}", crash)


def _segmenter(given: TaskModel) -> Finding | None:
    objection = _image(given)
    if given.model.metadata:
        return objection
    if objection:
        return replace(objection, crash=_SEGFAULT)
    return given.lacks("metadata", _SEGFAULT).doubted(Doubt("0.10.14 crashes, but later releases may not"))
