"""The only reader of `rules/`: rule pages and facts tables."""

import json
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from droidtf.core.findings import Severity
from droidtf.core.records import Record

# A wheel holds `rules/` inside the package; a checkout holds it beside the package.
_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent / "rules"


class Rule(Record):
    id: str
    area: str
    title: str
    severity: Severity | None
    """The most that the rule gives. `None` for an unchecked item."""
    body: str
    """Markdown. The first paragraph stands alone as a description."""
    signatures: tuple[Mapping[str, Any], ...]
    """The log lines that this rule explains."""
    next_step: str = ""
    """For an unchecked item, what to do about it, in one sentence."""

    @property
    def description(self) -> str:
        return " ".join(self.body.partition("\n\n")[0].split())


@cache
def areas() -> Mapping[str, str]:
    """The area of each rule, by id. No page is opened."""
    pages = sorted(_ROOT.glob("*/*.md"))
    return {page.stem: page.parent.name for page in pages if page.parent.name != "facts"}


@cache
def rules() -> Mapping[str, Rule]:
    return {rule_id: rule(rule_id) for rule_id in areas()}


@cache
def rule(rule_id: str) -> Rule:
    page = _ROOT / areas()[rule_id] / f"{rule_id}.md"
    _, front_matter, body = page.read_text(encoding="utf-8").split("+++\n", 2)
    fields = tomllib.loads(front_matter)
    return Rule(
        id=page.stem,
        area=page.parent.name,
        title=fields["title"],
        severity=Severity(fields["severity"]) if "severity" in fields else None,
        body=body.strip(),
        signatures=tuple(fields.get("signatures", ())),
        next_step=fields.get("next", f"`droidtf explain {rule_id}` says what to do."),
    )


def facts(name: str) -> Mapping[str, Any]:
    return table(_ROOT / "facts" / name)


@cache
def table(file: Path) -> Mapping[str, Any]:
    """From TOML or JSON."""
    text = file.read_text(encoding="utf-8")
    return dict(tomllib.loads(text) if file.suffix == ".toml" else json.loads(text))
