"""Which modules, variants and files make up an app."""

import random

import pytest

from droidtf.app.gradle.reader import is_project, read_module, read_projects
from droidtf.core.errors import InputError

APP = "apply plugin: 'com.android.application'\n"
LIBRARY = "apply plugin: 'com.android.library'\n"
SUPPORT = "org.tensorflow:tensorflow-lite-support"
TEXT = "compresses well " * 20
AAR = {
    "AndroidManifest.xml": "<manifest/>",
    "classes.jar": {},
    "jni/x86/libaar.so": ...,
    "assets/aar.txt": "",
}
FLAVOURS = """android {
    flavorDimensions 'price', 'cpu'
    defaultConfig { minSdk 21 }
    productFlavors {
        arm { dimension 'cpu'; ndk { abiFilters 'arm64-v8a' } }
        free { dimension 'price' }
        paid { dimension 'price'; minSdk 26 }
    }
    buildTypes { qa { initWith debug }; staging { ndk { abiFilters 'x86' } } }
}
dependencies { paidImplementation 'a:paid:1'; debugImplementation 'a:debug:1'; testImplementation 'a:test:1' }
"""


def names(files):
    return sorted(file.name for file in files)


def compressed_assets(app):
    return {name for name, blob in app.assets.items() if app.compresses(f"assets/{name}", blob)}


def test_app_takes_in_its_modules_and_leaves_out_tests_and_output(tree):
    root = tree(
        {
            "settings.gradle": "include ':app', ':core-ml', ':jvm', ':unused'\n"
            "project(':jvm').projectDir = file('x/y')",
            "app/build.gradle": APP + "dependencies { implementation projects.coreMl }",
            "app/src/main/java/Main.java": "",
            "app/src/main/assets/models/shared.pb": "app",
            "app/src/main/res/raw-v21/raw_model.ort": "",
            "app/src/main/res/layout/main.xml": "",
            "app/src/test/java/MainTest.java": "",
            "app/src/androidTest/assets/test.pb": "",
            "app/build/generated/R.java": "",
            "core-ml/build.gradle": LIBRARY
            + "dependencies { api project(path: ':jvm'); api project(':app') }",
            "core-ml/src/main/kotlin/Core.kt": "",
            "core-ml/src/main/assets/models/shared.pb": "library",
            "core-ml/src/main/jniLibs/x86/libcore.so": ...,
            "x/y/build.gradle": "apply plugin: 'java'",
            "x/y/src/main/java/Plain.java": "",
            "unused/build.gradle": LIBRARY,
            "unused/src/main/java/Unused.java": "",
            "leftover/build.gradle": APP,
        }
    )
    [app] = read_projects(root)
    assert names(app.source_files) == ["Core.kt", "Main.java", "Plain.java"]
    assert list(app.assets) == ["models/shared.pb"]
    assert app.assets["models/shared.pb"].text() == "app"
    assert (list(app.raw_resources), names(app.native_files)) == (["raw_model"], ["libcore.so"])
    assert app.unchecked == ()


def test_module_named_from_inside_still_sees_its_build(tree, monkeypatch):
    root = tree(
        {
            "settings.gradle": "include 'app', 'lib'",
            "app/build.gradle": APP + "dependencies { implementation project(':lib') }",
            "lib/build.gradle": LIBRARY,
            "lib/src/main/java/Lib.java": "",
        }
    )
    monkeypatch.chdir(root / "app")
    [app] = read_projects(".")
    assert (app.name, names(app.source_files)) == ("app (release)", ["Lib.java"])


def test_folder_of_projects_and_project_of_libraries(tree):
    root = tree(
        {
            "one/android/app/build.gradle": APP,
            "one/node_modules/x/build.gradle": APP,
            "two/settings.gradle.kts": 'include(":sdk", ":base")',
            "two/sdk/build.gradle": LIBRARY + "dependencies { api project(':base') }",
            "two/base/build.gradle": LIBRARY,
            "three/build.gradle": "plugins { id 'com.android.application' version '8.0.0' apply false }",
            "four/notes.txt": "",
        }
    )
    found = [(app.path, app.build.is_library) for app in read_projects(root)]
    assert found == [(str(root / "one/android/app"), False), (str(root / "two/sdk"), True)]
    assert read_module(root) is None
    assert not is_project(root / "four")
    with pytest.raises(InputError, match="no Android module"):
        read_projects(root / "three")


def test_variants(tree):
    sets = ("main", "arm", "paid", "paidArm", "staging", "paidArmStaging", "free", "debug")
    root = tree({"build.gradle": APP + FLAVOURS, **{f"src/{name}/assets/{name}": "" for name in sets}})
    tree({f"src/{name}/assets/shared": name for name in ("main", "arm", "paid")})
    variants = [app.build.variant for app in read_projects(root)]
    assert variants == ["freeArmRelease", "paidArmRelease", "freeArmStaging", "paidArmStaging"]
    assert [app.build.variant for app in read_projects(root, variant="paid")] == variants[1::2]

    app = read_module(root, variant="paidArmStaging")
    assert set(app.assets) == {*sets[:6], "shared"}
    assert app.assets["shared"].text() == "paid"
    assert names(app.build.abi_filters) == ["arm64-v8a", "x86"]
    assert (app.manifest.min_sdk, app.build.dependencies) == (26, ("a:paid:1",))
    assert read_module(root, variant="freeArmQa").manifest.debuggable
    assert not read_module(root, variant="unheardOf").build.packaging_known
    with pytest.raises(InputError, match="no variant `gold`; it has freeArmDebug"):
        read_projects(root, variant="gold")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("implementation files('libs/a.aar')", ["libaar.so"]),
        ("implementation fileTree(dir: 'libs', include: ['*.jar'])", ["libjar.so"]),
        ("implementation fileTree('libs')", ["libaar.so", "libjar.so"]),
        ("implementation fileTree('libs') { exclude '*.jar' }", ["libaar.so"]),
        ("implementation(fileTree(mapOf('dir' to 'libs', 'include' to listOf('*.aar'))))", ["libaar.so"]),
        ("compile(name: 'a', ext: 'aar')", ["libaar.so"]),
        ("implementation ':a@aar'", ["libaar.so"]),
        ("implementation project(':wrapped')", ["libaar.so"]),
        ("compileOnly files('libs/a.aar'); implementation 'org.example:a:1.0'", []),
    ],
)
def test_local_archives(tree, line, expected):
    root = tree(
        {
            "settings.gradle": "include ':app', ':wrapped'",
            "app/build.gradle": f"{APP}dependencies {{ {line} }}",
            "app/libs/a.aar": AAR,
            "app/libs/b.jar": {"lib/x86/libjar.so": ..., "native/linux/libdesktop.so": ...},
            "wrapped/build.gradle": "artifacts.add('default', file('w.aar'))",
            "wrapped/w.aar": AAR,
        }
    )
    [app] = read_projects(root)
    assert (names(app.native_files), len(app.build.jars), app.unchecked) == (expected, len(expected), ())
    assert ("aar.txt" in app.assets) == ("libaar.so" in expected)


@pytest.mark.parametrize(
    "dependency", ["files('absent.aar')", "files('cut.aar')", "project(':x')", "deps.ml"]
)
def test_dependency_that_cannot_be_read_is_unchecked(tree, dependency):
    [app] = read_projects(
        tree({"build.gradle": f"{APP}dependencies {{ api {dependency} }}", "cut.aar": "PK"})
    )
    assert (app.build.dependencies_known, app.build.generates_assets, len(app.unchecked)) == (False, True, 1)


@pytest.mark.parametrize(
    ("line", "runtime"),
    [
        ('implementation "org.tensorflow:tensorflow-lite:$lite"', "tensorflow-lite:2.9.0"),
        ("api group: 'org.tensorflow', name: 'tensorflow-lite', version: lite", "tensorflow-lite:2.9.0"),
        ("api libs.tf.lite; api 'org.tensorflow:tensorflow-lite:2.9.0'", "tensorflow-lite:2.14.0"),
        ("implementation(libs.bundles.ml) { exclude group: 'a' }", "tensorflow-lite:2.14.0"),
        (
            "androidMainImplementation(libs.tf.lite); iosMainApi 'org.tensorflow:tensorflow-lite:2.16.1'",
            "tensorflow-lite:2.14.0",
        ),
        ("add('releaseImplementation', libs.tf.lite.get())", "tensorflow-lite:2.14.0"),
        ("api libs.tf.lite; api 'org.tensorflow:tensorflow-lite:+'", "tensorflow-lite"),
        ('api "org.tensorflow:tensorflow-lite:${System.getenv("V")}"', "tensorflow-lite"),
        ("if (isCi) api libs.tf.lite", "tensorflow-lite"),
        ("api libs.tf.lite; api 'org.tensorflow:tensorflow-lite:0.0.0-nightly'", "tensorflow-lite:2.14.0"),
        (f"api '{SUPPORT}:0.1.0'", "tensorflow-lite:2.4.0"),
        (f"api '{SUPPORT}:0.4.4'; api 'org.tensorflow:tensorflow-lite:2.9.0'", "tensorflow-lite:2.13.0"),
        (f"api '{SUPPORT}:0.4.4'; api libs.tf.lite", "tensorflow-lite:2.14.0"),
        (f"api '{SUPPORT}:9.9.9'; api libs.tf.lite", "tensorflow-lite"),
        ("api libs.tf.lite; constraints { api 'org.tensorflow:tensorflow-lite:2.16.1' }", "tensorflow-lite"),
    ],
)
def test_runtime_versions(tree, line, runtime):
    catalog = """versions.tf = "2.14.0"
        libraries.tf-lite = { module = "org.tensorflow:tensorflow-lite", version.ref = "tf" }
        bundles.ml = ["tf-lite"]"""
    script = f"{APP}ext.lite = '2.9.0'\ndependencies {{ api platform('a:bom:1'); {line} }}"
    [app] = read_projects(tree({"build.gradle": script, "gradle/libs.versions.toml": catalog}))
    assert ([str(found) for found in app.releases], app.unchecked) == ([runtime], ())


@pytest.mark.parametrize(
    ("root_script", "block", "compressed"),
    [
        (
            "buildscript { dependencies { classpath 'com.android.tools.build:gradle:4.0.2' } }",
            "",
            "a.tflite b.onnx",
        ),
        ("plugins { id 'com.android.application' version '4.0.2' apply false }", "", "a.tflite b.onnx"),
        ("plugins { id 'com.android.application' version '4.1.0' apply false }", "", "b.onnx"),
        ("", "", "b.onnx noise.bin"),
        ("", "aaptOptions { noCompress 'x', 'ONNX' }", "noise.bin"),
        ("", "buildTypes { release { androidResources { noCompress += ['onnx'] } } }", "noise.bin"),
        ("", "aaptOptions.noCompress ''", ""),
        ("", "aaptOptions.noCompress extensions()", ""),
    ],
)
def test_compressed_assets(tree, root_script, block, compressed):
    assets = {
        "a.tflite": TEXT,
        "b.onnx": TEXT,
        "c.png": TEXT,
        "noise.bin": random.Random(0).randbytes(9000),
    }
    tree({f"app/src/main/assets/{name}": content for name, content in assets.items()})
    [app] = read_projects(
        tree({"build.gradle": root_script, "app/build.gradle": f"{APP}android {{ {block} }}"})
    )
    assert compressed_assets(app) == set(compressed.split())


@pytest.mark.parametrize(
    ("script", "generates"),
    [
        ("apply plugin: 'de.undercouch.download'", True),
        ("ext.DIR = projectDir.toString() + '/src/main/assets'\napply from: 'models.gradle'", True),
        ("tasks.register('models', Copy) { from '../models'; into 'src/main/assets' }", True),
        ("preBuild.doFirst { new File('src/main/assets/m.pb').bytes = fetch() }", True),
        ('android.sourceSets.main.assets.srcDir "$buildDir/models"', True),
        ("android.sourceSets.main.assets.srcDirs = ['src/main/assets', 'more']", False),
        ("task clean(type: Delete) { delete buildDir }\ndependencies { api 'a:downloader:1' }", False),
        ("ext.DIR = 'src/main/assets'\n// apply from: 'models.gradle'", False),
    ],
)
def test_builds_that_add_assets(tree, script, generates):
    root = tree(
        {"assets/build.gradle": APP + script, "assets/models.gradle": 'task get { dest "$DIR/m.pb" }'}
    )
    assert read_projects(root)[0].build.generates_assets == generates


@pytest.mark.parametrize(
    ("block", "kept"),
    [
        ("packagingOptions { exclude 'lib/x86/liba.so' }", ["libb.so"]),
        ("packaging { jniLibs { excludes += ['**/lib{a,c}.so'] } }", ["libb.so"]),
        ("packagingOptions { exclude '/lib/x86/**'; pickFirst '**/liba.so' }", ["liba.so"]),
        (
            "packaging { resources.excludes += '**/*.so'; jniLibs.useLegacyPackaging true }",
            ["liba.so", "libb.so"],
        ),
    ],
)
def test_packaging_excludes(tree, block, kept):
    tree({f"src/main/jniLibs/x86/{name}": ... for name in ("liba.so", "libb.so", "libb.so.1")})
    [app] = read_projects(tree({"build.gradle": f"{APP}android {{ {block} }}"}))
    assert (names(app.native_files), app.build.packaging_known) == (kept, True)


def test_script_plugin_is_followed_and_a_class_plugin_is_unknown(tree):
    root = tree(
        {
            "settings.gradle.kts": 'pluginManagement { includeBuild("logic") }\ninclude(":app")',
            "logic/src/main/kotlin/our.app.gradle.kts": 'plugins { id("com.android.application") }\n'
            "android.defaultConfig { minSdk = 23; targetSdk = 30 }",
            "logic/src/main/kotlin/Other.kt": "class Other : Plugin<Project> {}\n"
            "val Project.libs get() = find()",
            "gradle/libs.versions.toml": 'plugins.ours = { id = "our.app" }',
            "app/build.gradle.kts": "plugins { alias(libs.plugins.ours) }\n"
            "android.defaultConfig.targetSdk = 35",
        }
    )
    [app] = read_projects(root)
    assert (app.manifest.min_sdk, app.manifest.target_sdk, app.build.packaging_known) == (23, 35, True)
    tree({"app/build.gradle.kts": 'plugins { id("our.app"); id("our.other") }'})
    assert read_projects(root)[0].build.packaging_known
    tree({"logic/src/main/kotlin/Abis.kt": 'fun Ndk.slim() { abiFilters += "x86" }'})
    assert not read_projects(root)[0].build.packaging_known


def test_feature_modules_asset_packs_and_native_builds(tree):
    block = (
        "dynamicFeatures = [':scan']; assetPacks += ':pack'; externalNativeBuild { cmake { path 'C.txt' } }"
    )
    root = tree(
        {
            "settings.gradle": "include ':app', ':scan'",
            "app/build.gradle": f"{APP}android {{ {block} }}",
            "scan/build.gradle": "apply plugin: 'com.android.dynamic-feature'",
            "scan/src/main/assets/scan.tflite": "",
        }
    )
    [app] = read_projects(root)
    assert (list(app.assets), app.has_asset_packs, app.build.builds_native_code) == (
        ["scan.tflite"],
        True,
        True,
    )


@pytest.mark.parametrize(
    "line", ["apply plugin: Ours", "apply plugin: 'our-app'", "apply<Ours>()", "Ours.setUp(project)"]
)
def test_a_class_of_the_build_is_unknown_however_it_is_applied(tree, line):
    logic = {"buildSrc/src/main/groovy/Ours.groovy": "class Ours { void apply(p) { p.abiFilters 'x86' } }"}
    assert read_projects(tree({"build.gradle": APP, **logic}))[0].build.packaging_known
    assert not read_projects(tree({"build.gradle": APP + line}))[0].build.packaging_known


def test_a_plugin_may_declare_the_variant_that_is_asked_for(tree):
    root = tree({"build.gradle": APP, "src/prod/assets/m.pb": ""})
    with pytest.raises(InputError, match="no variant"):
        read_projects(root, variant="prodRelease")
    tree({"build.gradle": APP + "apply from: 'absent.gradle'"})
    [app] = read_projects(root, variant="prodRelease")
    assert (app.build.variant, list(app.assets), app.build.packaging_known) == (
        "prodRelease",
        ["m.pb"],
        False,
    )


@pytest.mark.parametrize(
    "script",
    [
        "configure<com.android.build.api.dsl.ApplicationExtension> { defaultConfig { minSdk = 24 } }",
        'extensions.configure<BaseExtension>("android") { defaultConfig.minSdk = 24 }',
        "the<ApplicationExtension>().defaultConfig.minSdk = 24",
        'android { defaultConfig { minSdk = 24; versionName = exec("git describe") } }',
    ],
)
def test_kotlin_reaches_android_by_type_and_past_wrappers(tree, script):
    wrappers = """fun Project.android(block: CommonExtension.() -> Unit) { extensions.configure(block) }
        fun Project.exec(command: String) = providers.exec { commandLine(command) }"""
    files = {"build.gradle.kts": script, "buildSrc/src/main/kotlin/Wrappers.kt": wrappers}
    [app] = read_projects(tree(files))
    assert (app.manifest.min_sdk, app.unchecked) == (24, ())


def test_parameters_of_dx_do_not_hide_what_is_compressed(tree):
    script = APP + "android { dexOptions { additionalParameters += '--multi-dex' } }"
    [app] = read_projects(tree({"build.gradle": script, "src/main/assets/b.onnx": TEXT}))
    assert (compressed_assets(app), app.unchecked) == ({"b.onnx"}, ())
