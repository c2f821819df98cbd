"""lowering.py NAME FOLDER RESULT: the ONNX model on standard input, as TOSA in MLIR's bytecode."""

# mypy: disable-error-code="import-not-found, import-untyped"
import sys
from typing import Any

_PIPELINE = "builtin.module(torch-onnx-to-torch-backend-pipeline,torch-backend-to-tosa-backend-pipeline)"


def lower(name: str, folder: str, result: str) -> None:
    import onnx
    from torch_mlir import ir
    from torch_mlir.dialects import torch
    from torch_mlir.extras import onnx_importer
    from torch_mlir.passmanager import PassManager

    model = onnx.load_model_from_string(sys.stdin.buffer.read())
    onnx.load_external_data_for_model(model, folder)
    # Errors and reports name an op by its location, which is the name of its node.
    for number, node in enumerate(model.graph.node):
        node.name = f"{name}:{node.name or f'{node.op_type}_{number}'}"
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    context: Any = ir.Context()
    torch.register_dialect(context)
    module = info.create_module(context=context).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    function = module.regions[0].blocks[0].operations[0]
    function.attributes["sym_name"] = ir.StringAttr.get("main", context)
    function.location = module.location = ir.Location.name(name, context=context)
    PassManager.parse(_PIPELINE, context).run(module)
    held = {tensor.name for tensor in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in held]
    function = module.regions[0].blocks[0].operations[0]
    for side, values in ("arg_attrs", inputs), ("res_attrs", model.graph.output):
        names = [{"tosa.tensor_name": ir.StringAttr.get(value.name, context)} for value in values]
        function.attributes[side] = ir.ArrayAttr.get([ir.DictAttr.get(x, context) for x in names], context)
    with open(result, "wb") as file:
        module.write_bytecode(file)


if __name__ == "__main__":
    try:
        lower(*sys.argv[1:])
    except Exception as error:  # Both libraries raise all kinds, and the parent shows the message.
        sys.exit(str(error) or type(error).__name__)
