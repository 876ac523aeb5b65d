"""Describes one model: its tensors, its ops, the oldest runtime, and a graph-check line to start from."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from droidtf.checks.loading.compatibility import Compatibility, check_runtime
from droidtf.checks.loading.unreadable import check_form
from droidtf.commands.graph_check.model_section import model_section
from droidtf.commands.inspect.details import detail_lines, details
from droidtf.core.findings import Finding, Result, Severity
from droidtf.core.records import replace
from droidtf.core.report import Report, Section
from droidtf.core.shell import quoted
from droidtf.core.tensors import DType, Spec
from droidtf.io.blobs import StrPath
from droidtf.models.model import Model, Tensor
from droidtf.models.reader import open_model

_WIDTH = 96


def inspect(path: StrPath) -> Report:
    model = open_model(path)
    command = _graph_check_line(model, os.fspath(path))
    report = Report(sections=[_section(model, command)])
    report.checked["models"] = 1
    report.add(_remarks(model))
    report.conclusions += ["Change this to what the app feeds and reads, and run it:", f"  {command}"]
    return report


def _remarks(model: Model) -> Iterator[Result]:
    """What is wrong with the model, or what it needs, whatever the app and its runtime. None is an error."""
    yield from check_runtime(model, (), is_given=False, is_unmodified=False)
    yield from check_form(model, ())
    for result in model.format.home.part(Compatibility).flaws(model):
        yield replace(result, severity=Severity.WARNING) if isinstance(result, Finding) else result


def _section(model: Model, command: str) -> Section:
    section = model_section(model)
    facts = details(model, section.data["inputs"], section.data["outputs"])
    ops = dict(sorted(model.ops.items(), key=lambda item: (-item[1], item[0])))
    oldest = [str(release) for release in model.format.home.part(Compatibility).oldest_releases(model)]
    lines = [
        *detail_lines(facts),
        *model.detail_lines(),
        f"ops: {', '.join(op if count == 1 else f'{op}({count})' for op, count in ops.items()) or 'none'}",
        f"oldest runtime: {' or '.join(oldest) or model.format.no_release}",
    ]
    wrapped = (textwrap.wrap(line, _WIDTH, subsequent_indent="  ", break_on_hyphens=False) for line in lines)
    return replace(
        section,
        notes=(*section.notes, "", *(part for parts in wrapped for part in parts)),
        data={
            **section.data,
            **facts,
            "ops": ops,
            "oldest_runtime": next(iter(oldest), None),
            "oldest_runtimes": oldest,
            "command": command,
        },
    )


def _graph_check_line(model: Model, path: str) -> str:
    needed = model.unfed_inputs((), model.outputs)
    feeds = [spec for tensor, spec in _specs(model, model.inputs) if tensor in needed]
    options = [
        # Stating some feeds says that the others are unfed.
        *(f"--feeds {quoted(str(spec))}" for spec in feeds if len(feeds) == len(needed)),
        *(f"--reads {quoted(str(spec))}" for _, spec in _specs(model, model.outputs)),
    ]
    return " ".join(["droidtf graph-check", quoted(path), *options])


def _specs(model: Model, tensors: Sequence[Tensor]) -> Iterator[tuple[Tensor, Spec]]:
    names = Counter(tensor.name for tensor in tensors)
    for position, tensor in enumerate(tensors):
        name = tensor.name
        # Where positions count, names need be neither plain nor distinct.
        if model.format.tensors_by == "position" and (quoted(name) != name or names[name] > 1):
            name = str(position)
        if dtype := tensor.dtype or model.format.assumed_dtype:
            yield tensor, Spec(name, DType(dtype), tensor.allocated_shape or tensor.shape)
