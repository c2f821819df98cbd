"""What each op is: a class with named operands and attributes. See docs/rules.md."""

# ruff: noqa: F403, F405

from tosa_ir.ops.families import (
    AnyOrder,
    Binary,
    Constant,
    Convolution,
    Elementwise,
    HasAxis,
    HasNanMode,
    Image,
    PaddedConvolution,
    Pool,
    Reduction,
    ShapeOp,
    Unary,
    View,
)
from tosa_ir.ops.nodes import Node, Value
from tosa_ir.ops.specs import *

__all__ = [
    "Abs", "Add", "AddShape", "AnyOrder", "ApplyScale", "ArgMax", "ArithConstant", "ArithmeticRightShift",
    "AvgPool2d", "Binary", "BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor", "Call", "Cast",
    "CastFromBlockScaled", "CastToBlockScaled", "Ceil", "Clamp", "Clz", "Concat", "ConcatShape", "CondIf",
    "Const", "ConstShape", "Constant", "Conv2d", "Conv3d", "Convolution", "Cos", "Custom", "DepthwiseConv2d",
    "Dim", "DivCeilShape", "DivFloorShape", "Elementwise", "Equal", "Erf", "Exp", "Exp2Shape", "Fft2d",
    "Floor", "Function", "Gather", "Greater", "GreaterEqual", "HasAxis", "HasNanMode", "Identity", "Image",
    "IntDiv", "Log", "Log2CeilShape", "Log2FloorShape", "LogicalAnd", "LogicalLeftShift", "LogicalNot",
    "LogicalOr", "LogicalRightShift", "LogicalXor", "MatMul", "MatMulTBlockScaled", "MaxPool2d", "MaxShape",
    "Maximum", "MinShape", "Minimum", "ModShape", "Mul", "MulShape", "Negate", "Node", "Pad",
    "PaddedConvolution", "Pool", "Pow", "Reciprocal", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMin",
    "ReduceProduct", "ReduceSum", "Reduction", "Rescale", "Reshape", "Resize", "Return", "Reverse", "Rfft2d",
    "Rsqrt", "Scatter", "Select", "ShapeOp", "Sigmoid", "Sin", "Slice", "SliceShape", "Sub", "SubShape",
    "Table", "Tanh", "TensorCast", "Tile", "Transpose", "TransposeConv2d", "Unary", "Value", "Variable",
    "VariableRead", "VariableWrite", "View", "WhileLoop", "Yield",
]  # fmt: skip
