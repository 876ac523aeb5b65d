"""Two builds of an app: their models, runtimes, ABIs, and the devices that they reach."""

from collections.abc import Iterator

from droidtf.app.app import App
from droidtf.app.elf.library import read_libraries
from droidtf.app.reader import read_apps
from droidtf.app.unreadable import Tolerant
from droidtf.checks.changes.change import Change, Impact
from droidtf.checks.loading.unreadable import check_readable
from droidtf.checks.native.devices import DEVICES
from droidtf.checks.native.installation import Installation
from droidtf.checks.native.verdict import judge
from droidtf.checks.possibilities import doubted
from droidtf.commands.check.gather_apps import model_files
from droidtf.commands.diff.models import changes_section, diff_models, results_of
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Severity
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.io.blobs import Blob, StrPath
from droidtf.models.packaged import read_packaged_model
from droidtf.models.reader import may_be_model

_NEW_CODE = "the code may have changed with it, which `droidtf check` on the new package shows"


def diff_packages(old_path: StrPath, new_path: StrPath, *, run: bool) -> Report:
    old, new, reader = _one_app(old_path), _one_app(new_path), Tolerant()
    before, now = (
        {name: blob for name, blob in model_files(app).items() if reader.read(may_be_model, blob)}
        for app in (old, new)
    )
    changes = [*_presence(before, now), *_build_changes(old, new), *_reach_changes(old, new)]
    report = Report(sections=[changes_section(new.name, changes)])
    sides = (Location(old.path, role="old"), Location(new.path, role="new"))
    report.add([*old.unchecked, *new.unchecked, *reader.unchecked])
    report.add(results_of(changes, "reach-changed", new.manifest.package or "app", sides, None))
    models = Report()
    models.include(*(_diff_files(name, before[name], now[name], run) for name in before if name in now))
    report.include(replace(models, findings=[]))
    report.add(doubted(models.findings, None if _has_same_code(old, new) else _NEW_CODE))
    report.checked["apps"] = 2
    return report


def _one_app(path: StrPath) -> App:
    apps = read_apps([path])
    if len(apps) != 1:
        raise InputError(f"{path}: holds {len(apps)} apps or variants; name one package")
    return apps[0]


def _is_same(old: Blob, new: Blob) -> bool:
    return old.size == new.size and old.view() == new.view()


def _has_same_code(old: App, new: App) -> bool:
    """Dart, JavaScript and C++ are among the libraries and assets, and are not told from the rest."""
    before, now = ([*app.dex_files, *(file.blob for file in app.native_files)] for app in (old, new))
    has_other_code = any(name.endswith(".bundle") for name in new.assets)
    return new.is_whole and not has_other_code and len(before) == len(now) and all(map(_is_same, before, now))


def _diff_files(name: str, old: Blob, new: Blob, run: bool) -> Report:
    report = Report()
    before, now = read_packaged_model(old, name), read_packaged_model(new, name)
    if before.model and now.model:
        report = diff_models(before.model, now.model, run=run and not _is_same(old, new))
    elif not _is_same(old, new):
        report.add(check_readable(before if now.model else now, is_given=False))
    report.seen["models"] = 2
    return report


def _presence(before: dict[str, Blob], now: dict[str, Blob]) -> Iterator[Change]:
    for name in sorted({*before, *now}):
        old, new = before.get(name), now.get(name)
        if not (old and new and _is_same(old, new)):
            sizes = [f"{blob.size:,} bytes" if blob else "absent" for blob in (old, new)]
            yield Change(f"`{name}`", "file", sizes[0], sizes[1])


def _build_changes(old: App, new: App) -> Iterator[Change]:
    def facts(app: App) -> dict[str, str]:
        return {
            "runtimes": ", ".join(sorted(map(str, app.releases))) or "none",
            "ABIs": ", ".join(sorted({file.folder for file in app.native_files})) or "none",
            "targetSdk": str(app.manifest.target_sdk or "unknown"),
        }

    before, now = facts(old), facts(new)
    yield from (Change("", key, before[key], now[key]) for key in before if before[key] != now[key])


def _reach_changes(old: App, new: App) -> Iterator[Change]:
    before, now = _reach(old), _reach(new)
    lost = [name for name in before if now[name] != before[name]]
    # A raised minSdk is one cause, whatever the number of kinds.
    for was, became in dict.fromkeys((before[name], now[name]) for name in lost):
        kinds = " and ".join(name for name in lost if (before[name], now[name]) == (was, became))
        is_narrower = was is not None and (became is None or became > was)
        texts = ["none" if level is None else f"API {level} and later" for level in (was, became)]
        yield Change(kinds, "reach", texts[0], texts[1], Impact.MAY_BREAK if is_narrower else Impact.NONE)


def _reach(app: App) -> dict[str, int | None]:
    """For each kind of device, the oldest API level on which the app installs and loads."""
    manifest = app.manifest
    installation = Installation(app, read_libraries(app), manifest.min_sdk, manifest.target_sdk, ())
    errors = [fault for fault in judge(installation).faults if fault.severity is Severity.ERROR]
    reach: dict[str, int | None] = {}
    for device in DEVICES:
        abi = installation.choices.get(device)
        own = [fault for fault in errors if fault.abi == abi and fault.applies(device.first_api)]
        levels = [device.first_api, manifest.min_sdk or 1, *(fault.needs_api or 1 for fault in own)]
        fails = (bool(installation.folders) and abi is None) or any(not fault.scope for fault in own)
        reach[device.name] = None if fails else max(levels)
    return reach
