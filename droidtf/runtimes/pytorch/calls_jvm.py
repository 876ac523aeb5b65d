"""PyTorch Mobile's Java API, whose methods give one IValue: a tensor, a tuple, or something else."""

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.facts import Defect, Fact, Flaw, Transfer
from droidtf.code.platforms.sessions import Session
from droidtf.core.records import replace
from droidtf.core.usage import Access, Container
from droidtf.runtimes.pytorch import RUNTIME, modules
from droidtf.runtimes.pytorch.reader import MAIN, TorchScript

_PACKAGE = "org.pytorch"
_LOADERS = [f"{_PACKAGE}.{name}" for name in ("LiteModuleLoader", "Module", "PyTorchAndroid")]
# The results that are sure to come as this kind of IValue.
_KINDS = ("Tensor", "Tuple", "List", "Dict")


class Module(Session):
    runtime = RUNTIME


def _run(call: Invocation) -> Fact:
    result = LibraryObject(call)
    reads = list(modules.reads_of(call, 0, call))
    for unpack in result.calls("toTuple"):
        reads += (
            read for at, get in modules.positions_taken(unpack) for read in modules.reads_of(call, at, get)
        )
    returns = _returns(call)
    wrong = [each for each in result.calls("toTensor", "toTuple") if each.name != f"to{returns}"]
    if wrong and result.calls("isTensor", "isTuple", "getIsTensor", "getIsTuple"):
        reads = [Transfer(Access(None, locations=(call.location(),)))]
    elif wrong and returns in _KINDS:
        access = Access(0, Container.TENSOR, locations=(wrong[0].location(),))
        defect = Defect(Flaw.UNSUPPORTED_TYPE, f"{wrong[0].name}() on a {returns}")
        reads = [Transfer(access, defect, is_certain=len(result.calls("toTensor", "toTuple")) == 1)]
    elif wrong and returns is not None:
        reads = [replace(read, access=replace(read.access, tensor=None)) for read in reads]
    return modules.run_of(call, Module, reads)


def _returns(call: Invocation) -> str | None:
    module = Module.used_by(call)
    model, name = module and module.model, MAIN if call.name == MAIN else call.text(0) or ""
    return model.methods[name].returns if isinstance(model, TorchScript) and name in model.methods else None


def register(apis: ApiTable) -> None:
    apis.own(r"org\.pytorch\.(torchvision\.)?[A-Z][^.]*$")
    modules.register(apis, _PACKAGE, "IValue", [f"{_PACKAGE}.torchvision.TensorImageUtils"])
    Module.loaded_by(apis, _LOADERS, "load", "loadModuleFromAsset", find_model=modules.model_at)
    apis.sink(_LOADERS, MAIN, "runMethod", receiver=Module)(_run)
