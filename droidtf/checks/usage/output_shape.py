"""How much of an output's shape is known, given what the app feeds."""

from collections.abc import Sequence

from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.names import Use
from droidtf.checks.usage.replay_plan import Guess
from droidtf.checks.usage.resizing import Resize, batch_of, fed_shape, resize_of
from droidtf.checks.usage.shapes import completed
from droidtf.checks.usage.strictness import contract_of
from droidtf.checks.usage.tensor_access import TensorAccess
from droidtf.core.records import Record
from droidtf.core.tensors import Shape
from droidtf.models.model import Tensor


class OutputShape(Record):
    certain: Shape | None
    likely: Shape | None
    """Says at least as much as `certain`."""
    presumed: Shape | None = None
    """The shape for one row of input. A read that fits it needs no remark; one that does not is undecided."""
    doubt: str = "--run shows the true shape"


def predict_shape(use: Use, output: Tensor, feeds: Sequence[TensorAccess]) -> OutputShape:
    """`feeds` are those of `use` that the runtime accepts."""
    resizes = set(map(resize_of, feeds))
    fed = {feed.tensor: fed_shape(feed) for feed in feeds}
    inputs = use.side(Direction.FEED).values()
    if contract_of(use.usage).resizes and any(feed.tensor is None for feed in use.usage.feeds):
        resizes.add(Resize.UNKNOWN)
        fed = dict.fromkeys(inputs) | fed
    evident = use.model.evident_shape(output, fed)
    likely = completed(evident, _likely(output, resizes, batch_of(feeds)))
    # Converters also store a shape that they do not know as a scalar's.
    certain = completed(evident, output.shape if output.shape and resizes <= {Resize.NONE} else None)
    # A first dimension that is open although every input is fixed counts detections, not rows.
    has_rows = output.shape is None or any(tensor.shape and tensor.shape[0] is None for tensor in inputs)
    is_single = all(shape[0] in (1, None) for shape in fed.values() if shape and len(shape) > 1)
    presumed = (1, *likely[1:]) if likely and likely[0] is None and has_rows and is_single else None
    if Resize.UNKNOWN in resizes:
        return OutputShape(certain, likely, presumed, "unless a feed of unknown shape resizes it")
    return OutputShape(certain, likely, presumed)


def _likely(output: Tensor, resizes: set[Resize], batch: int | None) -> Shape | None:
    stored = output.shape
    if Resize.OTHER in resizes:
        return None
    if stored and (stored[0] is None or Resize.BATCH in resizes):
        batch = 1 if Resize.FLATTENED in resizes else batch
        # A reshape can make several rows of each one that is fed, and then the first axis is not the batch.
        return (batch if (output.allocated_shape or (1,))[0] in (1, None) else None, *stored[1:])
    return stored


def after_run(before: OutputShape, observed: Shape | None, guess: Guess) -> OutputShape:
    """What a run adds. It proves less, the more of the app's shapes it had to guess."""
    if observed is None:
        return before
    if guess is Guess.NONE:
        return OutputShape(observed, observed)
    certain = before.certain
    if guess is Guess.BATCH and len(observed) > 1:
        certain = completed((None,) * (len(observed) - 1) + observed[-1:], certain)
    doubt = "unless the app feeds other shapes than the run guessed"
    return OutputShape(certain, completed(certain, observed), doubt=doubt)
