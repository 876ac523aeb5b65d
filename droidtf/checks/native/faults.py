"""A fault is found in one ABI folder. The same fault in several folders makes one finding."""

from collections.abc import Iterable, Iterator

from droidtf.app.abis import ABIS
from droidtf.checks.native.installation import Installation
from droidtf.core.findings import Finding, Location, Occurrence, Remedy, Severity, Subject
from droidtf.core.records import Record, replace


class Fault(Record, kw_only=True):
    rule: str
    severity: Severity
    subject: Subject | str
    abi: str
    message: str
    crash: str | None = None
    fix: Remedy
    locations: tuple[Location, ...]
    needs_api: int | None = None
    """Only devices below this API level fail."""
    condition: str = ""
    """What else narrows the devices that fail, such as `with 16 KB pages`."""
    symbols: tuple[str, ...] = ()

    def applies(self, min_sdk: int | None) -> bool:
        """Whether the app admits a device that fails."""
        if self.needs_api is None:
            return True
        return min_sdk is not None and self.needs_api > max(min_sdk, ABIS[self.abi].first_api)

    @property
    def scope(self) -> str:
        return f"below API {self.needs_api}" if self.needs_api else self.condition


def merge_faults(faults: Iterable[Fault], installation: Installation) -> Iterator[Finding]:
    groups: dict[tuple[str, Subject | str], list[Fault]] = {}
    for fault in faults:
        groups.setdefault((fault.rule, fault.subject), []).append(fault)
    for group in groups.values():
        group.sort(key=lambda fault: (fault.severity.rank, -(fault.needs_api or 0)))
        worst = group[0]
        alike = {
            fault.abi for fault in group if (fault.severity, fault.scope) == (worst.severity, worst.scope)
        }
        locations = tuple(dict.fromkeys(location for fault in group for location in fault.locations))
        parts = tuple(_finding(fault, {fault.abi}, installation) for fault in group)
        yield replace(_finding(worst, alike, installation), locations=locations, parts=parts)


def _finding(fault: Fault, abis: set[str], installation: Installation) -> Finding:
    verb = "fails" if fault.severity is Severity.ERROR else "may fail"
    outcome = f"{verb} on {installation.devices_on(abis)} {fault.scope}".rstrip()
    return Finding(
        fault.rule,
        fault.severity,
        fault.subject,
        fault.message,
        fault.crash,
        fault.fix,
        fault.locations,
        effect=f"this {outcome}",
        occurrence=Occurrence(abi=fault.abi, symbols=fault.symbols),
    )
