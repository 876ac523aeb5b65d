"""MediaPipe Tasks' Java API: options that name a model, the task made from them, and its calls."""

from collections.abc import Iterator

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Partial, Symbol, Value
from droidtf.code.facts import Fact, ModelRef
from droidtf.code.platforms import app_files
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.builders import Builder
from droidtf.code.platforms.tasks import TaskSession
from droidtf.core.records import replace
from droidtf.runtimes.mediapipe import RUNTIME, misuses, tasks

_PACKAGE = "com.google.mediapipe.tasks"
_TASKS = {f"{_PACKAGE}.{area}.{t.lower()}.{t}": t for area, names in tasks.BY_AREA.items() for t in names}
_OPTIONS = [
    f"{_PACKAGE}.core.BaseOptions",
    *(f"{owner}{nesting}Options" for owner, task in _TASKS.items() for nesting in (f"${task}", "")),
]
_BITMAP_EXTRACTOR = "com.google.mediapipe.framework.image.BitmapExtractor"
_SOURCES = ("setModelAssetPath", "setModelAssetBuffer", "setModelAssetFileDescriptor", "setModelPath")
_SETTINGS = """
    BaseOptions CannedGesturesClassifierOptions CategoryAllowlist CategoryDenylist
    CustomGesturesClassifierOptions Delegate DelegateOptions DisplayNamesLocale ErrorListener L2Normalize
    MaxNumImages MaxResults MaxTokens MaxTopK MinDetectionConfidence MinFaceDetectionConfidence
    MinFacePresenceConfidence MinFaceSuppressionThreshold MinHandDetectionConfidence
    MinHandLandmarksConfidence MinHandPresenceConfidence MinPoseDetectionConfidence MinPosePresenceConfidence
    MinPoseSuppressionThreshold MinSuppressionThreshold MinTrackingConfidence NumFaces NumHands NumPoses
    OutputCategoryMask OutputConfidenceMasks OutputFaceBlendshapes OutputFacialTransformationMatrixes
    OutputPoseSegmentationMasks OutputSegmentationMasks OutputType PreferredBackend Quantize ResultListener
    RunningMode ScoreThreshold
"""
_VERBS = ("classify", "detect", "embed", "recognize", "segment", "stylize")
_RUNS = (
    *(verb + suffix for verb in _VERBS for suffix in ("", "ForVideo", "Async")),
    *(f"segment{mode}WithResultListener" for mode in ("", "ForVideo")),
    *("generate", "generateResponse", "generateResponseAsync"),
    *("proofread", "proofreadStreaming", "summarize", "summarizeStreaming"),
)


class Options(Builder):
    pass


class Task(TaskSession):
    runtime = RUNTIME

    @classmethod
    def task_of(cls, load: Invocation) -> str:
        name, options = super().task_of(load), _options(load)
        if name == "FaceLandmarker" and options and options.certain("setOutputFaceBlendshapes", 0) == 1:
            return tasks.BLENDSHAPES
        return name


def _options(load: Invocation) -> Options | None:
    options = load.object(load.count - 1) if load.name == "createFromOptions" else None
    return options if isinstance(options, Options) else None


def _find_model(load: Invocation) -> ModelRef | None:
    if load.name != "createFromOptions":
        return _source(load, load.object(1))
    options = _options(load)
    base = options and (options.inner("setBaseOptions") or options)
    setter = base.setter(*_SOURCES) if base else None
    return _source(setter, setter.object(0)) if setter else None


def _source(call: Invocation, value: Value) -> ModelRef | None:
    start = value.head if isinstance(value, Partial) else value if isinstance(value, str) else ""
    if not start or start.startswith("/") or call.name == "setModelPath":
        return files.reference_of(app_files.file(call, value)) or files.reference_of(value)
    assets, bare = call.evaluator.surroundings.assets(), start.rpartition("/")[2]
    # MediaPipe looks for a missing asset again, without its folder.
    is_retried = isinstance(value, str) and value not in assets and bare in assets
    return files.reference_of(app_files.asset(call, bare if is_retried else value))


def _run(call: Invocation) -> Fact:
    run, task = Task.run(call), call.receiver
    if not isinstance(task, Task):
        return run
    subject = run.model.key if run.model else _TASKS[task.made_by.owner or ""]
    found = [misuses.mask_as_bitmap(subject, extract.location()) for extract in _masks_as_bitmaps(call)]
    if mode := _mode(task):
        found += misuses.check_mode(subject, mode, call.name, call.location(), task.made_by.location("load"))
    return replace(run, misuses=tuple(found))


def _mode(task: Task) -> str | None:
    if not (task.made_by.owner or "").startswith(f"{_PACKAGE}.vision."):
        return None
    if task.made_by.name != "createFromOptions":
        return "IMAGE"
    options = _options(task.made_by)
    mode = options and options.certain("setRunningMode", Symbol("", "IMAGE"))
    return mode.name if isinstance(mode, Symbol) else None


def _masks_as_bitmaps(run: Invocation) -> Iterator[Invocation]:
    """A mask is the content of an Optional, or an item of the list in one."""
    holders = LibraryObject(run).calls("categoryMask", "confidenceMasks", "segmentationMasks")
    for _ in range(2):
        holders = [get for holder in holders for get in LibraryObject(holder).calls("get", "orElse", "first")]
        passed = (call for holder in holders for call in LibraryObject(holder).uses.passed)
        yield from (call for call in passed if call.owner == _BITMAP_EXTRACTOR)


def register(apis: ApiTable) -> None:
    # Not the tasks' base classes, in which the loading of the native library is then found.
    apis.own(
        r"com\.google\.mediapipe\.tasks\.(core\.BaseOptions|\w+\.(core\.RunningMode|(?!core\.)[a-z]+\.))"
    )
    apis.own(r"com\.google\.mediapipe\.framework\.image\.")
    apis.classes.update([_BITMAP_EXTRACTOR, f"{_PACKAGE}.vision.core.RunningMode"])
    Options.declare(apis, _OPTIONS, "builder", [*_SOURCES, *(f"set{name}" for name in _SETTINGS.split())])
    loaders = ("createFromOptions", "createFromFile", "createFromBuffer")
    Task.loaded_by(apis, _TASKS, *loaders, find_model=_find_model)
    apis.sink(_TASKS, *_RUNS, receiver=Task)(_run)
