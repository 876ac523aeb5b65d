"""One difference, and what it means for a caller."""

from enum import StrEnum

from droidtf.core.records import Record


class Impact(StrEnum):
    BREAKS = "breaks callers"
    SILENT = "changes answers"
    MAY_BREAK = "may break callers"
    UNKNOWN = "not known"
    NONE = "harmless"


class Change(Record):
    part: str
    """Such as `input 0`."""
    aspect: str
    """Such as `dtype`."""
    old: str
    new: str
    impact: Impact = Impact.NONE
    effect: str = ""

    @property
    def what(self) -> str:
        return f"{self.aspect} of {self.part}" if self.part else self.aspect
