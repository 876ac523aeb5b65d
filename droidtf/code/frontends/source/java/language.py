"""Java, put together."""

import tree_sitter_java

from droidtf.code.frontends.source import jvm
from droidtf.code.frontends.source.declarations import Language
from droidtf.code.frontends.source.java import classes, expressions, literals, statements
from droidtf.code.frontends.source.patterns import any_script

_METHOD_HEADER = any_script(
    rb"\s*(?!.*\b(?:new|return|record|else|throw)\b)[\w@][\w<>\[\],.?@ \t]*[ \t]\w+\s*\("
)


JAVA = Language(
    is_kotlin=False,
    grammar=tree_sitter_java.language,
    function_header=_METHOD_HEADER,
    declare=classes.declare,
    rules=literals.RULES | expressions.RULES | statements.RULES,
    builtin_types=jvm.JAVA_LANG,
)
