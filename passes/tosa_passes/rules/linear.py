"""Matrix products: fused layers, repeated operands and needless casts."""

from __future__ import annotations

import itertools
import math

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.graph import edit
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array, parse_element
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.matching import FLOATS, before_reshapes, data_of, is_not_broadcast, with_constant
from tosa_passes.rules import factors
from tosa_passes.rules.slices import Box

_MAX_CHAIN, _MAX_SLICES = 8, 16

_NOT_CHANNELS = Skip("the slice is not of the layer's channels")


def _cut_axis(node: Node) -> tuple[int, range] | None:
    """The one axis that a slice cuts, and what it keeps of it."""
    if not isinstance(node, ops.Slice):
        return None
    box = Box.of(node)
    cut = [
        axis
        for axis, size in enumerate(box.size)
        if box.start[axis] or size not in (-1, node.input.shape[axis])
    ]
    if len(cut) != 1 or node.input.shape[cut[0]] is None:
        return None
    return cut[0], range(box.start[cut[0]], box.start[cut[0]] + box.size[cut[0]])


def _layer_before(value: Value) -> tuple[ops.MatMul, list[ops.View | ops.Binary]] | None:
    """The product by a weight from which views and ops with a constant lead to a value; those last first."""
    chain: list[ops.View | ops.Binary] = []
    for _ in range(_MAX_CHAIN + 1):
        if isinstance(node := value.producer, ops.MatMul):
            return (node, chain) if node.b.made_by(ops.Constant) and node.output.is_float else None
        if isinstance(node, ops.View):
            value = node.input
        elif isinstance(node, ops.Add | ops.Sub | ops.Mul) and (pair := with_constant(node)):
            if not is_not_broadcast(value := pair[0], node):
                break
        else:
            break
        chain.append(node)
    return None


def _selected(array: Array, mask: Array) -> Array:
    (axis,) = factors.varies(mask)
    return array if array.shape[axis] == 1 else array.compress(mask.reshape(-1), axis)


@rule(ops.Slice, reads=(ops.MatMul, ops.View, ops.Binary))
def split_fused_layer(node: ops.Slice, rw: Rewriter) -> Outcome:
    """slice(x @ w + b) -> x @ slice(w) + slice(b), so that a fused layer is one layer for each slice."""
    whole = node.input
    if (layer := _layer_before(whole)) is None or (cut := _cut_axis(node)) is None:
        return None
    (matmul, chain), (axis, kept) = layer, cut
    if any(step.output.is_shared for step in [*chain, matmul][1:]):
        return rw.skip("a value on the way has another use")
    cuts = [_cut_axis(user) for user in whole.users] if len(whole.uses) <= _MAX_SLICES else [None]
    parts = sorted([(found[1].start, found[1].stop) for found in cuts if found and found[0] == axis])
    if len(parts) < len(cuts) or any(first[1] > second[0] for first, second in itertools.pairwise(parts)):
        return rw.skip("some of the layer would be computed twice")
    if matmul.b.is_shared or not edit.is_movable(matmul.b):
        return rw.skip("the weights are no constant of this op alone")
    # Which elements the slice keeps, as a mask on the result of each op, last first.
    line = np.isin(np.arange(whole.shape[axis] or 0), kept)
    masks: list[Array] = [np.expand_dims(line, [other for other in range(len(whole.shape)) if other != axis])]
    for step in chain:
        mask = factors.before_view(masks[-1], step) if isinstance(step, ops.View) else masks[-1]
        if mask is None or len(factors.varies(mask)) != 1:
            return _NOT_CHANNELS
        masks.append(mask)
    if factors.varies(masks[-1]) != {2}:
        return _NOT_CHANNELS
    result = rw.copy(matmul, b=_selected(data_of(matmul.b), masks.pop()))
    for step, mask in zip(reversed(chain), reversed(masks)):
        if isinstance(step, ops.Reshape):
            result = rw.reshape(
                result, [int(mask.sum()) if n > 1 else size for n, size in zip(mask.shape, step.output.shape)]
            )
        elif isinstance(step, ops.View):
            result = rw.copy(step, input=result)
        else:
            first, second = (
                _selected(data_of(value), mask) if value.made_by(ops.Constant) else result
                for value in step.data_inputs
            )
            result = rw.copy(step, input1=first, input2=second)
    return result


@split_fused_layer.example
def _fused(b: Example) -> list[Tensor]:
    (tokens, heads, size), dtype = b.sizes(3), b.pick(*FLOATS)
    width = 3 * heads * size
    fused = b.input([tokens, size], dtype) @ b.random([size, width], dtype) + b.random([width], dtype)
    if b.pick(True, False):
        return b.split(fused, 3, axis=1)
    return b.split(b.transpose(b.reshape(fused, [tokens, heads, 3, size]), [2, 1, 0, 3]), 3)


@rule(ops.MatMul, reads=(ops.Tile, ops.Reshape))
def repeats_as_rows(matmul: ops.MatMul, rw: Rewriter) -> Outcome:
    """a @ tile(b) -> reshape(a) @ b, as in grouped-query attention: the repeats become rows of a."""
    tile = before_reshapes(matmul.b).made_by(ops.Tile)
    if tile is None:
        return None
    multiples = tile.multiples.numbers
    if not (repeated := [axis for axis, count in enumerate(multiples) if count != 1]):
        return None
    if min(multiples) < 1 or not edit.is_movable(tile.input):
        return rw.skip("a multiple is not known, or a type speaks of its dimensions")
    (batches, rows, depth), columns, sizes = matmul.a.sizes, matmul.b.sizes[2], tile.input.sizes
    first, end = repeated[0], repeated[-1] + 1
    if math.prod(sizes[first:end]) != 1 or math.prod(sizes[end:]) != depth * columns:
        return rw.skip("the tile does not repeat each matrix in turn")
    groups = matmul.b.sizes[0] // math.prod(multiples)
    a, b = rw.reshape(matmul.a, [groups, -1, depth]), rw.reshape(tile.input, [groups, depth, columns])
    return rw.reshape(rw.copy(matmul, a=a, b=b), [batches, rows, columns])


@repeats_as_rows.example
def _grouped_query(b: Example) -> Tensor:
    (groups, repeats, rows, depth, columns), dtype = b.sizes(5), b.pick("i8", *FLOATS)
    keys = b.tile(b.input([groups, 1, depth, columns], dtype), [1, repeats, 1, 1])
    return b.input([groups * repeats, rows, depth], dtype) @ b.reshape(keys, [-1, depth, columns])


def _narrow_form(value: Value, dtype: str, rw: Rewriter) -> Tensor | None:
    """An f32 operand in a narrower float type, if that is what it was cast from or holds it exactly."""
    cast = before_reshapes(value).made_by(ops.Cast)
    if cast and cast.input.dtype == dtype:
        return rw.reshape(cast.input, value.shape)
    if value.is_shared or (array := value.array) is None:
        return None
    with np.errstate(over="ignore"):
        narrow = rw.constant(array, dtype)
        return narrow if np.array_equal(array.astype(parse_element(dtype).dtype), array) else None


@rule(ops.MatMul, reads=(ops.Cast, ops.Reshape))
def narrow_matmul(matmul: ops.MatMul, rw: Rewriter) -> Outcome:
    """cast(a) @ cast(b) -> a @ b, from f16 or bf16 to f32, which a matmul does itself."""
    casts = [before_reshapes(value).made_by(ops.Cast) for value in matmul.factors]
    narrow = [cast.input.dtype for cast in casts if cast and cast.input.dtype in ("f16", "bf16")]
    if not narrow or {value.dtype for value in (*matmul.factors, matmul.output)} != {"f32"}:
        return None
    a, b = (_narrow_form(value, narrow[0], rw) for value in matmul.factors)
    if a is None or b is None:
        return rw.skip("the other operand does not fit the narrow type")
    zero = rw.constant([0], narrow[0])
    return rw.copy(matmul, a=a, b=b, a_zp=zero, b_zp=zero)


@narrow_matmul.example
def _casts(b: Example) -> Tensor:
    (rows, depth, columns), dtype = b.sizes(3), b.pick("f16", "bf16")
    weight = b.pick(
        b.cast(b.random([1, depth, columns], dtype), "f32"), b.constant(np.eye(depth, columns), "f32")
    )
    return b.cast(b.input([rows, depth], dtype), "f32") @ weight


RULES = (split_fused_layer, repeats_as_rows, narrow_matmul)
