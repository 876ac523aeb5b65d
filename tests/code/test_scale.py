"""The work that is saved on large apps changes no finding."""

from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

import pytest

from droidtf.code import ir
from droidtf.code.engine import call_sites, worlds
from droidtf.code.engine.budget import Budget, Exhausted, Pool
from droidtf.code.engine.flow import Flow
from droidtf.code.frontends.source.declarations import SourceFile
from droidtf.core import limits
from tests.app.flutter import projects as flutter
from tests.code.apps import BUILD_SCRIPT, project, verdicts
from tests.code.conftest import KOTLIN
from tests.code.dart import apps as dart

INPUT = "Array(1) { Array(8) { Array(8) { FloatArray(3) } } }"
RUN = f'load("classifier.tflite").run({INPUT}, Array(1) {{ FloatArray(%s) }})'
FLAVOURS = """android { flavorDimensions 'tier'; productFlavors {
  free { buildConfigField 'int', 'CLASSES', '10' }
  paid { buildConfigField 'int', 'CLASSES', '%d' }
} }"""


def helper(name, call, sites):
    lines = "\n".join(f"if (System.nanoTime() > {n}) {call}" for n in range(sites))
    return f"fun {name}(n: Int) {{\n{lines}\n}}\n"


def errors(outcome):
    return [finding for finding in outcome.json["findings"] if finding["severity"] == "error"]


@pytest.fixture
def evaluations(monkeypatch):
    made, evaluate = [], call_sites._evaluate
    monkeypatch.setattr(call_sites, "_evaluate", lambda *given: made.append(given) or evaluate(*given))
    return made


def test_layers_of_helpers_that_all_call_each_other(kotlin, evaluations):
    def layer(level):
        calls = "\n".join(f"if (System.nanoTime() > {n}) f{level - 1}_{n}(n)" for n in range(5))
        return "".join(f"private fun f{level}_{n}(n: Int) {{\n{calls}\n}}\n" for n in range(5))

    bottom = "".join(f"private fun f0_{n}(n: Int) = go(n)\n" for n in range(5))
    layers = "".join(map(layer, range(1, 5)))
    outcome = kotlin(
        f"fun go(n: Int) {{ {RUN % 'n'} }}\n{bottom}{layers}fun a() = f4_0(10)\nfun b() = f4_4(7)"
    )
    assert errors(outcome)
    assert outcome.json["checked"]["calls"] == 1
    assert len(evaluations) < 500  # There are 1,250 chains.


def test_a_buffer_that_was_not_followed_to_its_end_is_unchecked(kotlin, monkeypatch):
    puts = "pixels.putFloat(0f)\n" * 192
    code = f"""fun go() {{
        val pixels = ByteBuffer.allocateDirect(768).order(ByteOrder.nativeOrder())
        {puts}
        load("classifier.tflite").run(pixels, Array(1) {{ FloatArray(10) }})
    }}"""
    monkeypatch.setattr(limits, "TIMELINE_STEPS", 300)
    (item,) = (item for item in kotlin(code).json["unchecked"] if item["rule"] == "unchecked-code")
    assert "ran out of steps" in item["reason"]
    assert ".run(pixels" in item["locations"][0]["label"]


@pytest.fixture
def work(monkeypatch):
    """The steps spent, and the instructions walked."""
    done, spend, walk = Counter(), Budget.spend, Flow._walk

    def walked(*given):
        found = walk(*given)
        done["instructions"] += len(found.passed)
        return found

    monkeypatch.setattr(Budget, "spend", lambda budget, n=1: done.update(steps=n) or spend(budget, n))
    monkeypatch.setattr(Flow, "_walk", walked)
    return done


def test_calls_in_one_function_add_up(report, tmp_path, work):
    def cost(calls):
        work.clear()
        line = "net.run(ByteBuffer.allocateDirect(768), Array(1) { FloatArray(10) })\n"
        source = KOTLIN % f'fun go() {{ val net = load("classifier.tflite")\n{line * calls} }}'
        outcome = report("check", project(tmp_path / str(calls), {"Main.kt": source}))
        assert outcome.json["checked"]["calls"] == calls
        assert "unchecked-code" not in outcome.unchecked
        return work.copy()

    few, many = cost(60), cost(180)
    assert many["steps"] < 4 * few["steps"]
    assert many["instructions"] < 4 * few["instructions"]


def test_a_late_buffer_in_a_long_function_is_still_followed(kotlin, monkeypatch):
    monkeypatch.setattr(limits, "TIMELINE_STEPS", 900)
    outcome = kotlin(f"""fun go() {{
        {"println(System.nanoTime());" * 200}
        val pixels = ByteBuffer.allocateDirect(768).order(ByteOrder.nativeOrder())
        for (n in 0 until 193) pixels.putFloat(0f)
        load("classifier.tflite").run(pixels, Array(1) {{ FloatArray(10) }})
    }}""")
    assert errors(outcome)
    assert "unchecked-code" not in outcome.unchecked


def test_an_overdrawn_pool_grants_little():
    pool, granted = Pool(0), []
    for call in range(limits.OVERDRAFT // limits.PLAIN_CALL_STEPS + 1):
        with suppress(Exhausted), pool.grant(limits.ANALYSIS_STEPS, call) as budget:
            granted.append(budget.steps)
            budget.spend(budget.steps + 1)
    assert granted[-2:] == [limits.PLAIN_CALL_STEPS, limits.FEWEST_CALL_STEPS]


def test_the_shortcuts_of_a_flow_agree_with_a_plain_walk(monkeypatch):
    monkeypatch.setattr("droidtf.code.engine.flow._FAR", 3)
    random = Random(19)
    for _ in range(100):
        jumps = (ir.Jump(to=random.randrange(20), line=1) for _ in range(20))
        steps = [
            random.choice(
                [jump, ir.Branch(condition=0, to=jump.to, line=1), *[ir.Opaque(target=0, line=1)] * 4]
            )
            for jump in jumps
        ]
        flow = Flow(ir.Body(tuple(steps)))
        for source, target in random.sample(list(product(range(21), repeat=2)), 200):
            avoided = random.choice([None, 7, 12])
            walk = flow.forward(source, {avoided}.__contains__)
            assert flow.reaches(source, target, avoiding=avoided) == (target in walk.passed)


@pytest.mark.parametrize(("rank", "failures"), [(2, 0), (3, 1)])
def test_a_test_of_the_model_picks_the_array(kotlin, rank, failures):
    outcome = kotlin(f"""fun warmUp(net: Interpreter) {{
            val shape = net.getOutputTensor(0).shape()
            val n = shape.last()
            val out: Any =
                if (shape.size == {rank} && shape[0] == 1) Array(1) {{ FloatArray(n) }} else FloatArray(n)
            net.run(ByteBuffer.allocateDirect(net.getInputTensor(0).numBytes()), out)
        }}
        var name = "classifier.tflite"
        fun pick() {{ name = "classifier" + ".tflite" }}
        fun go() {{ warmUp(load(name)) }}""")
    assert verdicts(outcome) == ["error read-shape"] * failures


def test_levels_of_helpers_add_up_and_do_not_multiply(kotlin, evaluations):
    helpers = "".join(helper(f"level{n + 1}", f"level{n}(n)", 6) for n in range(5))
    outcome = kotlin(
        f"fun level0(n: Int) {{ {RUN % 'n'} }}\n{helpers}fun a() = level5(10)\nfun b() = level5(7)"
    )
    (error,) = errors(outcome)
    assert len([place for place in error["locations"] if place["role"] == "caller"]) == 5 * 6 + 1
    assert outcome.json["checked"]["calls"] == 1
    assert len(evaluations) < 500  # There are 15,552 chains.


def test_a_caller_that_was_ruled_out_on_one_way_is_tried_on_the_next(kotlin, monkeypatch):
    monkeypatch.setattr(worlds, "_FEW_WORLDS", -1)
    outcome = kotlin(f"""fun level0(n: Int) {{ {RUN % "n"} }}
        fun level1(n: Int) {{
            level0(10)
            if (n == 10) level0(n)
            level0(n)
        }}
        fun level2(n: Int) {{
            if (n == 10) level1(n)
            level1(n)
        }}
        fun a() = level2(10)
        fun b() = level2(7)""")
    assert errors(outcome)


def test_call_sites_with_a_write_between_them_are_told_apart(kotlin, monkeypatch):
    monkeypatch.setattr(worlds, "_FEW_WORLDS", -1)
    outcome = kotlin(f"""var classes = 10
        fun level0() {{ {RUN % "classes"} }}
        fun level1() {{ level0(); level0() }}
        fun go() {{
            classes = 10
            level1()
            classes = 7
            level1()
        }}""")
    assert verdicts(outcome)


@pytest.mark.parametrize(("paid", "failing", "rounds"), [(10, 0, 1), (7, 1, 2)])
def test_variants_share_an_evaluation_only_if_its_constants_agree(
    paid, failing, rounds, report, tmp_path, evaluations
):
    source = KOTLIN % f"fun go() {{ {RUN % 'BuildConfig.CLASSES'} }}"
    outcome = report("check", project(tmp_path, {"Main.kt": source}, script=BUILD_SCRIPT + FLAVOURS % paid))
    assert len(errors(outcome)) == failing
    assert len({index for index, *_ in evaluations}) == rounds


def test_variants_with_sources_of_their_own_parse_the_rest_once(report, tmp_path, monkeypatch):
    parsed, parse = [], SourceFile.unit.func
    monkeypatch.setattr(SourceFile.unit, "func", lambda file: parsed.append(file.blob.name) or parse(file))
    source = KOTLIN % f"fun go() {{ {RUN % 'CLASSES'} }}"
    project(tmp_path, {"Main.kt": source}, script=BUILD_SCRIPT + FLAVOURS % 10)
    for flavour, classes in (("free", 10), ("paid", 7)):
        (folder := tmp_path / "app/src" / flavour / "java").mkdir(parents=True)
        (folder / "Sizes.kt").write_text(f"package app\nconst val CLASSES = {classes}")
    assert len(errors(report("check", tmp_path))) == 1
    assert sorted(parsed) == ["Main.kt", "Sizes.kt", "Sizes.kt"]


@pytest.mark.parametrize(("flavours", "rounds"), [("[free, paid]", 1), ("[free]", 2)])
def test_flutter_variants_share_an_evaluation_only_if_their_assets_agree(
    flavours, rounds, report, tmp_path, evaluations
):
    entry = f"{{path: classifier.tflite, flavors: {flavours}}}"
    files = flutter.android(flutter.PLUGINS + FLAVOURS % 10) | {
        "pubspec.yaml": flutter.pubspec(assets=[entry])
    }
    source = dart.program(f"{dart.LOAD} net.run({dart.PICTURE}, {dart.SCORES});")
    outcome = report("check", dart.project(tmp_path, source, files=files))
    assert len(outcome.findings("missing-model")) == rounds - 1
    assert len({index for index, *_ in evaluations}) == rounds
