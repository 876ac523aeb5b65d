import json
import random

import pytest

from droidtf.config.baseline import apply_baseline, write_baseline
from droidtf.core.errors import InputError
from droidtf.core.findings import Finding, Occurrence, Severity
from droidtf.core.records import replace
from droidtf.core.report import Report
from tests.output.samples import ODD_NAME, READ_DTYPE, report_of
from tests.support import FIXTURES

VERSION_1 = FIXTURES / "config" / "baseline-v1.json"
GAP = Finding("abi-gap", Severity.ERROR, "libvendor.so", "…")


@pytest.mark.parametrize(("variants", "left"), [({"paidRelease"}, []), (set(), []), ({"freeRelease"}, [GAP])])
def test_version_1_stays_readable(variants, left):
    new = replace(READ_DTYPE, about="frozen.pb:scores")
    moved = replace(READ_DTYPE, statement="reworded", locations=())
    *shown, note = apply_baseline(report_of(new, moved, GAP, variants=variants), VERSION_1).findings
    assert shown == [new, *left] and note.rule == "old-baseline" and "--write-baseline" in note.fix


def test_rewriting_version_1_keeps_what_the_run_could_not_show(tmp_path):
    (file := tmp_path / "baseline.json").write_bytes(VERSION_1.read_bytes())
    write_baseline(report_of(READ_DTYPE, exhausted={"abi-gap"}, variants={"paidRelease"}), file)
    assert json.loads(file.read_text()) == {
        "version": 2,
        "entries": [
            {"rule": "abi-gap", "subject": "libvendor.so", "variants": ["paidRelease"], "anywhere": True},
            {"rule": "read-dtype", "subject": "frozen.pb:predictions", "command": "check"},
        ],
    }
    assert apply_baseline(report_of(READ_DTYPE), file).findings == []
    assert [finding.rule for finding in apply_baseline(report_of(GAP), file).findings] == ["old-baseline"]


def test_writing_one_variant_keeps_the_others(tmp_path):
    file = tmp_path / "baseline.json"
    write_baseline(report_of(GAP, READ_DTYPE), file, variant="free")
    write_baseline(report_of(GAP), file, variant="paid")
    write_baseline(Report(), file, variant="free")
    assert json.loads(file.read_text())["entries"] == [
        {"rule": "abi-gap", "subject": "libvendor.so", "variants": ["paid"], "command": "check"}
    ]


def test_any_subject_survives(tmp_path):
    report = report_of(replace(GAP, about=ODD_NAME), replace(GAP, about="模型"), replace(GAP, about=" "))
    write_baseline(report, tmp_path / "b.json")
    assert apply_baseline(report, tmp_path / "b.json").findings == []


def test_an_entry_is_stale_only_where_it_could_have_matched():
    def stale(**fields):
        report = apply_baseline(Report(**fields), VERSION_1)
        assert report.passed(strict=True)
        return [finding.subject for finding in report.findings if finding.rule == "stale-baseline"]

    assert stale() == stale(exhausted={"abi-gap"}) == stale(exhausted={"abi-gap"}, variants={"free"}) == []
    assert stale(exhausted={"abi-gap"}, variants={"paidRelease"}) == ["abi-gap:libvendor.so"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    (file := tmp_path / "b.json").write_bytes(VERSION_1.read_text().replace("\n", "\r\n").encode(encoding))
    assert apply_baseline(report_of(GAP), file).errors == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04", "is not a baseline"),
        (b'{"version": 1, "findings": []}', "is not a baseline"),
        (b'{"version": 3}', "upgrade droidtf"),
        (b'{"version": 2, "entries": [{"rule": "a", "subject": "b", "count": "2"}]}', "entry 1: `count`"),
        (b'{"version": 2, "entries": [{"rule": "a", "subject": "b", "abi": []}]}', "entry 1: `abi`"),
        (b'{"entries": [{"rule": "a"}]}', "entry 1: needs a `rule` and a `subject`"),
        (b'{\n<<<<<<< HEAD\n"entries": []}', "not valid JSON.*line 2"),
    ],
)
def test_another_file_is_neither_read_nor_replaced(tmp_path, data, message):
    (file := tmp_path / "b.json").write_bytes(data)
    for use in (apply_baseline, write_baseline):
        with pytest.raises(InputError, match=message):
            use(Report(), file)
    assert file.read_bytes() == data


def test_a_mutated_file_gives_a_report_or_an_input_error(tmp_path):
    generator, file, outcomes = random.Random(1), tmp_path / "b.json", set()
    for _ in range(400):
        data = bytearray(VERSION_1.read_bytes())
        start = generator.randrange(len(data))
        data[start : start + generator.randrange(12)] = generator.choice([b"", b"1", b"[]", b"null", b"\xff"])
        file.write_bytes(data)
        try:
            outcomes.add(apply_baseline(report_of(GAP), file).passed())
        except InputError:
            outcomes.add(None)
    assert outcomes == {True, False, None}


@pytest.mark.parametrize(
    ("mild", "worse"),
    [
        (replace(GAP, severity=Severity.WARNING), GAP),
        tuple(replace(GAP, occurrence=Occurrence(symbols=names)) for names in (("a",), ("a", "b"))),
    ],
)
def test_an_entry_hides_a_milder_fault_and_no_worse_one(tmp_path, mild, worse):
    write_baseline(report_of(mild), file := tmp_path / "b.json")
    assert [apply_baseline(report_of(each), file).findings for each in (mild, worse)] == [[], [worse]]
    write_baseline(report_of(worse), file)
    assert apply_baseline(report_of(mild), file).findings == []
