"""The forms that Vela 5.2.0 compiles wrongly, which docs/emulator.md lists, and a comparison that tells them.

A difference in a graph without any of these forms is a new fault, of Vela or of the emulator.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import tosa_ir
from int8_graphs import Network
from tosa_ir import ops
from tosa_ir.analysis.int8 import left_shift_of
from tosa_ir.graph import Graph
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.inputs import find_inputs
from tosa_passes import Example, Miscompiled, rules_pass, run
from tosa_passes.rewrite.matching import before_reshapes

U55, U85, ALL = ("u55", "u65"), ("u85",), ("u55", "u65", "u85")
REDUCTIONS = ops.Reduction, ops.ArgMax
JOINS = ops.Concat, ops.Pad


class Fault(NamedTuple):
    npus: tuple[str, ...]  # parts of their names
    is_at: Callable  # whether an op ends the form
    build: Callable  # an example
    narrow: str = "i8"

    def example(self):
        """A module, and inputs for it."""
        b = Network(3 * (self.narrow == "i16"))
        b.rounding = "single_round"
        return b.finish(self.build(b)), b.arguments


def source(node, kinds):
    """The op of these kinds that makes the first operand, perhaps behind reshapes."""
    found = before_reshapes(node.inputs[0]).producer if node and node.inputs else None
    return found if isinstance(found, kinds) else None


def pieces(node):
    """The ops whose results a concat or a pad takes in."""
    return [before_reshapes(value).producer for value in node.inputs] if isinstance(node, JOINS) else []


def has_multiplier(node):
    return isinstance(node, ops.DepthwiseConv2d) and node.weight.sizes[3] > 1


def is_lone_rescale(node):
    """Whether the U55 may have to run it as a multiplication."""
    is_fused = source(node, (ops.Conv2d, ops.DepthwiseConv2d))
    return isinstance(node, ops.Rescale) and "i32" in (node.input.dtype, node.output.dtype) and not is_fused


def sliced(b, shape):
    return b.part(b.argument(shape), len(shape) - 2, 1, shape[-2] - 2)


def twice(b, make):
    return b.concat([make(), make()], 3)


def mean_of_wide_sums(b):
    x, weight = b.at_zero(b.argument((1, 4, 4, 8))), b.constant(np.ones((4, 4, 8, 1)), "i8", scale=1.0)
    sums = b.rescale_by(b.depthwise_conv2d(x, weight), "i32", 1 << 14, 14, scale32=False)
    return b.narrowed(sums)


FAULTS = {
    "slice before padding": Fault(
        ALL,
        lambda op: isinstance(op, ops.PaddedConvolution | ops.Pool) and any(op.pad) and source(op, ops.Slice),
        lambda b: b.layer(sliced(b, (2, 4, 7, 3)), (4, 3, 3, 3), pad=1),
    ),
    "slice before a transposed convolution": Fault(
        ALL,
        lambda op: isinstance(op, ops.TransposeConv2d) and source(op, ops.Slice),
        lambda b: b.layer(sliced(b, (1, 4, 7, 3)), (4, 3, 3, 3), b.transpose_conv2d, stride=2),
    ),
    "slice or join beside a reduction": Fault(
        ALL,
        lambda op: (
            (isinstance(op, REDUCTIONS) and source(op, ops.Slice))
            or any(isinstance(piece, REDUCTIONS) for piece in pieces(op))
        ),
        lambda b: b.reduce_max(sliced(b, (1, 4, 7, 3)), 3),
    ),
    "reshape after a minimum": Fault(
        U55,
        lambda op: isinstance(op, ops.Reshape) and source(op, ops.ReduceMin),
        lambda b: b.reshape(b.reduce_min(b.argument((1, 9, 2, 4)), 3), (1, 1, 2, 9)),
    ),
    "slice or join beside a matmul": Fault(
        U55,
        lambda op: (
            (isinstance(op, ops.MatMul) and source(op, ops.Slice))
            or any(isinstance(piece, ops.MatMul) or source(piece, ops.MatMul) for piece in pieces(op))
        ),
        lambda b: b.narrowed(b.matmul(b.at_zero(sliced(b, (1, 7, 8))), b.at_zero(b.argument((1, 8, 4))))),
    ),
    "slice or join beside a lone rescale": Fault(
        U55,
        lambda op: (
            (is_lone_rescale(op) and source(op, (ops.Slice, *JOINS))) or any(map(is_lone_rescale, pieces(op)))
        ),
        lambda b: b.widened(twice(b, lambda: b.argument((1, 2, 3, 4))), shift=11),
    ),
    "transposed convolution with a border": Fault(
        U55,
        lambda op: isinstance(op, ops.TransposeConv2d) and max(op.out_pad) > 0,
        lambda b: b.layer(b.argument((1, 4, 4, 3)), (4, 2, 2, 3), b.transpose_conv2d, stride=2, out_pad=1),
    ),
    "concat before a rescale for each channel": Fault(
        U85,
        lambda op: isinstance(op, ops.Rescale) and op.per_channel and source(op, JOINS),
        lambda b: b.narrowed(twice(b, lambda: b.argument((1, 2, 3, 4))), per_channel=True),
    ),
    "channel multiplier before a join": Fault(
        ALL,
        lambda op: any(has_multiplier(source(piece, ops.Node)) for piece in pieces(op)),
        lambda b: twice(
            b, lambda: b.layer(b.argument((1, 4, 4, 3)), (1, 1, 3, 2), b.depthwise_conv2d, activate=False)
        ),
    ),
    "two rescales of 48-bit sums": Fault(
        U85,
        lambda op: (
            isinstance(op, ops.Rescale) and (first := source(op, ops.Rescale)) and first.input.dtype == "i48"
        ),
        mean_of_wide_sums,
        "i16",
    ),
    "activations around a transpose": Fault(
        U85,
        lambda op: (
            isinstance(op, ops.Clamp | ops.Table)
            and source(source(op, (ops.Transpose, ops.Reverse)), (ops.Clamp, ops.Table))
        ),
        lambda b: b.clamp(
            b.transpose(b.reshape(b.clamp(b.argument((2, 1, 1, 2)), -20, 20), (2, 2, 1)), (1, 2, 0)), -90, 90
        ),
    ),
    "large padded average of a batch": Fault(
        U85,
        lambda op: isinstance(op, ops.AvgPool2d) and max(op.kernel) > 8 and op.input.sizes[0] > 1,
        lambda b: b.avg_pool2d(b.at_zero(b.argument((2, 9, 4, 4))), (9, 2), stride=1, pad=(0, 4, 1, 0)),
    ),
    "table after a transpose": Fault(
        ("u55-32", "u55-64"),
        lambda op: (
            isinstance(op, ops.Table)
            and (source(op, ops.Transpose) or has_multiplier(source(source(op, ops.Rescale), ops.Node)))
        ),
        lambda b: b.table(b.transpose(b.argument((4, 5, 6)), (1, 0, 2)), b.rng.permutation(256) - 128),
    ),
    "sum of unequal whole multiples": Fault(
        U55,
        lambda op: (
            isinstance(op, ops.Add | ops.Sub)
            and len(shifts := {*map(left_shift_of, op.inputs)}) == 2
            and None not in shifts
            and max(shifts) < 14
        ),
        lambda b: b.narrowed(b.add(*[b.widened(b.argument((4, 5)), shift=shift) for shift in (20, 21)])),
    ),
    "shift without rounding": Fault(
        U55,
        lambda op: isinstance(op, ops.ArithmeticRightShift) and not op.round,
        lambda b: b.arithmetic_right_shift(b.cast(b.argument((4, 5)), "i32"), 2),
    ),
}


def known_faults_in(module, npu):
    nodes = Graph(module.operation).nodes()
    possible = {name: fault for name, fault in FAULTS.items() if any(part in npu for part in fault.npus)}
    return [name for name, fault in possible.items() if any(map(fault.is_at, nodes))]


def rewritten_example(rule, maker, seed):
    """What a rule makes of one of its examples, and inputs for that."""
    b = Example(seed)
    results = maker(b)
    module = b.finish(*results if isinstance(results, list | tuple) else [results])
    run(module, rules_pass("one-rule", [rule])())
    interpreter = Interpreter(module)
    return module, find_inputs(interpreter, interpreter.function("main"), seed).inputs


def verdict(target, module, inputs):
    """One of "refused", "right", "wrong", "not checked", and the name of a known fault that is in it."""
    try:
        _held = target.price(module)  # so that it is compiled once
    except tosa_ir.TosaError:
        return "refused"
    try:
        (found,) = target.run(module, [inputs])
        if all(map(np.array_equal, found, tosa_ir.evaluate(module, inputs))):
            return "right"
    except Miscompiled:
        pass
    except tosa_ir.TosaError:
        return "not checked"
    return next(iter(known_faults_in(module, target.name)), "wrong")
