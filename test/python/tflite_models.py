"""Small seeded TFLite models, and TFLite Micro's results for them."""

import re

import numpy as np
import pytest

from tosa_ir.tflite import schema
from tosa_ir.tflite.encoding import encode
from tosa_ir.tflite.model import DTYPES, Model, Operator, Subgraph, Tensor

_OPTIONS = {
    "CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D", "AVERAGE_POOL_2D": "Pool2D", "MAX_POOL_2D": "Pool2D",
    "MEAN": "Reducer", "SUM": "Reducer", "REDUCE_MAX": "Reducer", "REDUCE_MIN": "Reducer", "REDUCE_ALL": "Reducer",
    "BATCH_MATMUL": "BatchMatMul",
}  # fmt: skip


class Net:
    def __init__(self, seed=0):
        self.rng, self.graph, self.others = np.random.default_rng(seed), Subgraph([], [], []), []
        self.count = 0

    def number(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def pick(self, *choices):
        return choices[self.number(0, len(choices) - 1)]

    def sizes(self, rank, least=1, most=5):
        return tuple(self.number(least, most) for _ in range(rank))

    def tensor(self, type, shape, scale=None, zero_point=None, gain=1):
        """Quantised at random if its type is narrow, so that it spans a few times `gain`."""
        self.count += 1
        tensor = Tensor(f"t{self.count}", type, tuple(map(int, shape)))
        if type in ("INT8", "UINT8", "INT16"):
            scale = scale or gain * self.rng.uniform(2, 9) / np.iinfo(DTYPES[type]).max
            if zero_point is None:
                zero_point = {"INT8": self.number(-128, 60), "UINT8": self.number(0, 200), "INT16": 0}[type]
        if scale:
            tensor.scales, tensor.zero_points = [float(np.float32(scale))], [zero_point or 0]
        return tensor

    def like(self, other, shape=None):
        return self.tensor(
            other.type, other.shape if shape is None else shape, *other.scales, *other.zero_points
        )

    def input(self, *arguments, like=None, **named):
        self.graph.inputs.append(self.like(like, *arguments) if like else self.tensor(*arguments, **named))
        return self.graph.inputs[-1]

    def filled(self, tensor, array=None):
        tensor.data = np.asarray(
            self.values(tensor) if array is None else array, DTYPES[tensor.type]
        ).tobytes()
        return tensor

    def ints(self, numbers):
        return self.filled(self.tensor("INT32", np.shape(numbers)), numbers)

    def values(self, tensor):
        dtype = DTYPES[tensor.type]
        if dtype.kind == "f":
            return (3 * self.rng.standard_normal(tensor.shape)).astype(dtype)
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return self.rng.integers(max(least, -40000), min(most, 40000) + 1, tensor.shape).astype(dtype)

    def layer(self, x, shape, axis, per_channel=True, bias="INT32"):
        """Weights and a bias for this input."""
        if x.type == "FLOAT32":
            return [self.filled(self.tensor(x.type, sizes)) for sizes in (shape, [shape[axis]])]
        count, depth = shape[axis] if per_channel else 1, np.prod(shape) / shape[axis]
        weights = self.filled(self.tensor("INT8", shape), self.rng.integers(-127, 128, shape))
        weights.scales = (self.rng.uniform(0.002, 0.01, count) / depth**0.5).astype("f4").tolist()
        weights.zero_points, weights.axis = [0] * count, axis
        offsets = self.filled(self.tensor(bias, [shape[axis]]), self.rng.integers(-999, 999, shape[axis]))
        offsets.scales, offsets.zero_points = [x.scales[0] * scale for scale in weights.scales], [0] * count
        return [weights, offsets]

    def op(self, name, inputs, *outputs, **options):
        table = _OPTIONS.get(name) or re.sub("_", "", name.title())
        table = f"{table}Options" if f"{table}Options" in schema.names_in("BuiltinOptions").values() else ""
        self.graph.operators.append(Operator(name, list(inputs), list(outputs), options, table))
        self.graph.outputs = list(outputs) or self.graph.outputs
        return outputs[0] if outputs else None

    def conv(self, x, filters, kernel=3, stride=1):
        shape = (1, *[-(-size // stride) for size in x.shape[1:3]], filters)
        layer = self.layer(
            x, (filters, kernel, kernel, x.shape[3]), 0, bias="INT64" if x.type == "INT16" else "INT32"
        )
        return self.op(
            "CONV_2D", [x, *layer], self.tensor(x.type, shape, gain=0.5), stride_h=stride, stride_w=stride
        )

    def softmax(self, x):
        return self.op("SOFTMAX", [x], self.tensor("INT8", x.shape, 2**-8, -128), beta=1.0)

    def variable(self, name, like, initial):
        """Its handle. It is given its first value as the converter does it."""
        if not self.others:
            self.others.append(Subgraph([], [], [], "first"))
            self.graph.operators.insert(
                0, Operator("CALL_ONCE", [], [], {"init_subgraph_index": 1}, "CallOnceOptions")
            )
        for graph in self.others[0], self.graph:
            handle = self.tensor("RESOURCE", ())
            graph.operators.append(
                Operator("VAR_HANDLE", [], [handle], {"shared_name": name.encode()}, "VarHandleOptions")
            )
            if graph is not self.graph:
                first = self.filled(self.like(like), np.broadcast_to(initial, like.shape))
                graph.operators.append(Operator("ASSIGN_VARIABLE", [handle, first], []))
        return handle

    def inputs(self):
        return list(map(self.values, self.graph.inputs))

    def file(self):
        return encode(Model([self.graph, *self.others]))


def on_micro(data, calls, outputs=1):
    """TFLite Micro's outputs for each list of inputs in turn."""
    runtime = pytest.importorskip("tflite_micro.python.tflite_micro.runtime")
    model, found = runtime.Interpreter.from_bytes(data, arena_size=1 << 20), []
    for inputs in calls:
        for number, array in enumerate(inputs):
            model.set_input(np.ascontiguousarray(array).reshape(np.shape(array)), number)
        model.invoke()
        found.append([model.get_output(number).copy() for number in range(outputs)])
    return found


def streaming(initial=-128, seed=0):
    """A convolution over the last four frames, which a variable keeps."""
    n = Net(seed)
    x = n.input("INT8", (1, 1, 2, 8))
    past = n.like(x, (1, 3, 2, 8))
    handle = n.variable("past", past, initial)
    frames = n.op(
        "CONCATENATION", [n.op("READ_VARIABLE", [handle], past), x], n.like(x, (1, 4, 2, 8)), axis=1
    )
    kept = n.op("SLICE", [frames, n.ints([0, 1, 0, 0]), n.ints(past.shape)], n.like(past))
    n.op("ASSIGN_VARIABLE", [handle, kept])
    n.conv(frames, 8)
    return n
