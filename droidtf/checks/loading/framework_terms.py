"""Says what is wrong with a load in the terms of a cross-platform project's own files and plugins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from droidtf.core import registry
from droidtf.core.findings import Doubt, Finding, Location, Result, Severity, Unchecked
from droidtf.core.plugins import BroughtRelease
from droidtf.core.records import replace
from droidtf.core.registry import Runtime
from droidtf.core.releases import Release
from droidtf.models.model import Model

if TYPE_CHECKING:
    from droidtf.app.app import App
    from droidtf.code.facts import Load, ModelRef


def missing_asset(app: App, load: Load, reference: ModelRef, places: tuple[Location, ...]) -> Result | None:
    """`None` for a file that no framework packages."""
    absence = app.framework.absence(reference.name) if app.framework else None
    if app.framework is None or absence is None:
        return None
    plugin = next((plugin for plugin in app.framework.plugins if plugin.runtime is load.runtime), None)
    prefix = plugin.asset_prefixes[0] if plugin else ""
    aside = (
        f"({plugin} puts `{prefix}` before the name that it is given, so leave that out)" if prefix else ""
    )
    finding = Finding(
        "missing-model",
        Severity.ERROR,
        reference.key,
        f"the app loads `{absence.name}`, which is not among its assets",
        load.runtime.crashes.get("missing", "").format(name=absence.name) or None,
        (absence.remedy, aside, *absence.edits),
        (*places, absence.location),
        causes=(absence.cause,),
    )
    # A whole package shows what the build really made of the project.
    is_settled = app.is_whole and not app.has_asset_packs and not absence.doubt_outlasts_build
    if absence.is_fetched and not is_settled:
        reason = "the app loads a file that a script may download; run that first, or check the built app"
        return Unchecked("unchecked-call", reference.key, reason, places)
    doubt = load.guard or (None if is_settled else absence.doubt)
    if app.unbuilt and app.unbuilt.is_library:
        doubt = doubt or "the app that uses this package may add it"
    return finding.doubted(Doubt(doubt)) if doubt else finding


def misnamed(app: App, model: Model) -> Iterator[Finding]:
    """A model that is named as a plugin's own kind, but is of a kind that nothing in the app loads."""
    runtimes = [plugin.runtime for plugin in app.framework.plugins if plugin.runtime] if app.framework else []
    if any(release.loads(model.format) for release in app.releases) or set(runtimes) & set(
        model.format.loaders
    ):
        return
    for runtime in runtimes:
        for kind in (registry.formats()[name] for name in runtime.loads):
            if model.name.lower().endswith(tuple(kind.suffixes)):
                yield Finding(
                    "unreadable-model",
                    Severity.WARNING,
                    model.name,
                    f"`{model.name}` is in the {model.format.label} format, which {runtime} does not load",
                    runtime.crashes.get("unreadable"),
                    f"convert the model to {kind.label}; a new name does not change its format",
                    (model.source.at("model"),),
                )
                return


def with_plugin_fix(finding: Finding, runtime: Runtime) -> Finding:
    """Where the usual fix is a line of Gradle or Java."""
    return replace(finding, remedy=runtime.plugin.get("fixes", {}).get(finding.rule, finding.remedy))


def as_plugin_reports(finding: Finding, releases: Sequence[Release]) -> Finding:
    """A runtime's refusal of a model, where a plugin brings that runtime."""
    plugin = next((each.plugin for each in releases if isinstance(each, BroughtRelease)), None)
    if plugin is None or plugin.runtime is None:
        return finding
    refusal = plugin.runtime.crashes.get("refused", "{reason}")
    return replace(
        with_plugin_fix(finding, plugin.runtime),
        crash=finding.crash and refusal.format(reason=finding.crash),
        locations=(*finding.locations, plugin.location),
        causes=(*finding.causes, f"{plugin} brings that runtime"),
    )
