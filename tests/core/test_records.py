import dataclasses
import importlib
import pkgutil

import pytest

import droidtf
from droidtf.core.findings import Location, Span
from droidtf.core.records import Record, replace


def descendants(class_):
    return [each for child in class_.__subclasses__() for each in (child, *descendants(child))]


def test_no_record_takes_a_dataclass_field_for_its_default():
    for module in pkgutil.walk_packages(droidtf.__path__, "droidtf."):
        if not module.name.endswith(("replay", "__main__")):
            importlib.import_module(module.name)
    defaults = [(each, default) for each in descendants(Record) for default in each.__struct_defaults__]
    assert defaults
    assert [each for each, default in defaults if isinstance(default, dataclasses.Field)] == []


@pytest.mark.parametrize("value", [Span("a", 0, 1), Location("a")], ids=["record", "dataclass"])
def test_replace_takes_either_kind(value):
    assert (replace(value, path="b").path, value.path) == ("b", "a")
