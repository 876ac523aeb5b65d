"""What devices supply, and which packaged libraries are known to be optional: the facts tables, typed."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from droidtf.core.catalog import facts
from droidtf.core.records import Record


class PublicLibrary(Record):
    name: str
    api: int
    complete: bool = False
    """It exports nothing beyond what the tables say."""
    exports: str | None = None

    def may_define(self, symbol: str) -> bool:
        return self.exports is not None and re.match(self.exports, symbol) is not None


class BionicSymbol(Record):
    library: str
    api: int


def _platform() -> Mapping[str, Any]:
    return facts("platform-libraries.toml")


@cache
def public_libraries() -> Mapping[str, PublicLibrary]:
    return {name: PublicLibrary(name, **fields) for name, fields in _platform()["public"].items()}


def is_exempt(name: str) -> bool:
    """Whether it is private, but left open to apps that target API 23 or less."""
    return name in _platform()["exempt"]


def is_private(name: str) -> bool:
    return is_exempt(name) or name in _platform()["private"]


def is_vendor(name: str) -> bool:
    return _matches(name, _platform()["vendor"])


def is_ndk_runtime(name: str) -> bool:
    return name in _platform()["ndk_runtimes"]


def is_desktop(name: str) -> bool:
    return re.fullmatch(_platform()["desktop"], name) is not None


@cache
def bionic_symbols(arch: str) -> Mapping[str, BionicSymbol]:
    symbols: dict[str, BionicSymbol] = {}
    for library, groups in facts("bionic-symbols.json")["libraries"].items():
        for group in (group for group in groups if arch in group["api"]):
            symbols = (
                dict.fromkeys(group["symbols"].split(), BionicSymbol(library, group["api"][arch])) | symbols
            )
    return symbols


def libandroid_api(symbol: str) -> int:
    """The level from which libandroid.so has the symbol. 0 for an old one, or one that is not its own."""
    if not public_libraries()["libandroid.so"].may_define(symbol):
        return 0
    levels = facts("libandroid-symbols.toml")["levels"]
    return max((int(api) for api, names in levels.items() if _matches(symbol, names.split())), default=0)


def newest_api() -> int:
    """The last API level that the symbol table covers."""
    return int(facts("bionic-symbols.json")["newest_api"])


def libc_version_api(version: str) -> int | None:
    """The API level from which libc defines a symbol version such as `LIBC_N`."""
    levels: Mapping[str, int] = facts("bionic-symbols.json")["libc_versions"]
    return levels.get(version)


@cache
def why_optional(name: str) -> str | None:
    entries = facts("optional-libraries.toml")["optional"]
    return next((entry["reason"] for entry in entries if _matches(name, entry["names"])), None)


def cpu_variant_stem(name: str) -> str:
    """`libllama` for `libllama_v8_2_dotprod.so`, and for `libllama.so`."""
    return re.split(facts("optional-libraries.toml")["cpu_variant"], name.removesuffix(".so"))[0]


def alternatives_to(name: str) -> set[str]:
    groups = facts("optional-libraries.toml")["alternatives"]
    return {other for group in groups if name in group for other in group} - {name}


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
