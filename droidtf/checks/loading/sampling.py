"""Judges a release of a runtime by the sampled releases on either side of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from droidtf.core.findings import Doubt, Finding, Result, Severity, Unchecked, Wording
from droidtf.core.records import Record, replace
from droidtf.core.releases import Release, Version, format_version
from droidtf.models.model import Model

Versions = Mapping[str, int]
"""The version that a model needs of each op or stamp, or the newest that a release loads."""


class Gap(Record):
    """What one runtime lacks."""

    release: Release
    needed: Versions
    supported: Versions
    doubt: str | None
    """Why the gap is only likely."""


Verdict = Gap | str | None
"""The gap, the reason why there is no telling, or `None` if the model loads."""


class Line(Record):
    """The sampled releases of one artifact, oldest first."""

    artifact: str
    samples: Mapping[Version, Versions]
    exact: bool = True
    """Each sample was built from the same source as the Android release of its number."""

    def oldest(self, needs: Versions, after: Version | None = None) -> Release | None:
        later = (version for version in self.samples if after is None or version > after)
        return next((Release(self.artifact, v) for v in later if not self._lacks(v, needs)), None)

    def judge(self, release: Release, needs: Versions) -> Verdict:
        version, oldest, newest = release.version, min(self.samples), max(self.samples)
        if version is None or version > newest or release.traits.provider:
            return untabled(release, newest)
        if version < oldest and not self._lacks(oldest, needs):
            return f"{release} is older than {format_version(oldest)}, the oldest release that droidtf knows"
        below = max((sample for sample in self.samples if sample <= version), default=oldest)
        above = min(s for s in self.samples if s > version or self._stands_for(s, version))
        refusing = [sample for sample in (below, above) if self._lacks(sample, needs)]
        if not refusing:
            return None
        doubt = f"the sampled releases {format_version(below)} and {format_version(above)} disagree"
        lacking = self._lacks(refusing[0], needs)
        return Gap(release, lacking, self.samples[refusing[0]], doubt if len(refusing) == 1 else None)

    def _stands_for(self, sample: Version, version: Version) -> bool:
        """An inexact sample may be older than its namesake, so the next one has to agree with it."""
        return sample == version and (self.exact or sample == max(self.samples))

    def _lacks(self, sample: Version, needs: Versions) -> Versions:
        supported = self.samples[sample]
        return {name: version for name, version in needs.items() if version > supported.get(name, 0)}


def check_versions(
    model: Model, verdicts: Sequence[Verdict], explain: Callable[[Gap], Finding]
) -> Iterator[Result]:
    """Gradle keeps one of several runtimes, so a gap is proven only if each of them has one."""
    gaps = [verdict for verdict in verdicts if isinstance(verdict, Gap)]
    if gaps:
        proven = len(gaps) == len(verdicts) and not any(gap.doubt for gap in gaps)
        doubts = (Doubt(gaps[0].doubt, wording=Wording.ASIDE),) if gaps[0].doubt else ()
        severity = Severity.ERROR if proven else Severity.WARNING
        yield replace(explain(gaps[0]), severity=severity, doubts=doubts)
    yield from (unchecked_runtime(model, verdict) for verdict in verdicts if isinstance(verdict, str))


def untabled(release: Release, newest: Version) -> str:
    """Why a table that ends at `newest` says nothing of this runtime."""
    if release.traits.provider:
        return f"{release.traits.provider} chooses the runtime's version on each device"
    if release.version is None:
        return (
            f"the version of {release} is left open, as by `+` or a nightly; add --runtime {release}:VERSION"
        )
    return f"{release} is newer than {format_version(newest)}, the newest release that droidtf knows"


def unchecked_runtime(model: Model, reason: str) -> Unchecked:
    return Unchecked("unchecked-runtime", model.name, reason, (model.source.at("model"),))


def parse_sample(text: str) -> Version:
    major, minor, patch = map(int, text.split("."))
    return major, minor, patch
