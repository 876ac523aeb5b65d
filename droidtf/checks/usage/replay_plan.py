"""What to ask of a real runtime, and what it can answer."""

from collections.abc import Mapping
from enum import Enum, IntEnum, auto

from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.names import Use
from droidtf.checks.usage.resizing import Resize, batch_of, fed_shape, is_refused, resize_of
from droidtf.checks.usage.shapes import completed
from droidtf.core.records import Record, replace
from droidtf.core.tensors import Shape
from droidtf.models.model import Tensor


class Input(Record):
    tensor: Tensor
    shape: Shape | None
    """As the app feeds it."""
    own_shape: Shape | None
    """As the model declares it, for a second run that shows whether the app's shape is to blame."""


class Guess(IntEnum):
    """How much of the app's shapes a replay makes up."""

    NONE = 0
    BATCH = 1
    MORE = 2


class ReplayPlan(Record):
    inputs: tuple[Input, ...]
    reads: tuple[str, ...]
    signature: str | None
    guess: Guess


class Ran(Record):
    outputs: Mapping[str, Tensor]
    """By name. A dimension that changed with the input's values is open."""


class Blame(Enum):
    FED_SHAPES = auto()
    """The model runs at its own shapes, and not at the app's."""
    MODEL = auto()
    """It fails whatever the values are."""
    UNCLEAR = auto()
    DESKTOP = auto()
    """The replay lacked something that the app may have: an op, a kernel, real data."""


class Failed(Record):
    blame: Blame
    summary: str
    message: str = ""
    """The runtime's own words."""
    effect: str = "the real runtime fails at that shape"
    doubt: str | None = None


Outcome = Ran | Failed


def plan_replay(use: Use) -> ReplayPlan:
    """The app's run with its proven faults mended, so that the faults behind them show too."""
    reads = [*use.computed(), *(read.tensor for read in use.reads)] or list(use.side(Direction.READ).values())
    batch = batch_of(use.feeds)
    inputs, guesses = {}, [Guess.MORE if len(use.feeds) < len(use.usage.feeds) else Guess.NONE]
    for feed in use.feeds:
        shape = feed.tensor.shape if is_refused(feed) else fed_shape(feed)
        is_unknown = resize_of(feed) is Resize.UNKNOWN
        guesses.append(Guess.MORE if is_unknown else _guess(completed(shape, feed.tensor.shape)))
        typed = replace(feed.tensor, dtype=feed.tensor.dtype or feed.access.dtype)
        inputs[feed.tensor.name] = _input(typed, shape, batch)
    for tensor in use.unfed(reads):
        guesses.append(_guess(tensor.shape))
        inputs[tensor.name] = _input(tensor, None, batch)
    names = tuple(dict.fromkeys(tensor.name for tensor in reads))
    return ReplayPlan(tuple(inputs.values()), names, use.signature_key, max(guesses))


def _guess(shape: Shape | None) -> Guess:
    if shape is None or None in shape[1:] or shape == (None,):
        return Guess.MORE
    return Guess.BATCH if None in shape else Guess.NONE


def _input(tensor: Tensor, shape: Shape | None, batch: int | None) -> Input:
    declared = _with_batch(tensor.shape, batch)
    fed = _with_batch(completed(completed(shape, declared), tensor.allocated_shape), batch)
    return Input(tensor, fed, completed(declared, fed))


def _with_batch(shape: Shape | None, batch: int | None) -> Shape | None:
    return (batch or 1, *shape[1:]) if shape and shape[0] is None else shape
