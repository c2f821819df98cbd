"""Check the builder and shape inference on another compiler's bindings, and against torch if it is there.

Run it with the Python of the environment that has those bindings.
"""

import argparse
import importlib
import importlib.util
import sys
from collections.abc import Iterator

import numpy as np
from common import report

import tosa_ir
import tosa_passes
from tosa_ir import Builder, ShapeError, shapes

Checks = Iterator[tuple[str, bool]]


def new_module(bindings: str):
    ir = importlib.import_module(f"{bindings}.ir")
    return ir.Module.create(ir.Location.unknown(ir.Context()))


def close(got: np.ndarray, want: np.ndarray) -> bool:
    return got.shape == want.shape and np.allclose(got, want, atol=1e-5)


def on_the_bindings(bindings: str) -> Checks:
    image = np.random.default_rng(0).standard_normal((2, 4, 4, 4)).astype(np.float32)
    b = Builder(new_module(bindings))
    x = b.grouped_conv2d(b.input((None, 4, 4, 4)), np.ones((4, 1, 1, 2)), groups=2)
    x = b.mean(b.resize(b.clamp(b.depth_to_space(x, 2), 0), 16, "nearest"), (1, 2)) @ np.ones((1, 3))
    _, x = b.while_loop(lambda i, _: b.greater(2, i), lambda i, y: (i + 1, y * 2), [0, x])
    module = b.finish(x)
    pairs = image.reshape(2, -1, 2).sum(-1).clip(0)
    want = 4 * pairs.mean(1, keepdims=True).repeat(3, 1)
    yield "a float graph", module.operation.verify() and close(tosa_ir.evaluate(module, [image])[0], want)
    tosa_passes.run(module, "tosa-infer-shapes{input-shapes=2x4x4x4}")
    yield "input-shapes", "?" not in str(module) and close(tosa_ir.evaluate(module, [image])[0], want)

    b = Builder(new_module(bindings))
    x = b.pad(b.input((1, 2), "i8", scale=0.5, zero_point=3), [(0, 0), (0, 2)])
    module = b.finish(b.mean(x, 1), b.argmin(x, 1))
    got = tosa_ir.evaluate(module, [np.int8([[19, -5]])])
    yield "an int8 graph", module.operation.verify() and [values.item() for values in got] == [5, 1]


def against_torch(bindings: str) -> Checks:
    import torch
    from torch._dynamo.source import ConstantSource
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    rng = np.random.default_rng(0)
    for mode, corners in 100 * [("bilinear", False), ("bilinear", True), ("nearest-exact", None)]:
        image = rng.standard_normal((1, 2, *rng.integers(1, 13, 2))).astype(np.float32)
        size, b = rng.integers(1, 21, 2).tolist(), Builder(new_module(bindings))
        x = b.input(image.shape)
        x = b.resize(x, size, mode.removesuffix("-exact"), align_corners=bool(corners), layout="NCHW")
        want = torch.nn.functional.interpolate(
            torch.from_numpy(image), size, mode=mode, align_corners=corners
        )
        got = tosa_ir.evaluate(b.finish(x), [image])[0]
        yield f"{mode} from {image.shape[2:]} to {size}, align_corners={corners}", close(got, want.numpy())

    environment = ShapeEnv()
    s = environment.create_symintnode(environment.create_symbol(5, ConstantSource("s")), hint=5)
    yield "a SymInt doubled", shapes.resize_parameters(s, 2 * s, False) == (4, 2, -1, 1)
    yield "a SymInt in a shape", shapes.tosa_shape((s, 3, s - s + 2), (2, 0, 1)) == (2, -1, 3)
    try:
        shapes.resize_parameters(s, s + 1, False)
        yield "a ratio of SymInts that varies", False
    except ShapeError:
        yield "SymInts are left unpinned", not environment.guards


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bindings", default="mlir", help="such as torch_mlir or iree.compiler")
    bindings = parser.parse_args().bindings
    checks = list(on_the_bindings(bindings))
    if importlib.util.find_spec("torch"):
        checks += against_torch(bindings)
    return report({f"{n}, {name}": None if right else "wrong" for n, (name, right) in enumerate(checks)})


if __name__ == "__main__":
    sys.exit(main())
