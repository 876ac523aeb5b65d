# ruff: noqa: E501  (a table reads best with one program on each line)
import pytest

from tests.code.frontends.source.evaluator import OPAQUE, library_calls, method_of, program_of, results

ENTRY = "app.AKt.f"


def kotlin(statements, declarations="", header=""):
    return program_of({"A.kt": f"package app\n{header}\nfun f(): Any? {{\n{statements}\n}}\n{declarations}"})


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0x10 + 0b10 + 1_000L + 1u.toInt() + 2.9f.toInt()", 1021),
        ("1.toFloat() / 2", 0.5),
        ("(1 shl 3 or 1) and 0xF xor 2", 11),
        ("Float.SIZE_BYTES * Long.SIZE_BITS", 256),
        ("-intArrayOf(1, 2).size + -intArrayOf(5)[0]", -7),
        ("!intArrayOf(1).let { false }", 1),
        ('3.let { n -> "$n.tflite ${n + 1}\\u0041 \\$n $ ${"}"}$true" }', "3.tflite 4A $n $ }true"),
        ('1.let { n -> """a\\n"$n"""" }', 'a\\n"1"'),
        ('1.let { n -> $$"$n $$n $$$n" }', "$n 1 $1"),
        ("if (1 > 2) 1 else if (2 > 3 || 1 === 1) { 2 } else 3", 2),
        ("null ?: 2 ?: 3", 2),
        ("when (val n = 5) { 1, 2 -> 0; in 3..4 -> 1; !in 0..<5 -> n; else -> 2 }", 5),
        ("when { 1 > 2 -> 1; 2 in 1 until 3 -> 2; else -> 3 }", 2),
        ("try { error(\"no\") } catch (e: Exception) { 2 } finally { 3 }", 2),
        ("2.let { it + 1 }.run { this * 2 }.also { it + 9 }.apply { 0 }.use { n -> n + 1 }", 7),
        ("with(2) { with(3) inner@{ if (this > 0) return@inner 4; 5 } + this }", 6),
        ("null?.let { 1 } ?: run { 2 }", 2),
        ("synchronized(1) { withContext(2) { requireNotNull(3) { 4 } } }", 3),
        ("runCatching { 1 }.getOrThrow() + runCatching { TODO() }.getOrElse { 2 }", 3),
        ("null ?: id<Int>(1) + Holder<Array<Int>>(2).value", 3),
        ("1 + arrayOfNulls<Float>(3).size", 4),
        ("(1 as? Int)!! as Any", 1),
        ("String::class.java", "class java.lang.String"),
    ],
)  # fmt: skip
def test_expression(expression, expected):
    declarations = "fun <T> id(value: T) = value\nclass Holder<T>(val value: T)"
    assert results(kotlin(f"return {expression}", declarations), ENTRY) == {expected}


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("var i = 1; val j = i + i++ + ++i; i += 1; return j * 10 + i", 54),
        ("var i = 1; var j = i\n++i\n-j\nreturn i * 10 + j", 21),
        ("val i = (1\n- 2) +\n-3\nif (i < 0)\n-1\nreturn i", -4),
        ("val x = 1; run { val x = 2 }; if (true) { val x = 3 }; return x", 1),
        ("val x: Int; if (true) x = 1 else x = 2; return x", 1),
        ("val a = IntArray(2); a[1] = 2; a[1] += 3; ++a[0]; return a[0] * 10 + a[1]", 15),
        ('var s = ""; for (i in 1..2) s += i; for (i in 6 downTo 1 step 2) s += i; return s', "12642"),
        ("var n = 0; for (i in IntArray(3).indices) n += i; repeat(3) { n += it }; return n", 6),
        ("var n = 0; a@ for (i in 0 until 3) { while (true) { n++; if (i < 1) continue@a; break@a } }; return n", 2),
        ("var n = 0; while (true) { when (n++) { 0 -> continue; 2 -> break } }; return n", 3),
        ("var n = 0; do { val last = n++ == 2 } while (!last); return n", 3),
        ("var n = 0; try { try { return 1 } finally { n = 2 } } finally { if (n == 2) return 3 }", 3),
        ("val x = null ?: return 1; return 2", 1),
        ("1.let { return 2 }; return 3", 2),
        ("null?.let { return 2 }; return 3", 3),
        ("return Store().run {\nval n = 1\nset(n, 2)\nval m = 2\nget(m)\n}", OPAQUE),
        ("val x by lazy { 2 }; return x", 2),
        ("val x by remember { 2 }; return x", OPAQUE),
        ("val open = 1; val private = 2; /* a /* nested */ comment */ return open + private", 3),
        ('@Suppress("a)") val x = 1\n@Suppress("b")\nreturn x', 1),
        ("return when (1) {\n is Int if 1 > 2 -> 1\n else -> 2\n}", 2),
    ],
)  # fmt: skip
def test_statements(statements, expected):
    assert results(kotlin(statements), ENTRY) == {expected}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("FloatArray(2)", "float[][0, 0]"),
        ("LongArray(2) { 7 }", "long[][7, 7]"),
        ("Array(1) { Array(1) { ByteArray(2) } }", "None[None[byte[][0, 0]]]"),
        ("arrayOfNulls<FloatArray>(1)", "float[][][0]"),
        ("arrayOf(floatArrayOf(1f))", "float[][][float[][1.0]]"),
        ("arrayOf(1f)", "java.lang.Float[][1.0]"),
        ("arrayOf<Any>(1)", "java.lang.Object[][1]"),
        ("intArrayOf(1, *intArrayOf(2))", "OPAQUE"),
    ],
)
def test_arrays(expression, expected):
    assert set(map(repr, results(kotlin(f"return {expression}"), ENTRY))) == {expected}


def test_a_when_that_gives_a_value_never_falls_through():
    assert results(kotlin("val size = when (g()) { 1 -> 10; 2 -> 20 }; return size"), ENTRY) == {10, 20}
    assert results(kotlin("when (g()) { 1 -> return 10 }; return 0"), ENTRY) == {10, 0}


@pytest.mark.parametrize(
    ("expression", "declarations", "expected"),
    [
        ("B(b = 5).sum", "class B(val a: Int = 1, b: Int, c: Int = a + b) { val sum = a + b + c }", 12),
        ("B(1).n", "class B(var n: Int) { init { n += 1 } }", 2),
        ("B().s", 'open class C(var s: String)\nclass B(n: Int) : C("a$n") { init { s += "b" }; constructor() : this(1) { s += "c" } }', "a1bc"),
        ("B().n", "open class C(val n: Int)\nclass B : C { constructor() : super(2) }", 2),
        ("B().apply { n = 2 }.n", "class B { var n = 0\n get() = field + 1\n set(value) { field = value * 10 } }", 21),
        ("B().twice()", "abstract class C { abstract val n: Int; fun twice() = n * 2 }\nclass B : C() { override val n get() = 4 }", 8),
        ("B().a", "class B { val a by lazy { b + 1 }; private val b = 1 }", 2),
        ("B().run { load(); name }", 'class B { lateinit var name: String; fun load() { name = "m" } }', "m"),
        ("B.N + B.Companion.N + B.make().n + B.Inner().m", "class B(val n: Int) { class Inner { val m = N }; companion object { const val N = 1; fun make() = B(N) } }", 4),
        ("B.Factory.N + B.top", "class B { companion object Factory { val N = 1; val top get() = 2 } }", 3),
        ("B.n + B.let { it.g() }", "object B { var n = 1; init { n++ }; fun g() = this.n }", 4),
        ("(B as C).g() + B.n", "interface C { fun g(): Int }\nobject B : C { val n = 2; override fun g() = n }", 4),
        ("B(1, 2).copy(b = 5).let { (a, b) -> a * 10 + b }", "data class B(val a: Int, val b: Int)", 15),
        ("B.X.size + B.Y.g()", "enum class B(val size: Int) { X(1), Y(2) { override fun g() = size * 10 }; open fun g() = 0 }", 21),
        ("B().Inner().g()", "class B { val n = 1; inner class Inner { val n = 2; fun g() = this@B.n * 10 + n } }", 12),
        ("2.twice(plus = 1) + 3.square", "fun Int.twice(plus: Int) = this * 2 + plus\nval Int.square get() = this * this", 14),
        ("B().g()", "class B { val n = 2; private fun Int.scaled() = this * n; fun g() = 3.scaled() }", 6),
        ("B().g() + B().h()", "class B { fun g() = 1 }\nfun B.g() = 10\nfun B.h() = g()", 2),
        ("B().let { b -> b(1) + b[2] }", "class B { operator fun invoke(n: Int) = n; operator fun get(n: Int) = n }", 3),
        ("Alias(3).n", "class B(val n: Int)\ntypealias Alias = B", 3),
        ("error(1)", "fun error(n: Int) = n", 1),
        ("B().g()", "open class C { open fun g() = 1 }\nclass B : C() { override fun g() = super.g() + 1 }", 2),
        ("B(D()).g()", "interface C\nclass D : C\nclass B(d: D) : C by d { fun g(): Int { return 3 } }", 3),
        ("B().g()", "interface C<T>\ninterface E\nclass D : C<Int>\nclass B : E,\n C<Int> by D()\n{ val n = 2\n fun g() = n }", 2),
        ("B.g()", "interface C\nclass D : C\nval d = D()\nobject B : C by d { private val n: Int by lazy { 4 }\n fun g() = n }", 4),
        ("B().g()", "class B { fun f() { }\n val n = run { fun h(): Int { return 9 }; 5 }\n fun g(): Int { return n } }", 5),
        ("B().g()", 'class B(val s: String = " fun ") { fun g(): Int { return 6 } }', 6),
        ("B(1).g()", "class C { }\nval m: Int by lazy(f)\nclass B(val n: Int) { val k: Int by lazy(f)\n fun g(): Int { return 7 } }", 7),
        ("B().g()", "interface C\nclass D(f: () -> Int) : C\nclass B : C by D({ 1 }), E { fun g() = 8 }", 8),
        ("B().n", "@Deprecated(\"x\")\n@Keep\nclass B @Inject constructor() {\n val n: Int\n field = 2\n}", 2),
    ],
)  # fmt: skip
def test_declarations(expression, declarations, expected):
    assert results(kotlin(f"return {expression}", declarations), ENTRY) == {expected}


def test_top_level_names_come_from_the_file_its_package_and_its_imports():
    program = program_of({
        "B.kt": "package app\nprivate const val OWN = 9\nfun near() = 2",
        "A.kt": 'package app\nimport x.far as away\nimport x.C.Companion.N\nimport y.*\nprivate const val OWN = 1\nfun f() = "$OWN${near()}${away()}$N$starred"',
        "X.kt": '@file:JvmName("Named")\npackage x\nfun far() = 3\nclass C { companion object { const val N = 4 } }',
        "Y.kt": "package y\nval starred = 5",
    })  # fmt: skip
    assert results(program, ENTRY) == {"12345"}
    assert program.find_class("x.Named")


def test_java_and_kotlin_use_each_other():
    program = program_of({
        "J.java": """
            package app;
            class J {
                private int size = 1;
                int getSize() { return size + 1; }
                static Object f() {
                    K k = K.Companion.make();
                    k.setCount(3);
                    return "" + k.getCount() + K.N + O.INSTANCE.getName() + O.INSTANCE.size() + KKt.twice(4);
                }
            }""",
        "K.kt": """
            package app
            class K { var count = 0; companion object { const val N = 4; fun make() = K() } }
            object O { val name = "o"; fun size() = J().size }
            fun Int.twice() = this * 2""",
    })  # fmt: skip
    assert results(program, "app.J.f") == {"34o28"}


def test_library_calls_name_their_owners():
    declarations = """
        class Screen : Activity() {
            private val net by lazy { Net(Net.Options().apply { setThreads(2) }) }
            fun go(any: Any) {
                net?.run(mapOf(0 to Kind.FLOAT32), R.raw.model)
                with(net) { run(1, 2) }
                assets.open(max(1, 2))
                finish()
                if (any is Net) any.close()
                val list = ArrayList<Int>()
                list += 1
                java.nio.ByteOrder.nativeOrder()
            }
        }"""
    header = "import lib.*\nimport android.app.Activity\nimport kotlin.math.max"
    assert library_calls(kotlin("return Screen().go(1)", declarations, header), ENTRY) == [
        "DIRECT android.app.Activity.<init>()",
        "NEW lib.Net$Options.<init>()",
        "VIRTUAL lib.Net$Options.setThreads(2)",
        "NEW lib.Net.<init>(<lib.Net$Options>)",
        "NEW kotlin.Pair.<init>(0, <lib.Kind.FLOAT32>)",
        "STATIC kotlin.mapOf(<kotlin.Pair>)",
        "VIRTUAL lib.Net.run(OPAQUE, <app.R$raw.model>)",
        "VIRTUAL lib.Net.run(1, 2)",
        "STATIC kotlin.max(1, 2)",
        "VIRTUAL None.open(OPAQUE)",
        "VIRTUAL app.Screen.finish()",
        "VIRTUAL None.close()",
        "NEW java.util.ArrayList.<init>()",
        "VIRTUAL java.util.ArrayList.plusAssign(1)",
        "STATIC java.nio.ByteOrder.nativeOrder()",
    ]


@pytest.mark.parametrize(
    "closure",
    [
        "post { Log.d(size); return@post }",
        "val g = fun(n: Int) { Log.d(size); return }",
        "fun g() { Log.d(size); return }",
        "val o = object : Runnable { val own = size; override fun run() { Log.d(own); return } }",
        "size.let { launch { Log.d(it) } }",
    ],
)
def test_closure_is_a_deferred_region_that_may_be_skipped(closure):
    program = kotlin(f"val size = 3\n{closure}\nreturn 1")
    assert results(program, ENTRY) == {1}
    assert "STATIC app.Log.d(3)" in library_calls(program, ENTRY)
    assert len(method_of(program, ENTRY).body.deferred) == 1


@pytest.mark.parametrize("loop", ["intArrayOf(1).forEach { n += it }", "items.count { n++ > 0 }"])
def test_an_inline_lambda_runs_any_number_of_times_and_at_once(loop):
    program = kotlin(f"var n = 0; {loop}; return n")
    assert results(program, ENTRY) >= {0, 1, 2}
    assert not method_of(program, ENTRY).body.deferred


@pytest.mark.parametrize(
    ("statements", "seen"),
    [
        ("var n = 1; n = 2; post { Log.d(n) }", 2),
        ("var n = 1; post { Log.d(n) }; n = 2", OPAQUE),
        ("var n = 1; post { Log.d(n) }; post { n = 2 }", OPAQUE),
        ("var n = 1; post { n = 2 }; n = 3; Log.d(n)", OPAQUE),
    ],
)
def test_a_captured_variable_is_opaque_where_order_could_mislead(statements, seen):
    assert f"STATIC app.Log.d({seen})" in library_calls(kotlin(f"{statements}; return 0"), ENTRY)


def test_members_are_described_as_the_compiler_would():
    declarations = """
        abstract class B<T>(open val a: Array<Float>, vararg b: Int) : Face, Base() {
            abstract val none: Int
            val computed get() = 1
            external fun native(grid: Array<FloatArray>, item: T, n: Int? = null): LongArray
            companion object { private val name = "x" }
        }"""
    found = kotlin("", declarations).find_class("app.B")
    methods = {method.name: method for method in found.methods}
    assert found.supertypes == ("app.Base", "app.Face")
    assert [(f.name, f.type, f.is_static, f.is_open) for f in found.fields.values()] == [
        ("a", "java.lang.Float[]", False, True),
        ("name", "java.lang.String", True, False),
    ]
    assert set(methods) == {"<init>", "<clinit>", "getComputed", "native"}
    assert [(p.type, p.is_vararg) for p in methods["<init>"].parameters][1] == ("int[]", True)
    assert [p.type for p in methods["native"].parameters] == ["float[][]", None, "java.lang.Integer"]
    assert methods["native"].is_native and methods["native"].body is None
