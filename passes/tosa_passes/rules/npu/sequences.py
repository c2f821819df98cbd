"""The steps of an unrolled recurrent network."""

from __future__ import annotations

from collections.abc import Iterator

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant
from tosa_ir.analysis.int8 import is_narrow, is_plain_rescale
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, reshaped, sliced
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.twins import are_alike, is_before


@rule(ops.Rescale, exact=True)
def all_steps_at_once(end: ops.Rescale, rw: Rewriter) -> Outcome:
    """A linear layer on several slices of a tensor, as in an unrolled GRU, runs once on the whole of it."""
    product = end.input.producer
    if not product or not _is_linear(product) or not is_plain_rescale(end):
        return None
    if not (cut := before_reshapes(product.inputs[0]).made_by(ops.Slice)):
        return None
    whole, channels = before_reshapes(cut.input), product.inputs[0].sizes[-1]
    # The first step makes the product of the whole tensor, and the later ones find it.
    earlier = next((each.output for each in _like(product, whole) if is_before(each, end)), None)
    sums = [earlier] if earlier else [step.output for step in _steps(product, whole)]
    if not earlier and len(sums) < 2:
        return None
    if not cut.input.sizes[-1:] == cut.output.sizes[-1:] == (channels,):
        return rw.skip("the steps are not made of whole pixels")
    if end.scale32 and constant_of(end.shift).min() < 32:
        return rw.skip("its RESCALE may be undefined for the sums of other steps")
    scalings = (user for each in sums for user in each.users)
    if end.input.dtype == "i48" and not all(are_alike(end, user) for user in scalings):
        return rw.skip("the steps are scaled differently, and an NPU cannot store 48-bit sums")
    # Each scale is applied to all the steps: on the U55, Vela loses a slice between sums and their RESCALE.
    scaled: Data
    if not earlier:
        rows = reshaped(rw, whole, (*[1] * (len(end.input.sizes) - 2), -1, channels))
        scaled = rw.copy(end, input=rw.copy(product, **{next(iter(product.operand_names)): rows}))
    elif twin := next(
        (user for user in earlier.users if are_alike(end, user) and is_before(user, end)), None
    ):
        scaled = twin.output
    else:
        scaled = rw.copy(end, input=earlier)
    pixels = reshaped(rw, scaled, (*cut.input.sizes[:-1], -1))
    return reshaped(rw, sliced(rw, pixels, cut.start.numbers, (*cut.output.sizes[:-1], -1)), end.output.sizes)


def _is_linear(node: Node) -> bool:
    """Whether it multiplies each pixel, a vector along the last axis, by one constant matrix."""
    if isinstance(node, ops.Conv2d):
        is_alone = node.kernel == node.stride == (1, 1) and not any(node.pad)
    else:
        is_alone = isinstance(node, ops.MatMul) and node.b.sizes[0] == 1
    return is_alone and is_narrow(node.inputs[0]) and all(map(is_constant, node.inputs[1:]))


def _readers(value: Value) -> Iterator[Node]:
    """The ops that read it as their first operand, in any shape."""
    pending = [value]
    while pending:
        for user, number in pending.pop().uses:
            if isinstance(user, ops.Reshape):
                pending.append(user.output)
            elif number == 0:
                yield user


def _like(product: Node, value: Value) -> Iterator[Node]:
    return (reader for reader in _readers(value) if are_alike(product, reader))


def _steps(product: Node, whole: Value) -> Iterator[Node]:
    cuts = (reader for reader in _readers(whole) if isinstance(reader, ops.Slice))
    return (step for cut in cuts for step in _like(product, cut.output))


@all_steps_at_once.example
def _unrolled(b: Example) -> list[Tensor]:
    (count, channels), batch, is_matmul = b.sizes(2), b.pick(1, 2), b.pick(True, False)
    x = b.input((batch, count, channels), "i8", scale=1.0, zero_point=examples.zero_point(b, "i8"))
    weight = b.rng.integers(-128, 128, (1, channels, 3) if is_matmul else (3, 1, 1, channels))
    results, apart = [], b.pick(0, 1)
    for number, step in enumerate(b.split(x, count, 1)):
        matrix = b.constant(weight, "i8", scale=1.0)
        if is_matmul:
            sums = b.matmul(b.reshape(step, (1, batch, channels)), matrix)
        else:
            sums = b.conv2d(b.reshape(step, (1, batch, 1, channels)), matrix, [5, -70, 900])
        results.append(b.rescale_by(sums, "i8", (1 << 30) + apart * number * 10**8, 39))
    return results
