"""A small int8 keyword spotter with seeded random weights. Writes keywords.tflite.

It stands in for a model from TensorFlow's converter, and uses modules that are not public.
"""

from pathlib import Path

import numpy as np

from tosa_ir.tflite.encoding import encode
from tosa_ir.tflite.model import Model, Operator, Subgraph, Tensor

random = np.random.default_rng(0)
operators = []


def add(name, inputs, shape, options_type, scale=0.03, zero_point=-128, **options):
    result = Tensor(f"{name.lower()}_{len(operators)}", "INT8", shape, [scale], [zero_point])
    operators.append(Operator(name, inputs, [result], options, f"{options_type}Options"))
    return result


def weights_for(x, shape, axis):
    """With one scale for each filter, and a bias."""
    filters, name = shape[axis], f"layer_{len(operators)}"
    scales = random.uniform(0.015, 0.025, filters) / (np.prod(shape) / filters) ** 0.5
    weights, bias = random.integers(-127, 128, shape, np.int8), random.integers(-999, 999, filters, np.int32)
    return [
        Tensor(f"{name}_weights", "INT8", shape, list(scales), [0] * filters, axis, weights.tobytes()),
        Tensor(
            f"{name}_bias", "INT32", (filters,), list(scales * x.scales[0]), [0] * filters, 0, bias.tobytes()
        ),
    ]


spectrum = Tensor("spectrum", "INT8", (1, 49, 10, 1), [0.02], [0])
SHAPE, STEP = (1, 25, 5, 32), {"stride_h": 1, "stride_w": 1}
x = add(
    "CONV_2D", [spectrum, *weights_for(spectrum, (32, 10, 4, 1), 0)], SHAPE, "Conv2D", stride_h=2, stride_w=2
)
for _ in range(2):
    depthwise = [x, *weights_for(x, (1, 3, 3, 32), 3)]
    x = add("DEPTHWISE_CONV_2D", depthwise, SHAPE, "DepthwiseConv2D", depth_multiplier=1, **STEP)
    x = add("CONV_2D", [x, *weights_for(x, (32, 1, 1, 32), 0)], SHAPE, "Conv2D", **STEP)
x = add("AVERAGE_POOL_2D", [x], (1, 1, 1, 32), "Pool2D", padding=1, filter_height=25, filter_width=5, **STEP)
x = add("FULLY_CONNECTED", [x, *weights_for(x, (12, 32), 0)], (1, 12), "FullyConnected", 0.05, 0)
scores = add("SOFTMAX", [x], (1, 12), "Softmax", 1 / 256, beta=1.0)
scores.name = "scores"

Path(__file__).with_suffix(".tflite").write_bytes(encode(Model([Subgraph([spectrum], [scores], operators)])))
