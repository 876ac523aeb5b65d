"""A finding's texts are rendered from its parts, and no code takes them apart again."""

import ast

import pytest

from droidtf.core.findings import (
    Advice,
    Command,
    Doubt,
    Edit,
    Finding,
    Location,
    Severity,
    Span,
    Subject,
    Wording,
    owner_of,
)
from droidtf.core.records import replace
from droidtf.core.report import Report, join_builds
from droidtf.output.json import result_document
from tests.support import ROOT

SIZE = Finding("feed-size", Severity.ERROR, Subject("a:b.tflite", "in:0"), "too small; by far")
EDIT = Edit(Span("A.kt", 4, 4), "buffer.rewind()", is_safe=True)


def test_a_subject_keeps_its_owner_whatever_the_names_hold():
    assert SIZE.subject == "a:b.tflite:in:0"
    assert owner_of(Subject(SIZE.about, "cause")) == "a:b.tflite"


def test_the_message_gives_the_parts_in_order():
    finding = replace(SIZE, causes=("likeliest", "other"), effect="effect", only_in=("free", "paid"))
    finding = finding.doubted(Doubt("{a}", wording=Wording.ASIDE)).doubted(Doubt("b", Location("A.kt")))
    assert finding.message == "too small; by far; likeliest; effect ({a}) (not proven: b) (in free, paid)"
    assert (finding.severity, finding.doubts[1].location) == (Severity.WARNING, Location("A.kt"))


def test_a_doubt_does_not_raise_a_note():
    assert replace(SIZE, severity=Severity.NOTE).doubted(Doubt("x")).severity is Severity.NOTE


@pytest.mark.parametrize(
    ("remedy", "fix", "kinds"),
    [
        (None, None, []),
        ("words", "words", [Advice]),
        (("run:", Command(("droidtf", "my model.pb"))), 'run: droidtf "my model.pb"', [Advice, Command]),
        (("rewind it", EDIT), "rewind it", [Advice, Edit]),
        (EDIT, "buffer.rewind()", [Edit]),
    ],
)
def test_the_fix_is_rendered_from_the_fixes(remedy, fix, kinds):
    finding = replace(SIZE, remedy=remedy)
    assert (finding.fix, list(map(type, finding.fixes))) == (fix, kinds)


def test_only_the_variants_that_have_a_finding_are_named():
    builds = [Report([SIZE], variants={"free"}), Report(variants={"paid"})]
    assert join_builds(builds, None).findings[0].only_in == ("free",)
    assert join_builds(builds[:1], None).findings[0].only_in == ()


def test_json_shows_no_part():
    document = result_document(replace(SIZE, remedy=EDIT, locations=(Location("A.kt", span=EDIT.span),)))
    assert list(document) == ["rule", "severity", "subject", "message", "crash", "fix", "locations", "app"]
    assert list(document["locations"][0]) == ["path", "entry", "line", "label", "role"]


TEXTS = {"subject", "message", "statement", "effect", "fix", "reason", "label"}
PARSERS = {
    *("partition", "rpartition", "split", "rsplit", "startswith", "endswith", "removeprefix", "removesuffix"),
    *("find", "index", "search", "match", "fullmatch", "findall", "finditer", "sub"),
}


def parsed_texts(source):
    """The lines on which such an attribute is searched, split or sliced."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Attribute(attr=method, value=owner), args=arguments) if method in PARSERS:
                operands = [owner, *arguments]
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=operands):
                pass
            case ast.Subscript(value=operand):
                operands = [operand]
            case _:
                continue
        for operand in operands:
            choices = operand.values if isinstance(operand, ast.BoolOp) else [operand]
            if any(isinstance(each, ast.Attribute) and each.attr in TEXTS for each in choices):
                yield node.lineno


def test_no_code_parses_our_own_texts():
    files = (ROOT / "droidtf").rglob("*.py")
    assert [f"{file}:{line}" for file in files for line in parsed_texts(file.read_bytes())] == []


@pytest.mark.parametrize(
    "source",
    [
        'error.subject.partition(":")',
        '"--replace-ops" in (finding.fix or "")',
        "pattern.match(location.label)",
        "finding.message[:4]",
    ],
)
def test_parsing_would_be_seen(source):
    assert list(parsed_texts(source))
