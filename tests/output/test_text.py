from collections import Counter

import click
import pytest

from droidtf.core.findings import Location, Severity, Unchecked
from droidtf.core.records import replace
from droidtf.core.report import Report, Section
from droidtf.output.text import render_text
from droidtf.output.wording import summary
from tests.output.samples import READ_DTYPE, odd_report, report_of


def test_a_finding_shows_both_sides_the_crash_and_the_fix():
    report = report_of(READ_DTYPE, checked=Counter(models=1, tensors=3), seen=Counter(models=1, tensors=3))
    assert render_text(report) == (
        "error[read-dtype]: the app reads `predictions` as int32, but the model produces int64\n"
        "  model  frozen.pb: predictions (ArgMax)\n"
        '  app    MainActivity.java:57: readNodeInt("predictions", result)\n'
        "  crash  Check failed: dtype() == expected_dtype (9 vs. 3)\n"
        "  fix    droidtf graph-fix frozen.pb --reads predictions:int32 -o frozen.fixed.pb\n"
        "\n"
        "1 error. Checked 1 model and 3 of 3 tensors.\n"
    )


@pytest.mark.parametrize(
    ("report", "line"),
    [
        (Report(), "No errors. There was nothing to check."),
        (Report(checked=Counter(libraries=1, models=0)), "No errors. Checked 1 library."),
        (
            report_of(
                replace(READ_DTYPE, severity=Severity.WARNING),
                Unchecked("unchecked-use", "a", "b"),
                checked=Counter(libraries=1200, models=1, tensors=1),
                seen=Counter(models=2, tensors=1),
            ),
            "No errors, 1 warning, 1 unchecked. Checked 1,200 libraries, 1 of 2 models and 1 of 1 tensor.",
        ),
        (
            Report(checked=Counter(apps=2), seen=Counter(tensors=2, calls=1, models=1)),
            "No model or call was checked. Checked 2 apps, 0 of 1 model, 0 of 1 call and 0 of 2 tensors.",
        ),
        (
            report_of(Unchecked("unchecked-call", "ncnn", "b"), checked=Counter(libraries=2)),
            "No call was checked. 1 unchecked. Checked 2 libraries.",
        ),
        (
            report_of(READ_DTYPE, checked=Counter(models=1), seen=Counter(models=1, calls=2)),
            "No call was checked. 1 error. Checked 1 model and 0 of 2 calls.",
        ),
    ],
)
def test_summary(report, line):
    assert summary(report) == line


def test_the_lines_of_a_fix_stay_under_its_first():
    text = render_text(report_of(replace(READ_DTYPE, remedy="add this:\nndk {\n    abiFilters 'x86'\n}")))
    assert "  fix    add this:\n         ndk {\n             abiFilters 'x86'\n         }\n" in text


def test_columns_line_up_under_wide_characters():
    section = Section("models", "模型", ("name", "dtype"), (("输入层", "int32"), ("x", "bool")))
    assert "  name    dtype\n  输入层  int32\n  x       bool\n" in render_text(Report(sections=[section]))


def test_a_long_list_of_places_is_cut():
    places = tuple(Location(f"{number}.bin") for number in range(100))
    text = render_text(report_of(replace(READ_DTYPE, locations=places)))
    assert "7.bin" in text and "8.bin" not in text and "and 92 more places" in text


def test_colour_changes_nothing_else():
    report = report_of(READ_DTYPE)
    assert click.unstyle(render_text(report, color=True)) == render_text(report)
    assert "\x1b[31m" in render_text(report, color=True)


@pytest.mark.parametrize("color", [False, True])
def test_names_stay_text(color):
    text = render_text(odd_report(), color=color)
    assert "\x1b[2J" not in text and "\\x1b[2J" in text
    lines = click.unstyle(text).split("\n")
    assert all(line.isprintable() for line in lines)
    assert not any(line.strip().startswith("::") or "##[" in line for line in lines)


def test_errors_come_last_where_a_terminal_shows_them():
    warning = replace(READ_DTYPE, severity=Severity.WARNING, about="other")
    text = render_text(report_of(READ_DTYPE, warning, Unchecked("unchecked-use", "a", "b")))
    assert text.index("unchecked[") < text.index("warning[") < text.index("error[")


def test_unchecked_items_with_one_reason_are_told_together():
    same = [Unchecked("unchecked-use", f"m{n}", "no call", (Location(f"m{n}.onnx"),)) for n in range(10)]
    text = render_text(report_of(*same, Unchecked("unchecked-use", "other", "too large")))
    assert "unchecked[unchecked-use]: m0, m1, m2, m3, m4, m5, m6, m7 and 2 more: no call\n" in text
    assert "unchecked[unchecked-use]: other: too large\n" in text
    assert text.count("unchecked[") == 2 and "11 unchecked" in text


def test_a_fix_that_neighbours_share_is_told_once():
    findings = [replace(READ_DTYPE, about=name, remedy=fix) for name, fix in ("aX", "bX", "cY")]
    text = render_text(report_of(*findings))
    assert (text.count("error["), text.count("fix    X"), text.count("fix    Y")) == (3, 1, 1)
