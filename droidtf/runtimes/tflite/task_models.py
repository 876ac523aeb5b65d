"""What the SDKs that wrap TFLite in tasks, and prepare its tensors themselves, all demand of a model."""

from collections.abc import Collection, Iterator

from droidtf.checks.loading.sampling import unchecked_runtime
from droidtf.core.findings import Finding, Location, Result, Severity, Subject
from droidtf.core.records import Record
from droidtf.core.registry import Runtime
from droidtf.core.releases import Version
from droidtf.core.tensors import DType, format_shape
from droidtf.models.model import Metadata, Model
from droidtf.runtimes.tflite import RUNTIME
from droidtf.runtimes.tflite.compatibility import custom_ops, flex_ops, oldest_releases
from droidtf.runtimes.tflite.reader import TfliteModel
from droidtf.runtimes.tflite.subgraph import DETECTION_OP

NO_NORMALIZATION = (
    "Input tensor has type {}: it requires specifying NormalizationOptions metadata "
    "to preprocess input images."
)


class TaskModel(Record):
    """A model, beside the task that is given it at `at`. Each check gives its first objection."""

    model: Model
    task: str
    at: Location

    @property
    def metadata(self) -> Metadata:
        return self.model.metadata or Metadata()

    @property
    def locations(self) -> tuple[Location, ...]:
        return (self.model.source.at("model"), self.at)

    def wrong(self, wanted: str, found: str, crash: str | None) -> Finding:
        return Finding(
            "wrong-model",
            Severity.ERROR,
            self.model.name,
            f"{self.task} takes {wanted}, but `{self.model.name}` {found}",
            crash,
            "load a model that was made for this task, or run this one with the API that it was made for",
            self.locations,
        )

    def lacks(self, what: str, crash: str | None) -> Finding:
        label = "with metadata" if self.model.metadata else "without metadata"
        return Finding(
            "missing-metadata",
            Severity.ERROR,
            self.model.name,
            f"{self.task} needs {what}, and the model has none",
            crash,
            "add it with tflite-support's metadata writer, or run the model with Interpreter",
            (self.model.source.at("model", label), self.at),
        )

    def image_input(self, depths: Collection[int], *, several: str | None = None) -> Finding | None:
        """`several` is the SDK's message for more than one input."""
        inputs = self.model.inputs
        if len(inputs) != 1:
            return self.wrong("a model with one input, an image", f"has {len(inputs)} inputs", several)
        shape = inputs[0].initial_shape
        wanted = f"an image as 1 x height x width x {' or '.join(map(str, depths))}"
        if shape is not None and len(shape) != 4:
            crash = "Only 4D tensors in BHWD layout are supported."
            return self.wrong(wanted, f"takes {format_shape(shape)}", crash)
        if shape and (shape[0] not in (1, None) or shape[3] not in (*depths, None)):
            crash = "The input tensor should have dimensions 1 x height x width x"
            return self.wrong(wanted, f"takes {format_shape(shape)}", crash)
        if inputs[0].dtype not in (DType.FLOAT32, DType.UINT8, None):
            return self.wrong("an image of uint8 or float32", f"takes {inputs[0].dtype}", None)
        return None

    def normalization(self, crash: str) -> Finding | None:
        takes_floats = bool(self.model.inputs) and self.model.inputs[0].dtype is DType.FLOAT32
        if takes_floats and 0 not in self.metadata.normalized_inputs:
            return self.lacks("NormalizationOptions metadata to feed a float32 input", crash)
        return None

    def scores(self) -> Finding | None:
        wanted, crash = "a classifier, whose outputs are 1xN or 1x1x1xN", "Unexpected number of dimensions"
        if DETECTION_OP in self.model.ops:
            return self.wrong(wanted, "is a detector", crash)
        for shape in (output.shape for output in self.model.outputs):
            if shape and len(shape) not in (2, 4):
                return self.wrong(wanted, f"gives {format_shape(shape)}", crash)
            if shape and set(shape[:-1]) - {1, None}:
                return self.wrong(wanted, f"gives {format_shape(shape)}", None)
        return None

    def detector_metadata(self) -> Finding | None:
        crash = "Object detection models require TFLite Model Metadata but none was found"
        return None if self.model.metadata else self.lacks("metadata", crash)

    def audio_format(self, crash: str) -> Finding | None:
        has_format = 0 in self.metadata.audio_inputs
        return None if has_format else self.lacks("the input's audio format as metadata", crash)

    def labels(self) -> Finding | None:
        for position, labels in self.metadata.labels.items():
            output = self.model.find_output(position)
            classes = output.shape[-1] if output and output.shape else None
            if output and classes is not None and classes != len(labels):
                return Finding(
                    "label-count",
                    Severity.ERROR,
                    Subject(self.model.name, output.name),
                    f"the model's metadata holds {len(labels)} labels, "
                    f"but `{output.name}` has {classes} classes",
                    f"Got {classes} class(es) for output index {position}, expected {len(labels)} "
                    "according to the label map.",
                    "pack a label file with one line for each class; a background class needs a line too",
                    self.locations,
                )
        return None

    def ops(self, sdk: Runtime, oldest_tflite: Version, built_in: Collection[str] | None) -> Iterator[Result]:
        """Every release of the SDK holds a TFLite no older than that. `built_in` is `None` if not known."""
        model = self.model
        assert isinstance(model, TfliteModel)
        foreign = [op for op in (*flex_ops(model), *custom_ops(model)) if op not in (built_in or ())]
        if foreign and built_in is not None:
            yield Finding(
                "custom-op",
                Severity.WARNING,
                model.name,
                f"the model uses ops ({', '.join(foreign)}) that {sdk} is not known to have",
                f"Encountered unresolved custom op: {foreign[0]}.",
                "convert the model with builtin ops only",
                self.locations,
            )
        needed = oldest_releases(model)[:1]
        is_old = any(r.artifact == "tensorflow-lite" and (r.version or ()) <= oldest_tflite for r in needed)
        if not is_old or (foreign and built_in is None):
            reason = f"it runs in {sdk}'s own build of {RUNTIME}, of whose ops droidtf has no table"
            yield unchecked_runtime(model, reason)
