"""The slots that droidtf reads, from TFLite's schema.fbs and the Support library's metadata_schema.fbs."""

from droidtf.core.tensors import DType

VERSION = 3
CUSTOM_OP = 32
NO_TENSOR = -1
"""Stands for an optional input that is left out."""

DTYPES = {
    0: DType.FLOAT32,
    1: DType.FLOAT16,
    2: DType.INT32,
    3: DType.UINT8,
    4: DType.INT64,
    5: DType.STRING,
    6: DType.BOOL,
    7: DType.INT16,
    8: DType.COMPLEX64,
    9: DType.INT8,
    10: DType.FLOAT64,
    11: DType.COMPLEX128,
    12: DType.UINT64,
    13: DType.RESOURCE,
    14: DType.VARIANT,
    15: DType.UINT32,
    16: DType.UINT16,
    17: DType.INT4,
    18: DType.BFLOAT16,
    20: DType.UINT4,
}


class Model:
    VERSION, OPERATOR_CODES, SUBGRAPHS, DESCRIPTION, BUFFERS, METADATA, SIGNATURES = 0, 1, 2, 3, 4, 6, 7


class OperatorCode:
    SHORT_CODE, CUSTOM_NAME, VERSION, CODE = 0, 1, 2, 3


class SubGraph:
    TENSORS, INPUTS, OUTPUTS, OPERATORS = 0, 1, 2, 3


class Operator:
    CODE_INDEX, INPUTS, OUTPUTS, OPTIONS = 0, 1, 2, 4


class Window:
    """The options of convolutions and poolings. Each pair of slots is a width, then a height."""

    IS_VALID, STRIDES, POOL_SIDES, DEPTH_MULTIPLIER, DILATIONS, DEPTHWISE_DILATIONS = 0, 1, 3, 3, 4, 5


class FullyConnectedOptions:
    KEEP_NUM_DIMS = 2


class Tensor:
    SHAPE, TYPE, BUFFER, NAME, QUANTIZATION, SHAPE_SIGNATURE, HAS_RANK = 0, 1, 2, 3, 4, 7, 8
    SPARSITY = 6


class Quantization:
    SCALE, ZERO_POINT = 2, 3


class Buffer:
    DATA, OFFSET, SIZE = 0, 1, 2


class Signature:
    INPUTS, OUTPUTS, KEY, SUBGRAPH = 0, 1, 2, 4


class NamedIndex:
    """Both TensorMap, whose index is a tensor's, and Metadata, whose index is a buffer's."""

    NAME, INDEX = 0, 1


class ModelMetadata:
    SUBGRAPHS = 3


class SubGraphMetadata:
    INPUTS, OUTPUTS = 2, 3


class TensorMetadata:
    NAME, CONTENT, PROCESS_UNITS, FILES = 0, 3, 4, 6


class Union:
    """Both Content and ProcessUnit, which each start with a union."""

    TAG, VALUE = 0, 1


class Normalization:
    MEAN, STD = 0, 1


class AssociatedFile:
    NAME, TYPE = 0, 2
