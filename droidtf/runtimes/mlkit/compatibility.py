"""Both of ML Kit's APIs for custom models want an image classifier. The messages are from bug reports."""

from collections.abc import Iterator

from droidtf.checks.loading.compatibility import Compatibility
from droidtf.core.findings import Location, Result
from droidtf.core.records import replace
from droidtf.models.model import Model
from droidtf.runtimes.mlkit import RUNTIME
from droidtf.runtimes.tflite.task_models import NO_NORMALIZATION, TaskModel

_OLDEST_TFLITE = (2, 2, 0)
_FAILED = "Failed to initialize detector. "


class _Compatibility(Compatibility[Model]):
    def check_task(self, model: Model, task: str, at: Location) -> Iterator[Result]:
        given = TaskModel(model, task, at)
        objection = (
            given.image_input([3])
            or given.scores()
            or given.normalization(NO_NORMALIZATION.format("kTfLiteFloat32"))
            or given.labels()
        )
        if objection:
            yield replace(objection, crash=_FAILED + (objection.crash or ""))
        yield from given.ops(RUNTIME, _OLDEST_TFLITE, None)


PART = _Compatibility()
