"""The least that any Python tool does: import the bindings and NumPy, parse, and print. floor.py IN OUT"""

import sys

import numpy  # noqa: F401
from mlir import ir

module = ir.Module.parseFile(sys.argv[1], ir.Context())
is_bytecode = sys.argv[2].endswith(".mlirbc")
with open(sys.argv[2], "wb" if is_bytecode else "w") as file:
    if is_bytecode:
        module.operation.write_bytecode(file)
    else:
        module.operation.print(file=file)
