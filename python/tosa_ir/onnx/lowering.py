"""lowering.py NAME FOLDER RESULT: the ONNX model on standard input, as TOSA in MLIR's bytecode."""

# mypy: disable-error-code="import-not-found, import-untyped"
import re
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
    _make_pairs_signed(onnx, model.graph)
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    _refuse_unsigned(onnx, model.graph)
    info = onnx_importer.ModelInfo(model)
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


def _make_pairs_signed(onnx: Any, graph: Any) -> None:
    """torch-mlir saturates uint8 as if it were int8. Within pairs, 128 less than each means the same."""
    pairs = [node for node in graph.node if node.op_type in ("QuantizeLinear", "DequantizeLinear")]
    read = {name for node in pairs for name in node.input}
    stored = [x for x in graph.initializer if x.data_type == onnx.TensorProto.UINT8 and x.name in read]
    names = {x.name for x in stored}
    pairs = [node for node in pairs if names.intersection(node.input)]
    names |= {node.output[0] for node in pairs if node.op_type == "QuantizeLinear"}
    users = [node for node in graph.node if names.intersection(node.input)]
    ends = {value.name for value in (*graph.input, *graph.output)}
    if names & ends or not all(node in pairs and names.intersection(node.input[2:]) for node in users):
        return
    for tensor in stored:
        signed = (onnx.numpy_helper.to_array(tensor) ^ 128).astype("uint8").view("int8")
        tensor.CopyFrom(onnx.numpy_helper.from_array(signed, tensor.name))
    for value in graph.value_info:
        if value.name in names:
            value.type.tensor_type.elem_type = onnx.TensorProto.INT8


def _refuse_unsigned(onnx: Any, graph: Any) -> None:
    types = {x.name: x.type.tensor_type.elem_type for x in (*graph.input, *graph.output, *graph.value_info)}
    types |= {x.name: x.data_type for x in graph.initializer}
    for node in graph.node:
        is_unsigned = any(types.get(x) == onnx.TensorProto.UINT8 for x in (*node.input, *node.output))
        if is_unsigned and re.search("uantize|^QLinear|Integer$", node.op_type):
            raise ValueError(
                f"it would get the uint8 of {node.name} wrong: quantise the model to int8 instead"
            )


if __name__ == "__main__":
    try:
        lower(*sys.argv[1:])
    except Exception as error:  # Both libraries raise all kinds, and the parent shows the message.
        sys.exit(str(error) or type(error).__name__)
