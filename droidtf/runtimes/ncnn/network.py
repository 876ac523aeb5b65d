"""An ncnn network. Its file has the layers alone; the weights are in a second file."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from droidtf.models.model import Model, Tensor
from droidtf.runtimes.ncnn import RUNTIME


class Layer(NamedTuple):
    type: str
    bottoms: Sequence[int]
    tops: Sequence[int]
    integers: Mapping[int, int]
    """The parameters that are whole numbers, by id."""

    def get(self, key: int, default: int = 0) -> int:
        return self.integers.get(key, default)


def built_in_layers() -> Sequence[str]:
    layers: Sequence[str] = RUNTIME.table("layers.toml")["layers"]
    return layers


class Network(Model, kw_only=True):
    """Any blob can be fed or extracted, by its name or by its number among all blobs."""

    layers: Sequence[Layer]
    blobs: Mapping[int, Tensor]
    named: Mapping[str, Tensor]
    is_binary: bool

    @property
    def custom_layers(self) -> list[str]:
        return [kind for kind in self.ops if kind not in built_in_layers()]

    def find_input(self, key: str | int) -> Tensor | None:
        return self.blobs.get(key) if isinstance(key, int) else self.named.get(key)

    def find_output(self, key: str | int) -> Tensor | None:
        return self.find_input(key)

    def tensor_names(self) -> Iterable[str]:
        return self.named

    def unfed_inputs(self, fed: Collection[Tensor], read: Collection[Tensor]) -> tuple[Tensor, ...]:
        needed = set(read).difference(fed)
        for layer in reversed(self.layers):
            if any(self.blobs[top] in needed for top in layer.tops):
                needed.update(self.blobs[each] for each in layer.bottoms if self.blobs[each] not in fed)
        return tuple(tensor for tensor in self.inputs if tensor in needed)

    def details(self) -> Mapping[str, Any]:
        return {"binary": self.is_binary, "blobs": len(self.blobs), "custom_layers": self.custom_layers}

    def detail_lines(self) -> Iterable[str]:
        return ["A binary param has no names: C++ takes `blob_N` by its number N."] if self.is_binary else []
