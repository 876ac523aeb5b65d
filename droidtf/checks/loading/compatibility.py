"""Hands a model to each runtime that could load it, with the app's releases of that runtime."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from droidtf.checks.loading.framework_terms import as_plugin_reports
from droidtf.checks.loading.sampling import unchecked_runtime
from droidtf.core.findings import Finding, Location, Result, Severity
from droidtf.core.records import replace
from droidtf.core.registry import Part, Runtime
from droidtf.core.releases import Release
from droidtf.core.usage import Usage
from droidtf.io.blobs import Blob
from droidtf.models.model import Model

ModelT = TypeVar("ModelT", bound=Model)


class Compatibility(Part, Generic[ModelT]):
    """Which models a runtime's releases load."""

    module = "compatibility"

    def check(self, model: ModelT, releases: Sequence[Release], *, is_unmodified: bool) -> Iterable[Result]:
        """`is_unmodified`: each release is a published build, and the app adds no delegate."""
        if releases:
            reason = f"droidtf has no table of the ops in each {releases[0].runtime} release"
            yield unchecked_runtime(model, reason)

    def oldest_releases(self, model: ModelT) -> list[Release]:
        """The oldest sampled release that loads the model, of each artifact that has one."""
        return []

    def flaws(self, model: ModelT, usages: Sequence[Usage] = ()) -> Iterable[Result]:
        """What no release would load."""
        return ()

    def needs(self, model: ModelT, assets: Mapping[str, Blob] | None) -> Iterable[Result]:
        """What its load must supply, such as a second file. For when no load was seen, or there is no app."""
        return ()

    def awkward_outputs(self, model: ModelT) -> Iterable[Result]:
        """What an app would find hard to read. For when no read is known."""
        return ()

    def check_gpu(self, model: ModelT, at: Location) -> Iterable[Result]:
        """For a model that the app puts on the GPU."""
        return ()

    def check_task(self, model: ModelT, task: str, at: Location) -> Iterable[Result]:
        """What an SDK's task, such as a classifier, demands of the model that it is given."""
        return ()


def check_runtime(
    model: Model, releases: Sequence[Release], *, is_given: bool, is_unmodified: bool
) -> Iterator[Result]:
    """`is_given`: a call or a declaration gives the model to these releases, not to an SDK with its own."""
    ceiling = Severity.ERROR if is_given else Severity.WARNING
    for runtime in model.format.loaders:
        for result in runtime.part(Compatibility).check(
            model, _candidates(runtime, releases), is_unmodified=is_unmodified
        ):
            if isinstance(result, Finding):
                result = replace(result, severity=result.severity.at_most(ceiling))
                result = as_plugin_reports(result, _candidates(runtime, releases))
            yield result


def unknown_runtime(model: Model, releases: Sequence[Release]) -> Iterator[Result]:
    """For a model in an app, which some runtime has to load even if none was found."""
    runtime, is_served = model.format.runtime, any(release.loads(model.format) for release in releases)
    if runtime and runtime.artifacts and runtime.has(Compatibility.module) and not is_served:
        reason = f"no {runtime} dependency was found; state it with --runtime NAME:VERSION"
        yield unchecked_runtime(model, reason)


def _candidates(runtime: Runtime, releases: Iterable[Release]) -> list[Release]:
    """A release whose version is open adds nothing where the same artifact is also pinned."""
    found = [release for release in dict.fromkeys(releases) if release.runtime is runtime]
    pinned = {release.artifact for release in found if release.version}
    return [release for release in found if release.version or release.artifact not in pinned]
