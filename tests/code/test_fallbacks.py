"""A size that only stands until the model gives its own is not held against the model."""

import pytest

from tests.code.apps import runs, verdicts

APP = """var net: Interpreter? = null
    var side = 224
    %s
    fun start() { net = load("classifier.tflite"); %s }
    fun go() { net?.run(%s, Array(1) { FloatArray(10) }) }"""
SHAPE = "net?.getInputTensor(0)?.shape()"
FROM_MODEL = "side = net!!.getInputTensor(0).shape()[1]"


def square(side):
    return f"ByteBuffer.allocateDirect(({side}) * ({side}) * 12)"


@pytest.mark.parametrize(
    ("start", "side"),
    [
        ("", f"({SHAPE} ?: intArrayOf(1, 224, 224, 3))[1]"),
        ("", f"{SHAPE}?.getOrNull(1) ?: 224"),
        ("", "net!!.getInputTensor(0).shape().getOrElse(1) { 224 }"),
        (FROM_MODEL, "side"),
        (f"try {{ {FROM_MODEL} }} catch (e: Exception) {{}}", "side"),
        (
            "net?.let { val shape = it.getInputTensor(0).shape(); if (shape.size == 4) side = shape[1] }",
            "side",
        ),
    ],
)
def test_a_fallback(kotlin, start, side):
    outcome = kotlin(APP % ("", start, square(side)))
    assert (verdicts(outcome), runs(outcome)) == ([], ["classifier.tflite: 0:bytes:768 -> 0:float32:1x10"])


@pytest.mark.parametrize(
    ("member", "start", "fed", "severity"),
    [
        (f"val early = {square('side')}", FROM_MODEL, "early", "error"),
        ("lateinit var early: ByteBuffer", f"early = {square('side')}; {FROM_MODEL}", "early", "warning"),
        ("", "side = 8", square("side"), "warning"),
        ("", "", square("net!!.getInputTensor(0).shape().getOrNull(4) ?: 224"), "error"),
    ],
)
def test_a_default_that_may_really_be_used(kotlin, member, start, fed, severity):
    assert verdicts(kotlin(APP % (member, start, fed))) == [f"{severity} feed-size"]


def test_a_default_that_the_constructor_replaces(kotlin):
    member = f'init {{ net = load("classifier.tflite"); net?.let {{ {FROM_MODEL} }} }}'
    assert verdicts(kotlin(APP % (member, "", square("side")))) == []


@pytest.mark.parametrize(("rank", "expected"), [(1, set()), (2, {"read-shape"})])
def test_a_call_for_another_kind_of_model(kotlin, rank, expected):
    outcome = kotlin(f"""var net = load("classifier.tflite")
        fun again() {{ net = load("classifier_metadata.tflite") }}
        fun go(first: Boolean) {{
            val rank = net.getOutputTensor(if (first) 0 else 0).shape().size
            if (rank == {rank}) net.run(null, FloatArray(10)) }}""")
    assert {verdict.split()[1] for verdict in verdicts(outcome)} == expected


@pytest.mark.parametrize("otherwise", ["", "else side = 224"])
def test_a_default_stands_where_the_model_is_asked_only_on_request(kotlin, otherwise):
    outcome = kotlin(f"""class Net(val net: Interpreter?) {{
        var side = 224
        fun go() {{ if (isAutomatic()) {FROM_MODEL} {otherwise}
            net?.run({square("side")}, Array(1) {{ FloatArray(10) }}) }} }}
        fun main() = Net(load("classifier.tflite")).go()""")
    assert verdicts(outcome) == ["warning feed-size"]
