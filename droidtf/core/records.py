"""The base of every immutable value.

A frozen dataclass compiles six methods as it is defined, and a run defines hundreds: that would be a fifth of
a small check. A dataclass still serves where a value changes, or has fields that stay out of its equality.
"""

import dataclasses
from typing import TYPE_CHECKING, dataclass_transform

from msgspec import Struct, field, structs
from msgspec.structs import asdict

__all__ = ["Record", "asdict", "field", "replace"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True):
    """A subclass with a `cached_property` passes `dict=True`."""


if TYPE_CHECKING:
    # For this one, mypy holds the changes against the fields.
    from dataclasses import replace  # noqa: TID251
else:

    def replace(value, /, **changes):
        """As `copy.replace`, which comes with Python 3.13."""
        return (structs if isinstance(value, Struct) else dataclasses).replace(value, **changes)
