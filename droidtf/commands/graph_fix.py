"""`graph-fix`: hands a model to the runtime that can repair it."""

from collections.abc import Mapping, Sequence

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.registry import Part
from droidtf.core.releases import Release
from droidtf.core.report import Report
from droidtf.core.tensors import Spec
from droidtf.io.blobs import StrPath
from droidtf.models.model import Model
from droidtf.models.reader import open_model


class Request(Record, kw_only=True):
    path: StrPath
    output: StrPath
    reads: Sequence[Spec]
    feeds: Sequence[Spec]
    releases: Sequence[Release]
    constants: Mapping[str, str]
    replace_ops: bool
    verify: bool
    strict: bool


class Repairer(Part):
    module = "graph_fix"

    def repair(self, model: Model, request: Request) -> Report:
        """Write the repaired model, unless the report fails: no repair can mend what it holds."""
        raise InputError(
            f"{request.path}: is in the {model.format.label} format, and graph-fix repairs only frozen "
            "graphs; `droidtf graph-check` gives the line to change in the app"
        )


def graph_fix(request: Request) -> Report:
    model = open_model(request.path)
    return model.format.home.part(Repairer).repair(model, request)
