"""Which files will be compressed in the APKs that are yet to be made from a project or a bundle."""

import zlib
from collections.abc import Callable

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

# aapt2 and bundletool store a resource that deflating makes less than about a tenth smaller.
_RESOURCE_RATIO = 0.9
_CHUNK_BYTES = 2**20


class Compression(Record):
    is_exempt: Callable[[str, Blob], bool]
    """Whether the settings keep a file uncompressed. It is given the file's path in the APK."""
    deflates_in_vain: bool = False
    """Even an asset that does not shrink, such as an encrypted model, is compressed."""

    def applies_to(self, path: str, blob: Blob) -> bool:
        if self.is_exempt(path, blob):
            return False
        if path.startswith("res/"):
            return _shrinks_below(_RESOURCE_RATIO, blob)
        return self.deflates_in_vain or _shrinks_below(1, blob)


def _shrinks_below(ratio: float, blob: Blob) -> bool:
    deflater, size = zlib.compressobj(wbits=-zlib.MAX_WBITS), 0
    try:
        with blob.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(deflater.compress(chunk))
    except InputError:
        return False
    return size + len(deflater.flush()) < ratio * blob.size
