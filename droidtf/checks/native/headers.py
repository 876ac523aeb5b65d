"""linker-rejects: what the linker refuses in one file, before it links anything."""

from collections.abc import Iterator
from itertools import islice

from droidtf.app.abis import Abi
from droidtf.app.elf.headers import ET_DYN, Elf, SegmentType
from droidtf.app.elf.library import Library
from droidtf.app.elf.symbols import Tag
from droidtf.checks.native.faults import Fault
from droidtf.checks.native.installation import Folder, Installation
from droidtf.checks.native.wording import dlopen_failed
from droidtf.core.findings import Subject
from droidtf.core.records import Record

_TLS_RELOCATIONS = {
    "arm": {13, 17, 18, 19},
    "arm64": {1028, 1029, 1030, 1031},
    "x86": {14, 35, 36, 41},
    "x86_64": {16, 17, 18, 36},
}
_RESTORE = (
    "Package the library as the linker wrote it. A packer, a patching tool or a cut download changed it."
)
_NO_HASH = "empty/missing DT_HASH in {} (built with --hash-style=gnu?)"
_REBUILD = "Build it for the app's minSdk (-DANDROID_PLATFORM), or raise minSdk to {}."


class _Objection(Record):
    kind: str
    problem: str
    crash: str | None
    fix: str
    from_target: int = 0
    """Apps that target less get away with it."""
    from_api: int = 0
    """Older devices do not check."""
    needs_api: int | None = None


def linker_rejects(library: Library, elf: Elf, folder: Folder, installation: Installation) -> Iterator[Fault]:
    objections = list(islice(_bad_headers(elf), 1))
    if not elf.damage and elf.header.type == ET_DYN:
        objections += [*_bad_segments(elf), *_too_new(elf, folder.abi)]
    for objection in objections:
        gate = installation.from_target(objection.from_target)
        once = (
            f", which Android refuses from targetSdk {objection.from_target}" if objection.from_target else ""
        )
        yield Fault(
            rule="linker-rejects",
            severity=installation.severity(library, folder).at_most(gate),
            subject=Subject(library.name, objection.kind),
            abi=folder.abi.name,
            message=f"`{library.name}` {objection.problem}{once}",
            crash=dlopen_failed(objection.crash.format(f'"{library.name}"')) if objection.crash else None,
            fix=objection.fix,
            locations=(library.at(),),
            needs_api=objection.needs_api,
            condition=installation.from_api(max(objection.from_target, objection.from_api)),
        )


def _bad_headers(elf: Elf) -> Iterator[_Objection]:
    def malformed(crash: str, *, from_target: int = 0, from_api: int = 0) -> _Objection:
        problem = f"has a damaged or altered header ({crash.removeprefix('has ')})"
        return _Objection("header", problem, "{} " + crash, _RESTORE, from_target, from_api)

    header = elf.header
    if header.type != ET_DYN and (elf.segments or not header.phnum):
        fix = "Link it with -shared. If the app runs it as a program, ignore this finding."
        yield _Objection("type", "is not a shared library", f"{{}} has unexpected e_type: {header.type}", fix)
    if elf.damage:
        yield malformed(elf.damage)
    if header.version != 1:
        yield malformed(f"has unexpected e_version: {header.version}")
    if not header.shnum:
        yield malformed("has no section headers", from_api=24)
    if elf.dynamic_section is None:
        yield malformed(".dynamic section header was not found", from_api=24)
    if Tag.HASH not in elf.tags and Tag.GNU_HASH not in elf.tags:
        yield malformed("has an empty/missing DT_HASH/DT_GNU_HASH")
    if header.shentsize != (expected := 64 if header.bits == 64 else 40):
        yield malformed(
            f"has unsupported e_shentsize: {header.shentsize:#x} (expected {expected:#x})", from_target=26
        )
    if not header.shstrndx:
        yield malformed("has invalid e_shstrndx", from_target=26)
    for segment in elf.segments_of(SegmentType.DYNAMIC)[-1:]:
        if elf.dynamic_section and elf.dynamic_section != (segment.offset, segment.file_size):
            field = "offset" if elf.dynamic_section[0] != segment.offset else "size"
            yield malformed(f".dynamic section has invalid {field}", from_target=26)


def _bad_segments(elf: Elf) -> Iterator[_Objection]:
    if elf.has_text_relocations:
        yield _Objection(
            "text-relocations",
            "has text relocations",
            "{} has text relocations",
            "Compile all of it with -fPIC, assembly too, and link with -Wl,-z,text to find what is left.",
            from_target=0 if elf.header.bits == 64 else 23,
        )
    if any(load.writable and load.executable for load in elf.segments_of(SegmentType.LOAD)):
        yield _Objection(
            "writable-code",
            "has a segment that is both writable and executable",
            "{} has load segments that are both writable and executable",
            "Link it without -N or --omagic, and without a packer that changes its segments.",
            from_target=26,
        )


def _too_new(elf: Elf, abi: Abi) -> Iterator[_Objection]:
    tags = elf.tags
    uses_tls = not elf.symbols.relocation_types.isdisjoint(_TLS_RELOCATIONS[abi.arch])
    has_only_gnu_hash = Tag.GNU_HASH in tags and Tag.HASH not in tags
    features = (
        (Tag.RELR in tags, 30, "RELR relocations", None),
        (uses_tls, 29, "ELF thread-local storage", "unknown reloc type in {}"),
        (Tag.ANDROID_RELR in tags, 28, "RELR relocations", None),
        (has_only_gnu_hash, 23, "only a GNU hash table", _NO_HASH),
        (Tag.ANDROID_REL in tags or Tag.ANDROID_RELA in tags, 23, "packed relocations", None),
    )
    for is_used, api, feature, crash in features:
        if is_used:
            problem = f"uses {feature}, which the linker understands from API {api}"
            yield _Objection("format", problem, crash, _REBUILD.format(api), needs_api=api)
