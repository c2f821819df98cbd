"""Makes .tosa files of any schema, right or wrong, from nested lists. It shares no encoding with the writer."""

import io
from typing import NamedTuple

import flatbuffers
import numpy as np

import tosa_ir
from tosa_ir import flatbuffer
from tosa_ir.flatbuffer import v0_20, v0_80, v1


class Table(tuple):
    """Fields in the order of their ids; None leaves one out."""

    def __new__(cls, *fields):
        return super().__new__(cls, fields)


def encode(root, identifier=b"TOSA", size_prefixed=False):
    builder = flatbuffers.Builder()
    builder.ForceDefaults(True)

    def offset(value):
        if isinstance(value, Table):
            return table(value)
        if isinstance(value, str):
            return builder.CreateString(value)
        if isinstance(value, bytes):
            return builder.CreateByteVector(value)
        if isinstance(value, np.ndarray):
            return builder.CreateNumpyVector(value)
        if all(isinstance(entry, int) for entry in value):
            return builder.CreateNumpyVector(np.array(value, np.int32))
        entries = [offset(entry) for entry in value]
        builder.StartVector(4, len(entries), 4)
        for entry in reversed(entries):
            builder.PrependUOffsetTRelative(entry)
        return builder.EndVector()

    scalars = {bool: "Bool", int: "Int32", float: "Float32", np.uint8: "Uint8", np.uint64: "Uint64"}

    def table(fields):
        present = {number: value for number, value in enumerate(fields) if value is not None}
        offsets = {number: offset(value) for number, value in present.items() if type(value) not in scalars}
        builder.StartObject(len(fields))
        for number, value in present.items():
            kind = scalars.get(type(value), "UOffsetTRelative")
            value = value.item() if isinstance(value, np.generic) else value
            getattr(builder, f"Prepend{kind}Slot")(number, offsets.get(number, value), 0)
        return builder.EndObject()

    (builder.FinishSizePrefixed if size_prefixed else builder.Finish)(table(root), identifier)
    return bytes(builder.Output())


class Dialect(NamedTuple):
    version: Table
    types: str
    operators: dict

    def code(self, element):
        return self.types.split().index(element) + 1


V0_20 = Dialect(Table(), "i1 aint8 ui8 i4 i8 i16 i32 i48 f32", v0_20.SCHEMA.operators)
V0_80 = Dialect(
    Table(0, 80, 1, False), "i1 ui8 i4 i8 i16 i32 i48 f32 ui16 f16 bf16 shape", v0_80.SCHEMA.operators
)
V0_90 = V0_80._replace(version=Table(0, 90, 0, False))
V1_0 = Dialect(
    Table(1, 0, 0, False),
    "i1 i4 i8 i16 i32 i48 f32 f16 bf16 shape e4m3 e5m2 e2m3 e3m2 e2m1 e8m0 i64 mxint8",
    v1.OPERATORS,
)


class Block:
    """A block under construction. Each method returns the name of the tensor that it makes."""

    def __init__(self, dialect, name="main"):
        self.dialect, self.name = dialect, name
        self.tensors, self.operators, self.inputs, self.outputs, self.shapes = [], [], [], [], None
        self.side_files = {}

    def tensor(self, element, shape, *rest, name=None):
        name = name or f"{self.name}{len(self.tensors)}"
        self.tensors.append(Table(name, list(shape), self.dialect.code(element), *rest))
        return name

    def add(self, op, inputs, outputs, attribute=None, quantisation=None):
        """`attribute` and `quantisation` are a tag and then the fields. In 1.0 the tag may be left as 0."""
        code = {name: code for code, name in self.dialect.operators.items()}.get(op, op)
        if self.dialect.operators is v1.OPERATORS and not (attribute and attribute[0]):
            attribute = (code, *(attribute or ())[1:])

        def union(member):
            return (np.uint8(member[0]), Table(*member[1:])) if member else (None, None)

        self.operators.append(
            Table(code, *union(attribute), list(inputs), list(outputs), *union(quantisation))
        )

    def op(self, op, inputs, element, shape, attribute=None, quantisation=None, name=None):
        name = self.tensor(element, shape, name=name)
        self.add(op, inputs, [name], attribute, quantisation)
        return name

    def input(self, element, shape, name=None):
        name = self.tensor(element, shape, name=name)
        self.inputs.append(name)
        if self.dialect is V0_20:
            self.add("PLACEHOLDER", [], [name])
        return name

    def const(self, element, values, shape=None):
        """`values` is an array, or the stored bytes."""
        shape = values.shape if shape is None else shape
        if self.dialect is V0_20:
            file = f"{self.name}{len(self.tensors)}.npy"
            self.side_files[file] = (
                values.astype(np.int32) if element in ("aint8", "i4", "i8", "i16") else values
            )
            name = self.tensor(element, shape, [2], [], file)
        else:
            name = self.tensor(element, shape, values if isinstance(values, bytes) else values.tobytes())
        self.add("CONST_SHAPE" if element == "shape" else "CONST", [], [name])
        return name

    def shape(self, *sizes):
        return self.const("shape", np.array(sizes, np.int64))

    def returns(self, *outputs):
        self.outputs = list(outputs)
        return self

    def table(self):
        return Table(self.name, self.operators, self.tensors, self.inputs, self.outputs, self.shapes)


def file_of(*blocks, one_region=False, **options):
    dialect, body = blocks[0].dialect, [block.table() for block in blocks]
    if one_region:
        body = [Table("main", body)]
    elif dialect is not V0_20:
        body = [Table(block.name, [table]) for block, table in zip(blocks, body)]
    return encode(Table(dialect.version, body), **options)


def save(folder, *blocks, **options):
    for block in blocks:
        for name, values in block.side_files.items():
            np.save(folder / name, values)
    (folder / "model.tosa").write_bytes(file_of(*blocks, **options))
    return folder / "model.tosa"


def written(module):
    """What the writer makes of a module, or of its text."""
    stream = io.BytesIO()
    flatbuffer.write(
        tosa_ir.load(module.encode(), name="in.mlir") if isinstance(module, str) else module, stream
    )
    return stream.getvalue()


def seeds(folder):
    """Valid files that between them use every part of the reader. Those of 0.20 need `folder`."""
    old = Block(V0_20)
    x, weight = old.input("aint8", [1, 4, 4, 1]), old.const("aint8", np.ones((1, 2, 2, 1)))
    bias = old.const("i32", np.ones(1, np.int32))
    y = old.op(
        "TRANSPOSE_CONV2D", [x, weight, bias], "i32", [1, 7, 7, 1], (3, [1, 1], [2, 2], [2, 1]), (2, 1, 2)
    )
    y = old.op("RESCALE", [y], "aint8", [1, 7, 7, 1], (11, 0, 3, [2**30], [33], True, True, False))
    y = old.op("RESIZE", [y], "aint8", [1, 4, 4, 1], (9, [4, 4], [4, 4], [0, 0], 1, 1))
    y = old.op("GATHER", [y, bias], "aint8", [1, 1, 4, 1], (5, 1))
    y = old.op("PAD", [y, old.const("i32", np.ones((4, 2), np.int32))], "aint8", [3, 3, 6, 3], None, (4, 3))
    old.returns(old.op("AVG_POOL2D", [y], "aint8", [3, 1, 3, 3], (1, [0] * 4, [2, 2], [2, 2]), (1, 1, 2)))

    later = Block(V0_90)
    x = later.input("f16", [2, 3])
    weights = [later.const("f16", np.ones((4, 3), np.float16)), later.const("f32", np.ones(4, np.float32))]
    y = later.op("FULLY_CONNECTED", [x, *weights], "f32", [2, 4], (19, 0, 0))
    y = later.op("CLAMP", [y], "f32", [2, 4], (10, 0, 0, bytes(4), np.float32(6).tobytes()))
    rows = later.op("MUL_SHAPE", [later.op("DIM", [y], "shape", [1], (5, 0)), later.shape(2)], "shape", [1])
    y = later.op(
        "RESHAPE", [y, later.op("CONCAT_SHAPE", [rows, later.shape(2)], "shape", [2])], "f32", [4, 2]
    )
    y = later.op("SLICE", [y], "f32", [2, 2], (7, [1, 0], [2, -1]))
    later.returns(later.op("TILE", [y], "f32", [2, 4], (8, [1, 2])))

    return [save(folder, old).read_bytes(), file_of(later, size_prefixed=True), written(EVERYTHING)]


EVERYTHING = """
tosa.variable @total = dense<[1, 2]> : tensor<2xi32>
func.func @main(%x: tensor<1x4x4x1xf32> {tosa.tensor_name = "image"}, %n: tensor<i32> {tosa.tensor_name = "count"})
    -> (tensor<2x2xf32> {tosa.tensor_name = "pooled"}, tensor<2xi32> {tosa.tensor_name = "sum"}, tensor<3xi4> {tosa.tensor_name = "nibbles"}) {
  %w = "tosa.const"() <{values = dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c = "tosa.conv2d"(%x, %w, %z, %z, %z) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>}>
    : (tensor<1x4x4x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32> loc("conv")
  %r = "tosa.clamp"(%c) <{min_val = 0.0 : f32, max_val = 40.0 : f32}> : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %p = "tosa.max_pool2d"(%r) <{kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}> : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  %s = "tosa.const_shape"() <{values = dense<2> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %m = "tosa.reshape"(%p, %s) : (tensor<1x2x2x1xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
  %t = "tosa.transpose"(%m) <{perms = array<i32: 1, 0>}> : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %v = "tosa.variable_read"() <{name = "total"}> : () -> tensor<2xi32>
  %loop:2 = "tosa.while_loop"(%one, %v) ({
  ^bb0(%i: tensor<i32>, %a: tensor<2xi32>):
    %more = "tosa.greater_equal"(%n, %i) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tosa.yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %a: tensor<2xi32>):
    %next = "tosa.add"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %b = "tosa.add"(%a, %v) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    "tosa.yield"(%next, %b) : (tensor<i32>, tensor<2xi32>) -> ()
  }) : (tensor<i32>, tensor<2xi32>) -> (tensor<i32>, tensor<2xi32>)
  "tosa.variable_write"(%loop#1) <{name = "total"}> : (tensor<2xi32>) -> ()
  %q = "tosa.const"() <{values = dense<[-7, 0, 5]> : tensor<3xi4>}> : () -> tensor<3xi4>
  return %t, %loop#1, %q : tensor<2x2xf32>, tensor<2xi32>, tensor<3xi4>
}
"""
