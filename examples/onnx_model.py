"""A small float classifier with seeded random weights, and pictures to calibrate it on.

As a script it writes model.onnx and photos.npz into the current folder. Needs the extra [onnx].
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SIDE = 24
random, nodes, weights = np.random.default_rng(0), [], []


def node(kind: str, *inputs: str, **attributes: object) -> str:
    name = f"{kind.lower()}{len(nodes)}"
    nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
    return name


def layer(kind: str, x: str, *shape: int, **attributes: object) -> str:
    for data in random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape), random.normal(0, 0.1, shape[0]):
        weights.append(numpy_helper.from_array(data.astype(np.float32), f"weight{len(weights)}"))
    return node(kind, x, weights[-2].name, weights[-1].name, **attributes)


def model() -> onnx.ModelProto:
    x = node("Relu", layer("Conv", "image", 16, 3, 3, 3, pads=[1] * 4))
    x = node("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    y = node("HardSwish", layer("Conv", x, 16, 1, 3, 3, pads=[1] * 4, group=16))
    x = node("Relu", node("Add", x, layer("Conv", y, 16, 16, 1, 1)))
    scores = layer("Gemm", node("Flatten", node("GlobalAveragePool", x)), 10, 16, transB=1)
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, SIDE, SIDE])
    result = helper.make_tensor_value_info(scores, TensorProto.FLOAT, [1, 10])
    graph = helper.make_graph(nodes, "classifier", [image], [result], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def photos(count: int = 16) -> np.ndarray:
    """Coloured waves. The first axis counts the samples, and the others are those of the model's input."""
    down, across, phase = random.uniform(-1, 1, (3, count, 1, 3, 1, 1))
    rows, columns = np.ogrid[:SIDE, :SIDE]
    return np.sin(down * rows + across * columns + 3 * phase).astype(np.float32)


if __name__ == "__main__":
    onnx.save(model(), "model.onnx")
    np.savez("photos.npz", image=photos())
