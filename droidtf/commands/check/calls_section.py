"""Lists the calls that were found, each once, though both the source and the DEX may show it."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from droidtf.app.app import App
from droidtf.checks.usage.pixel_terms import describe_pixels, spell_pixels
from droidtf.code.facts import Load, Run, Transfer
from droidtf.commands.check.judge_calls import Judgement
from droidtf.core.findings import Finding, Location, Result
from droidtf.core.records import replace
from droidtf.core.registry import Runtime
from droidtf.core.report import Section
from droidtf.core.tensors import format_shape
from droidtf.core.usage import Container


def one_for_each_place(
    forms: Sequence[list[Judgement]], in_source: Callable[[Location], Location]
) -> list[Judgement]:
    """Keeps the form of which more was checked, the first on a tie, with the findings of both."""
    kept = list(forms[0]) if forms else []
    paired: list[Judgement] = []
    for judgement in (judgement for form in forms[1:] for judgement in form):
        call = judgement.call
        places = {in_source(at).place for b in call.contexts for at in (call.location, *b.callers)}
        twins = [
            other
            for other in forms[0]
            if other.call.location.place in places and other.is_run == judgement.is_run
        ]
        if not twins:
            at = in_source(call.location)
            # The mapping does not name the file of a class that R8 merged away.
            is_lost = not at.line or (at == call.location and any(f.model for f in _facts(judgement)))
            nearby = [other for other in forms[0] if is_lost or other.call.location.path == at.path]
            twins = _alike(judgement, nearby, paired)
        paired += twins[:1]
        results = [_in_source(result, in_source) for result in judgement.results]
        if not twins:
            kept.append(
                replace(judgement, call=replace(call, location=in_source(call.location)), results=results)
            )
            continue
        twin = twins[0]
        known = {(result.rule, result.subject): result for result in twin.results}
        if sum(judgement.tensors) > sum(twin.tensors):
            twin.call = replace(twin.call, contexts=call.contexts)
            twin.usages, twin.tensors = judgement.usages, judgement.tensors
            twin.results = [result for result in twin.results if isinstance(result, Finding)]
        else:
            results = [result for result in results if isinstance(result, Finding)]
        for result in results:
            first = known.get((result.rule, result.subject), result)
            twin.results.append(replace(result, locations=first.locations, occurrence=first.occurrence))
    return kept


def _facts(judgement: Judgement) -> list[Load | Run]:
    return [*judgement.runs, *judgement.loads]


def _alike(
    compiled: Judgement, in_source: Sequence[Judgement], paired: Sequence[Judgement]
) -> list[Judgement]:
    """Minified code may show no line, or a caller's, so a call is told by what it does. Likeliest first."""

    def models(judgement: Judgement) -> set[str]:
        return {fact.model.key for fact in _facts(judgement) if fact.model}

    def runtimes(judgement: Judgement) -> set[Runtime]:
        return {fact.runtime for fact in _facts(judgement)}

    def is_free(judgement: Judgement) -> bool:
        return all(judgement is not each for each in paired)

    alike = [
        other
        for other in in_source
        if other.is_run == compiled.is_run and runtimes(other) & runtimes(compiled)
        if models(other) & models(compiled) or (is_free(other) and not (models(other) and models(compiled)))
    ]
    rows = {row[1:] for row in _rows(compiled)}
    return sorted(
        alike, key=lambda other: (rows.isdisjoint(row[1:] for row in _rows(other)), not is_free(other))
    )


def _in_source(result: Result, in_source: Callable[[Location], Location]) -> Result:
    return replace(result, locations=tuple(map(in_source, result.locations)))


def calls_section(app: App, judgements: Sequence[Judgement]) -> Section:
    rows = [row for judgement in judgements if judgement.is_run for row in _rows(judgement)]
    loads = [fact for j in judgements for fact in j.loads if fact.task]
    return Section(
        "code",
        f"Calls in {app.name}",
        ("call", "model", "feeds", "reads"),
        tuple(dict.fromkeys(rows)),
        (
            *dict.fromkeys(line for judgement in judgements for line in _recipes(judgement)),
            *(
                f"{load.runtime}'s {load.task} loads {load.model.name if load.model else 'an unknown model'}"
                for load in loads
            ),
        ),
        {"app": app.name, "calls": [_describe(judgement) for judgement in judgements]},
    )


def _place(judgement: Judgement) -> str:
    at = judgement.call.location
    file = (at.entry or at.path).replace("\\", "/").rpartition("/")[2]
    return f"{file}:{at.line}" if at.line else at.label


def _recipes(judgement: Judgement) -> list[str]:
    feeds = (feed for run in judgement.runs for feed in run.feeds)
    return [
        f"{_place(judgement)} feeds pixels as {spell_pixels(feed.pixels)}" for feed in feeds if feed.pixels
    ]


def _rows(judgement: Judgement) -> list[tuple[str, ...]]:
    place = _place(judgement)
    # Of the possibilities for one model, the table shows the best known. JSON lists them all.
    rows = [
        (
            place,
            run.model.name if run.model else "unknown",
            *(", ".join(map(_spell, s)) for s in (run.feeds, run.reads)),
        )
        for run in judgement.runs
    ]
    rows.sort(key=lambda row: -sum(cell.count("?") + cell.count("N") for cell in row[2:]))
    best = {row[1]: row for row in rows}
    return sorted(best.values()) or [(place, "unknown", "", "")]


def _spell(transfer: Transfer) -> str:
    """As `--feeds` and `--reads` take it, with `?` for what is not known."""
    access = transfer.access
    is_untyped = access.container is Container.BYTE_BUFFER and (access.dtype is None or access.shape is None)
    shape = (
        (access.capacity,)
        if access.capacity is not None and (is_untyped or access.shape is None)
        else access.shape
    )
    parts = [
        "?" if access.tensor is None else str(access.tensor),
        "bytes" if is_untyped else access.dtype or "?",
    ]
    return ":".join([*parts, *([] if shape is None else [format_shape(shape)])])


def _describe(judgement: Judgement) -> dict[str, Any]:
    call = judgement.call
    return {
        "kind": "run" if judgement.is_run else "load",
        "api": call.api,
        "method": call.method,
        "location": _describe_location(call.location),
        "checked": judgement.is_checked
        if judgement.is_run
        else any(getattr(f, "model", None) for f in judgement.facts),
        "uses": [_describe_use(fact) for fact in judgement.facts if isinstance(fact, Load | Run)],
    }


def _describe_use(fact: Load | Run) -> dict[str, Any]:
    sides = (
        {"feeds": fact.feeds, "reads": fact.reads} if isinstance(fact, Run) else {"feeds": (), "reads": ()}
    )
    return {
        "model": fact.model.key if fact.model else None,
        **{
            side: [_describe_transfer(transfer) for transfer in transfers]
            for side, transfers in sides.items()
        },
    }


def _describe_transfer(transfer: Transfer) -> dict[str, Any]:
    access = transfer.access
    is_bytes = access.container is Container.BYTE_BUFFER
    return {
        "tensor": access.tensor,
        "container": access.container.name.lower().replace("_", "-") if access.container else None,
        "dtype": access.dtype,
        "shape": access.shape,
        "bytes": access.capacity if is_bytes else None,
        "elements": None if is_bytes else access.capacity,
        "pixels": describe_pixels(transfer.pixels) if transfer.pixels else None,
        "locations": [_describe_location(location) for location in access.locations],
    }


def _describe_location(location: Location) -> dict[str, Any]:
    return {field.name: getattr(location, field.name) for field in fields(location) if field.repr}
