"""Write a channels-first CNN with 16 MiB of weights in each layer, as bytecode."""

import argparse

import numpy as np
from mlir import ir

import tosa_ir

CHANNELS = 2048

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output")
parser.add_argument("megabytes", type=int)
parser.add_argument("storage", choices=["resource", "inline"])
parser.add_argument("changed", choices=["none", "all"], help="the layers that have a batch norm to fold")
args = parser.parse_args()

random = np.random.default_rng(0)
b = tosa_ir.Builder()
x = b.input((1, CHANNELS, 4, 4))
for layer in range(args.megabytes // 16):
    placeholder = np.full((CHANNELS, 1, 1, CHANNELS), layer + 1, np.float32)
    x = b.conv2d(x, placeholder, random.random(CHANNELS), layout="NCHW")
    x = b.tanh(x * random.random((1, CHANNELS, 1, 1)) if args.changed == "all" else x)
module = b.finish(x)

with module.context:
    for op in module.body.operations[0].regions[0].blocks[0].operations:
        if op.name == "tosa.conv2d":
            weights = op.operands[1]
            data = random.random(weights.type.shape, np.float32)
            weights.owner.attributes["values"] = (
                ir.DenseResourceElementsAttr.get_from_buffer(data, "weights", weights.type)
                if args.storage == "resource"
                else ir.DenseElementsAttr.get(data)
            )
tosa_ir.save(module, args.output)
