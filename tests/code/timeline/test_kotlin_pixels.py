"""Kotlin's own ways through a picture, each of which must give the recipe that a plain loop does."""

import pytest

from tests.code.apps import project, verdicts
from tests.code.conftest import KOTLIN
from tests.code.timeline.test_pixels import BITMAP, LEVELS, OPS, SIGNED, recipes

RED, GREEN, BLUE = VALUES = [f"{level} / 127.5f - 1" for level in LEVELS]
PLANAR = SIGNED.replace("NHWC", "NCHW")
STORES = f"f[3 * i] = {RED}; f[3 * i + 1] = {GREEN}; f[3 * i + 2] = {BLUE}"
ARRAY = "val f = FloatArray(192)"
IMAGE = f"""val image = {OPS}.image.ImageProcessor.Builder()
    .add({OPS}.image.ops.ResizeOp(8, 8, null)).add({OPS}.common.ops.NormalizeOp(%s)).build()
    .process({OPS}.image.TensorImage.fromBitmap(picture))
    """
FORMS = {
    "withIndex": (f"{ARRAY}; for ((i, p) in all.withIndex()) {{ {STORES} }}", SIGNED),
    "indices": (f"{ARRAY}; all.indices.forEach {{ i -> val p = all[i]; {STORES} }}", SIGNED),
    "ranges": (
        f"""{ARRAY}; (0 until 8).forEach {{ y -> (0..7).forEach {{ x ->
            val p = picture.getPixel(x, y); val i = y * 8 + x; {STORES} }} }}""",
        SIGNED,
    ),
    "backwards": (f"{ARRAY}; (63 downTo 0).forEach {{ i -> val p = all[63 - i]; {STORES} }}", None),
    "flatMap": (f"val f = all.flatMap {{ p -> listOf({RED}, {GREEN}, {BLUE}) }}.toFloatArray()", SIGNED),
    "planes": (
        "val f: FloatArray = FloatArray(0)"
        + "".join(f" + all.map {{ p -> {value} }}.toFloatArray()" for value in VALUES),
        PLANAR,
    ),
    "a threshold": ("val f = all.map { if (it and 255 > 9) 1f else 0f }.toFloatArray()", None),
    "a function that is not followed": (
        f"for (p in all) println({RED}); val f = all.map(::elsewhere).toFloatArray()",
        None,
    ),
    "components": (
        f"""{ARRAY}; for (i in 0 until 64) {{ val (_, r, g, b) = all[i]
            f[3 * i] = r / 127.5f - 1; f[3 * i + 1] = g / 127.5f - 1; f[3 * i + 2] = b / 127.5f - 1 }}""",
        SIGNED,
    ),
    "a TensorImage": (IMAGE % "127.5f, 127.5f" + "val f = image.tensorBuffer.floatArray", SIGNED),
    "a TensorImage, scaled again": (
        IMAGE % "0f, 255f"
        + "val f = image.tensorBuffer.floatArray; for (i in f.indices) f[i] = f[i] * 2 - 1",
        SIGNED,
    ),
    "a TensorImage, rearranged": (
        IMAGE % "127.5f, 127.5f"
        + f"""val g = image.tensorBuffer.floatArray; {ARRAY}
        for (i in 0 until 64) for (c in 0..2) f[c * 64 + i] = g[i * 3 + c]""",
        PLANAR,
    ),
}


def feeding(code, fed="FloatBuffer.wrap(f)"):
    return f"""fun go(picture: {BITMAP}) {{
        val all = IntArray(64)
        picture.getPixels(all, 0, 8, 0, 0, 8, 8)
        {code}
        load("classifier_metadata.tflite").run({fed}, arrayOf(FloatArray(10)))
    }}"""


@pytest.mark.parametrize(("code", "recipe"), FORMS.values(), ids=FORMS)
def test_forms(kotlin, code, recipe):
    assert recipes(kotlin(feeding(code))) == {recipe}


def test_a_map_to_grey(kotlin):
    grey = f"(0.299f * {LEVELS[0]} + 0.587f * {LEVELS[1]} + 0.114f * {LEVELS[2]}) / 255"
    (recipe,) = recipes(kotlin(feeding(f"val f = all.map {{ p -> {grey} }}.toFloatArray()")))
    assert recipe.startswith("order=gray mean=0 std=255")


def test_a_put_of_one_pixels_channels(kotlin):
    code = f"val b = FloatBuffer.allocate(192); for (p in all) b.put(floatArrayOf({', '.join(VALUES)}))"
    outcome = kotlin(feeding(code, "b.rewind()"))
    assert (recipes(outcome), verdicts(outcome)) == ({SIGNED}, [])


def test_a_shift_to_the_left_is_named(kotlin):
    code = f"{ARRAY}; for ((i, p) in all.withIndex()) {{ {STORES.replace('shr', 'shl')} }}"
    (finding,) = kotlin(feeding(code)).findings("pixel-range")
    assert "shift to the left" in finding["message"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("FloatArray(100) + FloatArray(92)", []),
        ("FloatArray(100) + FloatArray(50)", ["error feed-size"]),
        ("FloatArray(191) + 1f", []),
        ("(0 until 100).map { 0f }.toFloatArray()", ["error feed-size"]),
        ("(1..192).map { 0f }.toFloatArray()", []),
        ("all.flatMap { listOf(0f, 0f) }.toFloatArray()", ["error feed-size"]),
        ("all.flatMap { if (it > 0) listOf(0f, 0f) else listOf(0f) }.toFloatArray()", []),
        ("all.flatMap { if (it > 0) return@flatMap rest(); listOf(0f, 0f) }.toFloatArray()", []),
    ],
)
def test_lengths(kotlin, values, expected):
    assert verdicts(kotlin(feeding(f"val f = {values}"))) == expected


def test_a_bitmap_that_is_indexed(report, tmp_path):
    code = f"""fun go(picture: Bitmap) {{
        {ARRAY}; for (y in 0..7) for (x in 0..7) {{ val p = picture[x, y]; val i = y * 8 + x; {STORES} }}
        load("classifier_metadata.tflite").run(FloatBuffer.wrap(f), null) }}"""
    imports = f"import {BITMAP}\nimport androidx.core.graphics.get\nimport java.nio"
    source = KOTLIN.replace("import java.nio", imports) % code
    assert recipes(report("check", project(tmp_path, {"Main.kt": source}))) == {SIGNED}


def test_a_tensor_image_that_is_loaded_again_for_each_picture(kotlin):
    outcome = kotlin(f"""var image = {OPS}.image.TensorImage(org.tensorflow.lite.DataType.FLOAT32)
    fun go(picture: {BITMAP}) {{
        image.load(picture)
        image = {OPS}.image.ImageProcessor.Builder().add({OPS}.image.ops.ResizeOp(8, 8, null))
            .add({OPS}.common.ops.NormalizeOp(127.5f, 127.5f)).build().process(image)
        load("classifier_metadata.tflite").run(image.buffer, null) }}""")
    assert recipes(outcome) == {SIGNED}


@pytest.mark.parametrize("holder", [": P = P()", " = P()", " by lazy { P().also { } }"])
def test_pixels_that_come_through_levels_of_helpers(kotlin, holder):
    helpers = "".join(f"fun h{n + 1}(b: {BITMAP}): IntArray {{ return h{n}(b) }}\n" for n in range(3))
    outcome = kotlin(f"""class P {{ {helpers}
        fun h0(b: {BITMAP}): IntArray {{
            val all = IntArray(64); b.getPixels(all, 0, 8, 0, 0, 8, 8); return all }} }}
    val reader{holder}
    fun go(picture: {BITMAP}) {{
        val all = reader.h3(picture); {ARRAY}; for (i in 0 until 64) {{ val p = all[i]; {STORES} }}
        load("classifier_metadata.tflite").run(FloatBuffer.wrap(f), null) }}""")
    assert recipes(outcome) == {SIGNED}
