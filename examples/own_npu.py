"""A made-up float NPU with ops of its own for softmax, norms and GELU. docs/targets.md walks through it.

tosa-opt model.mlir --tosa-legalize --tosa-optimize="target=own_npu.py rules=own_npu.py"
"""

import math

import numpy as np

from tosa_ir import meaning, ops
from tosa_passes import Price, Target, patterns, rule

DOMAIN = "own_npu"
LANES = 64  # the elements that it reads or writes in a cycle
MACS = 4096  # the multiplies and adds that it does in a cycle
START = 200  # the cycles that any op takes to start
MAX_LINE = 8192  # the longest line that its softmax and norms hold


# The target


class OwnNpu(Target):
    name = "own-npu"
    unit = "cycles"
    allows_inexact = True  # Its own ops round in their own way.
    noise = 0  # The price is a formula, so any gain is real.

    def lacks(self, op):
        if isinstance(op, ops.Exp | ops.Erf | ops.Rsqrt | ops.Pow):
            return "it has this function only inside its softmax, norms and GELU"
        if isinstance(op, ops.Custom) and op.domain_name != DOMAIN:
            return "it is another back end's op"
        if any(value.dtype == "f64" for value in op.outputs):
            return "it has no f64"
        return None

    def price(self, module):
        costs = {op: cycles(op) for op in self.ops_of(module)}
        return Price(sum(costs.values()), ops=costs)


def cycles(op):
    if isinstance(op, ops.Reshape):
        return 0
    moved = sum(math.prod(value.sizes) for value in op.inputs + op.outputs if value.maybe_type)
    terms = 0
    if isinstance(op, ops.MatMul):
        terms = op.a.sizes[2]
    elif isinstance(op, ops.Convolution):
        terms = math.prod(op.weight.sizes) // op.channels
    return START + max(moved / LANES, terms and terms * math.prod(op.output.sizes) / MACS)


# What its own ops compute


@meaning("softmax", domain=DOMAIN)
def softmax(x, *, axis):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@meaning("rms_norm", domain=DOMAIN)
def rms_norm(x, weight, bias, *, axis, epsilon):
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + epsilon) * weight + bias


@meaning("layer_norm", domain=DOMAIN)
def layer_norm(x, weight, bias, *, axis, epsilon):
    return rms_norm(x - x.mean(axis, keepdims=True), weight, bias, axis=axis, epsilon=epsilon)


@meaning("gelu", domain=DOMAIN, tosa=True)  # NumPy has no erf.
def gelu(b, x, *, form, input_scale, output_scale):
    x = x * input_scale
    if form == "erf":
        gate = b.erf(x * math.sqrt(0.5))
    else:
        gate = b.tanh((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi))
    return x * (gate + 1) * (output_scale / 2)


# The rules that make them


def own_op(rw, name, x, *others, **settings):
    text = " ".join(f"{key}={value}" for key, value in settings.items())
    return rw.custom(name, [x, *others], [(x.shape, x.dtype)], domain=DOMAIN, attributes=text)[0]


@rule(ops.Mul, ops.Select)
def fuse_softmax(op, rw):
    """A softmax -> the NPU's own."""
    found = patterns.softmax(op)
    if found is None:
        return None
    if found.input.sizes[found.axis] > MAX_LINE:
        return rw.skip("the line is too long")
    return found.finish(rw, own_op(rw, "softmax", found.input, axis=found.axis))


@rule(ops.Mul, ops.Add)
def fuse_norm(op, rw):
    """A layer norm or an RMS norm -> the NPU's own."""
    centred = patterns.layer_norm(op)
    found = centred or patterns.rms_norm(op)
    if found is None:
        return None
    x, axis = found.input, found.axis
    if x.sizes[axis] > MAX_LINE:
        return rw.skip("the line is too long")
    along = [-1 if number == axis else 1 for number in range(len(x.sizes))]
    weight, bias = (
        rw.constant(np.reshape(neutral if given is None else given, along), x.dtype)
        for given, neutral in [(found.weight, 1), (found.bias, 0)]
    )
    return own_op(
        rw, "layer_norm" if centred else "rms_norm", x, weight, bias, axis=axis, epsilon=found.epsilon
    )


@rule(ops.Mul, ops.Add)
def fuse_gelu(op, rw):
    """A GELU -> the NPU's own."""
    found = patterns.gelu(op)
    if found is None:
        return None
    scales = {"input_scale": found.input_scale, "output_scale": found.output_scale}
    return own_op(rw, "gelu", found.input, form=found.form, **scales)


# Graphs on which `tosa_passes.check_rule` tries them


@fuse_softmax.example
def scores(b):
    x, axis = b.input(b.sizes(3)), b.pick(1, 2)
    powers = b.exp(x - b.reduce_max(x, axis))
    found = powers * b.reciprocal(b.reduce_sum(powers, axis))
    return b.select(b.reduce_all(b.equal(x, -math.inf), axis), 0, found) if b.pick(True, False) else found


@fuse_norm.example
def normalised(b):
    x = b.input([*b.sizes(2), 16])
    y = x - b.mean(x, 2, keep_dims=True) if b.pick(True, False) else x
    return y * b.rsqrt(b.mean(y * y, 2, keep_dims=True) + 1e-5) * b.random([16]) + b.random([16])


@fuse_gelu.example
def activated(b):
    x = b.input(b.sizes(2))
    gate = b.erf(x * 0.70710678) if b.pick(True, False) else b.tanh((x + x * x * x * 0.044715) * 0.79788456)
    return x * 0.5 * (gate + 1)
