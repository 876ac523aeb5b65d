"""The default text of `check`."""

import shutil

from droidtf.core.findings import Unchecked
from droidtf.core.records import replace
from droidtf.output.text import render_text
from tests.commands.check.apps import FLAVOURS, GAP_APK, SOUND_APK
from tests.output.samples import READ_DTYPE, report_of
from tests.support import FIXTURES

CAMERA = FIXTURES / "camera"


def brief(*results):
    return render_text(report_of(*results, is_brief=True))


def test_tables_of_what_was_fine_need_verbose(droidtf):
    assert "Calls in" not in droidtf("check", CAMERA).stdout
    assert "Calls in" in droidtf("check", CAMERA, "--verbose").stdout
    assert "Native libraries of" not in droidtf("check", SOUND_APK).stdout
    assert "MISSING" in droidtf("check", GAP_APK).stdout


def test_the_span_is_marked(droidtf):
    lines = droidtf("check", CAMERA).stdout.splitlines()
    marked = [lines[n - 1][row.index("^") : len(row)] for n, row in enumerate(lines) if row.endswith("^")]
    assert marked == ["ByteBuffer.allocateDirect(SIDE * SIDE * 3)"]


def test_the_list_of_unchecked_items_is_short_and_names_every_rule():
    calls = [Unchecked("unchecked-call", f"m{n}", f"reason {n}") for n in range(40)]
    text = brief(*calls, Unchecked("unchecked-build", "app", "a plugin"))
    assert len(text.splitlines()) <= 12
    assert "a plugin" in text and "--verbose lists 33 more" in text and "41 unchecked" in text
    assert text.count("\n  next ") == 2


def test_one_cause_is_one_entry_with_a_count():
    alike = [replace(READ_DTYPE, about=f"lib{n}", statement=f"lib{n} is wrong") for n in range(43)]
    assert brief(*alike).count("error[") == 3 and "40 more with this fix" in brief(*alike)
    same = brief(*(replace(READ_DTYPE, app=app) for app in "abc"))
    assert same.count("error[") == 1 and "(in 3 apps)" in same


def test_several_apps_end_with_a_line_each_and_variants_count_once(droidtf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one", "two"):
        shutil.copytree(CAMERA, name)
    with open("two/app/build.gradle", "a") as script:  # noqa: PTH123
        script.write(f"\nandroid {{ {FLAVOURS} }}")
    *_, one, two, total = droidtf("check").stdout.splitlines()
    assert one.startswith("one/app: 1 error") and two.startswith("two/app: 1 error")
    assert "1 of 1 call" in two and "2 of 2 calls" in total
