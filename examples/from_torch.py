"""From a torch.nn.Module to an optimised, checked .tosa file, in one process: from_torch.py [OUTPUT]"""

import sys

import numpy as np
from resnet8 import resnet8
from torch_mlir import fx

import tosa_ir
import tosa_passes

model, image = resnet8()
module = fx.export_and_import(model, image, output_type="tosa")

(report,) = tosa_passes.run(module, "tosa-optimize")
print(report)

output = sys.argv[1] if len(sys.argv) > 1 else "resnet8.tosa"
tosa_ir.save(module, output)

(scores,) = tosa_ir.evaluate(tosa_ir.load(output, context=module.context), [image.numpy()])
np.testing.assert_allclose(scores, model(image).detach().numpy(), atol=1e-4)
print(f"{output} gives PyTorch's scores")
