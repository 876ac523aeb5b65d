"""Rule pages, for `explain`."""

from io import StringIO

from droidtf.core import catalog
from droidtf.core.catalog import Rule
from droidtf.core.records import asdict
from droidtf.output.json import VERSION, dump

_AREAS = {
    "usage": "App against model",
    "model": "Model against runtime",
    "packaging": "Packaging",
    "loading": "Loading",
    "data": "Tensor data",
    "config": "Config and baseline",
    "unchecked": "What could not be checked",
}


def rules_by_area() -> dict[str, list[Rule]]:
    """By the heading of their area."""
    areas: dict[str, list[Rule]] = {heading: [] for heading in _AREAS.values()}
    for rule in catalog.rules().values():
        areas[_AREAS[rule.area]].append(rule)
    return areas


def render_index() -> str:
    width = max(map(len, catalog.rules()))
    blocks = (
        "\n".join([heading, *(f"  {rule.id:<{width}}  {rule.title}" for rule in rules)])
        for heading, rules in rules_by_area().items()
    )
    return "\n\n".join(
        [*blocks, "`droidtf explain RULE` shows a page, and `droidtf explain LOG` reads a crash.\n"]
    )


def render_page(rule: Rule, *, color: bool = False) -> str:
    page = f"# {rule.id}: {rule.title}\n\nSeverity: {rule.severity or 'unchecked'}\n\n{rule.body}\n"
    if not color:
        return page
    from rich.console import Console
    from rich.markdown import Markdown

    output = StringIO()
    width = min(Console().width, 110)
    Console(file=output, force_terminal=True, no_color=False, width=width).print(Markdown(page))
    return output.getvalue()


def render_pages_json(rules: list[Rule]) -> str:
    return dump({"version": VERSION, "rules": [asdict(rule) for rule in rules]})
