"""Compares the native libraries that an app's code needs with those that it packages."""

import re
from collections.abc import Iterator
from functools import lru_cache

from droidtf.app.app import App
from droidtf.app.elf.library import Library
from droidtf.checks.classes.missing import check_companions, check_references
from droidtf.checks.classes.stripped import check_stripped
from droidtf.checks.native.installation import Installation
from droidtf.checks.native.jni import check_jni
from droidtf.checks.native.loaded_libraries import check_loaded_libraries
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.calls import Code
from droidtf.code.frontends.dex.program import DexProgram
from droidtf.code.guards import Guards
from droidtf.code.jni import NativeClasses
from droidtf.code.native_use import NativeUse
from droidtf.core.findings import Result
from droidtf.core.records import replace


class NativeCode:
    """Of the DEX where there is one: only that shows the libraries' code, and what R8 removed."""

    def __init__(self, app: App, code: Code) -> None:
        self._code = code
        engine = code.jvm_engines[-1]
        guards = self._guards = Guards(engine.index, app.manifest.package)
        self._use = NativeUse(engine, AppSurroundings(app, {}), guards)
        self._classes = NativeClasses(engine.index, guards)

    @property
    def loaded(self) -> set[str]:
        return {need.library for need in self._use.needs if need.is_unconditional}

    def is_loaded_by_abi(self, library: str) -> bool:
        return self._use.is_loaded_by_abi(library)

    def uses_class(self, prefix: str) -> bool:
        return self._code.first_class_in([prefix]) is not None

    def check(self, installation: Installation) -> Iterator[Result]:
        # Only a suspected mismatch needs a library's bytes again.
        contents = lru_cache(maxsize=1)(lambda library: library.file.blob.read())

        def mentions(library: Library, text: str) -> bool:
            return _holds_string(contents(library), text)

        results = [*check_loaded_libraries(installation, self._use)]
        results += check_jni(installation, self._classes.find, mentions)
        results += self._check_classes(installation)
        for result in results:
            yield replace(result, locations=tuple(map(self._code.in_source, result.locations)))
        yield from self._code.problems()

    def _check_classes(self, installation: Installation) -> Iterator[Result]:
        program = self._code.jvm_engines[-1].program
        if isinstance(program, DexProgram):
            yield from check_stripped(installation, program)
            yield from check_references(installation.app, program.as_packaged, self._guards)
        else:
            yield from check_companions(installation.app, program)


def _holds_string(data: bytes, text: str) -> bool:
    """A linker may merge a string into the end of a longer one, but not into a symbol's name."""
    ends = (match.start() for match in re.finditer(re.escape(text.encode("utf-8", "replace")) + b"\0", data))
    return any(b"Java_" not in data[data.rfind(0, 0, end) + 1 : end] for end in ends)
