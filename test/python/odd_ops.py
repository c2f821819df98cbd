"""Single ops that MLIR accepts, in every element type and at the edges of TOSA's limits.

--tosa-legalize must make each one TOSA 1.0 with the same values, or refuse it with a located error.
"""

import re

import numpy as np

TYPES = ["i1", "i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "f16", "bf16", "f32", "f64"]
NEAREST = "mode = #tosa.resize_mode<NEAREST_NEIGHBOR>"
POOL = "kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>"
WINDOW = "dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>"


def text_of(op, operands, result, attributes=""):
    """An operand is the type of an argument, `values:type` for a constant, or a list for a shape."""
    arguments, lines, types = [], [], []
    for number, operand in enumerate(operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            data = f"dense<{operand or ''}> : tensor<{len(operand)}xindex>"
            lines.append(f"%{number} = tosa.const_shape {{values = {data}}} : () -> {types[-1]}")
            continue
        values, _, spelt = operand.rpartition(":")
        types.append(f"tensor<{spelt}>")
        if values:
            data = f"dense<{values}> : {types[-1]}"
            lines.append(f'%{number} = "tosa.const"() {{values = {data}}} : () -> {types[-1]}')
        else:
            arguments.append(f"%{number}: {types[-1]}")
    names = ", ".join(f"%{number}" for number in range(len(operands)))
    lines.append(f'%y = "tosa.{op}"({names}) {{{attributes}}} : ({", ".join(types)}) -> tensor<{result}>')
    head = f"func.func @main({', '.join(arguments)}) -> tensor<{result}> {{"
    return "\n".join([head, *lines, f"return %y : tensor<{result}>", "}"])


def of_type(t):
    def number(value):
        return f"{float(value) if 'f' in t else value}"

    x, image, zero = f"3x8x{t}", f"1x3x3x2x{t}", f"{number(0)}:1x{t}"
    point = {"i8": "-7:1xi8", "ui8": "200:1xui8"}.get(t, zero)
    sums = "f32" if "f" in t else "i32"
    for op in ["add", "sub", "maximum", "minimum", "bitwise_xor"]:
        yield op, [x, x], x
    for op in ["abs", "clz", "bitwise_not"]:
        yield op, [x], x
    for op in ["intdiv", "arithmetic_right_shift", "logical_left_shift", "logical_right_shift"]:
        yield op, [x, f"{number(3)}:1x1x{t}"], x, "round = true" * op.startswith("arith")
    for op in ["greater", "greater_equal", "equal"]:
        yield op, [x, x], "3x8xi1"
    for op in ["reduce_max", "reduce_min", "reduce_sum", "reduce_product"]:
        yield op, [x], f"3x1x{t}", "axis = 1 : i32"
    for shift in 0, 9:
        for result in {x, "3x8xi32"}:
            yield "mul", [x, x, f"{shift}:1xi8"], result
    for other in TYPES:
        yield "cast", [x], f"3x8x{other}"
    yield "cast", [x], "3x8xf32", "input_unsigned = true"
    yield "argmax", [x], "3xi32", "axis = 1 : i32"
    yield "clamp", [x], x, f"min_val = {number(9)} : {t}, max_val = {number(200 if 'u' in t else 99)} : {t}"
    yield "negate", [x, point, point], x
    yield "tile", [x, [-1, 2]], f"6x16x{t}"
    yield "max_pool2d", [image], f"1x3x2x2x{t}", POOL
    yield "avg_pool2d", [image, point, point], f"1x3x2x2x{t}", f"{POOL}, acc_type = {sums}"
    yield "matmul", [f"1x{x}", f"1x8x2x{t}", point, point], f"1x3x2x{sums}"
    for mode, result in ("NEAREST_NEIGHBOR", t), ("BILINEAR", sums):
        scales = [[2, 1, 2, 1], [0, 0], [0, 0]]
        yield "resize", [image, *scales], f"1x5x5x2x{result}", f"mode = #tosa.resize_mode<{mode}>"
    weight, weight_point = ("i8", "0:1xi8") if t == "i16" else (t, point)
    for bias in f"2x{sums}", f"{number(5)}:2x{sums}":
        operands = [image, f"2x2x2x2x{weight}", bias, point, weight_point]
        yield "conv2d", operands, f"1x3x2x2x{sums}", f"{WINDOW}, acc_type = {'i48' if t == 'i16' else sums}"


def rescale(source, result, multiplier="1500000000:1xi32", shift=33, points=(0, 0), mode="SINGLE"):
    a, b = source.replace("u", "i"), result.replace("u", "i")
    flags = (
        f"input_unsigned = {source != a}, output_unsigned = {result != b}, scale32 = {'i32' in multiplier}"
    )
    attributes = f"{flags.lower()}, per_channel = false, rounding_mode = #tosa.rounding_mode<{mode}_ROUND>"
    operands = [f"24x{a}", multiplier, f"{shift}:1xi8", f"{points[0]}:1x{a}", f"{points[1]}:1x{b}"]
    return "rescale", operands, f"24x{b}", attributes


def at_the_edges():
    points = {"i8": [-3], "u8": [-56], "i16": [0, 5], "u16": [0, -32768], "i32": [0], "u32": [0], "i48": [0]}
    for source, own in points.items():
        for result, theirs in points.items():
            yield from (rescale(source, result, points=(a, b)) for a in own for b in theirs)
    yield from (rescale("i8", "i8", shift=shift) for shift in (1, 63))
    yield rescale("i8", "i8", "-5:1xi32")
    yield rescale("i8", "i8", "5:1xi16", mode="DOUBLE")
    yield rescale("i48", "u8", "5:1xi16", shift=20)
    yield "mul", ["4xi32", "4xi32", "64:1xi8"], "4xi32"
    yield "intdiv", ["4xi32", "0:1xi32"], "4xi32"
    yield "logical_left_shift", ["4xi8", "8:1xi8"], "4xi8"
    yield "table", ["4xi8", "1:100xi8"], "4xi8"
    yield "table", ["4xi16", "1:256xi16"], "4xi32"
    yield "gather", ["1x3x2xf32", "3:1x2xi32"], "1x2x2xf32"
    yield "scatter", ["1x3x2xf32", "1:1x2xi32", "1x2x2xf32"], "1x3x2xf32"
    yield "slice", ["4xf32", [3], [2]], "2xf32"
    yield "slice", ["4xf32", [-1], [2]], "2xf32"
    yield "pad", ["4xf32", [-1, 2], "0.0:1xf32"], "7xf32"
    yield "concat", ["4xf32"], "4xf32", "axis = 0 : i32"
    yield "rfft2d", ["1x3x4xf32"], "1x3x3xf32"
    yield "resize", ["1x3x3x1xf32", [8192, 4096, 2, 1], [0, 0], [0, 0]], "1x5x5x1xf32", NEAREST
    yield "resize", ["1x3x3x1xf32", [2, 1, 2, 1], [0, 0], [4, 0]], "1x9x5x1xf32", NEAREST
    yield "max_pool2d", ["1x3x3x1xf32"], "1x4x2x1xf32", POOL.replace("1, 0, 0, 0", "2, 0, 0, 0")
    yield "abs", ["2x1x2x1x2x1x2xf32"], "2x1x2x1x2x1x2xf32"
    yield "reshape", ["1xf32", []], "f32"
    yield "reshape", ["f32", [1]], "1xf32"
    yield "argmax", ["4xf32"], "i32", "axis = 0 : i32"
    yield "argmax", ["f32"], "i32", "axis = 0 : i32"
    yield "reduce_sum", ["f32"], "f32", "axis = 0 : i32"
    yield "reverse", ["f32"], "f32", "axis = 0 : i32"
    yield "tile", ["f32", []], "f32"
    yield "slice", ["f32", [], []], "f32"
    yield "pad", ["f32", [], "0.0:1xf32"], "f32"
    yield "transpose", ["f32"], "f32", "perms = array<i32>"
    yield "select", ["i1", "f32", "f32"], "f32"
    yield "identity", ["4xf32"], "4xf16"


def texts():
    cases = [*at_the_edges(), *[case for name in TYPES for case in of_type(name)]]
    return sorted({text_of(*case) for case in cases})


def inputs_for(text, seed=0):
    """Integers of 8 and 16 bits fill their range. Wider ones stay small enough not to overflow i32."""
    rng, arrays = np.random.default_rng(seed), []
    for sizes, kind, bits in re.findall(r"%\d: tensor<((?:\d+x)*)([a-z]+)(\d+)>", text):
        shape, bits = [int(size) for size in re.findall(r"\d+", sizes)], int(bits)
        if "f" in kind:
            arrays.append(
                np.asarray(rng.integers(-64, 64, shape) * 4.5, f"f{4 if kind == 'bf' else bits // 8}")
            )
        elif bits == 1:
            arrays.append(np.asarray(rng.random(shape) < 0.5))
        else:
            reach = 2 ** min(bits, 16 if bits == 16 else 12)
            least = -reach // 2 * (kind == "i")
            arrays.append(
                rng.integers(least, least + reach, shape).astype(f"{kind[0]}{8 if bits > 32 else bits // 8}")
            )
    return arrays
