import pytest

from droidtf.core.records import replace
from droidtf.core.registry import formats
from droidtf.io.blobs import MemoryBlob
from droidtf.models.reader import open_model
from droidtf.runtimes.tensorflow import FEED_FETCH_API, FILL_NODE_API, JNI_API
from droidtf.runtimes.tensorflow.graphdef.reader import read as read_graphdef
from tests.checks.usage.uses import OURS, array, byte_buffer, judge, model, verdicts
from tests.runtimes.tensorflow.text_graphs import FLOAT, const, node, placeholder, relu, serialized

JNI, FILL_NODE, FEED_FETCH = JNI_API, FILL_NODE_API, FEED_FETCH_API
GRAPH = model("x:float32:Nx4", "y:int64:1x10 p:float32:1x10", formats()["graphdef"])
DROPOUT = open_model(OURS / "dropout.pb")
X = array("x", "float32", "1x4", capacity=4)


@pytest.mark.parametrize(
    ("api", "crash"),
    [
        (JNI, "Check failed: dtype() == expected_dtype (9 vs. 3)"),
        (FILL_NODE, "cannot use java.nio.HeapIntBuffer with Tensor of type INT64"),
        (FEED_FETCH, "cannot use java.nio.HeapIntBuffer with Tensor of type INT64"),
    ],
)
def test_each_era_has_its_own_crash(api, crash):
    (finding,) = judge(GRAPH, reads=[array("y", "int32", capacity=10)], api=api)
    assert finding.crash.removeprefix("java.lang.IllegalArgumentException: ") == crash
    assert finding.fix == "droidtf graph-fix m.bin --reads y:int32 -o m.fixed.pb"


@pytest.mark.parametrize(
    ("api", "read", "expected"),
    [
        (FEED_FETCH, array("y", "int64", capacity=10), []),
        (JNI, array("y", "int64", capacity=10), ["error read-dtype"]),
        (FEED_FETCH, array("p", "float32", capacity=11), []),
        (FEED_FETCH, array("p", "float32", capacity=9), ["error read-shape"]),
        (JNI, array("p", "float32", capacity=9), ["warning read-shape"]),
        (FEED_FETCH, array("p", "float32", capacity=9, label_file="labels.txt"), ["error label-count"]),
        (FEED_FETCH, array("p", "float32", capacity=11, label_file="labels.txt"), ["warning label-count"]),
        (FEED_FETCH, array("y", "uint8", capacity=80), []),
        (FEED_FETCH, array("y", "uint8", capacity=10), ["error read-shape"]),
        (JNI, array("y", "uint8", capacity=80), ["error read-dtype"]),
        (FEED_FETCH, byte_buffer("y", 80), []),
        (FEED_FETCH, array("p", "float32"), ["unchecked-tensor"]),
    ],
)
def test_read(api, read, expected):
    assert verdicts(judge(GRAPH, reads=[read], api=api)) == expected


@pytest.mark.parametrize(
    ("api", "feed", "expected"),
    [
        (FEED_FETCH, array("x", "float32", "3x4", capacity=12), []),
        (FEED_FETCH, array("x", "float32", "3x4", capacity=13), ["error feed-size"]),
        (JNI, array("x", "float32", "3x4", capacity=13), ["warning feed-size"]),
        (JNI, array("x", "float32", "3x4", capacity=11), ["error feed-size"]),
        (FEED_FETCH, array("x", "int32", "1x4", capacity=4), ["error feed-dtype"]),
        (FEED_FETCH, array("x", "float32", "1x5", capacity=5), ["warning feed-shape"]),
        (FEED_FETCH, array("x", "float32", "4", capacity=4), ["warning feed-shape"]),
        (FEED_FETCH, array("x", "float32", "1x4"), ["unchecked-tensor"]),
    ],
)
def test_feed(api, feed, expected):
    assert verdicts(judge(GRAPH, [feed], api=api)) == expected


def test_one_command_repairs_every_dtype():
    results = judge(GRAPH, [replace(X, dtype=GRAPH.outputs[0].dtype)], [array("y", "int32")], FEED_FETCH)
    assert {r.fix for r in results} == {
        "droidtf graph-fix m.bin --feeds x:int64 --reads y:int32 -o m.fixed.pb"
    }


def test_probabilities_are_not_cast_to_integers():
    (finding,) = judge(DROPOUT, reads=[array("scores", "int32", capacity=3)], api=FEED_FETCH)
    assert finding.fix == "float[] output = new float[3];"


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (("p", "y"), []),
        (None, []),
        (("y",), ["error read-not-run"]),
        (("p", "nothing"), ["error unknown-tensor"]),
    ],
)
def test_names_given_to_run(run, expected):
    reads = [array("p", "float32", capacity=10)]
    assert verdicts(judge(GRAPH, reads=reads, api=FEED_FETCH, run_names=run)) == expected


def test_run_and_fetch_must_spell_a_name_alike():
    read = array("scores:0", "float32", sized_by_model=True)
    (finding,) = judge(DROPOUT, reads=[read], api=FEED_FETCH, run_names=("scores",))
    assert finding.crash.endswith("Node 'scores:0' was not provided to run(), so it cannot be read")
    assert finding.fix == 'read "scores"'


@pytest.mark.parametrize(
    ("feed", "read", "run", "expected"),
    [
        (X, "scores", None, ["error unfed-input"]),
        (X, "dense/hidden", None, []),
        (X, "dense/hidden", ("dense/hidden", "scores"), ["error unfed-input"]),
        (array("truediv", "float32", "1x3", capacity=3), "scores", None, []),
    ],
)
def test_only_placeholders_that_the_run_needs_must_be_fed(feed, read, run, expected):
    reads = [array(read, "float32", sized_by_model=True)]
    results = judge(DROPOUT, [feed], reads, FEED_FETCH, all_feeds_known=True, run_names=run)
    assert verdicts(results) == expected
    assert all("--const keep_prob=1.0" in finding.fix for finding in results)


@pytest.mark.parametrize(
    ("name", "nearest"), [("hidden", "dense/hidden"), ("Scores", "scores"), ("scors", "scores")]
)
def test_nearest_name(name, nearest):
    (finding,) = judge(DROPOUT, reads=[array(name, "float32")], api=FEED_FETCH)
    assert finding.fix == f'read "{nearest}"'


def test_an_output_is_nearer_than_an_inner_node_and_an_operand_is_not_near():
    inner = (
        placeholder("x") + const("add/y", FLOAT, "float_val: 1") + node("add", "Add", "x", "add/y", T=FLOAT)
    )
    graph = read_graphdef(MemoryBlob(serialized(inner, relu("net/y", "add"), relu("y_", "net/y"))), "graph")
    (finding,) = judge(graph, reads=[array("y", "float32")], api=FEED_FETCH)
    assert finding.fix == 'read one of "y_", "net/y"'


def test_an_output_that_the_node_lacks():
    (finding,) = judge(DROPOUT, reads=[array("scores:1", "float32")], api=FEED_FETCH)
    assert (finding.fix, finding.crash) == ('read "scores"', None)


def test_a_string_has_no_array():
    graph = model("x:string:scalar", "y:string:1", formats()["graphdef"])
    fed, read = judge(graph, [array("x", "int32", "1", capacity=1)], [array("y", "int32")], FEED_FETCH)
    assert (fed.fix, read.fix.split()[0]) == ('feedString("x", bytes);', "ByteBuffer")


@pytest.mark.parametrize(
    ("api", "fed", "run", "crash"),
    [
        (FEED_FETCH, ["x", "x:0"], "dense/hidden", 'Endpoint "x:0" fed more than once.'),
        (FILL_NODE, ["x", "x"], "dense/hidden", 'Endpoint "x:0" fed more than once.'),
        (FEED_FETCH, ["x"], "x:0", "x:0 is both fed and fetched."),
        (JNI, ["x"], "x", "x:0 is both fed and fetched."),
    ],
)
def test_conflicting_feeds(api, fed, run, crash):
    (finding,) = judge(DROPOUT, [replace(X, tensor=name) for name in fed], api=api, run_names=(run,))
    assert verdicts([finding]) == ["error feed-conflict"] and finding.crash.endswith(crash)


def test_the_jni_api_takes_a_second_feed():
    assert judge(DROPOUT, [X, X], api=JNI, run_names=("dense/hidden",)) == []
