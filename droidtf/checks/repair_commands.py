"""The `graph-fix` commands that findings give as their fix."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath

from droidtf.core.findings import Command, Finding
from droidtf.models.model import Model

Option = tuple[str, ...]
"""A flag, and its value if it takes one."""

REPLACE_OPS: Option = ("--replace-ops",)


class GraphFix(Command):
    path: str
    options: tuple[Option, ...]


def fix_command(graph: Model, *options: Option) -> GraphFix:
    path = graph.name if graph.source.entry else graph.source.path
    stem = path.removesuffix(PurePosixPath(path.replace("\\", "/")).suffix)
    return GraphFix(("droidtf", "graph-fix", path, *chain(*options), "-o", f"{stem}.fixed.pb"), path, options)


def graph_fixes(findings: Iterable[Finding]) -> list[GraphFix]:
    return [fix for finding in findings for fix in finding.fixes if isinstance(fix, GraphFix)]


def joint_fix(graph: Model, errors: Iterable[Finding]) -> Iterator[str]:
    """One line in place of several: each starts from the original graph, and so undoes the one before."""
    path = fix_command(graph).path
    stated = dict.fromkeys(fix.options for fix in graph_fixes(errors) if fix.path == path)
    if len(stated) > 1:
        joint = fix_command(graph, *dict.fromkeys(chain(*stated)))
        yield f"To make all the repairs to {graph.name} at once: {joint}"
