"""Reads a TorchScript archive. Its pickles are only disassembled, and its code only parsed."""

import ast
import pickletools
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from droidtf.core import limits, registry
from droidtf.core.errors import InputError
from droidtf.io.archives import read_archive
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError
from droidtf.models.model import Model, Signature, Tensor

MAIN = "forward"

_FIRST_MEMBER = re.compile(rb"(?s).{30}[^/]+/(data\.pkl|data/\d|constants[./]|code/__torch__)")
_OP = re.compile(r"\w+::\w+")
_HEADER = re.compile(r"(?m)^  (def \w+\(.*(?:,\n    .*)*:)$")
_LONGEST_HEADER = 2**16


class Method(NamedTuple):
    signature: Signature
    optional: frozenset[str]
    """The arguments that have a default."""
    returns: str
    """The outermost name of its result's type, such as `Tensor` or `Tuple`."""


class TorchScript(Model, kw_only=True):
    is_script: bool
    """False for what `torch.save` writes, which needs the model's Python code."""
    bytecode: int | None
    """The version of the code for the lite interpreter, if it has such code."""
    methods: Mapping[str, Method]
    """Empty if the archive does not show them."""

    def find_input(self, key: str | int) -> Tensor | None:
        return super().find_input(key) if self.methods else Tensor(str(key), None, None)

    def find_output(self, key: str | int) -> Tensor | None:
        return super().find_output(key) if self.methods else Tensor(str(key), None, None)

    def unfed_inputs(self, fed: Collection[Tensor], read: Collection[Tensor]) -> tuple[Tensor, ...]:
        optional = self.methods[MAIN].optional if MAIN in self.methods else ()
        return tuple(tensor for tensor in super().unfed_inputs(fed, read) if tensor.name not in optional)

    def details(self) -> Mapping[str, Any]:
        return {"bytecode_version": self.bytecode}

    def detail_lines(self) -> Iterable[str]:
        yield f"bytecode: {f'version {self.bytecode}' if self.bytecode else 'none'}"


def recognises(blob: Blob) -> bool:
    is_named = blob.name.lower().endswith((".pt", ".pth", ".ptl"))
    if not (is_named or _FIRST_MEMBER.match(blob.head())):
        return False
    try:
        return "data.pkl" in _records(blob)
    except InputError:
        return True  # `read` says what is wrong.


def read(blob: Blob, name: str) -> TorchScript:
    records = _records(blob)
    try:
        bytecode, ops = _bytecode(records["bytecode.pkl"]) if "bytecode.pkl" in records else (None, [])
        methods = dict(_methods(records))
    except ValueError as error:
        raise UnreadableModelError(f"{blob}: is a TorchScript archive that is damaged: {error}") from None
    main = methods[MAIN].signature if MAIN in methods else Signature({}, {})
    return TorchScript(
        format=registry.formats()["torchscript"],
        name=name,
        source=blob,
        inputs=tuple(main.inputs.values()),
        outputs=tuple(main.outputs.values()),
        ops=dict.fromkeys(ops, 1),
        signatures={key: method.signature for key, method in methods.items()},
        is_script="constants.pkl" in records,
        bytecode=bytecode,
        methods=methods,
    )


def _records(blob: Blob) -> Mapping[str, Blob]:
    """All of them lie in one folder, named for the file as it was saved."""
    return {name.partition("/")[2]: entry for name, entry in read_archive(blob).items()}


def _literals(pickle: Blob) -> Iterator[tuple[str, Any]]:
    limits.enforce(pickle.size, limits.TEXT_FILE_BYTES, "bytes", str(pickle))
    return ((opcode.name, argument) for opcode, argument, _ in pickletools.genops(pickle.read()))


def _bytecode(pickle: Blob) -> tuple[int | None, list[str]]:
    literals = [each for each in _literals(pickle) if each[0] in ("BININT1", "BININT", "BINUNICODE")]
    version = literals[0][1] if literals and isinstance(literals[0][1], int) else None
    return version, [text for _, text in literals if isinstance(text, str) and _OP.fullmatch(text)]


def _methods(records: Mapping[str, Blob]) -> Iterator[tuple[str, Method]]:
    """Those of the class that `data.pkl` starts with."""
    root = next(
        (text for opcode, text in islice(_literals(records["data.pkl"]), 2) if opcode == "GLOBAL"), ""
    )
    module, _, name = root.partition(" ")
    code = records.get(f"code/{module.replace('.', '/')}.py")
    classes = f"\n{code.text()}".split("\nclass ") if code else []
    body = next((text for text in classes if text.startswith((f"{name}(", f"{name}:"))), "")
    functions = [_parse(header) for header in _HEADER.findall(body)]
    # With one method unread, no name could be called unknown.
    if all(functions):
        yield from ((function.name, _method(function)) for function in functions if function)


def _parse(header: str) -> ast.FunctionDef | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            function = ast.parse(f"{header[:_LONGEST_HEADER]} ...").body[0]
    except (SyntaxError, RecursionError, MemoryError):
        return None
    return function if isinstance(function, ast.FunctionDef) else None


def _method(function: ast.FunctionDef) -> Method:
    names = [argument.arg for argument in function.args.args[1:]]
    result = function.returns
    outer = result.value if isinstance(result, ast.Subscript) else result
    returns = outer.id if isinstance(outer, ast.Name) else ""
    parts = getattr(getattr(result, "slice", None), "elts", ()) if returns == "Tuple" else ()
    outputs = [f"output_{position}" for position in range(len(parts) or 1)]
    signature = Signature(*({name: Tensor(name, None, None) for name in side} for side in (names, outputs)))
    return Method(signature, frozenset(names[len(names) - len(function.args.defaults) :]), returns)
