"""The assets and files that an app's code names, on any platform."""

from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Partial, Value
from droidtf.code.facts import ModelRef, Storage
from droidtf.code.platforms.copied_files import original_of
from droidtf.core.records import replace


class Content(LibraryObject):
    """Anything that stands for the whole of one file."""

    def __init__(self, made_by: Invocation, reference: ModelRef) -> None:
        super().__init__(made_by)
        self.named = reference
        """The file that the code opens, which may be a copy."""

    @property
    def reference(self) -> ModelRef:
        return replace(original_of(self.made_by.evaluator, self.named), is_in_heap=self.named.is_in_heap)


def asset(call: Invocation, name: Value, *, is_mapped: bool = False) -> Value:
    if isinstance(name, Partial) and name.tail:
        # Whatever stands between the known ends, the result has to name an asset.
        assets = call.evaluator.surroundings.assets()
        matching = [each for each in assets if each.startswith(name.head) and each.endswith(name.tail)]
        # An extension alone does not tell the models of this call from the app's others.
        is_telling = name.head or len(matching) == 1 or name.tail.rfind(".") > 0
        name = (is_telling and call.evaluator.choose(("asset", call.site), matching)) or UNKNOWN
    if not isinstance(name, str):
        return UNKNOWN
    return Content(call, ModelRef(Storage.ASSET, name, is_mapped, call.location("load")))


def file(call: Invocation, path: Value) -> Value:
    """Only a file's own name is kept: its folder is the device's business."""
    if isinstance(path, Content):
        return path
    text = path if isinstance(path, str) else path.tail if isinstance(path, Partial) else ""
    name = text.rpartition("/")[2]
    return Content(call, ModelRef(Storage.FILE, name, location=call.location("load"))) if name else UNKNOWN
