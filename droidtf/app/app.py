"""What every kind of package and project is read into."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from droidtf.app.build import Build
from droidtf.app.compression import Compression
from droidtf.app.framework import FrameworkProject
from droidtf.core.findings import Unchecked
from droidtf.core.records import Record, field, replace
from droidtf.core.releases import Release
from droidtf.io.blobs import Blob


class Kind(StrEnum):
    APK = "apk"
    """One APK, or a base with its splits."""
    AAB = "aab"
    AAR = "aar"
    FOLDER = "folder"
    PROJECT = "project"

    @property
    def is_whole_app(self) -> bool:
        """Whether everything is there, so that no other dependency could supply what is missing."""
        return self in (Kind.APK, Kind.AAB)


class Manifest(Record):
    package: str | None = None
    min_sdk: int | None = None
    target_sdk: int | None = None
    debuggable: bool = False
    is_system: bool = False
    """The app runs as one of Android's own users, so it is built into a device's image."""
    version_code: int | None = None
    split: str | None = None
    """The name of a split APK. A base has none."""
    requires_abi_split: bool = False
    requires_some_split: bool = False
    """All that an older bundletool says."""
    on_demand: bool = False
    """A feature module or asset pack that is not on every device from the start."""
    extract_native_libs: bool | None = True
    """`None` where a resource or a placeholder decides."""
    native_libraries: frozenset[str] = frozenset()
    """The names in `<uses-native-library>`."""
    components: tuple[str, ...] = ()
    """The classes that Android starts, as they are written: one with a leading dot is in the package."""


class NativeFile(Record):
    """A file where a native library belongs, or a library where none belongs."""

    folder: str
    """The path between the library root and the file: an ABI's name, if all is well."""
    name: str
    blob: Blob
    on_demand_module: str | None = None
    """The feature module that holds the file, if the app can run before that module is there."""


class BundleConfig(Record, kw_only=True):
    """How an app bundle asks for its files to be packed into APKs."""

    stores_libraries: bool
    alignment: int | None
    compression: Compression


class App(Record, eq=False, kw_only=True):
    name: str
    """For people: a file name, or a module and variant."""
    kind: Kind
    path: str
    manifest: Manifest = Manifest()
    native_files: tuple[NativeFile, ...] = ()
    assets: Mapping[str, Blob] = field(default_factory=dict)
    """By the name that `AssetManager.open` takes. Model binding copies `ml/` among them."""
    raw_resources: Mapping[str, Blob] = field(default_factory=dict)
    """By the name after `R.raw.`"""
    raw_resource_ids: Mapping[int, str] = field(default_factory=dict)
    """The name behind each id that compiled code holds."""
    unread_tables: Mapping[str, Unchecked] = field(default_factory=dict)
    """Each damaged resource table, by its place. Like the two above, it is read only on first use."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """The asset that `--model` added, by the file that the code names or the method that runs it."""
    has_asset_packs: bool = False
    """Some assets are delivered apart from what was read."""
    dex_files: tuple[Blob, ...] = ()
    source_files: tuple[Blob, ...] = ()
    framework: FrameworkProject | None = None
    """The Flutter or React Native project around it, with the sources that are not the JVM's."""
    xml_files: Callable[[], Sequence[Blob]] = tuple
    """Finds a project's manifests and resources, which may name classes and methods."""
    mapping: Blob | None = None
    """R8's mapping file."""
    releases: tuple[Release, ...] = ()
    build: Build | None = None
    """What the Gradle scripts say, where they were read."""
    unchecked: tuple[Unchecked, ...] = ()
    """What could not be read."""
    bundle_config: BundleConfig | None = None
    unmappable_tables: tuple[Blob, ...] = ()
    """Each `resources.arsc` that is compressed, or off a 4-byte boundary."""
    bitcode_files: tuple[Blob, ...] = ()
    """RenderScript bitcode, which keeps the app out of 64-bit processes."""
    sibling_files: tuple[NativeFile, ...] = ()
    """The libraries of the APKs that the same build made for other ABIs."""
    splits: frozenset[str] = frozenset()
    """The names of the split APKs that were read."""
    lacks_splits: bool = False
    """A base APK without its ABI split or its feature modules, or a split without its base."""

    @property
    def is_whole(self) -> bool:
        """Whether what the app lacks here, it also lacks on a device."""
        return self.kind.is_whole_app and not self.lacks_splits

    @property
    def unbuilt(self) -> Build | None:
        """The build that has yet to make the package. A package beside its sources has none."""
        return self.build if self.kind is Kind.PROJECT else None

    def compresses(self, path: str, blob: Blob) -> bool:
        """Whether the file at `assets/…` or `res/raw/…` is known to reach the device compressed."""
        if self.kind is Kind.APK:
            return blob.compressed
        settings = self.bundle_config or self.build
        return bool(settings and settings.compression and settings.compression.applies_to(path, blob))

    @property
    def identity(self) -> str:
        """What the variants of one module have in common, or the packages of one application."""
        return (self.kind.is_whole_app and self.manifest.package) or self.path


def with_unchecked(apps: Sequence[App], items: Sequence[Unchecked]) -> list[App]:
    """What was skipped beside the apps belongs to none of them. The first carries it, so it is said once."""
    return [*(replace(app, unchecked=(*app.unchecked, *items)) for app in apps[:1]), *apps[1:]]
