"""Room for deep recursion."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_SLOTS = 2**16


def on_a_large_stack(function: Callable[P, T]) -> Callable[P, T]:
    """CPython keeps frames in blocks of 16 KB, and maps or unmaps one whenever a call crosses an end.

    That is a tenth of the time on a large app. A frame of half a megabyte gets a block of twice its size.
    """

    def call(*arguments: P.args, **named: P.kwargs) -> T:
        return function(*arguments, **named)

    call.__code__ = call.__code__.replace(co_stacksize=_SLOTS)
    return wraps(function)(call)
