"""ONNX Runtime on its CPU provider, which is the Android default."""

import numpy as np

from droidtf.core import registry
from droidtf.io.blobs import FileBlob
from droidtf.replay.session import Arrays, Request, Session


def load(request: Request) -> Session:
    import onnxruntime

    # The runtime goes by the file's suffix, and a packaged model's copy has none.
    options = onnxruntime.SessionOptions()
    is_ort = registry.formats()["ort"].may_open_with(FileBlob(request.path).head())
    options.add_session_config_entry("session.load_model_format", "ORT" if is_ort else "ONNX")
    session = onnxruntime.InferenceSession(request.path, options, providers=["CPUExecutionProvider"])

    def run(feeds: Arrays) -> Arrays:
        given = {
            name: values.astype(str) if values.dtype == object else values for name, values in feeds.items()
        }
        # InferenceSession.run demands even the inputs that no node takes, which the Java API does not.
        outputs = zip(request.reads, session._sess.run(request.reads, given, None), strict=True)
        # Sequences and maps have no shape to report.
        return {name: values for name, values in outputs if isinstance(values, np.ndarray)}

    return run
