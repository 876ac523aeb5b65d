"""Code that works, or may work, and that a hasty analysis would call broken."""

import pytest

from tests.code.apps import project, verdicts
from tests.code.conftest import KOTLIN

FLOAT, UINT8 = 'load("classifier.tflite")', 'load("classifier_uint8.tflite")'
INPUT, OUTPUT = "new float[1][8][8][3]", "new float[1][10]"
FROZEN = (
    'TensorFlowInferenceInterface tf = new TensorFlowInferenceInterface(getAssets(), "text_cnn_tf11.pb");'
)
WORDS, KEEP = 'tf.feed("input_x", new int[20], 1, 20);', 'tf.feed("dropout_keep_prob", new float[] {1});'
RUN = 'tf.run(new String[] {"predictions"}); tf.fetch("predictions", new long[1]);'

CLEAN = {
    "commented out": f"void go() {{ /* {FLOAT}.run({INPUT}, new float[1][9]); */ }}",
    "never true": f"""static final boolean OLD = false; void go() {{
        if (OLD) {FLOAT}.run({INPUT}, new float[1][9]); }}""",
    "size counted": f"""void go(int[] xs) {{ int n = 0; for (int x : xs) n++;
        {FLOAT}.run({INPUT}, new float[1][n]); }}""",
    "row replaced": f"""void go(float[] row) {{ float[][] o = new float[1][1]; o[0] = row;
        {FLOAT}.run({INPUT}, o); }}""",
    "shape changed": f"""void go(int[] from) {{ int[] shape = {{1, 9}};
        System.arraycopy(from, 0, shape, 0, 2);
        {FLOAT}.run({INPUT}, new float[1][shape[1]]); }}""",
    "labels added to": f"""void go() {{ List<String> labels = FileUtil.loadLabels(this, "nine_labels.txt");
        labels.add("nine"); {FLOAT}.run({INPUT}, new float[1][labels.size()]); }}""",
    "branch on the model": f"""void go() {{ Interpreter i = {UINT8};
        if (i.getInputTensor(0).dataType() == DataType.FLOAT32) i.run({INPUT}, {OUTPUT});
        else i.run(new byte[1][8][8][3], new byte[1][10]); }}""",
    "flag beside the model": f"""static class C {{ Interpreter i; boolean q;
        C(Interpreter i, boolean q) {{ this.i = i; this.q = q; }}
        void go() {{ if (q) i.run(new byte[1][8][8][3], new byte[1][10]); else i.run({INPUT}, {OUTPUT}); }} }}
        void go() {{ new C({FLOAT}, false).go(); new C({UINT8}, true).go(); }}""",
    "order set elsewhere": f"""ByteBuffer b = ByteBuffer.allocateDirect(768); void init() {{ fix(b); }}
        void fix(ByteBuffer x) {{ x.order(ByteOrder.LITTLE_ENDIAN); }}
        void go() {{ b.putFloat(1); {FLOAT}.run(b, {OUTPUT}); }}""",
    "buffer escapes": f"""void go() {{ ByteBuffer b = ByteBuffer.allocateDirect(768); Vendor.prepare(b);
        b.putFloat(1); {FLOAT}.run(b, {OUTPUT}); }}""",
    "buffer in a list": f"""void go() {{ ByteBuffer b = ByteBuffer.allocateDirect(768);
        List<ByteBuffer> all = new ArrayList<>();
        all.add(b); all.get(0).order(ByteOrder.nativeOrder()); b.putFloat(1); {FLOAT}.run(b, {OUTPUT}); }}""",
    "single bytes": f"""void go() {{ ByteBuffer b = ByteBuffer.allocateDirect(192); b.put((byte) 1);
        {UINT8}.run(b, new byte[1][10]); }}""",
    "resized": f"""Interpreter i = {FLOAT}; void grow(int n) {{ i.resizeInput(0, new int[] {{1, n, n, 3}}); }}
        void go() {{ i.run(ByteBuffer.allocateDirect(3072), {OUTPUT}); }}""",
    "overload": f"""void infer(float[][] o) {{ {FLOAT}.run({INPUT}, o); }} void infer(int[][] o) {{
        infer({OUTPUT}); }}
        void go() {{ infer(new int[1][9]); }}""",
    "fed at another time": f"{FROZEN} void prepare() {{ {KEEP} }} void go() {{ {WORDS} {RUN} }}",
    "fed in a loop": f"""{FROZEN} String[] names = {{"input_x", "dropout_keep_prob"}};
        void go(float[] v) {{ for (String name : names) tf.feed(name, Data.of(name)); {RUN} }}""",
    "fed by the caller": f"{FROZEN} void go() {{ {WORDS} {KEEP} finish2(); }} void finish2() {{ {RUN} }}",
    "filled from JSON": f"""static class Config {{ int n = 9; }}
        void go(String json) {{ Config c = Json.parse(json); {FLOAT}.run({INPUT}, new float[1][c.n]); }}""",
    "rows copied in": f"""void go(float[][] rows) {{ float[][] o = new float[1][1];
        System.arraycopy(rows, 0, o, 0, 1); {FLOAT}.run({INPUT}, o); }}""",
    "warm-up with zeros": f"""void go() {{ ByteBuffer b = ByteBuffer.allocateDirect(768);
        while (b.hasRemaining()) b.putFloat(0f); {FLOAT}.run(b, {OUTPUT}); }}""",
    "another class's run": f"void go(Engine engine) {{ {FLOAT}; engine.run({INPUT}, new float[1][9]); }}",
}
DOUBTFUL = {
    "one size fits": (
        f"void go(boolean b) {{ {FLOAT}.run({INPUT}, new float[1][b ? 9 : 10]); }}",
        "read-shape",
    ),
    "size set later": (
        f"int n = 9; void set(int m) {{ n = m; }} void go() {{ {FLOAT}.run({INPUT}, new float[1][n]); }}",
        "read-shape",
    ),
    "private and unused": (f"private void go() {{ {FLOAT}.run({INPUT}, new float[1][9]); }}", "read-shape"),
    "undecided branches": (
        f"""Interpreter i = {FLOAT}; void go(boolean tiny) {{
        if (tiny) i.run({INPUT}, new float[1][9]); else i.run({INPUT}, {OUTPUT}); }}""",
        "read-shape",
    ),
    "tried, then another type": (
        f"""Interpreter i = {FLOAT}; void go() {{ try {{ i.run({INPUT}, new byte[1][10]); }}
        catch (IllegalArgumentException e) {{ i.run({INPUT}, {OUTPUT}); }} }}""",
        "read-dtype",
    ),
    "one of two models": (
        f"""void go(boolean q) {{
        (q ? {UINT8} : {FLOAT}).run(ByteBuffer.allocate(768), ByteBuffer.allocate(40)); }}""",
        "feed-size",
    ),
    "optional output": (
        f"""void go(boolean masks) {{ Map<Integer, Object> o = new HashMap<>(); o.put(0, {OUTPUT});
        if (masks) o.put(1, new float[1]);
        {FLOAT}.runForMultipleInputsOutputs(new Object[] {{{INPUT}}}, o); }}""",
        "unknown-tensor",
    ),
}


@pytest.mark.parametrize("members", CLEAN.values(), ids=CLEAN)
def test_no_finding(java, members):
    outcome = java(members)
    assert verdicts(outcome) == []
    assert "unchecked-code" not in outcome.unchecked


@pytest.mark.parametrize(("members", "rule"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_only_a_warning_that_says_why(java, members, rule):
    outcome = java(members)
    assert verdicts(outcome) == [f"warning {rule}"]
    assert "not proven" in outcome.findings(rule)[0]["message"]


@pytest.mark.parametrize(
    "statements",
    [
        f"if (i == null) i = {FLOAT}; else i.run(null, new float[1][9]);",
        f"i = {FLOAT}; a.listen(v -> i.run(null, {OUTPUT})); b.listen(v -> i.run(null, new float[1][9]));",
    ],
    ids=["a load", "another listener"],
)
def test_what_is_no_alternative_to_a_call_excuses_nothing(java, statements):
    assert verdicts(java(f"Interpreter i; void go() {{ {statements} }}")) == ["error read-shape"]


def test_a_constructor_may_branch_on_the_shape_of_a_model_that_is_loaded_again(kotlin):
    outcome = kotlin(f"""inner class Detector(val message: () -> Unit) {{
            var net: Interpreter
            var side = 0
            var classes = 0
            init {{
                net = {FLOAT}
                message()
                val shape = net.getInputTensor(0)?.shape()
                val output = net.getOutputTensor(0)?.shape()
                if (shape != null) {{
                    side = shape[2]
                    if (shape[1] == 3) side = shape[3]
                }}
                if (output != null) classes = output[1]
            }}
            fun restart() {{ net = {FLOAT} }}
            fun detect() {{
                if (side == 0) return
                net.run(ByteBuffer.allocateDirect(side * 96), arrayOf(FloatArray(classes)))
            }}
        }}
        lateinit var detector: Detector
        fun go() {{ detector = Detector {{}}; detector.detect(); later {{ detector.restart() }} }}""")
    assert (verdicts(outcome), outcome.json["checked"]["calls"]) == ([], 1)


def test_a_property_that_a_callback_changes_is_not_taken_as_set_once(kotlin):
    outcome = kotlin(f"""var classes = 9
        val listener = register {{ classes = it }}
        fun go() {{ {FLOAT}.run(ByteBuffer.allocate(768), arrayOf(FloatArray(classes))) }}""")
    assert verdicts(outcome) == ["warning read-shape"]
    assert "unchecked-tensor" in outcome.unchecked


@pytest.mark.parametrize(
    "declarations",
    [
        """interface Sizes { fun classes() = 9 }
        class Digits : Sizes { override fun classes() = 10 }
        class Logged(inner: Sizes) : Sizes by inner
        fun go() = score(Logged(Digits()))""",
        """fun interface Sizes { fun classes(): Int }
        class Small : Sizes { override fun classes() = 9 }
        fun go() = score { 10 }""",
    ],
    ids=["delegation", "lambda"],
)
def test_an_implementation_without_a_method_of_its_own_is_not_taken_for_another(kotlin, declarations):
    outcome = kotlin(f"""{declarations}
        fun score(sizes: Sizes) = {FLOAT}.run(null, arrayOf(FloatArray(sizes.classes())))""")
    assert verdicts(outcome) == []
    assert "unchecked-tensor" in outcome.unchecked


def test_a_call_with_endless_possibilities_ends_and_is_not_an_error(java):
    steps = "".join(f"String s{n + 1} = b[{n}] ? s{n} + 'a' : s{n} + \"b\";" for n in range(40)).replace(
        "'a'", '"a"'
    )
    outcome = java(f'void go(boolean[] b) {{ String s0 = ""; {steps} load(s40).run({INPUT}, {OUTPUT}); }}')
    assert outcome.status == 0


@pytest.mark.parametrize(
    "made",
    [
        "class Ten : Sizes() { override fun classes() = 10 }\nreturn Ten()",
        "class `ten of them` : Sizes() { override fun classes() = 10 }\nreturn `ten of them`()",
        "return object : Sizes() { override fun classes() = 10 }",
    ],
)
def test_a_subclass_inside_a_function_of_another_file_may_override(report, tmp_path, made):
    run = f"fun go() = {FLOAT}.run(null, arrayOf(FloatArray(make().classes())))"
    sources = {
        "Main.kt": KOTLIN % run,
        "Sizes.kt": "package app\nopen class Sizes { open fun classes() = 9 }",
        "Make.kt": f"package app\nfun make(): Sizes {{\n{made}\n}}",
    }
    assert verdicts(report("check", project(tmp_path, sources))) == []
