"""What MLIR's verifier takes for granted. It indexes and divides by these numbers before it checks them."""

from __future__ import annotations

import math

from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.model import MAX_INT32, SHAPE, Operator, quoted
from tosa_ir.limits import MAX_RANK

_LEAST = {"kernel": 1, "stride": 1, "dilation": 1, "pad": 0, "out_pad": -MAX_INT32}

# The least value in each shape operand, by its position.
_SHAPE_OPERANDS = {
    "PAD": {1: -1},
    "RESHAPE": {1: -1},
    "RESIZE": {1: 1, 2: -MAX_INT32, 3: -MAX_INT32},
    "SLICE": {1: -1, 2: -1},
    "TILE": {1: -1},
}


def check(op: Operator) -> None:
    _check_attributes(op)
    shapes = _SHAPE_OPERANDS.get(op.name, {})
    for position, tensor in enumerate(op.inputs + op.outputs):
        if (tensor.element == SHAPE) != (position in shapes):
            raise TosaError(f"{quoted(tensor.name)} must be a {'shape' if position in shapes else 'tensor'}")
    for position, least in shapes.items():
        name, sizes = quoted(op.inputs[position].name), op.inputs[position].values.tolist()
        if len(sizes) > 2 * MAX_RANK:
            raise TosaError(f"shape {name} has {len(sizes)} sizes, past the limit of {2 * MAX_RANK}")
        if not all(least <= size <= MAX_INT32 for size in sizes):
            raise TosaError(f"shape {name} is {sizes}, but its sizes must be from {least} to {MAX_INT32}")
        if op.name == "RESHAPE" and (0 in sizes or abs(math.prod(sizes)) > 2**62):
            raise TosaError(f"no tensor has the shape {sizes}")
    if op.name == "CONCAT" and len({len(t.shape) for t in op.inputs + op.outputs if t.shape is not None}) > 1:
        raise TosaError("its tensors differ in rank")
    if op.blocks:
        _check_blocks(op)


def _check_attributes(op: Operator) -> None:
    for name, value in op.attributes.items():
        if name in _LEAST:
            if len(value) > 6 or not all(_LEAST[name] <= number <= MAX_INT32 for number in value):
                raise TosaError(f"{name} cannot be {list(value[:8])}")
        elif name == "axis":
            ranks = [len(tensor.shape) for tensor in op.inputs if tensor.shape is not None]
            if not 0 <= value < min(ranks, default=MAX_RANK):
                raise TosaError(f"axis {value} is not a dimension of the input")
        elif name == "perms" and (len(value) > MAX_RANK or sorted(value) != list(range(len(value)))):
            raise TosaError(f"perms {list(value[:MAX_RANK])} is no permutation")


def _check_blocks(op: Operator) -> None:
    is_loop = op.name == "WHILE_LOOP"
    inputs = len(op.inputs) if is_loop else len(op.inputs) - 1
    for block, outputs in zip(op.blocks, (1 if is_loop else len(op.outputs), len(op.outputs))):
        if (len(block.inputs), len(block.outputs)) != (inputs, outputs):
            raise TosaError(
                f"block {quoted(block.name)} must have {inputs} inputs and {outputs} outputs, "
                f"not {len(block.inputs)} and {len(block.outputs)}"
            )
