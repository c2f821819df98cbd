"""Which rule each op follows, and which of its operands and attributes the rule reads."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tosa_ir.ops import ANY_ORDER, ELEMENTWISE
from tosa_ir.shapes import layout, resizing, tensors
from tosa_ir.shapes.sizes import Operand, Shape, ShapeError


class Rule(NamedTuple):
    function: Callable[..., Any]
    operands: int | None  # how many leading operands it reads; None for all
    attributes: tuple[str, ...] = ()
    results: int = 1  # above 1, the function gives a shape for each

    def apply(self, *operands: Operand, **attributes: Any) -> tuple[Shape | None, ...]:
        found = self.function(*operands[: self.operands], **attributes)
        return (found,) if self.results == 1 else tuple(found)


def _elementwise(name: str, operands: int | None) -> Rule:
    return Rule(partial(layout.same if operands == 1 else layout.broadcast, op=name), operands)


_WINDOW = ("pad", "stride", "dilation")
_POOL = ("kernel", "stride", "pad")
_REDUCTIONS = [name.removeprefix("tosa.") for name in ANY_ORDER if name.startswith("tosa.reduce_")]
_BY_SHORT_NAME = {
    **{name[5:]: _elementwise(name[5:], dimensions.data) for name, dimensions in ELEMENTWISE.items()},
    **{name: Rule(partial(layout.reduce, op=name), 1, ("axis",)) for name in _REDUCTIONS},
    "apply_scale": Rule(partial(layout.same, op="apply_scale"), 3),
    "argmax": Rule(layout.argmax, 1, ("axis",)),
    "argmin": Rule(partial(layout.argmax, op="argmin"), 1, ("axis",)),
    "avg_pool2d": Rule(partial(tensors.pool2d, op="avg_pool2d"), 1, _POOL),
    "cast_from_block_scaled": Rule(layout.same, 1),
    "cast_to_block_scaled": Rule(tensors.cast_to_block_scaled, 1, ("block_size",), 2),
    "concat": Rule(lambda *inputs, axis: layout.concat(inputs, axis), None, ("axis",)),
    "conv2d": Rule(tensors.conv2d, 3, _WINDOW),
    "conv3d": Rule(tensors.conv3d, 3, _WINDOW),
    "depthwise_conv2d": Rule(tensors.depthwise_conv2d, 3, _WINDOW),
    "fft2d": Rule(lambda real, imaginary: 2 * [tensors.fft2d(real, imaginary)], 2, (), 2),
    "gather": Rule(tensors.gather, 2),
    "matmul": Rule(tensors.matmul, 2),
    "matmul_t_block_scaled": Rule(tensors.matmul_t_block_scaled, 4),
    "max_pool2d": Rule(partial(tensors.pool2d, op="max_pool2d"), 1, _POOL),
    "pad": Rule(layout.pad, 2),
    "rescale": Rule(layout.rescale, 3, ("per_channel",)),
    "reshape": Rule(layout.reshape, 2),
    "resize": Rule(resizing.resize, 4),
    "reverse": Rule(layout.reverse, 1, ("axis",)),
    "rfft2d": Rule(lambda input: 2 * [tensors.rfft2d(input)], 1, (), 2),
    "scatter": Rule(tensors.scatter, 3),
    "slice": Rule(layout.slice, 3),
    "tile": Rule(layout.tile, 2),
    "transpose": Rule(layout.transpose, 1, ("perms",)),
    "transpose_conv2d": Rule(tensors.transpose_conv2d, 3, ("out_pad", "stride")),
}
RULES = {f"tosa.{name}": rule for name, rule in _BY_SHORT_NAME.items()}


def result_shapes(op: str, *operands: Operand, **attributes: Any) -> tuple[Shape | None, ...]:
    """The shape of each result of the TOSA op of this name, given its operands in order.

    A tensor is given by its shape, and a `!tosa.shape` by its numbers. Trailing operands and attributes that
    have no bearing on the result may be left out.
    """
    rule = _BY_SHORT_NAME.get(op.removeprefix("tosa."))
    if rule is None:
        raise ShapeError(f"'{op}' is not an op whose operands decide its shape")
    return rule.apply(*operands, **{name: attributes[name] for name in rule.attributes if name in attributes})
