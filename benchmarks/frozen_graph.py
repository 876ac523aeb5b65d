"""graph-check on a frozen InceptionV3 with random weights, against importing it into TensorFlow.

python -m benchmarks.frozen_graph [--graph FILE] [--real DIR]
"""

import argparse
import multiprocessing
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import DROIDTF, measure
from droidtf.models.reader import open_model

LEAST_SPEED_UP, MOST_MEMORY = 50, 1 / 4

# The same question, asked of TensorFlow.
IMPORT_INTO_TENSORFLOW = """
import pathlib, sys, tensorflow as tf
with tf.Graph().as_default() as graph:
    tf.import_graph_def(tf.compat.v1.GraphDef.FromString(pathlib.Path(sys.argv[1]).read_bytes()), name="")
print(graph.get_tensor_by_name("predictions:0").dtype)
"""
# No run can be quicker than this.
IMPORT_LIBRARIES = "import click; from google.protobuf import descriptor_pb2, message_factory"


def freeze_inception(path):
    import keras
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    model = keras.applications.InceptionV3(weights=None)
    classify = tf.function(lambda image: tf.argmax(model(image), 1, name="predictions"))
    frozen = convert_variables_to_constants_v2(
        classify.get_concrete_function(tf.TensorSpec([1, 299, 299, 3]))
    )
    path.write_bytes(frozen.graph.as_graph_def().SerializeToString())


def compare_with_tensorflow(path):
    if not path.exists():
        # A child's peak memory starts at its parent's, so this process must not load TensorFlow yet.
        builder = multiprocessing.get_context("spawn").Process(target=freeze_inception, args=(path,))
        builder.start()
        builder.join()
    ours = measure([*DROIDTF, "graph-check", str(path), "--reads", "predictions:int32"], statuses=(1,))
    theirs = measure([sys.executable, "-c", IMPORT_INTO_TENSORFLOW, str(path)], runs=3, statuses=(0,))
    speed_up, memory = theirs.cpu_seconds / ours.cpu_seconds, ours.megabytes / theirs.megabytes
    print(f"InceptionV3, {path.stat().st_size / 1e6:.0f} MB: droidtf {ours}; TensorFlow {theirs}")
    print(f"  {speed_up:.1f} times as fast (aim: {LEAST_SPEED_UP}), in {memory:.0%} of the memory (aim: 25%)")
    floor = measure([sys.executable, "-c", IMPORT_LIBRARIES], statuses=(0,))
    print(f"  importing click and protobuf alone: {floor}")
    return speed_up >= LEAST_SPEED_UP and memory <= MOST_MEMORY


def compare_dtypes(apps):
    """Every tensor of every distinct graph below `apps`."""
    import tensorflow as tf

    from droidtf.runtimes.tensorflow.checks.validity import check_graph
    from droidtf.runtimes.tensorflow.replay import graph_def

    agreements, imported, refused, called_invalid = [], 0, 0, 0
    for path in {path.read_bytes(): path for path in sorted(apps.rglob("*.pb"))}.values():
        model = open_model(path)
        try:
            with tf.Graph().as_default() as graph:
                tf.import_graph_def(graph_def(model), name="")
        except ValueError:
            refused += 1
            called_invalid += any(result.rule == "invalid-graph" for result in check_graph(model))
            continue
        imported += 1
        tensors = (tensor for operation in graph.get_operations() for tensor in operation.outputs)
        agreements += (model.find_output(t.name).dtype == t.dtype.base_dtype.name for t in tensors)
    print(f"{sum(agreements):,} of {len(agreements):,} dtypes in {imported} graphs equal TensorFlow's")
    print(f"{called_invalid} of the {refused} graphs that TensorFlow refuses get invalid-graph")
    return all(agreements)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--graph", type=Path, help="keep the frozen InceptionV3 here between runs")
    parser.add_argument("--real", type=Path, help="also compare dtypes on the graphs below DIR/apps")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        met = compare_with_tensorflow(arguments.graph or Path(folder, "inception_v3.pb"))
    agreed = arguments.real is None or compare_dtypes(arguments.real / "apps")
    return 0 if met and agreed else 1


if __name__ == "__main__":
    sys.exit(main())
