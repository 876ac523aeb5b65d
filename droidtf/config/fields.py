"""Typed access to the tables of a parsed file, with errors that say where the mistake is."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.variants import variant_names

T = TypeVar("T")


class Fields(Record):
    values: Mapping[str, Any]
    place: str
    """The file, and the table's line or number."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(
                    f"unknown key `{key}`; {suggestion(key, keys) or 'the keys are ' + ', '.join(keys)}"
                )

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise self.error(f"`{key}` must be text in quotes, and not empty")
        return value

    def required(self, key: str) -> str:
        value = self.text(key)
        if value is None:
            raise self.error(f"`{key}` is required")
        return value

    def each(self, key: str, parse: Callable[[str], T]) -> tuple[T, ...]:
        """A list of texts, for which a single text may stand."""
        value = self.values.get(key, [])
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
            raise self.error(f'`{key}` must be a list of texts, such as ["a", "b"]')
        try:
            return tuple(map(parse, texts))
        except InputError as error:
            raise self.error(f"`{key}`: {error}") from None

    def check_version(self, newest: int) -> None:
        """A file that states no version is of version 1."""
        version = self.values.get("version", 1)
        if type(version) is not int or version < 1:
            raise self.error(f"`version` must be a whole number without quotes, such as {newest}")
        if version > newest:
            raise self.error(
                f"is of version {version}, and this droidtf reads up to {newest}; upgrade droidtf"
            )


def suggestion(word: str, known: Collection[str]) -> str | None:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean `{close[0]}`?" if close else None


def matches(pattern: str, text: str) -> bool:
    """Only `*` is special, because subjects hold brackets and question marks of their own."""
    first, *rest = map(re.escape, pattern.split("*"))
    # Atomic groups keep a pattern with many stars from backtracking.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.fullmatch(first + middle + (f".*{rest[-1]}" if rest else ""), text, re.DOTALL) is not None


def names_every_variant(patterns: Collection[str], variants: Collection[str]) -> bool:
    return all(names_variant(patterns, [name]) for name in variants)


def names_variant(patterns: Collection[str], variants: Collection[str]) -> bool:
    """Whether an entry's `variants` take in one of those checked. An entry that names none takes in all."""
    names = [name for variant in variants for name in variant_names(variant)]
    return not patterns or any(matches(pattern.lower(), name) for pattern in patterns for name in names)
