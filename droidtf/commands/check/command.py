"""`check`: every analyzer on every app, under the config that belongs to it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from droidtf.app.app import App
from droidtf.code.calls import Code
from droidtf.code.variants import SharedWork
from droidtf.commands.apk_check.command import check_native
from droidtf.commands.check.app_models import check_models
from droidtf.commands.check.declared_models import name_among
from droidtf.commands.check.exhausted_rules import native_rules
from droidtf.commands.check.gather_apps import Sourced, gather_apps, model_files, preferring
from droidtf.commands.check.given_models import GivenModel, Placement
from droidtf.commands.check.join_apps import join_apps
from droidtf.config.config import Config, DeclaredModel
from droidtf.config.policy import apply_config
from droidtf.config.reader import find_config, read_config
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.core.report import Report
from droidtf.core.stack import on_a_large_stack
from droidtf.io.blobs import FileBlob, StrPath
from droidtf.io.progress import track


@on_a_large_stack
def check(
    paths: Sequence[StrPath] = (),
    *,
    sources: Sequence[StrPath] = (),
    mapping: StrPath | None = None,
    variant: str | None = None,
    releases: Sequence[Release] = (),
    models: Sequence[GivenModel] = (),
    run: bool = False,
    config: Config | None = None,
) -> Report:
    """Check each app. Without `config`, each is checked under the nearest `droidtf.toml`."""
    groups: dict[Path | None, list[Sourced]] = {}
    placement, remarks = Placement(models), []
    for app, module in gather_apps(paths, sources, variant=variant):
        app = replace(app, mapping=app.mapping if mapping is None else FileBlob(mapping))
        app = replace(app, releases=preferring(releases, app.releases))
        app, placed = placement.apply(app)
        remarks += placed
        nearest = (
            None if config else find_config(app.path, module=module.path if module else None, sources=sources)
        )
        groups.setdefault(nearest, []).append(Sourced(app, module))
    placement.finish()
    apps = [app for group in groups.values() for app, _ in group]
    report = Report(
        inputs=[str(path) for path in (*paths, *sources)] or ["."], conclusions=remarks, is_brief=True
    )
    for nearest, group in groups.items():
        settings = config or read_config(nearest)
        joined = join_apps(_check_group(group, settings, variant, run), among=apps)
        report.include(apply_config(joined, settings))
    if len(apps) > 1:
        report.checked["apps"] = len(apps)
    return report


def _check_group(
    group: list[Sourced], config: Config, variant: str | None, run: bool
) -> Iterator[tuple[App, Report]]:
    shared, identity = SharedWork(), None
    for app, module in track(group, "Checking"):
        if app.identity != identity:
            shared, identity = SharedWork(), app.identity
        declared = [model for model in config.models if not _belongs_elsewhere(model, app, group)]
        report = _check_app(app, Code(app, shared), declared, variant, run)
        report.checked_in = _checked_in(app, module) if module else {}
        yield app, report


def _check_app(app: App, code: Code, declared: list[DeclaredModel], variant: str | None, run: bool) -> Report:
    # The module behind a package may only have guessed its variant.
    variant = app.unbuilt.variant if app.unbuilt else variant
    report = Report(variants={variant} if variant else set(), exhausted=native_rules(app))
    report.add(app.unchecked)
    report.include(check_native(app, code))
    report.include(check_models(app, code, declared, variant=variant, run=run))
    if not report.seen["models"]:
        report.conclusions.append(f"{app.name} has no models{' in its tree' if app.unbuilt else ''}.")
        report.routine.add(report.conclusions[-1])
    return report


def _belongs_elsewhere(model: DeclaredModel, app: App, group: list[Sourced]) -> bool:
    """One config can serve several apps, such as a phone's and a watch's, that ship different models."""
    candidates = ((other, model_files(other)) for other, _ in group)
    holders = [other for other, files in candidates if name_among(files, model.name) in files]
    return bool(holders) and all(holder.identity != app.identity for holder in holders)


def _checked_in(app: App, module: App) -> dict[tuple[str, str | None], str]:
    """The module's file behind each model and library of the package."""
    packaged, in_tree = (
        model_files(each) | {f"lib/{file.folder}/{file.name}": file.blob for file in each.native_files}
        for each in (app, module)
    )
    files = {
        (blob.path, blob.entry): in_tree[name].path for name, blob in packaged.items() if name in in_tree
    }
    scripts = sorted(Path(module.path).glob("build.gradle*"))
    return files | ({(app.path, None): str(scripts[0])} if scripts else {})
