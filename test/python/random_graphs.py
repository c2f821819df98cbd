"""Seeded random valid graphs, rich in what the passes rewrite. `python random_graphs.py SEED` prints one.

Each rule adds an op, or a few that exporters emit together. An op whose result jumps, such as floor or argmax,
reads only values that no pass may round another way.
"""

import math
import sys

from random_graph_text import MAX_ELEMENTS, Text, function, integers, region, static_type

FLOATS, INTEGERS = ["f32", "f32", "f32", "f16", "bf16"], ["i8", "i16", "i32"]


def transpose(g):
    x = g.pick(least_rank=2)
    g.transpose(x, g.perms(x.rank))


def reshape(g):
    x = g.pick()
    shape = list(x.shape)
    for _ in range(g.random.choice([1, 1, 2, 3])):
        axis, kind = (
            g.random.randrange(len(shape) or 1),
            g.random.choice(["split", "merge", "unit", "squeeze"]),
        )
        if kind == "merge" and axis + 1 < len(shape):
            shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
        elif kind == "squeeze" and 1 in shape:
            shape.remove(1)
        elif kind == "split" and 0 < len(shape) < 6:
            factor = g.random.choice([factor for factor in (1, 2, 2, 3, 3, 4) if shape[axis] % factor == 0])
            shape[axis : axis + 1] = [factor, shape[axis] // factor]
        elif len(shape) < 6:
            shape.insert(g.random.randint(0, len(shape)), 1)
    if g.chance(0.1):
        g.random.shuffle(shape)
    g.reshape(x, shape)


def clamp(g, x, least, greatest):
    number = int if x.element in INTEGERS else float
    bounds = [f"min_val = {number(least)} : {x.element}", f"max_val = {number(greatest)} : {x.element}"]
    return g.op("clamp", [x], attributes=bounds)


def float_unary(g):
    name = g.random.choice(
        [
            "abs",
            "ceil",
            "clamp",
            "cos",
            "erf",
            "exp",
            "floor",
            "identity",
            "log",
            "negate",
            "reciprocal",
            "rsqrt",
            "sigmoid",
            "sin",
            "tanh",
        ]
    )
    x = g.pick(FLOATS[:1] if g.chance(0.9) else FLOATS, exact=name in ("ceil", "floor"))
    if name == "clamp":
        clamp(g, x, g.random.choice([-1, 0]), 6)
    elif name == "negate":
        g.op(name, [x, g.scalar(x.element), g.scalar(x.element)])
    elif name in ("log", "reciprocal", "rsqrt"):
        g.op(name, [clamp(g, x, 0.25, 64)])
    else:
        g.op(name, [clamp(g, x, -3, 3) if name in ("cos", "exp", "sin") else x])


def other_unary(g):
    name, elements = g.random.choice(
        [
            ("abs", ["i32"]),
            ("bitwise_not", INTEGERS),
            ("clamp", INTEGERS),
            ("clz", ["i32"]),
            ("logical_not", ["i1"]),
            ("negate", ["i8"]),
        ]
    )
    x = g.pick(elements)
    if name == "clamp":
        clamp(g, x, *g.random.choice([(-100, 90), (-128, 127)]))
    else:
        g.op(name, [x, *[g.scalar("i8", g.random.randint(-9, 9)) for _ in range(2 * (name == "negate"))]])


def combine(g, name, x, y, element=None, **typing):
    x = g.ranked(x)
    operands = [y, x] if g.chance(0.4) else [x, y]
    shift = [g.scalar("i8", g.random.choice([0, 3]) if x.element == "i32" else 0)] if name == "mul" else []
    return g.op(name, [*operands, *shift], x.shape, element, **typing)


def binary(g):
    names, elements = g.random.choice(
        [("add add add sub mul mul maximum minimum", ["f32"])] * 5
        + [("add sub mul maximum minimum", ["i32"]), ("bitwise_and bitwise_or bitwise_xor", INTEGERS)]
        + [("logical_and logical_or logical_xor", ["i1"]), ("equal greater greater_equal", ["f32", "i32"])]
    )
    compares = "equal" in names
    x = g.pick(elements, exact=compares)
    y = g.operand(g.broadcastable(x.shape), x.element, exact=compares)
    combine(g, g.random.choice(names.split()), x, y, "i1" if compares else None)


def bounded_binary(g):
    name = g.random.choice(
        ["pow", "intdiv", "arithmetic_right_shift", "logical_left_shift", "logical_right_shift"]
    )
    x = (
        clamp(g, g.pick(["f32"]), 0.25, 4)
        if name == "pow"
        else g.pick(["i32"] if name == "intdiv" else INTEGERS)
    )
    y = g.weights(g.broadcastable(x.shape), x.element, (1, 3))
    g.op(
        name,
        [g.ranked(x), y],
        attributes=[f"round = {g.random.choice(['true', 'false'])}"] * name.startswith("arith"),
    )


def select(g):
    x = g.ranked(g.pick())
    condition, y = (g.operand(g.broadcastable(x.shape), element) for element in ("i1", x.element))
    g.op("select", [condition, *g.random.sample([x, y], 2)], x.shape, x.element)


def cast(g):
    x = g.pick(exact=True)
    targets = ["f32"] * 12 + INTEGERS * 2 + ["i1", *FLOATS[3:]]
    if x.element == "i1":
        targets = INTEGERS
    target = g.random.choice([target for target in targets if target != x.element])
    g.op("cast", [clamp(g, x, -9, 9) if x.element in INTEGERS and target in FLOATS else x], element=target)


def table(g):
    x = g.pick(["i8", "i16"])
    entries, element = (256, "i8") if x.element == "i8" else (513, "i32")
    g.op(
        "table",
        [x, g.constant([entries], x.element, form="dense")],
        element=element,
        type=x.type.replace(x.element, element),
    )


def rescale(g, x=None):
    x = x or g.pick(INTEGERS, least_rank=1)
    per_channel, element = g.chance(0.6), g.random.choice(["i8", "i8", "i32"])
    channels, shift = [x.shape[-1] if per_channel else 1], 31 if x.element == "i8" else 37
    scales = [g.constant(channels, "i32", (2**30, 2**31 - 1)), g.constant(channels, "i8", (shift, shift + 1))]
    zero_points = [g.scalar(side, g.random.randint(-9, 9) * (side == "i8")) for side in (x.element, element)]
    attributes = ["input_unsigned = false", "output_unsigned = false", "scale32 = true"]
    attributes += [f"per_channel = {str(per_channel).lower()}"]
    attributes += [f"rounding_mode = #tosa.rounding_mode<{g.random.choice(['SINGLE', 'DOUBLE'])}_ROUND>"]
    g.op(
        "rescale",
        [g.static(x) if per_channel else x, *scales, *zero_points],
        element=element,
        attributes=attributes,
    )


def along_an_axis(g):
    name = g.random.choice(
        [
            "argmax",
            "reverse",
            "reduce_max",
            "reduce_min",
            "reduce_sum",
            "reduce_sum",
            "reduce_product",
            "reduce_all",
            "reduce_any",
        ]
    )
    elements = {
        "reduce_all": ["i1"],
        "reduce_any": ["i1"],
        "reduce_product": ["f32"],
        "argmax": ["f32", "i8"],
    }
    x = g.pick(elements.get(name, ["f32", "i32"]), least_rank=1, exact=name == "argmax")
    x = g.op("tanh", [x]) if name == "reduce_product" else x
    axis, shape = g.random.randrange(x.rank), list(x.shape)
    shape[axis : axis + 1] = {"argmax": [], "reverse": [shape[axis]]}.get(name, [1])
    exact = x.element != "f32" or name not in ("reduce_sum", "reduce_product")
    g.op(name, [x], shape, "i32" if name == "argmax" else None, [f"axis = {axis} : i32"], exact)


def concat(g):
    x = g.pick(least_rank=1)
    axis, parts = g.random.randrange(x.rank), [x]
    for _ in range(g.random.choice([0, 1, 1, 1, 2])):
        size = g.random.choice([x.shape[axis], 1, 2])
        parts.insert(
            g.random.randint(0, len(parts)),
            g.operand([*x.shape[:axis], size, *x.shape[axis + 1 :]], x.element),
        )
    shape = [*x.shape[:axis], sum(part.shape[axis] for part in parts), *x.shape[axis + 1 :]]
    g.op("concat", parts, shape, attributes=[f"axis = {axis} : i32"])


def slice_(g):
    x = g.pick(least_rank=1)
    starts = [g.random.randrange(size) if g.chance(0.4) else 0 for size in x.shape]
    rests = [size - start for size, start in zip(x.shape, starts)]
    shape = [g.random.randint(1, rest) if g.chance(0.3) else rest for rest in rests]
    sizes = [-1 if size == rest and g.chance(0.3) else size for size, rest in zip(shape, rests)]
    g.op("slice", [x, g.sizes(starts), g.sizes(sizes)], shape)


def pad(g):
    x = g.pick(least_rank=1)
    amounts = g.random.choices([0, 0, 0, 0, 1, 2], k=2 * x.rank)
    shape = [size + before + after for size, before, after in zip(x.shape, amounts[::2], amounts[1::2])]
    g.op("pad", [x, g.sizes(amounts), g.scalar(x.element, g.random.randint(0, 1))], shape)


def tile(g):
    x = g.pick(least_rank=1)
    multiples = g.random.choices([1, 1, 1, 2, 3], k=x.rank)
    g.op("tile", [x, g.sizes(multiples)], [size * count for size, count in zip(x.shape, multiples)])


def gather(g):
    x = g.pick(["f32", *INTEGERS], rank=3)
    source = g.argument if g.chance(0.3) else g.constant
    indices = source((x.shape[0], g.random.randint(1, 4)), "i32", (0, x.shape[1] - 1))
    g.op("gather", [x, indices], (*indices.shape, x.shape[2]))


def product(g, name, operands, shape, attributes=()):
    """A matmul or a convolution, with the zero points and the accumulator that its input calls for."""
    element = operands[0].element
    zero_points = [g.scalar(element, g.random.randint(-9, 9) * (element == "i8")) for _ in range(2)]
    wide = "i32" if element == "i8" else element
    if name != "matmul":
        operands = [*operands, g.constant([1 if g.chance(0.1) else shape[-1]], wide)]
        attributes = [*attributes, f"acc_type = {wide}"]
    return g.op(name, [*operands, *zero_points], shape, wide, attributes, exact=element == "i8")


def matmul(g):
    x = g.pick(["f32", "f32", "i8"], rank=3)
    (batch, rows, columns), size = x.shape, g.random.randint(1, 4)
    other = g.operand if g.chance(0.6) else g.weights
    if g.chance(0.5):
        product(g, "matmul", [x, other((batch, columns, size), x.element)], (batch, rows, size))
    else:
        product(g, "matmul", [other((batch, size, rows), x.element), x], (batch, size, columns))


def classifier(g):
    """A flatten, mostly of a transpose, and then constant weights."""
    x = g.pick(["f32", "f32", "i8"], least_rank=3)
    x = g.transpose(x, g.perms(x.rank)) if g.chance(0.7) else x
    rows, features, classes = x.shape[0], math.prod(x.shape[1:]), g.random.randint(1, 4)
    if g.chance(0.5):
        operands = [g.reshape(x, (1, rows, features)), g.weights((1, features, classes), x.element)]
        product(g, "matmul", operands, (1, rows, classes))
    else:
        operands = [g.reshape(x, (rows, 1, 1, features)), g.weights((classes, 1, 1, features), x.element)]
        geometry = [integers("pad", [0] * 4), integers("stride", [1, 1]), integers("dilation", [1, 1])]
        product(g, "conv2d", operands, (rows, 1, 1, classes), geometry)


def windows(g, sizes, dilates):
    """A kernel that fits these sizes, the sizes that it gives, and its attributes."""
    while True:
        kernel, stride, dilation = (
            g.random.choices(options, k=len(sizes)) for options in ([1, 2, 3], [1, 1, 2], [1, 1, 1 + dilates])
        )
        pad = [g.random.randrange(taps) for taps in kernel for _ in range(2)]
        spans = [
            size + sum(pad[2 * axis : 2 * axis + 2]) - (kernel[axis] - 1) * dilation[axis] - 1
            for axis, size in enumerate(sizes)
        ]
        if all(span >= 0 and span % step == 0 for span, step in zip(spans, stride)):
            last = integers("dilation", dilation) if dilates else integers("kernel", kernel)
            return (
                kernel,
                [span // step + 1 for span, step in zip(spans, stride)],
                [integers("pad", pad), integers("stride", stride), last],
            )


def convolution(g):
    name = g.random.choice(["conv2d", "conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"])
    x = g.pick(["f32", "f32", "i8"], rank=5 if name == "conv3d" else 4)
    batch, *sizes, depth = x.shape
    kernel, result, attributes = windows(g, sizes, dilates=True)
    channels = g.random.randint(1, 4)
    shape = (channels, *kernel, depth)
    if name == "depthwise_conv2d":
        shape = (*kernel, depth, g.random.randint(1, 2))
        channels = depth * shape[-1]
    elif name == "transpose_conv2d":
        stride, pad = g.random.choices([1, 2], k=2), g.random.choices([0, 0, 1], k=4)
        result = [
            (sizes[axis] - 1) * stride[axis] + sum(pad[2 * axis : 2 * axis + 2]) + kernel[axis]
            for axis in range(2)
        ]
        attributes = [integers("out_pad", pad), integers("stride", stride)]
    weights = g.weights(shape, x.element) if g.chance(0.9) else g.operand(shape, x.element)
    weights = g.static(weights) if name == "transpose_conv2d" else weights
    y = product(g, name, [x, weights], (batch, *result, channels), attributes)
    if g.chance(0.7):
        (rescale if x.element == "i8" else batch_norm)(g, y)


def grouped_convolution(g):
    """As exporters write it: a convolution for each slice of the channels, and a concat. Then another layer."""
    x = g.pick(["f32"], rank=4)
    batch, *sizes, depth = x.shape
    width = g.random.choice([width for width in range(1, 1 + max(depth // 2, 1)) if depth % width == 0])
    (kernel, result, attributes), channels, groups = (
        windows(g, sizes, dilates=True),
        g.random.randint(1, 4),
        [],
    )
    for start in range(0, depth, width)[:4]:
        shape = (batch, *sizes, width)
        part = g.op("slice", [x, g.sizes([0, 0, 0, start]), g.sizes(shape)], shape)
        weights = g.weights((channels, *kernel, width), "f32")
        groups.append(product(g, "conv2d", [part, weights], (batch, *result, channels), attributes))
    depth = channels * len(groups)
    y = batch_norm(g, g.op("concat", groups, (batch, *result, depth), attributes=["axis = 3 : i32"]))
    y = clamp(g, y, 0, 6) if g.chance(0.7) else y
    geometry = [integers("pad", [0] * 4), integers("stride", [1, 1]), integers("dilation", [1, 1])]
    product(g, "conv2d", [y, g.weights((3, 1, 1, y.shape[3]), "f32")], (*y.shape[:3], 3), geometry)


def batch_norm(g, x):
    perms = g.perms(x.rank) if g.chance(0.6) else None
    x, axis = (g.transpose(x, perms), perms.index(x.rank - 1)) if perms else (x, x.rank - 1)
    for name in g.random.choice(
        [["sub", "mul", "mul", "add"], ["mul", "add"], ["add", "mul"], ["sub"], ["mul"]]
    ):
        # Now and then along another dimension, where it must not be folded.
        along = axis if g.chance(0.85) else g.random.randrange(x.rank)
        vector = g.constant([x.shape[along]], "f32", (0.5, 1.5))
        vector = g.op("rsqrt", [vector]) if g.chance(0.3) else vector
        x = combine(
            g,
            name,
            x,
            g.reshape(vector, [size if index == along else 1 for index, size in enumerate(x.shape)]),
        )
    return x


def pool(g):
    x = g.pick(["f32", "f32", "i8"], rank=4)
    _, sizes, attributes = windows(g, x.shape[1:3], dilates=False)
    shape = (x.shape[0], *sizes, x.shape[3])
    if g.chance(0.5):
        g.op("max_pool2d", [x], shape, attributes=attributes)
    else:
        attributes.append(f"acc_type = {'i32' if x.element == 'i8' else 'f32'}")
        g.op(
            "avg_pool2d",
            [x, g.scalar(x.element), g.scalar(x.element)],
            shape,
            None,
            attributes,
            x.element == "i8",
        )


def constants(g):
    g.pool.append(g.weights(g.shape(), g.random.choice(["f32", "f32", "i1", *INTEGERS])))


def body(g, x):
    """A few ops, ending in a value with the type of `x`."""
    grow(g, g.random.randint(0, 3))
    return combine(g, "add", x, g.operand(x.shape, x.element), type=x.type)


def cond_if(g):
    x, captures, regions = g.pick(["f32"]), g.chance(0.4), []
    condition = g.argument((), "i1")
    for _ in range(2):
        with g.scope([] if captures else [x], captures) as (arguments, lines):
            g.statement("tosa.yield", [body(g, x if captures else arguments[0])], [])
        regions.append(region(arguments, lines))
    result = g.value(x.shape, x.element, False, x.type)
    g.statement("tosa.cond_if", [condition] if captures else [condition, x], [result], regions=regions)
    g.pool.append(result)


def while_loop(g):
    carried = [g.constant((), "i32", (0, 3), "splat"), g.pick(["f32"])._replace(exact=False)]
    with g.scope(carried) as (arguments, lines):
        zero = g.constant((), "i32", (0, 0))
        g.statement("tosa.yield", [g.op("greater", [arguments[0], zero], element="i1", ranked=True)], [])
    regions = [region(arguments, lines)]
    with g.scope(carried) as (arguments, lines):
        count = g.op("sub", [arguments[0], g.constant((), "i32", (1, 1))], type=static_type((), "i32"))
        g.pool = arguments[1:]
        g.statement("tosa.yield", [count, body(g, arguments[1])], [])
    results = [g.value(value.shape, value.element, value.exact, value.type) for value in carried]
    g.statement("tosa.while_loop", carried, results, regions=[*regions, region(arguments, lines)])
    g.pool.append(results[1])


def call(g):
    x = g.pick(least_rank=2)
    with g.scope([x]) as (arguments, lines):
        grow(g, g.random.randint(1, 4))
        returned = g.pool[-1]
        g.statement("func.return", [returned], [])
    name = f"@f{len(g.functions)}"
    g.functions.append(function(f"private {name}", arguments, [returned], lines))
    for _ in range(g.random.choice([1, 1, 2])):
        g.pool.append(g.value(returned.shape, returned.element, returned.exact, returned.type))
        g.statement("func.call", [x], g.pool[-1:], [f"callee = {name}"])


RULES = {transpose: 24, reshape: 12, binary: 12, float_unary: 8, along_an_axis: 6, convolution: 5}
RULES |= dict.fromkeys([other_unary, cast, concat, slice_, matmul], 3)
RULES |= dict.fromkeys([bounded_binary, select, rescale, pad, tile, classifier, pool, constants], 2)
RULES |= dict.fromkeys([table, gather, cond_if, while_loop, call], 1)


def grow(g, steps):
    rules = [rule for rule in RULES if g.depth < 2 or rule not in (cond_if, while_loop, call)]
    for rule in g.random.choices(rules, [RULES[rule] for rule in rules], k=steps):
        rule(g)


def random_graph(seed):
    """A module's text, and inputs for its `main`."""
    g = Text(seed)
    g.argument(g.shape(g.random.randint(2, 5)), g.random.choice(["f32", "f32", "f32", "i8", "i32"]))
    grow(g, g.random.choice([3, 6, 12, 24]))
    if seed % 8 in (2, 5):
        grouped_convolution(g)
        grow(g, g.random.choice([0, 3]))
    unused = [
        value for value in g.pool if value.name not in g.used and math.prod(value.shape) <= 20 * MAX_ELEMENTS
    ]
    shared = g.random.choices(g.pool, k=g.random.choice([0, 0, 1, 2]))
    return g.module(unused[-6:] + shared or g.pool[-1:]), g.inputs


if __name__ == "__main__":
    print(random_graph(int(sys.argv[1]))[0])
