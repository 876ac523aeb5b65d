import shlex
import shutil

import pytest

from droidtf.checks.usage.stated import stated_usage
from droidtf.core.records import replace
from droidtf.core.tensors import parse_spec
from droidtf.models.model import Signature
from tests.checks.usage.uses import MODELS, OURS, TEXT_CNN, model, tensor
from tests.runtimes.tensorflow.text_graphs import GRAPHS, android, conv


def test_an_int64_output_read_as_int32(droidtf):
    outcome = droidtf("graph-check", TEXT_CNN, "--reads", "predictions:int32")
    assert outcome.status == 1
    assert "the app reads `predictions` as int32, but the model produces int64" in outcome.stdout
    assert "Check failed: dtype() == expected_dtype (9 vs. 3)" in outcome.stdout
    assert "--reads predictions:int32 -o" in outcome.stdout


@pytest.mark.parametrize(("version", "aborts"), [("1.0.1", True), ("1.13.1", False)])
def test_the_runtime_picks_the_era(report, version, aborts):
    runtime = f"tensorflow-android:{version}"
    outcome = report("graph-check", TEXT_CNN, "--reads", "predictions:0:int", "--runtime", runtime)
    (finding,) = outcome.findings("read-dtype")
    assert finding["subject"] == "text_cnn_tf11.pb:predictions"
    assert ("Check failed" in finding["crash"], "Exception" in finding["crash"]) == (aborts, not aborts)


def test_a_right_use_passes_even_when_strict(report):
    outcome = report("graph-check", TEXT_CNN, "--reads", "predictions:long", "--strict")
    assert (outcome.status, outcome.json["checked"]["tensors"]) == (0, 1)


def test_with_no_use_it_lists_the_tensors(report):
    outcome = report("graph-check", TEXT_CNN)
    (listed,) = outcome.json["models"]
    assert [tensor["name"] for tensor in listed["inputs"]] == ["input_x", "dropout_keep_prob"]
    assert [(tensor["name"], tensor["dtype"]) for tensor in listed["outputs"]] == [("predictions", "int64")]
    assert (outcome.status, outcome.rules("warning"), outcome.json["checked"]["tensors"]) == (
        0,
        ["read-dtype"],
        0,
    )


def test_a_path_with_spaces_is_quoted_in_the_fix(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TEXT_CNN, "my 模型.pb")
    (finding,) = report("graph-check", "my 模型.pb", "--reads", "predictions:int32").findings()
    assert finding["fix"] == 'droidtf graph-fix "my 模型.pb" --reads predictions:int32 -o "my 模型.fixed.pb"'


@pytest.mark.parametrize(
    ("name", "options", "rules"),
    [
        ("two_io.tflite", "--feeds ids:int32:1x2 --feeds features:float32:1x4 --reads scores:float:1x3", []),
        (
            "two_io.tflite",
            "--feeds 0:int32:1x2 --feeds serving_default_features:0:float --reads best:long:1",
            [],
        ),
        ("two_io.tflite", "--feeds ids:int32:1x2", ["unfed-input"]),
        ("two_io.tflite", "--reads 2:float32", ["unknown-tensor"]),
        ("classifier.tflite", "--feeds 0:float16:1x8x8x3", ["feed-size"]),
        ("classifier.onnx", "--feeds image:float32:1x3x8x8 --reads 0:float32:1x10", []),
        ("classifier.onnx", "--feeds image:bytes:768", []),
        ("classifier.onnx", "--feeds image:bytes:192", ["feed-size"]),
        ("classifier.onnx", "--feeds image:float32:1x8x8x3", ["feed-shape"]),
        ("classifier.mnn", "--feeds image:float32:1x3x8x8", []),
        ("classifier.mnn", "--feeds image:float32:1x3x9x9", ["feed-size"]),
    ],
)
def test_stated_uses(report, name, options, rules):
    outcome = report("graph-check", MODELS / name, *options.split())
    assert (outcome.rules(), outcome.unchecked) == (rules, [])


@pytest.mark.parametrize(
    ("path", "runtime", "crash"),
    [
        (TEXT_CNN, "tensorflow-lite:2.14.0", "not a valid TensorFlow Lite model"),
        (MODELS / "classifier.tflite", "onnxruntime-android:1.17.0", "protobuf parsing failed"),
        (GRAPHS / "saved_model", "tensorflow-android:1.13.1", "Invalid GraphDef"),
    ],
)
def test_a_runtime_of_another_format(report, path, runtime, crash):
    (finding,) = report("graph-check", path, "--runtime", runtime).findings("unreadable-model", "error")
    assert crash in finding["crash"]


def test_one_fitting_runtime_among_several_is_enough(report):
    runtimes = ("--runtime", "onnxruntime-android:1.17.0", "--runtime", "litert:1.4.0")
    assert report("graph-check", MODELS / "classifier.tflite", *runtimes, "--strict").status == 0


@pytest.mark.parametrize(
    ("name", "runtime", "expected"),
    [
        ("graph.pb", android("1.13.1"), ["error"]),
        ("graph.pb", (), ["warning"]),
        ("graph.pbtxt", android("1.13.1"), ["warning"]),
        ("graph.pbtxt", (), []),
    ],
)
def test_no_android_runtime_loads_a_text_graph(report, tmp_path, name, runtime, expected):
    (tmp_path / name).write_text(conv())
    findings = report("graph-check", tmp_path / name, *runtime).findings("unreadable-model")
    assert [finding["severity"] for finding in findings] == expected


def test_a_saved_model_shows_the_signature_that_is_used(report):
    outcome = report("graph-check", GRAPHS / "saved_model", "--feeds", "row:int32", "--reads", "weight:float")
    assert [tensor["name"] for tensor in outcome.json["models"][0]["inputs"]] == ["row"]
    (finding,) = outcome.findings()
    assert ("signature `look_up`" in finding["message"], finding["fix"]) == (True, 'read "weights"')


@pytest.mark.parametrize(("feed", "expected"), [("int32:1x4", "a"), ("float32:1x4", "b"), ("float:1x9", "c")])
def test_of_signatures_with_the_same_names_the_one_that_fits_is_used(feed, expected):
    inputs = {"a": "a_x:int32:1x4", "b": "b_x:float32:1x4", "c": "c_x:float32:1x9"}
    signatures = {key: Signature({"x": tensor(text)}, {}) for key, text in inputs.items()}
    subject = replace(model("a_x:int32:1x4"), signatures=signatures)
    assert stated_usage(subject, [parse_spec(f"x:{feed}")], []).signature == expected


@pytest.mark.parametrize(
    "options", [["--reads", "scores"], ["--feeds", "x:float:1xq"], ["--runtime", "torch:2"]]
)
def test_a_bad_option_is_one_line(droidtf, options):
    outcome = droidtf("graph-check", OURS / "dropout.pb", *options)
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)


def test_several_repairs_are_joined_in_one_command_that_works(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TEXT_CNN, "my graph.pb")
    use = ("--reads", "predictions:int32", "--feeds", "input_x:int64:1x20")
    (joint,) = report("graph-check", "my graph.pb", *use).json["conclusions"]
    assert report(*shlex.split(joint.partition(": droidtf ")[2]), "--no-verify").status == 0
    assert report("graph-check", "my graph.fixed.pb", *use).status == 0
    assert report("graph-check", "my graph.pb", *use[:2]).json["conclusions"] == []
