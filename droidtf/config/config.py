"""What `droidtf.toml` says."""

from collections.abc import Mapping
from pathlib import Path

from droidtf.core.findings import Location, Severity
from droidtf.core.records import Record, field
from droidtf.core.releases import Release
from droidtf.core.tensors import Spec


class DeclaredModel(Record, kw_only=True):
    """One way in which the app runs a model."""

    name: str
    """An asset's path or `res/raw/<name>`. For a `file`, the path as it is written."""
    file: Path | None = None
    """Where a model that the app downloads is kept."""
    feeds: tuple[Spec, ...] = ()
    reads: tuple[Spec, ...] = ()
    releases: tuple[Release, ...] = ()
    variants: tuple[str, ...] = ()
    location: Location


class Ignore(Record, kw_only=True):
    rule: str
    subject: str | None = None
    path: str | None = None
    reason: str
    variants: tuple[str, ...] = ()
    location: Location


class Config(Record, kw_only=True):
    """`Config()` declares nothing and changes nothing."""

    path: Path | None = None
    models: tuple[DeclaredModel, ...] = ()
    severities: Mapping[str, Severity] = field(default_factory=dict)
    ignores: tuple[Ignore, ...] = ()
