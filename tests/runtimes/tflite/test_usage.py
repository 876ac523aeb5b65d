import pytest

from droidtf.checks.usage.compare import compare
from droidtf.code.frontends.source.program import SourceProgram
from droidtf.core.findings import Location
from droidtf.core.records import replace
from droidtf.core.releases import parse_release
from droidtf.core.usage import Access, Container
from droidtf.io.blobs import MemoryBlob
from droidtf.models.reader import open_model
from tests.checks.usage.uses import MODELS, array, byte_buffer, judge, model, typed_buffer, use, verdicts


@pytest.mark.parametrize(
    ("declared", "feed", "expected"),
    [
        ("float32:1x4", array(0, "float32", "1x4"), []),
        ("float32:1x4", array(0, "int32", "1x4"), ["error feed-dtype"]),
        ("float64:1x4", array(0, "float64", "1x4"), ["error feed-dtype"]),
        ("int8:1x4", array(0, "uint8", "1x4"), []),
        ("string:1", array(0, "uint8", "1x80"), []),
        ("float32:1x4", array(0, "float32", "1x5"), ["warning feed-shape"]),
        ("float32:1x4", array(0, "float32", "2x4"), ["warning feed-shape"]),
        ("float32:1x8x8x1", array(0, "float32", "8x8"), ["warning feed-shape"]),
        ("float32:Nx4", array(0, "float32", "9x4"), []),
        ("float32:Nx4", array(0, "float32", "Nx4"), []),
        ("float32:1x4", array(0, "float32", "1xN"), ["unchecked-tensor"]),
        ("float32:1x4", array(0, "float32", "1xN", sized_by_model=True), []),
        ("float32:1x4", byte_buffer(0, 16), []),
        ("float32:1x4", byte_buffer(0, 4), ["error feed-size"]),
        ("float32:Nx4", byte_buffer(0, 32), ["error feed-size"]),
        ("float32:Nx4", byte_buffer(0, 32, shape="2x4", resized=True), []),
        ("float32:Nx4", byte_buffer(0, 16, shape="2x4", resized=True), ["error feed-size"]),
        ("float32:Nx4", byte_buffer(0, 32, resized=True), ["unchecked-tensor"]),
        ("float32:1x4", byte_buffer(0, None), ["unchecked-tensor"]),
        ("float32:1x4", byte_buffer(0, 16, "float32", "4"), []),
        ("float32:1x4", byte_buffer(0, 4, "uint8", "1x4"), ["error feed-size"]),
        ("int32:1x4", byte_buffer(0, 16, "float32", "1x4"), ["warning feed-dtype"]),
        ("float32:1x4", typed_buffer(0, "float32", 4), []),
        ("float32:1x4", typed_buffer(0, "float32", 5), ["error feed-size"]),
        ("float32:1x4", typed_buffer(0, "int32", 4), ["error feed-dtype"]),
        ("float32:1x4", array(1, "float32", "1x4"), ["error unknown-tensor"]),
        ("float32:1x4", Access(0), ["unchecked-tensor"]),
        ("float32:1x4", Access(None), ["unchecked-tensor"]),
    ],
)
def test_feed(declared, feed, expected):
    assert verdicts(judge(model(f"x:{declared}"), [feed], all_feeds_known=True)) == expected


@pytest.mark.parametrize(
    ("declared", "read", "expected"),
    [
        ("float32:1x10", array(0, "float32", "1x10"), []),
        ("float32:1x10", array("y", "float32", "1x11"), ["error read-shape"]),
        ("float32:1x10", array(0, "float32", "10"), ["error read-shape"]),
        ("float32:1x10", array(0, "float32", "N"), ["error read-shape"]),
        ("float32:1x10", array(0, "float32", "1xN"), ["unchecked-tensor"]),
        ("uint8:1x10", array(0, "float32", "1x10"), ["error read-dtype"]),
        ("float32", array(0, "float32", "1x10"), ["unchecked-size"]),
        ("float32:Nx4", array(0, "float32", "7x4"), ["unchecked-size"]),
        ("float32:1x10", byte_buffer(0, 400), []),
        ("float32:1x10", byte_buffer(0, 10), ["error read-shape"]),
        ("float32:Nx10", byte_buffer(0, 10), ["error read-shape"]),
        ("float32:1x10", byte_buffer(0, 44, label_file="labels.txt"), ["warning label-count"]),
        ("float32:1x10", typed_buffer(0, "float32", 9), ["error read-shape"]),
        ("float32:1x10", Access(0, Container.TENSOR), []),
        ("float32:1x10", Access(0, Container.TENSOR, capacity=11, label_file="l.txt"), ["error label-count"]),
        ("float32:1x10x4", Access(0, Container.TENSOR, capacity=10, label_file="l.txt"), []),
        ("float32:1x10", array(0, "float32", "2x10", label_file="labels.txt"), ["error read-shape"]),
    ],
)
def test_read(declared, read, expected):
    assert verdicts(judge(model(outputs=f"y:{declared}"), reads=[read])) == expected


@pytest.mark.parametrize(
    ("batch", "feed", "read", "expected"),
    [
        ("1", array(0, "float32", "2x4"), "2x10", ["note feed-shape"]),
        ("1", array(0, "float32", "2x4"), "1x10", ["warning feed-shape", "warning read-shape"]),
        ("1", array(0, "float32", "1x9"), "1x3", ["warning feed-shape"]),
        ("N", array(0, "float32", "2x4"), "2x10", []),
        ("N", array(0, "float32", "2x4"), "2x11", ["error read-shape"]),
        ("N", byte_buffer(0, 16), "1x10", []),
        ("N", byte_buffer(0, 16), "2x10", ["warning read-shape"]),
    ],
)
def test_a_read_is_an_error_only_where_no_resize_can_explain_it(batch, feed, read, expected):
    subject = model(f"x:float32:{batch}x4", f"y:float32:{batch}x10")
    assert verdicts(judge(subject, [feed], [array(0, "float32", read)])) == expected


def test_releases_up_to_2_2_want_an_output_buffer_of_the_exact_size():
    def check(runtime):
        return judge(model(), reads=[byte_buffer(0, 44)], release=parse_release(runtime))

    (finding,) = check("tensorflow-lite:2.2.0")
    assert finding.crash.endswith("TensorFlowLite buffer with 40 bytes and a ByteBuffer with 44 bytes.")
    assert check("tensorflow-lite:2.3.0") == check("litert:1.0.1") == []


# Each pair of releases is where the Android library, run on Linux, changes its answer.
@pytest.mark.parametrize(
    ("dtype", "code", "refusing", "accepting"),
    [("int8", 9, "2.1.0", "2.2.0"), ("bool", 6, "2.3.0", "2.4.0"), ("int16", 7, "2.5.0", "2.6.0")],
)
def test_a_dtype_that_the_java_api_learnt_later(dtype, code, refusing, accepting):
    def check(version):
        runtime = parse_release(f"tensorflow-lite:{version}")
        return judge(model(outputs=f"y:{dtype}:4"), reads=[byte_buffer(0, None)], release=runtime)

    (finding,) = check(refusing)
    assert finding.crash.endswith(f"DataType error: DataType {code} is not recognized in Java.")
    assert finding.fix.startswith("depend on com.google.ai.edge.litert:litert:1.4.1 in place of")
    assert "read-dtype" not in [result.rule for result in check(accepting)]


def test_no_release_takes_a_float16_input_even_as_bytes():
    (finding,) = results = judge(model("x:float16:1x4"), [byte_buffer(0, 8)])
    assert verdicts(results) == ["error feed-dtype"]
    assert finding.fix == "convert the model again with that input as float32"


def test_a_buffer_for_an_open_image_size_needs_a_resize():
    (finding,) = judge(model("x:float32:1xNxNx3"), [byte_buffer(0, 768)])
    assert finding.fix == "resize the input first: the model takes 1xNxNx3"


def test_a_typed_buffer_is_reported_in_bytes():
    (finding,) = judge(model(), [typed_buffer(0, "float32", 5)])
    assert finding.crash.endswith("tensor (x) with 16 bytes from a Java Buffer with 20 bytes.")


def test_an_unfed_input_is_a_warning_once_all_feeds_are_known():
    subject, feeds = model("a:float32:1 b:float32:2"), [array(0, "float32", "1")]
    assert verdicts(judge(subject, feeds, all_feeds_known=True)) == ["warning unfed-input"]
    assert judge(subject, feeds) == []


@pytest.mark.parametrize(
    "reads",
    [
        [array(0, "float32", "1x10"), array(1, "float32", "1x10x4")],
        [byte_buffer(0, 40), byte_buffer(1, 160)],
    ],
)
def test_swapped_outputs_are_one_finding(reads):
    (finding,) = judge(model(outputs="boxes:float32:1x10x4 scores:float32:1x10"), reads=reads)
    assert finding.message.endswith("outputs 0 and 1 look swapped")
    assert finding.fix == "read position 1 in place of 0, 0 in place of 1"


def test_outputs_that_no_order_mends_are_reported_apart():
    reads = [array(0, "float32", "1x10"), array(1, "float32", "1x25x4")]
    results = judge(model(outputs="boxes:float32:1x10x4 scores:float32:1x10"), reads=reads)
    assert verdicts(results) == ["error read-shape"] * 2


@pytest.mark.parametrize(
    ("location", "line"),
    [
        (Location("Main.java", line=3), "float[][] output = new float[1][10];"),
        (Location("Main.kt", line=3), "val output = Array(1) { FloatArray(10) }"),
        (Location("app.apk", "com/example/Main.kt"), "val output = Array(1) { FloatArray(10) }"),
    ],
)
def test_the_fix_is_in_the_language_of_the_call(location, line):
    (finding,) = judge(model(), reads=[array(0, "int32", "1x10", locations=(location,))])
    assert finding.fix == line
    assert finding.locations[1] == location


@pytest.mark.parametrize(
    ("file", "allocation", "line"),
    [
        ("A.java", "final int[][] best = new int[1][10];", "final float[][] best = new float[1][10];"),
        ("A.java", "int best[][] = new int[1][10];", "float[][] best = new float[1][10];"),
        ("A.java", "this.best = new int[1][n];", "this.best = new float[1][10];"),
        ("A.java", "return new int[1][10];", "float[][] output = new float[1][10];"),
        ("A.java", "Object[] all = {new int[1][10]};", "float[][] output = new float[1][10];"),
        ("A.java", "all = new Object[] {new int[1][10]};", "float[][] output = new float[1][10];"),
        ("A.kt", "private var y: Any = Array(1) { row }", "private var y = Array(1) { FloatArray(10) }"),
        ("A.kt", "val all = mapOf(0 to Array(1) { row })", "val output = Array(1) { FloatArray(10) }"),
    ],
)
def test_the_fix_can_replace_the_line_that_allocates(file, allocation, line):
    is_member = allocation.startswith(("private", "static", "final", "internal"))
    member = (
        allocation if is_member else f"{'fun' if file.endswith('.kt') else 'void'} go() {{\n{allocation}\n}}"
    )
    methods = (
        SourceProgram([MemoryBlob(f"class A {{\n{member}\n}}".encode(), file)], ()).find_class("A").methods
    )
    assigned = (m.locate(i).assigns for m in methods if m.body for i in m.body.instructions)
    places = (
        Location(file, line=9),
        Location(file, line=3, role="alloc", assigns=next(filter(None, assigned), None)),
    )
    (finding,) = judge(model(), reads=[array(0, "int32", "1x10", locations=places)])
    assert finding.fix == line


@pytest.mark.parametrize(
    ("dtype", "capacity", "remark"),
    [("float32", 192, "putFloat"), ("uint8", 768, "put(byte)"), ("float32", 1200, "")],
)
def test_a_buffer_for_another_dtype_must_be_filled_anew(dtype, capacity, remark):
    (finding,) = judge(model(inputs=f"x:{dtype}:1x8x8x3"), feeds=[byte_buffer(0, capacity)])
    assert finding.fix.partition(" // and fill it with ")[2] == remark


def test_the_fix_for_a_quantised_tensor_gives_its_scale():
    (finding,) = judge(open_model(MODELS / "classifier_uint8.tflite"), reads=[array(0, "float32", "1x10")])
    assert finding.fix == "byte[][] output = new byte[1][10]; // real value = 0.00390625 * (stored - 0)"


def test_signatures():
    subject = open_model(MODELS / "two_io.tflite")
    feeds = [array("ids", "int32", "1x2"), array("features", "float32", "1x4")]
    assert judge(subject, feeds, [array("scores", "float32", "1x3")], signature="") == []
    (key,) = judge(subject, feeds, [array("score", "float32", "1x3")], signature="serving_default")
    assert (key.fix, key.crash.partition(": ")[2]) == (
        'read "scores"',
        "Input error: output score not found.",
    )
    (signature,) = judge(subject, feeds, signature="predict")
    assert signature.crash.endswith("Signature predict not found.")
    (none,) = judge(replace(subject, signatures={}), feeds, signature="")
    assert none.crash.endswith("Available Signatures: []")


def test_only_decided_accesses_count_as_checked():
    feeds = [array(0, "float32"), Access(None)]
    reads = [array(0, "float32", "1x10"), array(0, "float32"), array(5, "float32")]
    assert compare(model(), use(feeds, reads)).checked == (False, False, True, False, True)
