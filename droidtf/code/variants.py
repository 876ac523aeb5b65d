"""Lets the variants of one module share the work on the sources that they have in common."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from droidtf.app.app import App
from droidtf.code.engine.engine import Engine
from droidtf.io.blobs import Blob

if TYPE_CHECKING:
    from droidtf.code.frontends.source.files import Shelf


class _Last(NamedTuple):
    app: App
    inputs: object
    engine: Engine


class SharedWork:
    """The same files are lowered once, and evaluated once if all else is the same."""

    def __init__(self) -> None:
        self._last: dict[str, _Last] = {}

    @cached_property
    def shelf(self) -> "Shelf":
        """Java and Kotlin files are parsed once, even where a variant has more of them."""
        from droidtf.code.frontends.source.files import Shelf

        return Shelf()

    def engine(
        self,
        platform: str,
        app: App,
        sources: Iterable[Blob],
        make: Callable[[], Engine],
        given: object = None,
    ) -> Engine:
        """`make` builds a program from the sources and from what else is `given`."""
        last, inputs = self._last.get(platform), ([(blob.path, blob.entry) for blob in sources], given)
        if last is None or last.inputs != inputs:
            engine = make()
        else:
            engine = last.engine if _answers_alike(app, last.app) else last.engine.afresh()
        self._last[platform] = _Last(app, inputs, engine)
        return engine


def _answers_alike(app: App, earlier: App) -> bool:
    """Whether `AppSurroundings` gives an evaluation the same for both."""
    build, before = app.unbuilt, earlier.unbuilt
    return (
        build is not None
        and before is not None
        and _contents(app) == _contents(earlier)
        and build.string_resource.agrees_with(before.string_resource)
        and build.build_config_field.agrees_with(before.build_config_field)
    )


def _contents(app: App) -> object:
    def places(blobs: Mapping[str, Blob]) -> list[tuple[str, str]]:
        return [(name, str(blob)) for name, blob in blobs.items()]

    assert app.build
    build, plugins = app.build, app.framework.plugins if app.framework else ()
    files = places(app.assets), places(app.raw_resources), list(map(str, build.jars))
    return files, app.stand_ins, app.manifest.min_sdk, build.module_folder, build.module_package, plugins
