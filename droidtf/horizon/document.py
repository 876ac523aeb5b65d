"""A config's fields as text, with their lines.

Nothing is given a YAML type: PyYAML takes `1e-3` for a string and `0x3` for a number.
"""

from collections.abc import Iterator

import yaml

from droidtf.core.errors import InputError
from droidtf.core.findings import Location
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

GROUPS = ("model_parameters", "input_parameters", "calibration_parameters")
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_NUMBER_LISTS = ("mean_value", "scale_value", "input_shape")
_HINTS = {
    "\xa0": "it holds no-break spaces, as text copied from a web page does",
    "\n\t": "indent with spaces, not tabs",
    "```": "remove the ``` lines around it",
}


class Field(Record):
    group: str
    key: str
    text: str
    line: int


class Document(Record):
    source: Blob
    fields: tuple[Field, ...]
    """In the file's order. A key may be there twice, and then the last counts."""
    loose: tuple[Field, ...]
    """Those outside every group, which the toolchain does not read."""

    def find(self, key: str) -> Field | None:
        return next((field for field in reversed(self.fields) if field.key == key), None)

    def text(self, key: str) -> str:
        field = self.find(key)
        return field.text if field else ""

    def entries(self, key: str) -> list[str]:
        """One for each input, with an empty string for `None`."""
        text = self.text(key).replace("'", " ").replace('"', " ").strip().removesuffix(";")
        entries = [entry.strip() for entry in text.split(";")]
        return [] if entries in ([""], ["None"]) else ["" if entry == "None" else entry for entry in entries]

    def entry(self, key: str, position: int) -> str:
        entries = self.entries(key)
        return entries[position] if position < len(entries) else ""

    def at(self, key: str) -> Location:
        field = self.find(key)
        if field is None:
            return self.source.at("config", f"no {key}")
        return self.place_of(field)

    def place_of(self, field: Field) -> Location:
        return self.source.at("config", f"{field.key}: {field.text or '(empty)'}", field.line)


def read_document(blob: Blob) -> Document:
    text = blob.text()
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        groups = {key.value: value for key, value in _items(root, set()) if key.value in GROUPS}
        fields = tuple(field for group, node in groups.items() for field in _fields(group, node))
        loose = tuple(field for field in _fields("", root) if field.text)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in text), "")
        raise InputError(f"{blob}{line}: is not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        raise InputError(f"{blob}: is not a YAML file") from None
    if not groups:
        raise InputError(f"{blob}: is not a Horizon config: it has none of {', '.join(GROUPS)}")
    return Document(blob, fields, loose)


def _fields(group: str, node: yaml.Node | None) -> Iterator[Field]:
    for key, value in _items(node, set()):
        yield Field(group, key.value, _text(key.value, value), key.start_mark.line + 1)


def _items(node: yaml.Node | None, visited: set[int]) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """A mapping's keys and values, with those that `<<` merges in. Each mapping is merged once."""
    if not isinstance(node, yaml.MappingNode) or id(node) in visited:
        return
    visited.add(id(node))
    own = [(key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]
    names = {key.value for key, _ in own}
    for value in (value for key, value in own if key.tag == _MERGE):
        for parent in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
            yield from (item for item in _items(parent, visited) if item[0].value not in names)
    yield from (item for item in own if item[0].tag != _MERGE)


def _text(key: str, node: yaml.Node) -> str:
    if isinstance(node, yaml.SequenceNode):
        scalars = (item.value for item in node.value if isinstance(item, yaml.ScalarNode))
        return (", " if key in _NUMBER_LISTS else "; ").join(scalars)
    return node.value.strip() if isinstance(node, yaml.ScalarNode) and node.tag != _NULL else ""
