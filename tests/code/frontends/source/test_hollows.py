"""A function that is parsed alone has the tree that it has in its file."""

import pytest

from droidtf.code.frontends.source import declarations
from droidtf.code.frontends.source.declarations import SourceFile
from droidtf.code.frontends.source.kotlin.language import KOTLIN
from droidtf.io.blobs import FileBlob, MemoryBlob
from tests.code.frontends.source.evaluator import program_of, results
from tests.support import FIXTURES


def unit_of(text):
    return SourceFile(MemoryBlob(text.encode(), "A.kt"), KOTLIN).unit


@pytest.mark.parametrize("path", sorted((FIXTURES / "code/apps").glob("*.kt")), ids=lambda path: path.name)
def test_the_fixture_apps(path):
    file = SourceFile(FileBlob(path), KOTLIN)
    root = KOTLIN.parse(file.respelled.text)[0].root_node
    alone = [file.unit.whole(function) for function in file.unit.functions if function.body]
    assert file.unit.hollows
    assert [str(node) for node in alone] == [
        str(root.named_descendant_for_byte_range(*node.byte_range)) for node in alone
    ]


@pytest.mark.parametrize(
    ("source", "left_out"),
    [
        ("class A { fun f() { one }\n fun g() = run { two } }", ["one", "two"]),
        ("fun f(g: () -> Unit = { kept }) { one }", ["one"]),
        ("val a = object : B { fun f() { kept } }\nfun g() { one }", ["one"]),
        ("class A { init { fun f() { kept } }\n val b get() { return kept } }", []),
        ('class A(s: String = " fun ") { val kept = 1 }', []),
    ],
)
def test_only_the_code_of_declared_functions_is_left_out(source, left_out):
    unit = unit_of(source)
    assert [
        unit.file.respelled.text[start:end].decode().strip("; ") for start, end in unit.hollows
    ] == left_out


def test_functions_past_the_most_hollows_are_parsed_with_the_file(monkeypatch):
    monkeypatch.setattr(declarations, "MOST_HOLLOWS", 1)
    source = "fun f(): Int { return g() + 1 }\nfun g(): Int { return 2 }"
    assert len(unit_of(source).hollows) == 1
    assert results(program_of({"A.kt": source}), "AKt.f") == {3}
