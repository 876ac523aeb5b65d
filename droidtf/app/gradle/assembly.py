"""Puts one variant of a module, and all that it depends on, together into an App."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from droidtf.app.app import App, Kind, Manifest
from droidtf.app.build import Build, Constants, NativeSources
from droidtf.app.gradle import constants, contents, tasks
from droidtf.app.gradle.archives import read_archives
from droidtf.app.gradle.assets import read_assets
from droidtf.app.gradle.dependencies import read_dependencies
from droidtf.app.gradle.libraries import Libraries, read_libraries
from droidtf.app.gradle.maven import may_bring_assets, resolved_releases
from droidtf.app.gradle.script.library import as_int
from droidtf.app.gradle.shrinking import read_shrinking
from droidtf.app.gradle.source_sets import Part
from droidtf.app.gradle.tree import optional_file, shown
from droidtf.app.gradle.variants import has_too_many_variants, read_variants
from droidtf.app.gradle.workspace import Workspace
from droidtf.app.manifest import read_manifest
from droidtf.app.unreadable import Tolerant
from droidtf.core import limits
from droidtf.core.findings import Location, Subject, Unchecked
from droidtf.core.records import replace
from droidtf.core.releases import Version
from droidtf.core.remembering import remembered


def assemble(part: Part, workspace: Workspace, brought: Sequence[str] = ()) -> App:
    dependencies = read_dependencies(part, workspace, brought)
    parts = dependencies.parts
    archives, published = read_archives(dependencies.files), read_archives(dependencies.published)
    reader, asset_reader = Tolerant(), Tolerant()
    libraries = read_libraries(parts, [*archives.native_files, *published.native_files], reader)
    assets = read_assets(parts, archives, published, asset_reader)
    raw_resources = contents.read_raw_resources(parts, archives, published, asset_reader)
    unread_archives = [*dependencies.reader.unchecked, *archives.unchecked, *published.unchecked]
    agp = workspace.agp_version(part.module)
    compression = contents.read_compression(part, agp)
    blind_spots = _blind_spots(parts)
    whole = not (blind_spots or dependencies.doubts or unread_archives)
    features = part.configuration.collection("android.dynamicFeatures").texts
    manifest, variants = _manifest(part, agp, reader), read_variants(part.configuration)
    may_download = any(may_bring_assets(coordinate, manifest.package) for coordinate in dependencies.remote)
    build = Build(
        variant=part.variant.name,
        module_folder=part.module.folder,
        script=part.module.location.path,
        module_package=manifest.package,
        module_variants=tuple(variant.name for variant in variants),
        module_variants_known=not part.module.blind_spots and not any(each.guessed for each in variants),
        agp_version=agp,
        demands_unique_namespaces=part.module.location
        if _since_agp_9("uniquePackageNames", part, agp)
        else None,
        is_library=not part.module.is_application,
        dependencies=tuple(dict.fromkeys(dependencies.coordinates)),
        jars=(*archives.jars, *published.jars),
        dependencies_known=whole,
        packaging_known=whole and not libraries.doubts,
        feature_modules=frozenset(path.rpartition(":")[2] for path in features),
        shrinking=read_shrinking(parts),
        builds_native_code=any(tasks.compiles_native_code(each.module) for each in parts),
        native_scripts="\n".join(tasks.native_scripts_text(each.module, reader) for each in parts),
        native_sources=cache(partial(_native_sources, parts)),
        generates_assets=not whole or may_download or bool(asset_reader.unchecked) or _may_gain_assets(parts),
        omitted_assets=assets.omitted,
        compression=compression,
        has_asset_tasks=any(tasks.makes_assets(each.module) for each in parts),
        string_resource=Constants(partial(constants.string_resource, parts)),
        build_config_field=Constants(partial(constants.build_config_field, part)),
        abi_filters=libraries.filters,
        filtered_libraries=libraries.filtered,
        only_apks_are_filtered=libraries.are_splits,
        replaced_libraries=libraries.replaced,
        unlisted_libraries=libraries.unlisted,
    )
    doubts: dict[str, Sequence[Location]] = {
        "scripts": blind_spots,
        "dependencies": dependencies.doubts,
        "libraries": _library_doubts(libraries),
        "sources": _source_doubts(parts),
        "ignoreAssets": assets.doubts if assets.packaged else [],
        "variants": [part.module.location] if has_too_many_variants(part.configuration) else [],
        "noCompress": [part.module.location]
        if compression is None and assets.packaged and not blind_spots
        else [],
    }
    return App(
        name=f"{_display_name(part)} ({part.variant.name})",
        kind=Kind.PROJECT,
        path=shown(part.module.folder),
        manifest=manifest,
        native_files=libraries.packaged,
        assets=assets.packaged,
        raw_resources=raw_resources,
        has_asset_packs=bool(part.configuration.changes("android.assetPacks")),
        source_files=contents.read_sources(parts, reader),
        xml_files=lambda: contents.read_xml(parts),
        releases=resolved_releases(dependencies.coordinates),
        build=build,
        unchecked=(
            *unread_archives,
            *archives.misnamed,
            *published.misnamed,
            *asset_reader.unchecked,
            *reader.unchecked,
            *_unchecked(part, doubts),
        ),
    )


def _native_sources(parts: Sequence[Part]) -> NativeSources:
    from droidtf.app.gradle.native_sources import read_native_sources

    return read_native_sources([part.module for part in parts])


def _display_name(part: Part) -> str:
    folder = part.module.folder
    return folder.name if shown(folder) == "." else shown(folder)


def _blind_spots(parts: Sequence[Part]) -> list[Location]:
    guessed = (replace(part.module.location, label="its variants") for part in parts if part.variant.guessed)
    return [*(spot for part in parts for spot in part.module.blind_spots), *guessed]


def _may_gain_assets(parts: Sequence[Part]) -> bool:
    return any(
        tasks.makes_assets(part.module)
        or _has_generated_assets(part)
        or part.doubts("assets")
        or part.doubts("res")
        for part in parts
    )


@remembered
def _has_generated_assets(part: Part) -> bool:
    output = part.module.folder / "build"
    return any(folder.is_relative_to(output) for folder in (*part.folders("assets"), *part.folders("res")))


def _library_doubts(libraries: Libraries) -> Sequence[Location]:
    has_libraries = libraries.packaged or libraries.filtered or libraries.replaced
    return libraries.doubts if has_libraries or libraries.has_unknown_folders else ()


def _source_doubts(parts: Sequence[Part]) -> list[Location]:
    return [
        replace(setting.location, label=f"the {kind} folders")
        for part in parts
        for kind in ("java", "kotlin", "assets")
        for setting in part.doubts(kind)
    ]


_REASONS = {
    "scripts": "a part of the build could not be followed, and may change what is packaged",
    "dependencies": "a dependency could not be followed, so what it adds to the app is unknown",
    "libraries": "the scripts compute which libraries are packaged",
    "sources": "the scripts compute some source or asset folders, whose files were not read",
    "ignoreAssets": "the scripts compute which assets are left out",
    "variants": f"only the first {limits.FLAVOUR_COMBINATIONS:,} combinations of flavours were read",
    "noCompress": "the scripts compute which assets stay uncompressed",
}


def _unchecked(part: Part, doubts: dict[str, Sequence[Location]]) -> Iterator[Unchecked]:
    for topic, locations in doubts.items():
        if locations:
            subject = Subject(part.module.folder.name, topic)
            reason = f"{_REASONS[topic]}; check the built APK or AAB"
            yield Unchecked("unchecked-build", subject, reason, tuple(dict.fromkeys(locations)))


def _manifest(part: Part, agp: Version | None, reader: Tolerant) -> Manifest:
    file = part.manifest()
    manifest = reader.read(read_manifest, optional_file(file, reader) if file else None) or Manifest()
    package = part.configuration.scalar("android.namespace", *part.variant.patterns("applicationId"))
    return replace(
        manifest,
        package=manifest.package or (package if isinstance(package, str) else None),
        min_sdk=_sdk(part, "minSdk|minSdkVersion", manifest.min_sdk),
        target_sdk=_sdk(
            part, "targetSdk|targetSdkVersion", manifest.target_sdk or _default_target(part, agp)
        ),
        debuggable=part.variant.debuggable,
    )


def _since_agp_9(switch: str, part: Part, agp: Version | None) -> bool:
    """Whether an app is built with one of the switches that AGP 9 turned on by default."""
    return part.module.is_application and part.module.is_on(
        f"android.{switch}", default=bool(agp and agp[0] >= 9)
    )


def _default_target(part: Part, agp: Version | None) -> int | None:
    """AGP 9 takes compileSdk for an app that states no targetSdk."""
    follows = _since_agp_9("sdk.defaultTargetSdkToCompileSdkIfUnset", part, agp)
    may_be_stated = part.module.blind_spots or part.configuration.strays(
        "targetSdk|targetSdkVersion|targetSdkPreview"
    )
    if not follows or may_be_stated:
        return None
    stated = part.configuration.scalar("android.compileSdk|compileSdkVersion", "android.compileSdk.release")
    return as_int(stated)


def _sdk(part: Part, names: str, in_manifest: int | None) -> int | None:
    # The second form is `minSdk { version = release(24) }`.
    stated = part.configuration.scalar(
        *part.variant.patterns(names), *part.variant.patterns(f"{names}.release")
    )
    return in_manifest if stated is None else as_int(stated)
