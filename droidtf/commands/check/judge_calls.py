"""Judges one call: each way of reaching it, and each model and size that it may then have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from droidtf.app.app import App
from droidtf.checks.loading.compatibility import Compatibility
from droidtf.checks.loading.framework_terms import with_plugin_fix
from droidtf.checks.loading.memory import check_memory
from droidtf.checks.loading.model_files import check_load
from droidtf.checks.possibilities import Possibility, doubted, has_error, weigh
from droidtf.checks.usage.buffer_rules import check_model_buffer
from droidtf.checks.usage.compare import Comparison
from droidtf.checks.usage.defects import check_defects
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.facts import Call, CallContext, Fact, Load, ModelRef, Run, Storage
from droidtf.commands.check.call_names import at_call
from droidtf.commands.check.pixel_trial import try_pixels
from droidtf.commands.graph_check.command import compare_usage
from droidtf.core.findings import Finding, Result, Severity, Unchecked
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.core.shell import quoted
from droidtf.core.usage import Usage
from droidtf.models.model import Model

Weighed = Mapping[int, list[Possibility]]
"""By the id of their binding."""


@dataclass
class Judgement:
    call: Call
    results: list[Result] = field(default_factory=list)
    usages: list[tuple[str, Usage]] = field(default_factory=list)
    """With the name of the model that each was compared with."""
    tensors: tuple[bool, ...] = ()
    """For each feed and read, whether it was checked, in the possibility of which most is known."""
    is_declared: bool = False
    """The config states what the code did not show."""

    @property
    def facts(self) -> list[Fact]:
        return list(dict.fromkeys(fact for binding in self.call.contexts for fact in binding.possibilities))

    @property
    def runs(self) -> list[Run]:
        return [fact for fact in self.facts if isinstance(fact, Run)]

    @property
    def loads(self) -> list[Load]:
        return [fact for fact in self.facts if isinstance(fact, Load)]

    @property
    def is_run(self) -> bool:
        return not self.loads

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.usages))

    @property
    def is_checked(self) -> bool:
        is_whole = not any(result.rule == "unchecked-call" for result in self.results)
        return self.is_declared or (bool(self.usages) and all(self.tensors) and is_whole)

    def accept(self) -> None:
        """Take a declaration for all that was left open."""
        self.is_declared, self.tensors = True, (True,) * len(self.tensors)
        self.results = [result for result in self.results if isinstance(result, Finding)]


class CallJudge:
    def __init__(
        self, app: App, models: Mapping[str, Model], releases: Mapping[str, Sequence[Release]], *, run: bool
    ) -> None:
        self.surroundings = AppSurroundings(app, models)
        self._app = app

        # Replays are slow, and many possibilities differ only in how they came about.
        @cache
        def compare(model: Model, usage: Usage) -> Comparison:
            return compare_usage(model, usage, releases[model.name], run=run)[0]

        self._compare = compare
        self._trial = cache(try_pixels) if run else None

    def judge_all(self, calls: list[Call]) -> list[Judgement]:
        judgements = [Judgement(call) for call in calls]
        weighed = {
            binding.id: [
                self._possibility(judgement, fact).assuming(binding.assumptions.get(fact))
                for fact in binding.possibilities
            ]
            for judgement in judgements
            for binding in judgement.call.contexts
        }
        runs = {
            binding.id: weighed[binding.id] for j in judgements if j.is_run for binding in j.call.contexts
        }
        loads = {id_: possibilities for id_, possibilities in weighed.items() if id_ not in runs}
        for judgement in judgements:
            is_run = judgement.is_run
            for binding in judgement.call.contexts:
                way_out = _other_run(binding, runs) if is_run else _other_load(binding, loads)
                way_out = way_out or _first_try(binding, runs if is_run else loads)
                results = _results(judgement.call, binding, weighed[binding.id], way_out)
                judgement.results += at_call(results, judgement.call, binding, self._app)
        return judgements

    def _possibility(self, judgement: Judgement, fact: Fact) -> Possibility:
        assert isinstance(fact, Load | Run)
        call, reference = judgement.call, fact.model
        model = self.surroundings.model(reference) if reference else None
        if isinstance(fact, Load):
            results = self._load(fact, reference, model, call) if reference else []
            results += [check_model_buffer(model.name if model else call.method, f) for f in fact.faults]
        elif model and fact.runtime in model.format.loaders:
            results = self._run(judgement, fact, model)
        else:
            judgement.tensors = judgement.tensors or (False,) * (len(fact.feeds) + len(fact.reads))
            results = self._without_model(call, fact)
        key = None if isinstance(fact, Run) and model is None else reference and reference.key
        misuses = fact.misuses if isinstance(fact, Run) else ()
        results += fact.misuses if isinstance(fact, Load) else ()
        return Possibility(key or None, [*misuses, *doubted(results, _doubt_of(model, reference))])

    def _load(self, load: Load, reference: ModelRef, model: Model | None, call: Call) -> list[Result]:
        results = list(
            check_load(self._app, load, reference, self.surroundings.blob(reference), call.location)
        )
        results += check_memory(reference, self.surroundings.blob(reference), call.location)
        if model and load.runtime not in model.format.loaders:
            message = f"the app loads `{model.name}` with {load.runtime}, but its format is {model.format}"
            fix = f"convert the model for {load.runtime}, or load it with its own runtime"
            sides = (model.source.at("model"), call.location)
            results.append(Finding("unreadable-model", Severity.ERROR, model.name, message, None, fix, sides))
        elif model and load.task:
            results += load.runtime.part(Compatibility).check_task(model, load.task, call.location)
        if model and load.on_gpu:
            results += model.format.home.part(Compatibility).check_gpu(model, call.location)
        return [_as_far_as_proven(result, load) for result in results]

    def _without_model(self, call: Call, run: Run) -> list[Result]:
        reference = run.model
        if reference and reference.is_packaged:
            return []  # The load is reported if the file is missing, and the file if it cannot be read.
        what = (
            f"the file `{reference.name}` in {run.runtime}, and the app does not hold it"
            if reference
            else f"a model in {run.runtime} that is not known"
        )
        option = quoted(f"{reference.name if reference else call.method}=FILE")
        reason = f"`{call.api}` runs {what}; add --model {option}"
        if reference or not run.is_task:
            reason += ", or declare it in droidtf.toml"
        return [Unchecked("unchecked-call", call.method, reason, (call.location,))]

    def _run(self, judgement: Judgement, run: Run, model: Model) -> list[Result]:
        judgement.usages.append((model.name, run.as_usage()))
        if run.is_task:
            return []
        comparison = self._compare(model, run.as_usage())
        if len(judgement.usages) == 1 or sum(comparison.checked) > sum(judgement.tensors):
            judgement.tensors = comparison.checked
        results = self._results_of(model, run)
        certain = run.without_conditional()
        if certain == run:
            return results
        sure = {(r.rule, r.subject) for r in self._results_of(model, certain)}
        conditional = [r for r in results if (r.rule, r.subject) not in sure and r.rule != "unfed-input"]
        return [r for r in results if r not in conditional] + doubted(conditional, "a condition guards it")

    def _results_of(self, model: Model, run: Run) -> list[Result]:
        results = self._compare(model, run.as_usage()).results
        # A tensor that the runtime refuses has no silent fault to warn of.
        refused = {r.subject for r in results if isinstance(r, Finding) and r.severity is Severity.ERROR}
        defects = (with_plugin_fix(defect, run.runtime) for defect in check_defects(model, run, self._trial))
        return [*results, *(d for d in defects if d.severity is Severity.ERROR or d.subject not in refused)]


def _as_far_as_proven(result: Result, load: Load) -> Result:
    """Of a task that could not be tried, only a file that is missing or broken is sure to fail."""
    if not load.task or load.runtime.oracle or result.rule in ("missing-model", "unreadable-model"):
        return result
    return doubted([result], f"what {load.runtime} demands is known only from its manual and bug reports")[0]


def _doubt_of(model: Model | None, reference: ModelRef | None) -> str | None:
    if model and reference and reference.storage is Storage.FILE:
        return f"the file is taken to be a copy of `{model.name}`"
    return "the model does not load as it is" if model and model.wrong_form else None


def _other_run(binding: CallContext, runs: Weighed) -> str | None:
    failing = {possibility.model for possibility in runs[binding.id] if possibility.fails}
    if not failing:
        return None
    rivals = (
        possibility for id_ in binding.other_branches | binding.fallbacks for possibility in runs.get(id_, ())
    )
    suits = any(rival.model in failing and not rival.fails for rival in rivals)
    return "another branch suits the model" if suits else None


def _other_load(binding: CallContext, loads: Weighed) -> str | None:
    others = (possibility for id_ in binding.fallbacks for possibility in loads.get(id_, ()))
    works = any(other.model and not other.fails for other in others)
    return "the app falls back to another model" if works else None


def _first_try(binding: CallContext, peers: Weighed) -> str | None:
    tried = [possibility for id_ in binding.first_tries for possibility in peers.get(id_, ())]
    works = tried and all(each.model and not each.fails for each in tried)
    return "it is a fallback, and what the app tries first works" if works else None


def _results(
    call: Call, binding: CallContext, possibilities: list[Possibility], way_out: str | None
) -> list[Result]:
    """`way_out` says how the app may get by if this binding fails."""
    if not possibilities:
        return [Unchecked("unchecked-call", call.method, binding.doubt or "", (call.location,))]
    callers = (
        tuple(replace(caller, role="caller") for caller in binding.callers) if len(call.contexts) > 1 else ()
    )
    results = doubted(weigh(possibilities), binding.doubt or way_out)
    if has_error(results) and (doubt := binding.doubt_of_reaching()):
        results = doubted(results, doubt.reason, doubt.location)
    return [
        replace(result, locations=(*result.locations, *callers)) if isinstance(result, Finding) else result
        for result in results
    ]
