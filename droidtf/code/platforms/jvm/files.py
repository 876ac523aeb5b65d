"""Assets, raw resources and files, through the streams, channels and buffers that carry them."""

from collections.abc import Iterator

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.arithmetic import join
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import ANY_CLASS
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Symbol, Unknown, Value
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.facts import ModelRef, Storage
from droidtf.code.platforms.app_files import Content, asset, file
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.core.records import replace

ASSET_MANAGER = "android.content.res.AssetManager"
_WRAPPERS = ("BufferedInputStream", "DataInputStream", "InputStreamReader", "BufferedReader")


class Collector(LibraryObject):
    """A stream that collects bytes."""


def reference_of(value: Value, depth: int = 0) -> ModelRef | None:
    """The file that a value holds, directly or because it was read into it."""
    if isinstance(value, Content):
        return value.reference
    if not isinstance(value, LibraryObject) or depth > 3:
        return None
    if value.type == "byte[]" and value.calls("set"):
        return None  # As when it is decrypted.
    references = {reference_of(source, depth + 1) for source in _filled_from(value)}
    reference = references.pop() if len(references) == 1 else None
    return reference and replace(reference, is_in_heap=True)


def _filled_from(value: LibraryObject) -> Iterator[Value]:
    if value.made_by.name == "wrap":
        yield value.made_by.value(0)
    yield from (call.value(0) for call in value.calls("put", "write", "transferFrom"))
    for call in value.uses.passed:
        if call.name in ("read", "readFully", "copyTo", "transferTo"):
            yield call.receiver
        elif call.name == "copy" and call.count > 1 and call.value(1) is value:
            yield call.value(0)


def _asset_manager(_: Invocation) -> Value:
    return Unknown(ASSET_MANAGER)


def _open_asset(call: Invocation) -> Value:
    return asset(call, call.object(0), is_mapped=call.name == "openFd")


def _open_on_untyped(manager: Unknown, call: Invocation) -> Value:
    return _open_asset(call) if type_of(manager) == ASSET_MANAGER or call.name == "openFd" else UNKNOWN


def _open_resource(call: Invocation) -> Value:
    resource = call.value(0)
    if isinstance(resource, Symbol):
        name = resource.name if resource.owner.endswith("R$raw") else None
    else:
        name = call.evaluator.surroundings.raw_resource(resource) if isinstance(resource, int) else None
    if name is None:
        return UNKNOWN
    return Content(
        call, ModelRef(Storage.RAW_RESOURCE, name, call.name.endswith("Fd"), call.location("load"))
    )


def file_at(call: Invocation, position: int) -> Value:
    """A helper that fails to copy a file may give null or no text as its path. No model is run then."""
    path = call.object(position)
    if path == "" and isinstance(call.origin(position), ir.Invoke):
        raise Infeasible
    return file(call, path)


def _open_file(call: Invocation) -> Value:
    return file_at(call, 0) if call.count == 1 else file(call, call.value(call.count - 1))


def _open_with_mode(call: Invocation) -> Value:
    return file(call, call.value(0))


def _temporary_file(call: Invocation) -> Value:
    return file(call, join(join(call.value(0), "*"), "" if call.is_null(1) else call.value(1)))


def _file_name(content: Content, _: Invocation) -> Value:
    return UNKNOWN if content.named.is_packaged else content.named.name


def _wrap(call: Invocation) -> Value:
    content = call.object(0)
    return Content(call, content.named) if isinstance(content, Content) else UNKNOWN


def _in_heap(content: Value) -> Value:
    if not isinstance(content, Content):
        return UNKNOWN
    return Content(content.made_by, replace(content.named, is_in_heap=True))


def _read_all(call: Invocation) -> Value:
    return _in_heap(_wrap(call))


def register(apis: ApiTable) -> None:
    apis.function(ANY_CLASS, "getAssets")(_asset_manager)
    apis.function([ASSET_MANAGER], "open", "openFd")(_open_asset)
    apis.method(Unknown, "open", "openFd")(_open_on_untyped)
    apis.function(ANY_CLASS, "openRawResource", "openRawResourceFd")(_open_resource)
    apis.function(["java.io.File", "java.io.FileInputStream"], ir.CONSTRUCTOR)(_open_file)
    apis.function(["java.io.File"], "createTempFile")(_temporary_file)
    apis.function(["java.io.File"], "resolve")(_open_file)
    apis.method(Content, "resolve")(lambda _, call: _open_file(call))
    apis.function(ANY_CLASS, "getFileStreamPath", "openFileInput")(_open_file)
    apis.method(Content, "getName")(_file_name)
    apis.function(["java.io.RandomAccessFile"], ir.CONSTRUCTOR)(_open_with_mode)
    apis.function(["java.nio.channels.FileChannel"], "open")(_open_with_mode)
    apis.function([f"java.io.{name}" for name in _WRAPPERS], ir.CONSTRUCTOR)(_wrap)
    apis.function(["java.util.Scanner"], ir.CONSTRUCTOR)(_wrap)
    apis.function(["java.nio.channels.Channels"], "newChannel")(_wrap)
    apis.function(["java.nio.file.Files"], "readAllBytes")(_read_all)
    apis.function(["org.apache.commons.io.IOUtils", "com.google.common.io.ByteStreams"], "toByteArray")(
        _read_all
    )
    apis.own(r"org\.apache\.commons\.io\.|com\.google\.common\.io\.")
    apis.fluent(Content, "getFileDescriptor", "createInputStream", "getChannel", "map", "order", "load")
    apis.fluent(
        Content, "asReadOnlyBuffer", "readBytes", "readAllBytes", "buffered", "reader", "bufferedReader"
    )
    apis.fluent(
        Content, "getAbsolutePath", "getCanonicalPath", "getPath", "toPath", "toString", "inputStream"
    )
    apis.method(Content, "readBytes", "readAllBytes")(lambda content, _: _in_heap(content))
    apis.function(["java.io.ByteArrayOutputStream"], ir.CONSTRUCTOR)(Collector)
    apis.fluent(Collector, "toByteArray")
    apis.harmless("read", "readFully", "copyTo", "write")
    apis.constants[Symbol("java.io.File", "separator")] = "/"
