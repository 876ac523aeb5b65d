"""Kotlin, put together."""

import re

import tree_sitter_kotlin

from droidtf.code.frontends.source.declarations import Language
from droidtf.code.frontends.source.kotlin import classes, expressions, functions, literals, statements, types
from droidtf.code.frontends.source.kotlin.respelling import respell

_FUNCTION_HEADER = re.compile(rb"\s*(?:[a-z]+\s+)*fun\s(?!interface\b)")


KOTLIN = Language(
    is_kotlin=True,
    respell=respell,
    grammar=tree_sitter_kotlin.language,
    function_header=_FUNCTION_HEADER,
    declare=classes.declare,
    rules=literals.RULES | functions.RULES | expressions.RULES | statements.RULES,
    builtin_types=types.BUILTINS,
)
