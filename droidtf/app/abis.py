"""Android's ABIs, by the name of their folder."""

from droidtf.core.records import Record


class Abi(Record):
    name: str
    bits: int
    machine: int
    """ELF's `e_machine`."""
    arch: str
    """What bionic calls the architecture."""

    @property
    def first_api(self) -> int:
        """The API level of the oldest device that runs it."""
        return 21 if self.bits == 64 else 1


ABIS = {
    abi.name: abi
    for abi in (
        Abi("arm64-v8a", 64, 183, "arm64"),
        Abi("armeabi-v7a", 32, 40, "arm"),
        Abi("armeabi", 32, 40, "arm"),
        Abi("x86_64", 64, 62, "x86_64"),
        Abi("x86", 32, 3, "x86"),
        Abi("riscv64", 64, 243, "riscv64"),
        Abi("mips64", 64, 8, "mips64"),
        Abi("mips", 32, 8, "mips"),
    )
}
