"""ncnn's C++ API: the files that a Net loads, its custom layers, and the blobs that an Extractor names."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from droidtf.code.cpp.code import CppCode, Files
from droidtf.code.cpp.values import Value
from droidtf.code.facts import Call, Load, ModelRef, Run, Transfer
from droidtf.code.frontends.cpp.index import CallSite
from droidtf.code.frontends.cpp.syntax import is_conditional
from droidtf.core.findings import Finding, Location, Result, Severity, Subject
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Api, Usage
from droidtf.runtimes.ncnn import RUNTIME, mats_cpp, weights
from droidtf.runtimes.ncnn.compatibility import check_layers, unchecked_weights
from droidtf.runtimes.ncnn.network import Network

SIGN = r"\bncnn\b"
OUTPUTS = dict.fromkeys((*mats_cpp.REFITTING, "extract", "convert_packing", "flatten"), 1)
_PARAMS = ("load_param", "load_param_bin", "load_param_mem")
_WEIGHTS, _REGISTER = "load_model", "register_custom_layer"


def find_calls(code: CppCode) -> Iterator[Call]:
    return _Nets(code).calls()


class _Nets:
    def __init__(self, code: CppCode) -> None:
        self._code = code
        self._feeds = cache(self._find_feeds)
        # A Layer has methods of the same names.
        calls = [c for c in code.calls(*_PARAMS, _WEIGHTS, _REGISTER) if c.arguments and self._is_on_net(c)]
        self._nets = {call: self._objects(call) for call in calls}
        self._inputs, self._extracts = (
            {call: self._extractors(call) for call in code.calls(name) if len(call.arguments) > 1}
            for name in ("input", "extract")
        )

    def _is_on_net(self, call: CallSite) -> bool:
        return self._code.is_on(call, "ncnn", "Net")

    def _objects(self, call: CallSite) -> set[Value]:
        return {value for value in self._code.values(call.receiver) if not isinstance(value, int)} or {None}

    def _extractors(self, call: CallSite) -> list[CallSite | None]:
        makers = self._code.makers(call.receiver)
        return [maker if maker and maker.name == "create_extractor" else None for maker in makers]

    def _on(self, nets: set[Value], *names: str) -> list[CallSite]:
        """The calls that may be on one of these Nets. Dead ones count only if all are dead."""
        calls = [call for call, own in self._nets.items() if call.name in names and own & {*nets, None}]
        return [call for call in calls if self._code.is_reached(call)] or calls

    def _files(self, load: CallSite) -> Files:
        """With two arguments, the first is the AAssetManager."""
        return (self._code.assets if len(load.arguments) > 1 else self._code.files)(load.arguments[-1])

    def _all_files(self, nets: set[Value], *names: str) -> Files:
        files = [
            file
            for load in self._on(nets, *names)
            for file in (self._files(load) if (self._nets[load] & nets) - {None} else [None])
        ]
        is_open = not files or None in nets or not self._code.index.macro_words.isdisjoint(names)
        return list(dict.fromkeys([*files, None] if is_open else files))

    def _network(self, reference: ModelRef | None) -> Network | None:
        model = self._code.surroundings.model(reference) if reference else None
        return model if isinstance(model, Network) else None

    def calls(self) -> Iterator[Call]:
        code = self._code
        for call in self._nets:
            # Wrappers often have an overload for paths, which nothing calls.
            if call.name != _REGISTER and (code.is_reached(call) or any(self._files(call))):
                yield code.found(call, self._loads(call))
        for call, makers in self._extracts.items():
            if any(makers) or code.is_on(call, "ncnn", "Extractor"):
                yield code.found(call, (run for made in makers for run in self._runs(call, made)))

    def _loads(self, call: CallSite) -> Iterator[Load]:
        code, is_weights = self._code, call.name == _WEIGHTS
        files = [code.stand_in(file, call) if file or not is_weights else None for file in self._files(call)]
        others = self._on(self._nets[call], *([_WEIGHTS] if is_weights else _PARAMS))
        for load in code.loads(call, files, RUNTIME):
            if code.has_fallback(call, others):
                load = replace(load, guard="the app falls back to another file")
            if not is_weights and (network := self._network(load.model)):
                yield replace(load, misuses=tuple(self._misuses(call, network, is_only=len(files) == 1)))
            else:
                # What goes through memory may be decrypted on the way.
                yield replace(load, is_file_only=is_weights or len(call.arguments) == 1)

    def _misuses(self, call: CallSite, network: Network, *, is_only: bool) -> Iterator[Result]:
        code, nets, at = self._code, self._nets[call], self._code.index.locate(call.node)
        # Given bytes, load_param takes the binary form.
        is_named = all(isinstance(value, str) for value in code.values(call.arguments[-1]))
        if (is_named or call.name != "load_param") and network.is_binary != (call.name == "load_param_bin"):
            yield _wrong_form(network, call, at)
        registrations = self._on(nets, _REGISTER) if is_only else code.calls(_REGISTER)
        keys = [key for each in registrations for name in each.arguments[:1] for key in code.keys(name)]
        is_told = all(isinstance(key, str) for key in keys) and not (keys and network.is_binary)
        if is_told and _REGISTER not in code.index.macro_words:
            yield from check_layers(network, list(map(str, keys)), at)
        files = self._all_files(nets, _WEIGHTS)
        if len(files) > 1 or len(self._all_files(nets, *_PARAMS)) > 1:
            files = [file for file in files if file and file.name == weights.name_beside(network.name)]
        if files and files[0] and (blob := code.surroundings.blob(files[0])):
            yield from weights.check_weights(network, blob, at)
        elif weights.needs_weights(network) and not any(map(code.is_absent, files)):
            yield unchecked_weights(network)

    def _runs(self, extract: CallSite, made: CallSite | None) -> list[Run]:
        code = self._code
        files = self._all_files(self._objects(made), *_PARAMS) if made else [None]
        models = list(dict.fromkeys(code.stand_in(file, extract) for file in files))
        models = [model for model in models if not code.is_absent(model)] or models
        feeds = self._feeds(made) if made else ()
        is_whole = all(map(all, self._inputs.values())) and "input" not in code.index.macro_words
        at = (code.index.locate(extract.node),)
        usage = Usage(Api(RUNTIME), all_feeds_known=is_whole and bool(feeds), locations=at)
        unknown = (Transfer(Access(None, locations=at)),)
        reads = (self._transfer(extract, key, made) for key in code.keys(extract.arguments[0]))
        runs = [Run(model, usage, feeds or unknown, (read,)) for model, read in product(models, reads)]
        # Which of several networks meets which names is not followed, so one that fits excuses the others.
        if len(models) > 1 and any(map(self._fits, runs)):
            vague = Run(None, Usage(Api(RUNTIME), locations=at), reads=unknown)
            runs = [run if self._fits(run) else replace(vague, model=run.model) for run in runs]
        return [self._by_number_only(run) for run in runs]

    def _find_feeds(self, made: CallSite) -> tuple[Transfer, ...]:
        """Of several that are alike, the first."""
        feeds: dict[Transfer, Transfer] = {}
        for feed in (self._feed(call, made) for call, makers in self._inputs.items() if made in makers):
            feeds.setdefault(replace(feed, access=replace(feed.access, locations=())), feed)
        return tuple(feeds.values())

    def _feed(self, call: CallSite, made: CallSite | None) -> Transfer:
        keys, shape = self._code.keys(call.arguments[0]), mats_cpp.shape_of(self._code, call.arguments[1])
        feed = self._transfer(call, keys[0] if len(keys) == 1 else None, made)
        return replace(feed, access=replace(feed.access, dtype=DType.FLOAT32 if shape else None, shape=shape))

    def _transfer(self, call: CallSite, key: str | int | None, made: CallSite | None) -> Transfer:
        namesakes = self._inputs if call in self._inputs else self._extracts
        # A second try feeds, or fills, the same Mat.
        tries = (each for each in namesakes if each.arguments[1].text == call.arguments[1].text)
        is_open = is_conditional(call.node, made.node if made else None) or self._code.has_fallback(
            call, tries
        )
        return Transfer(Access(key, locations=(self._code.index.locate(call.node),)), is_certain=not is_open)

    def _fits(self, run: Run) -> bool:
        network = self._network(run.model)
        keys = (each.access.tensor for each in run.feeds + run.reads)
        return network is not None and all(key is None or network.find_input(key) for key in keys)

    def _by_number_only(self, run: Run) -> Run:
        """A name fails in a binary network, whichever it is."""
        network = self._network(run.model)
        if not (network and network.is_binary):
            return run
        named = [each for each in run.feeds + run.reads if isinstance(each.access.tensor, str)]
        usage = replace(run.usage, all_feeds_known=run.usage.all_feeds_known and not named)
        misuses = tuple(_nameless(network, each) for each in named)
        return Run(run.model, usage, _without(run.feeds, named), _without(run.reads, named), misuses=misuses)


def _without(transfers: Sequence[Transfer], dropped: Sequence[Transfer]) -> tuple[Transfer, ...]:
    return tuple(each for each in transfers if each not in dropped)


def _wrong_form(network: Network, call: CallSite, at: Location) -> Finding:
    form, right = ("binary", "load_param_bin") if network.is_binary else ("text", "load_param")
    return Finding(
        "unreadable-model",
        Severity.ERROR,
        network.name,
        f"the app gives `{network.name}` to {call.name}, but it is {form}",
        "parse magic failed" if network.is_binary else "param is too old, please regenerate",
        f"call {right}",
        (network.source.at("model"), at),
    )


def _nameless(network: Network, transfer: Transfer) -> Finding:
    name = str(transfer.access.tensor)
    return Finding(
        "unknown-tensor",
        Severity.ERROR if transfer.is_certain else Severity.WARNING,
        Subject(network.name, name),
        f"the app asks for the blob `{name}`, but a binary network has no names",
        f"find_blob_index_by_name {name} failed",
        "pass the blob's number from the header that ncnn2mem wrote, or load the text .param",
        (network.source.at("model"), *transfer.access.locations),
    )
