"""The kinds of device in use, and the one ABI folder that each installs.

The x86 devices are emulators and Chromebooks. The first phone without 32-bit code was the Pixel 7.
"""

from collections.abc import Collection

from droidtf.app.abis import ABIS
from droidtf.core.records import Record

NO_MATCHING_ABIS = "INSTALL_FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113"


class Device(Record):
    name: str
    abis: tuple[str, ...]
    """In order of preference."""
    first_api: int = 1
    kind_of: str | None = None
    """The name of a wider kind, which covers this one in a sentence."""

    def choose(self, folders: Collection[str], *, only_32_bit: bool = False) -> str | None:
        """The first ABI with any library wins. Nothing is taken from a second folder."""
        usable = (abi for abi in self.abis if not only_32_bit or ABIS[abi].bits == 32)
        return next((abi for abi in usable if abi in folders), None)


DEVICES = (
    Device("64-bit ARM phones", ("arm64-v8a", "armeabi-v7a", "armeabi")),
    Device("64-bit-only ARM phones", ("arm64-v8a",), first_api=33, kind_of="64-bit ARM phones"),
    Device("32-bit ARM phones", ("armeabi-v7a", "armeabi")),
    Device("x86_64 devices", ("x86_64", "x86")),
    Device("32-bit x86 devices", ("x86",)),
)
