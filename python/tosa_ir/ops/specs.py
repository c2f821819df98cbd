"""The specification of each op: its operands, attributes and traits.

The names are MLIR's, but that an op's only tensor is always `input`, and that `select` names its three.
"""

from __future__ import annotations

from tosa_ir.ops.attributes import (
    BlockSize,
    Bound,
    Choice,
    ElementType,
    Flag,
    Integers,
    Sizes,
    Text,
)
from tosa_ir.ops.families import (
    AnyOrder,
    Binary,
    BinaryShapeOp,
    Constant,
    Convolution,
    Elementwise,
    HasAxis,
    HasNanMode,
    Image,
    PaddedConvolution,
    Pool,
    Pure,
    Reduction,
    ShapeOp,
    Unary,
    UnaryShapeOp,
    View,
)
from tosa_ir.ops.nodes import Node, Operand, Value

# Tensor operators


class ArgMax(HasAxis, HasNanMode, AnyOrder, op="tosa.argmax"):
    kinds = "fi"
    input = Operand(0)


class AvgPool2d(Pool, op="tosa.avg_pool2d"):
    input_zp, output_zp = Operand(1), Operand(2)
    acc_type = ElementType()


class MaxPool2d(HasNanMode, Pool, op="tosa.max_pool2d"):
    pass


class Conv2d(PaddedConvolution, op="tosa.conv2d"):
    pass


class Conv3d(PaddedConvolution, op="tosa.conv3d"):
    rank, input_axis, kernel_axes = 5, 4, (1, 2, 3)


class DepthwiseConv2d(PaddedConvolution, op="tosa.depthwise_conv2d"):
    input_axis, output_axes, kernel_axes = 2, (2, 3), (0, 1)


class TransposeConv2d(Convolution, op="tosa.transpose_conv2d"):
    out_pad = Integers()


class MatMul(Pure, op="tosa.matmul"):
    kinds = "fi"
    a, b, a_zp, b_zp = Operand(0), Operand(1), Operand(2), Operand(3)

    @property
    def factors(self) -> tuple[Value, Value]:
        return self.a, self.b


class MatMulTBlockScaled(Pure, op="tosa.matmul_t_block_scaled"):
    a_data, a_scale, b_data, b_scale = Operand(0), Operand(1), Operand(2), Operand(3)
    block_size = BlockSize()


class Fft2d(Pure, op="tosa.fft2d"):
    kinds = "f"
    input_real, input_imag = Operand(0), Operand(1)
    inverse, local_bound = Flag(), Flag()


class Rfft2d(Pure, op="tosa.rfft2d"):
    kinds = "f"
    input_real = Operand(0)
    local_bound = Flag()


# Elementwise ops of one tensor


class Clamp(HasNanMode, Unary, op="tosa.clamp"):
    kinds = "fi"
    min_val, max_val = Bound(), Bound()


class Ceil(Unary, op="tosa.ceil"):
    kinds = "f"


class Cos(Unary, op="tosa.cos"):
    kinds = "f"


class Erf(Unary, op="tosa.erf"):
    kinds = "f"


class Exp(Unary, op="tosa.exp"):
    kinds = "f"


class Floor(Unary, op="tosa.floor"):
    kinds = "f"


class Log(Unary, op="tosa.log"):
    kinds = "f"


class Reciprocal(Unary, op="tosa.reciprocal"):
    kinds = "f"


class Rsqrt(Unary, op="tosa.rsqrt"):
    kinds = "f"


class Sigmoid(Unary, op="tosa.sigmoid"):
    kinds = "f"


class Sin(Unary, op="tosa.sin"):
    kinds = "f"


class Tanh(Unary, op="tosa.tanh"):
    kinds = "f"


class Abs(Unary, op="tosa.abs"):
    kinds = "fi"


class BitwiseNot(Unary, op="tosa.bitwise_not"):
    kinds = "i"


class Clz(Unary, op="tosa.clz"):
    kinds = "i"


class LogicalNot(Unary, op="tosa.logical_not"):
    kinds = "b"


class Negate(Unary, op="tosa.negate"):
    kinds = "fi"
    input_zp, output_zp = Operand(1), Operand(2)


class Table(Unary, op="tosa.table"):
    kinds = "i"
    table = Operand(1)


class Identity(Unary, op="tosa.identity"):
    copies = True


class Cast(Unary, op="tosa.cast"):
    kinds = "fib"

    @property
    def reads_unsigned(self) -> bool:
        """What the attribute `input_unsigned` says, which LLVM 24 has and 22 lacks."""
        return Rescale.input_unsigned.read(self.op)


class Rescale(Unary, op="tosa.rescale"):
    kinds = "iu"
    multiplier, shift, input_zp, output_zp = Operand(1), Operand(2), Operand(3), Operand(4)
    scale32, per_channel, input_unsigned, output_unsigned = Flag(), Flag(), Flag(), Flag()
    rounding_mode = Choice("rounding_mode", "single_round", "double_round", "inexact_round")

    @property
    def needs_channel_last(self) -> bool:
        return self.per_channel


# Elementwise ops of several


class Add(Binary, op="tosa.add"):
    kinds = "fi"
    commutes = True


class Sub(Binary, op="tosa.sub"):
    kinds = "fi"


class Mul(Binary, op="tosa.mul"):
    kinds = "fi"
    shift = Operand(2)
    commutes = True


class IntDiv(Binary, op="tosa.intdiv"):
    kinds = "i"


class Pow(Binary, op="tosa.pow"):
    kinds = "f"


class Maximum(HasNanMode, Binary, op="tosa.maximum"):
    kinds = "fi"
    commutes = True


class Minimum(HasNanMode, Binary, op="tosa.minimum"):
    kinds = "fi"
    commutes = True


class BitwiseAnd(Binary, op="tosa.bitwise_and"):
    kinds = "i"
    commutes = True


class BitwiseOr(Binary, op="tosa.bitwise_or"):
    kinds = "i"
    commutes = True


class BitwiseXor(Binary, op="tosa.bitwise_xor"):
    kinds = "i"
    commutes = True


class LogicalAnd(Binary, op="tosa.logical_and"):
    kinds = "b"
    commutes = True


class LogicalOr(Binary, op="tosa.logical_or"):
    kinds = "b"
    commutes = True


class LogicalXor(Binary, op="tosa.logical_xor"):
    kinds = "b"
    commutes = True


class ArithmeticRightShift(Binary, op="tosa.arithmetic_right_shift"):
    kinds = "i"
    round = Flag()


class LogicalLeftShift(Binary, op="tosa.logical_left_shift"):
    kinds = "i"


class LogicalRightShift(Binary, op="tosa.logical_right_shift"):
    kinds = "i"


class Equal(Binary, op="tosa.equal"):
    kinds = "fi"
    commutes = True


class Greater(Binary, op="tosa.greater"):
    kinds = "fi"


class GreaterEqual(Binary, op="tosa.greater_equal"):
    kinds = "fi"


class Select(Elementwise, op="tosa.select"):
    kinds = "b"
    condition, on_true, on_false = Operand(0), Operand(1), Operand(2)
    data_count = 3


# Reductions


class ReduceAll(Reduction, op="tosa.reduce_all"):
    kinds = "b"


class ReduceAny(Reduction, op="tosa.reduce_any"):
    kinds = "b"


class ReduceMax(HasNanMode, Reduction, op="tosa.reduce_max"):
    kinds = "fi"


class ReduceMin(HasNanMode, Reduction, op="tosa.reduce_min"):
    kinds = "fi"


class ReduceProduct(Reduction, op="tosa.reduce_product"):
    kinds = "fi"


class ReduceSum(Reduction, op="tosa.reduce_sum"):
    kinds = "fi"


# Ops that move data


class Reshape(View, op="tosa.reshape"):
    shape = Operand(1)
    shape_operands = (shape,)


class Transpose(View, op="tosa.transpose"):
    perms = Integers(32)


class Concat(HasAxis, AnyOrder, op="tosa.concat"):
    data_count = None
    _starts: list[int] | None = None

    def starts(self) -> list[int]:
        """Where each input starts along the axis and where the last ends, up to the first unknown size."""
        # Once all are known, no edit can change them.
        if self._starts is None or len(self._starts) <= len(self.inputs):
            self._starts = [0]
            for value in self.inputs:
                if (size := value.shape[self.axis]) is None:
                    break
                self._starts.append(self._starts[-1] + size)
        return self._starts


class Pad(AnyOrder, op="tosa.pad"):
    input, padding, pad_const = Operand(0), Operand(1), Operand(2)
    shape_operands = (padding,)


class Reverse(HasAxis, AnyOrder, op="tosa.reverse"):
    input = Operand(0)
    copies = True


class Slice(AnyOrder, op="tosa.slice"):
    input, start, size = Operand(0), Operand(1), Operand(2)
    shape_operands = (start, size)
    copies = True


class Tile(AnyOrder, op="tosa.tile"):
    input, multiples = Operand(0), Operand(1)
    shape_operands = (multiples,)
    copies = True


class Gather(Pure, op="tosa.gather"):
    values, indices = Operand(0), Operand(1)


class Scatter(Pure, op="tosa.scatter"):
    values_in, indices, input = Operand(0), Operand(1), Operand(2)


class Resize(Image, op="tosa.resize"):
    scale, offset, border = Operand(1), Operand(2), Operand(3)
    shape_operands = (scale, offset, border)
    mode = Choice("resize_mode", "nearest_neighbor", "bilinear")


# Other conversions


class ApplyScale(Pure, op="tosa.apply_scale"):
    kinds = "i"
    value, multiplier, shift = Operand(0), Operand(1), Operand(2)
    rounding_mode = Choice("rounding_mode", "single_round", "double_round", "inexact_round")


class CastFromBlockScaled(Pure, op="tosa.cast_from_block_scaled"):
    input_data, input_scale = Operand(0), Operand(1)
    block_size = BlockSize()


class CastToBlockScaled(Pure, op="tosa.cast_to_block_scaled"):
    input_data = Operand(0)
    block_size = BlockSize()


# Constants and shapes


class Const(Constant, op="tosa.const"):
    pass


class ConstShape(Constant, op="tosa.const_shape"):
    values = Sizes()

    def shape_numbers(self) -> tuple[int, ...]:
        return self.values


class Dim(HasAxis, UnaryShapeOp, op="tosa.dim"):
    pass


class ConcatShape(ShapeOp, op="tosa.concat_shape"):
    pass


class SliceShape(UnaryShapeOp, op="tosa.slice_shape"):
    start, size = Operand(1), Operand(2)


class AddShape(BinaryShapeOp, op="tosa.add_shape"):
    pass


class SubShape(BinaryShapeOp, op="tosa.sub_shape"):
    pass


class MulShape(BinaryShapeOp, op="tosa.mul_shape"):
    pass


class MaxShape(BinaryShapeOp, op="tosa.max_shape"):
    pass


class MinShape(BinaryShapeOp, op="tosa.min_shape"):
    pass


class ModShape(BinaryShapeOp, op="tosa.mod_shape"):
    pass


class DivCeilShape(BinaryShapeOp, op="tosa.div_ceil_shape"):
    pass


class DivFloorShape(BinaryShapeOp, op="tosa.div_floor_shape"):
    pass


class Exp2Shape(UnaryShapeOp, op="tosa.exp2_shape"):
    pass


class Log2CeilShape(UnaryShapeOp, op="tosa.log2_ceil_shape"):
    pass


class Log2FloorShape(UnaryShapeOp, op="tosa.log2_floor_shape"):
    pass


# Control flow, variables and custom ops


class CondIf(Node, op="tosa.cond_if"):
    condition = Operand(0)

    @property
    def passed(self) -> list[Value]:
        """The operands that the branches take."""
        return self.inputs[1:]


class WhileLoop(Node, op="tosa.while_loop"):
    pass


class Yield(Node, op="tosa.yield"):
    pass


class Variable(Node, op="tosa.variable"):
    sym_name, var_shape, type = Text(), Sizes(), ElementType()


class VariableRead(Node, op="tosa.variable_read"):
    variable = Text("name")


class VariableWrite(Node, op="tosa.variable_write"):
    input = Operand(0)
    variable = Text("name")


class Custom(Node, op="tosa.custom"):
    operator_name, domain_name, implementation_attrs = Text(), Text(), Text()


# Ops of other dialects that TOSA models hold


class Function(Node, op="func.func"):
    sym_name, sym_visibility = Text(), Text(default="public")


class Call(Node, op="func.call"):
    callee = Text()


class Return(Node, op="func.return"):
    pass


class ArithConstant(Constant, op="arith.constant"):
    data_attribute = "value"


class TensorCast(Pure, op="tensor.cast"):
    input = Operand(0)
