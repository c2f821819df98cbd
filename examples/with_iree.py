"""Optimise a module that IREE's bindings own, then compile and run it with IREE."""

import sys

import numpy as np
from iree import compiler, runtime
from iree.compiler import ir

import tosa_ir
import tosa_passes

random = np.random.default_rng(0).standard_normal
b = tosa_ir.Builder(ir.Module.create(ir.Location.unknown(ir.Context())))
x = b.input((1, 8, 16, 16))
for _ in range(3):
    x = x + b.tanh(b.conv2d(x, random((8, 3, 3, 8)) / 8, random(8), pad=1, layout="NCHW"))
module = b.finish(x)

image = random((1, 8, 16, 16), np.float32)
(expected,) = tosa_ir.evaluate(module, [image])

(report,) = tosa_passes.run(module, "tosa-optimize")
print(report)

target = ["--iree-hal-target-device=local", "--iree-llvmcpu-target-cpu=host"]
binary = compiler.compile_str(str(module), input_type="tosa", target_backends=["llvm-cpu"], extra_args=target)
compiled = runtime.load_vm_flatbuffer(binary, driver="local-sync")
np.testing.assert_allclose(compiled.main(image).to_host(), expected, atol=1e-4)
assert "mlir" not in sys.modules  # IREE's bindings cannot share a process with those.
print("IREE's result is the original graph's")
