"""Each plugin's own strictness, words and fixes."""

import pytest

from tests.app.flutter.projects import TOO_NEW, android, pubspec
from tests.code.apps import ASSETS, runs, verdicts
from tests.code.dart.apps import LOAD, PICTURE, SCORES, program, project, spelled
from tests.commands.check.apps import apk

QUANTIZED = LOAD.replace("classifier", "classifier_uint8")
TWO = LOAD.replace("classifier", "two_io")
MODEL = ASSETS["classifier.tflite"].read_bytes()


@pytest.fixture
def check(report, tmp_path):
    def run(body, plugin="tflite_flutter: 0.12.1", declarations="", **more):
        source = program(body, declarations, plugin.partition(":")[0])
        return report("check", project(tmp_path, source, plugin, **more))

    return run


def only(outcome, verdict):
    assert verdicts(outcome) == [verdict]
    return outcome.findings(verdict.split()[1])[0]


@pytest.mark.parametrize(
    "body",
    [
        f"{LOAD} net.run({PICTURE}, {SCORES});",
        f"{LOAD} net.run(List.filled(192, 0).reshape([1, 8, 8, 3]), List.filled(10, 0).reshape([1, 10]));",
        f"{LOAD} List<List<double>> out = [List.filled(10, 0)]; net.run(Float32List(192).buffer, out);",
        f"{LOAD} net.run(Uint8List(768), Uint8List(40));",
        f"{LOAD} net.runForMultipleInputs([{PICTURE}], {{0: {SCORES}, 7: [0]}});",
        f"{LOAD} net.getInputTensor(0).setTo(Float32List(192)); net.invoke();"
        f"net.getOutputTensor(0).copyTo({SCORES});",
        f"{LOAD} var out = {SCORES}; net.run({PICTURE}, out); out[0].removeLast(); listener.heard(out[0]);",
        f"{LOAD} net.run(await Isolate.run(() => Uint8List(768)), {SCORES});",
        f"{LOAD} net.run(await compute(blank, 768), {SCORES}); }}"
        " Uint8List blank(int n) { return Uint8List(n);",
        f"{LOAD} if (Platform.isIOS || kIsWeb) Interpreter.fromAsset('other.tflite');"
        f"net.run({PICTURE}, {SCORES});",
        f"{LOAD} final isSmall = net.getInputTensor(0).type.toString().contains('int8');"
        f"net.run(Uint8List(isSmall ? 192 : 768), {SCORES});",
        f"{QUANTIZED} net.run(Uint8List(192).reshape([1, 8, 8, 3]), [List.filled(10, 0)]);",
        f"{LOAD} final b = ByteData(768)..setFloat32(0, 1, Endian.little); net.run(b.buffer, {SCORES});",
        f"{LOAD} final f = File('/data/m'); await f.writeAsBytes((await rootBundle.load('classifier.tflite'))"
        f".buffer.asUint8List()); Interpreter.fromFile(f).run({PICTURE}, {SCORES});",
    ],
)
def test_what_works_is_checked_and_quiet(check, body):
    outcome = check(body)
    assert (verdicts(outcome), outcome.unchecked) == ([], [])


@pytest.mark.parametrize(
    ("body", "verdict", "crash", "fix"),
    [
        (
            f"{LOAD}\nvar out = List.filled(10, 0.0);\nnet.run({PICTURE}, out);",
            "error read-shape",
            "output of shape: [1, 10] while shape of output provided as argument in run is: [10]",
            "var out = List.generate(1, (_) => List.filled(10, 0.0));",
        ),
        (
            f"{LOAD} net.run({PICTURE}, [List.filled(10, 0)]);",
            "error read-dtype",
            "type 'List<double>' is not a subtype of type 'List<int>' of 'value'",
            "List.filled(10, 0.0)",
        ),
        (
            f"{LOAD} net.run({PICTURE}, List.filled(10, 0).reshape<int>([1, 10]));",
            "error read-dtype",
            "'List<int>'",
            "List.filled(10, 0.0)",
        ),
        (
            f"{LOAD} net.run({PICTURE}, [Float32List(10)]);",
            "error read-dtype",
            "'Float32List'",
            "List.filled",
        ),
        (
            f"{QUANTIZED} net.run({PICTURE}, [List.filled(10, 0)]);",
            "error feed-dtype",
            "The input element is double while tensor data type is uint8",
            "List.filled(3, 0)",
        ),
        (
            f"{LOAD} net.run(Uint8List(192), {SCORES});",
            "error feed-size",
            "Bad state: failed precondition",
            "Float32List(8 * 8 * 3).buffer.asUint8List();",
        ),
        (
            f"{LOAD} net.run(Float32List(64).reshape([1, 8, 8, 3]), {SCORES});",
            "error feed-size",
            "Total elements mismatch expected: 192 elements for shape: [1, 8, 8, 3] but found 64",
            "product",
        ),
        (f"{LOAD} net.run(Float32List(192), {SCORES});", "error feed-shape", "Bad state", "List.generate(8"),
        (f"{LOAD} net.run(ByteData(768), {SCORES});", "error feed-dtype", "_ByteDataView", "`buffer`"),
        (f"{LOAD} net.run({PICTURE}, Uint8List(10));", "error read-shape", "[40]", "Float32List(10)"),
        (f"{LOAD} net.run({PICTURE}, Uint8List(8).buffer);", "warning read-shape", "", "Float32List(10)"),
        (
            f"{TWO} net.runForMultipleInputs([[[1, 2]], [[1.0, 2.0, 3.0, 4.0]]], {{0: [0]}});",
            "error read-shape",
            "Null check operator used on a null value",
            "outputs[1] = ",
        ),
    ],
)
def test_a_fault_is_told_in_the_plugins_words(check, body, verdict, crash, fix):
    finding = only(check(body), verdict)
    assert crash in (finding["crash"] or "")
    assert fix in finding["fix"]
    assert "putFloat" not in finding["fix"]


def test_an_early_version_adds_the_folder_and_takes_only_doubles(check):
    made = {"plugin": "tflite_flutter: ^0.9.1", "files": {"assets/m.tflite": MODEL}, "assets": ["assets/"]}
    body = "(await Interpreter.fromAsset('%s')).run(List.filled(192, 0).reshape([1, 8, 8, 3]), %s);"
    assert (
        "TfLiteType.float32" in only(check(body % ("m.tflite", SCORES), **made), "error feed-dtype")["crash"]
    )
    finding = only(check(body % ("assets/m.tflite", SCORES), **made), "error missing-model")
    assert finding["crash"] == 'Unable to load asset: "assets/assets/m.tflite".'
    assert "puts `assets/` before the name" in finding["fix"]


@pytest.mark.parametrize(
    ("files", "assets", "verdict", "text"),
    [
        ({"assets/ml/m.tflite": MODEL}, ["assets/"], "error", "list `- assets/ml/m.tflite` under"),
        ({}, ["assets/ml/"], "error", "put the file at assets/ml/m.tflite"),
        ({".gitignore": "*.tflite"}, ["assets/ml/"], "warning", ".gitignore"),
        ({}, ["assets/ml/m.tflite"], "warning", "builds nothing"),
    ],
)
def test_a_missing_asset(check, files, assets, verdict, text):
    outcome = check("Interpreter.fromAsset('assets/ml/m.tflite');", files=files, assets=assets)
    finding = only(outcome, f"{verdict} missing-model")
    assert text in finding["message"] + finding["fix"]


def test_a_model_that_the_code_loads_is_proven_too_new(check):
    made = {"files": {"m.tflite": TOO_NEW.read_bytes()}, "assets": ["m.tflite"]}
    only(check("Interpreter.fromAsset('m.tflite');", "tflite_flutter: 0.11.0", **made), "error op-too-new")


def test_a_renamed_model_is_named_even_if_nothing_loads_it(check):
    made = {"files": {"m.tflite": ASSETS["classifier.onnx"].read_bytes()}, "assets": ["m.tflite"]}
    only(check("", **made), "warning unreadable-model")


@pytest.mark.parametrize(("body", "severity"), [("", "warning"), ("Old().go();", "error")])
def test_code_that_main_never_reaches_gives_no_error(check, body, severity):
    old = f"class Old {{ void go() async {{ {LOAD} net.run({PICTURE}, [0.0]); }} }}"
    only(check(body, declarations=old), f"{severity} read-shape")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (".split('\\n')", ["error label-count"]),
        (".trim().split('\\n')", []),
        (".split('\\n').map((l) => l.trim()).where((l) => l.isNotEmpty).toList()", []),
    ],
)
def test_split_counts_the_line_after_the_last_break(check, lines, expected):
    body = f"final labels = (await rootBundle.loadString('l.txt')){lines};"
    body += f"{LOAD} net.run({PICTURE}, [List.filled(labels.length, 0.0)]);"
    outcome = check(body, files={"l.txt": "a\n" * 10}, assets=["l.txt"])
    assert (verdicts(outcome), outcome.unchecked) == (expected, [])


def test_names_are_found_through_imports_exports_and_parts(check):
    files = {
        "lib/all.dart": "export 'src/sizes.dart' show Sizes;",
        "lib/src/sizes.dart": "part 'more.dart';\nclass Sizes { static const classes = _nine; }",
        "lib/src/more.dart": "part of 'sizes.dart';\nconst _nine = 9;",
        "lib/other.dart": "class Sizes { static const classes = 10; }",
    }
    body = f"{LOAD} net.run({PICTURE}, [List.filled(my.Sizes.classes, 0.0)]);"
    only(check(body, declarations="import 'package:demo/all.dart' as my;", files=files), "error read-shape")


def test_a_statement_that_does_not_parse_is_named(check):
    assert "unchecked-code" in check(f"{LOAD} net.run({PICTURE}, @@ [0.0]);").unchecked


def test_a_package_is_checked_with_its_dart_sources(report, tmp_path):
    source = project(tmp_path / "demo", program(f"{LOAD} net.run({PICTURE}, [0.0]);"), files=android())
    package = apk(tmp_path / "a.apk", {"assets/flutter_assets/classifier.tflite": MODEL})
    outcome = report("check", package, "--source", source / "android/app")
    assert outcome.rules("error") == ["read-shape"]


LEGACY = "await Tflite.loadModel(model: '%s.tflite', labels: '%s.txt'); await Tflite.%s;"


@pytest.mark.parametrize(
    ("model", "labels", "call", "expected"),
    [
        ("classifier", "classifier_labels", "runModelOnImage(imageStd: 255)", []),
        ("classifier", "nine_labels", "runModelOnImage(imageStd: 255)", ["error label-count"]),
        ("classifier_uint8", "classifier_labels", "runModelOnFrame()", ["error read-dtype"]),
        ("classifier", "classifier_labels", "runModelOnBinary(binary: Uint8List(192))", ["error feed-size"]),
        ("detector", "nine_labels", "detectObjectOnImage(path: '')", []),
    ],
)
def test_the_older_plugin_sizes_its_output_by_the_labels(check, model, labels, call, expected):
    outcome = check(LEGACY % (model, labels, call), "tflite: ^1.1.2")
    assert verdicts(outcome) == expected
    assert not {"unchecked-call", "unchecked-tensor"} & set(outcome.unchecked)


def test_the_older_plugin_runs_what_was_loaded_last(check):
    first = LEGACY % ("classifier", "classifier_labels", "runModelOnImage(path: '')")
    outcome = check(first + LEGACY % ("detector", "nine_labels", "detectObjectOnImage()"), "tflite: ^1.1.2")
    assert [run.partition(":")[0] for run in spelled(runs(outcome))] == [
        "classifier.tflite",
        "detector.tflite",
    ]


NEWER = """final s = await OnnxRuntime().createSessionFromAsset('classifier.onnx');
await s.run({'%s': await %s});"""
OLDER = """final s = OrtSession.fromBuffer((await rootBundle.load('classifier.onnx'))
.buffer.asUint8List(), o);
s.run(OrtRunOptions(), {'image': OrtValueTensor.createTensorWithDataList(%s, [1, 3, 8, 8])});"""


@pytest.mark.parametrize(
    ("body", "rule", "crash"),
    [
        (NEWER % ("image", "OrtValue.fromList(List.filled(192, 0.0), [1, 3, 8, 8])"), None, None),
        (
            NEWER % ("image", "OrtValue.fromList(List.filled(192, 0), [1, 3, 8, 8])"),
            "feed-dtype",
            "INFERENCE",
        ),
        (
            NEWER % ("image", "OrtValue.fromList(Float32List(64), [1, 3, 8, 8])"),
            "feed-size",
            "Shape/data size",
        ),
        (
            NEWER % ("input", "OrtValue.fromList(Float32List(192), [1, 3, 8, 8])"),
            "unknown-tensor",
            "Platform",
        ),
        (OLDER % "Float32List(192)", None, None),
        (OLDER % "List.filled(192, 0.0)", "feed-dtype", "code=2, message=Unexpected input data type"),
    ],
)
def test_the_onnx_plugins_differ_on_plain_doubles(check, body, rule, crash):
    outcome = check(body, "onnxruntime: 1.2.1" if "fromBuffer" in body else "flutter_onnxruntime: 1.5.1")
    assert verdicts(outcome) == ([f"error {rule}"] if rule else [])
    assert all(crash in f["crash"] and "OnnxTensor" not in f["fix"] for f in outcome.findings())
    assert "unchecked-tensor" not in outcome.unchecked


@pytest.mark.parametrize("modifier", ["", "static"])
def test_a_method_without_a_return_type_is_no_constructor(check, modifier):
    page = f"""class Page {{
        {modifier} scores(n) => [List.filled(n, 0.0)];
        start() {{ classify(9); }}
        classify(n) async {{ {LOAD} net.run({PICTURE}, scores(n)); }}
    }}"""
    only(check("Page().start();", declarations=page), "error read-shape")


def test_an_asset_that_a_script_downloads_is_one_unchecked_item(check):
    body = f"{LOAD.replace('classifier', 'assets/ml/m')} net.run({PICTURE}, {SCORES});"
    outcome = check(body, files={"scripts/get.sh": "curl -o assets/ml/m.tflite $1"}, assets=["assets/ml/"])
    assert verdicts(outcome) == []
    assert ["a script may download" in item["reason"] for item in outcome.json["unchecked"]] == [True]


def test_a_fallback_is_no_error_while_the_first_try_works(check):
    body = (
        "try { await Interpreter.fromAsset('%s'); } catch (_) { await Interpreter.fromAsset('old.tflite'); }"
    )
    assert "it is a fallback" in only(check(body % "classifier.tflite"), "warning missing-model")["message"]
    assert len(check(body % "new.tflite").findings("missing-model", "error")) == 2
    after = f"try {{ {LOAD} }} catch (_) {{}} if (x) await Interpreter.fromAsset('old.tflite');"
    only(check(after), "error missing-model")


OPENED = "Interpreter.fromAsset('classifier.tflite')"


@pytest.mark.parametrize(
    "made",
    [
        f"await {OPENED}.then((loaded) => loaded)",
        f"await {OPENED}.timeout(Duration(seconds: 3))",
        f"(await Future.wait([{OPENED}]))[0]",
        "await Page().open()",
    ],
)
def test_the_ways_to_get_a_model(check, made):
    classes = """mixin Opening { final _name = 'classifier.tflite'; open() => Interpreter.fromAsset(_name); }
    class Page extends Base with Opening {}"""
    body = f"final net = {made}; net.run({PICTURE}, [List.filled(9, 0.0)]);"
    only(check(body, declarations=classes), "error read-shape")


@pytest.mark.parametrize(
    ("lines", "severity"),
    [
        (".split('\\n')..removeWhere((l) => l.trim().isEmpty)", "error"),
        (".split('\\n'); labels.removeWhere((l) => l.isEmpty)", "error"),
        (".split('\\n').where((l) => l != '').toList()", "error"),
        (
            ".split('\\n').map((l) => l.replaceFirst(number, '')).where((l) => l.isNotEmpty).toList()",
            "warning",
        ),
    ],
)
def test_blank_labels_that_the_app_takes_out(check, lines, severity):
    body = f"final labels = (await rootBundle.loadString('l.txt')){lines};"
    body += f"{LOAD} net.run({PICTURE}, [List.filled(labels.length, 0.0)]);"
    right = check(body, files={"l.txt": "1 a\n" * 10}, assets=["l.txt"])
    assert (verdicts(right), right.unchecked) == ([], [])
    only(check(body, files={"l.txt": "1 a\n" * 9}, assets=["l.txt"]), f"{severity} label-count")


def test_labels_that_may_be_taken_out_are_not_counted(check):
    body = "final labels = (await rootBundle.loadString('l.txt')).split('\\n');"
    body += "if (x) labels.removeWhere((l) => l.isEmpty);"
    body += f"{LOAD} net.run({PICTURE}, [List.filled(labels.length, 0.0)]);"
    outcome = check(body, files={"l.txt": "a\n" * 9}, assets=["l.txt"])
    assert (verdicts(outcome), outcome.unchecked) == ([], ["unchecked-tensor"])


@pytest.mark.parametrize(
    "body",
    [
        f"final shape = net.getOutputTensor(0).shape; print('out: $shape');"
        f"net.run({PICTURE}, [List.filled(shape[1], 0.0)]);",
        f"var labels = []; if (x) labels = List.filled(10, '');"
        f"net.run({PICTURE}, List.filled(labels.length, 0.0).reshape([1, labels.length]));",
        "final image = img.copyRotate(img.copyResize(photo, width: 8, height: 24), angle: 90);"
        "net.run(Float32List(image.width * image.height).buffer, [List.filled(image.height + 2, 0.0)]);",
    ],
)
def test_sizes_that_are_logged_turned_or_not_there_yet(check, body):
    outcome = check(LOAD + body, declarations="import 'package:image/image.dart' as img;")
    assert (verdicts(outcome), outcome.unchecked) == ([], [])


def test_what_comes_through_a_port_is_one_object(check):
    body = f"""{LOAD} port.send(Job(8, 24)); port.send(Job(24, 8));
    await for (final Job job in port) {{ net.run(Float32List(job.rows * job.columns).buffer, {SCORES}); }}"""
    outcome = check(body, declarations="class Job { int rows, columns; Job(this.rows, this.columns); }")
    assert (verdicts(outcome), outcome.unchecked) == ([], [])


def test_a_single_number_is_a_tensor_without_dimensions(check):
    body = (OLDER % "1").replace("WithDataList(1, [1, 3, 8, 8])", "WithData(1)")
    assert "error feed-dtype" in verdicts(check(body, "onnxruntime: 1.2.1"))


def test_a_patched_copy_of_a_plugin_is_no_app(check):
    copy = {
        "pubspec.yaml": "name: tflite_flutter\nversion: 0.12.1",
        "example/pubspec.yaml": pubspec("tflite_flutter: {path: ..}", (), "example"),
        "example/lib/main.dart": program("Interpreter.fromAsset('absent.tflite');"),
    }
    files = {f"patched/{name}": text for name, text in copy.items()}
    outcome = check(f"{LOAD} net.run({PICTURE}, {SCORES});", "tflite_flutter: {path: patched}", files=files)
    assert verdicts(outcome) == []


@pytest.mark.parametrize(
    ("setting", "expected"), [("side = net!.getInputTensor(0).shape[1];", []), ("", ["error feed-size"])]
)
def test_a_default_stands_only_until_the_model_gives_its_size(check, setting, expected):
    holder = f"""class Net {{ Interpreter? net; int side = 224;
        Future<void> load() async {{ net = await Interpreter.fromAsset('classifier.tflite');
            if (isPicture()) {{ {setting} }} }}
        Future<void> go() async {{ if (net == null) await load();
            net!.run(Uint8List(side * side * 12), {SCORES}); }} }}"""
    assert verdicts(check("Net().go();", declarations=holder)) == expected
