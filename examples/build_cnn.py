"""Build a small channels-first CNN, optimise it, run it and save it: build_cnn.py [OUTPUT]"""

import sys

import numpy as np

import tosa_ir
import tosa_passes

random = np.random.default_rng(0).standard_normal
b = tosa_ir.Builder()
x = b.input((1, 3, 32, 32))
for before, after in (3, 8), (8, 16):
    x = b.conv2d(x, random((after, 3, 3, before)) / 8, random(after), pad=1, layout="NCHW")
    x = b.max_pool2d(b.clamp(x, 0), 2, layout="NCHW")
module = b.finish(b.mean(x, (2, 3)) @ random((16, 10)))

image = random((1, 3, 32, 32), np.float32)
(expected,) = tosa_ir.evaluate(module, [image])
built = str(module).count("tosa.transpose")
tosa_passes.run(module, "tosa-optimize")
(scores,) = tosa_ir.evaluate(module, [image])
np.testing.assert_allclose(scores, expected, atol=1e-4)

tosa_ir.save(module, sys.argv[1] if len(sys.argv) > 1 else "cnn.tosa")
print(f"class {scores.argmax()}; {built} transposes became {str(module).count('tosa.transpose')}")
