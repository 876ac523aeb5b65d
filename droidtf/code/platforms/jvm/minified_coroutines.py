"""`withContext` after R8, whether it is inlined or not.

It has three ways to run its block. The first runs it in place, and the other two give the same result
through a scheduler that cannot be followed. So the first is made the only one.
"""

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.index import places_in
from droidtf.code.engine.known_apis import Recognition
from droidtf.code.platforms.jvm.restoring import Restorer, call, calls_in
from droidtf.code.program import Program

_WAITS_FOR_A_RESULT = "Already suspended"


def _recognise(program: Program) -> Recognition:
    restorer = Restorer(program)
    for method in program.methods_using(_WAITS_FOR_A_RESULT) if program.is_minified else ():
        blocks = set()
        for place, start in calls_in(method):
            # `startUndispatchedOrReturn` is given the new coroutine twice, and then the block.
            match start:
                case ir.Invoke(
                    receiver=None, arguments=(first, second, block), return_type="java.lang.Object"
                ):
                    made = restorer.source(place, block)
                    if first != second or made is None or made in blocks:
                        continue
                    blocks.add(made)
                    later = places_in([method])
                    fork = next(
                        (p for p, i in later if p.position > made.position and isinstance(i, ir.Branch)),
                        place,
                    )
                    if fork.position < place.position and isinstance(held := made.instruction, ir.Definition):
                        saved = restorer.saved(made.following, held.target)
                        result = call(
                            "kotlin", "withContext", saved, restorer.unknown(fork), target=start.target
                        )
                        restorer.replace(fork, result, ir.Jump(place.position + 1))
    return restorer.finish()


def register(apis: ApiTable) -> None:
    apis.recognisers.append(_recognise)
