"""The models of one app: found by content, and judged against what its config and its code say."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from droidtf.app.app import App
from droidtf.app.unreadable import Tolerant
from droidtf.checks.loading.framework_terms import misnamed
from droidtf.checks.loading.unreadable import check_readable
from droidtf.checks.repair_commands import joint_fix
from droidtf.checks.usage.stated import stated_usage
from droidtf.code.calls import Code
from droidtf.commands.check.app_code import CodeReport, check_code
from droidtf.commands.check.declared_calls import Declaration
from droidtf.commands.check.declared_models import locate_declared
from droidtf.commands.check.exhausted_rules import model_rules
from droidtf.commands.check.gather_apps import model_files, preferring
from droidtf.commands.graph_check.command import check_model
from droidtf.config.config import DeclaredModel
from droidtf.core import registry
from droidtf.core.findings import Unchecked, owner_of
from droidtf.core.plugins import attributed
from droidtf.core.records import Record
from droidtf.core.releases import Release
from droidtf.core.report import Report
from droidtf.core.usage import Usage
from droidtf.models.model import Model
from droidtf.models.packaged import PackagedModel, as_handed_over, read_packaged_model
from droidtf.models.reader import may_be_model


class _Shipped(Record):
    packaged: PackagedModel
    entries: Sequence[DeclaredModel]
    releases: tuple[Release, ...]

    def declared_usages(self, model: Model) -> list[Usage]:
        return [
            stated_usage(model, entry.feeds, entry.reads, self.releases, (entry.location,))
            for entry in self.entries
            if entry.feeds or entry.reads
        ]


def check_models(
    app: App, app_code: Code, entries: Sequence[DeclaredModel], *, variant: str | None, run: bool
) -> Report:
    declared, tolerant = locate_declared(app, entries, variant), Tolerant()
    candidates = model_files(app)
    files = {
        name: blob
        for name, blob in candidates.items()
        if _is_the_apps(name) and tolerant.read(may_be_model, blob)
    }
    shipped = {
        name: _ship(read_packaged_model(blob, name), declared.entries.get(name, []), app)
        for name, blob in (files | declared.files).items()
    }
    models = {name: each.packaged.model for name, each in shipped.items() if each.packaged.model}
    releases = {name: each.releases for name, each in shipped.items()}
    declarations = [
        Declaration(model, usage)
        for name, model in models.items()
        for usage in shipped[name].declared_usages(model)
    ]
    code = check_code(app, app_code, models, releases, declarations, run=run)
    # What the code loads is meant to be a model, whatever it is called.
    for name in (name for name in code.handed if name in candidates and name not in shipped):
        shipped[name] = _ship(read_packaged_model(candidates[name], name), [], app)
    report = Report()
    report.add([*tolerant.unchecked, *declared.problems])
    report.include(*(_check_shipped(each, app, code, run) for each in shipped.values()))
    report.add(r for name, model in models.items() if name not in code.loads for r in misnamed(app, model))
    # A model that cannot load has nothing more to show by running.
    broken = {owner_of(error.about) for error in report.errors}
    code.report.findings = [
        f for f in code.report.findings if f.rule != "run-failed" or f.about not in broken
    ]
    report.include(code.report)
    for graph in (model for model in models.values() if model.format.is_repairable):
        report.conclusions += joint_fix(graph, report.errors)
    report.seen["models"] = len(shipped)
    # What another variant declares, or a call that was not followed, may be what an ignore is for.
    if sum(map(len, declared.entries.values())) == len(entries) and not code.report.unchecked:
        report.exhausted = model_rules(app, run=run)
    return report


def _is_the_apps(name: str) -> bool:
    patterns = (pattern for runtime in registry.runtimes().values() for pattern in runtime.own_assets)
    return not any(fnmatchcase(name, pattern) for pattern in patterns)


def _ship(packaged: PackagedModel, entries: Sequence[DeclaredModel], app: App) -> _Shipped:
    stated = [release for entry in entries for release in entry.releases]
    plugins = app.framework.plugins if app.framework else ()
    return _Shipped(packaged, entries, attributed(preferring(stated, app.releases), plugins))


def _check_shipped(shipped: _Shipped, app: App, code: CodeReport, run: bool) -> Report:
    name, model = shipped.packaged.name, shipped.packaged.model
    report = _check_model(model, shipped, app, code, run) if model else Report()
    locations = (*(entry.location for entry in shipped.entries), *code.loads.get(name, ()))
    packaged, handed, is_given = shipped.packaged, code.handed.get(name), bool(locations)
    if handed and (broken := as_handed_over(packaged)):
        packaged, is_given = broken, handed.is_sure
    report.add(
        check_readable(packaged, is_given=is_given, locations=locations, runtime=handed and handed.runtime)
    )
    return report


def _check_model(model: Model, shipped: _Shipped, app: App, code: CodeReport, run: bool) -> Report:
    declared, in_code = shipped.declared_usages(model), code.usages.get(model.name, [])
    is_given = bool(shipped.entries) or model.name in code.given_to_runtime
    is_unmodified = model.name in code.given_to_runtime and code.is_unmodified
    is_given_to_task = model.name in code.given_to_task and model.name not in code.given_to_runtime
    report = check_model(
        model,
        declared,
        shipped.releases,
        is_given=is_given,
        is_unmodified=is_unmodified,
        in_app=True,
        run=run,
        in_code=in_code,
        only_in_tasks=is_given_to_task and not is_given,
        is_load_seen=model.name in code.seen_loaded,
        assets=app.assets,
    )
    if not declared and not in_code and not is_given_to_task:
        reason = "no call was seen to run it; if the app does, declare its use as a [[model]] in droidtf.toml"
        report.add([Unchecked("unchecked-use", model.name, reason, (model.source.at("model"),))])
    return report
