"""What a runtime's module provides, so that a replay is written once for all of them.

The module has a function `load(request: Request) -> Session`, which imports the runtime. Both `load`
and the session run in the child process, and both let the runtime's own exceptions through.
Either raises PermissionError for a model that it will not run.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy.typing as npt

from droidtf.core.records import Record

Arrays = Mapping[str, npt.NDArray[Any]]
"""Values by `Tensor.name`. Strings are `bytes` in an array of objects."""

Session = Callable[[Arrays], Arrays]
"""Runs the model once on the given feeds, at their shapes, and returns every read. Called several times."""


class Request(Record):
    path: str
    reads: list[str]
    """The `Tensor.name` of each tensor to compute."""
    signature: str | None = None
    """The key of the signature that the tensors belong to, if the app runs one."""
