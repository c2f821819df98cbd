"""Strips of seeded random graphs give the bits of the whole."""

import numpy as np
import pytest

import tosa_ir
from int8_graphs import int8_graph
from tosa_ir.graph import editing
from tosa_passes.rewrite import Example
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.rules.fitting.strips import in_strips
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.targets.target import working_ops


def window(b, x, dilations=(1,), most_pad=None):
    """A kernel, and the attributes with which it fits the image exactly."""
    kernel, stride, dilation, pad = [], [], [], []
    for size in x.shape[1:3]:
        taps, step, gap = b.pick(1, 2, 3, 3), b.pick(1, 1, 2, 3) if size > 8 else 1, b.pick(*dilations)
        reach = (taps - 1) * gap + 1
        fits = [
            (before, after)
            for before in range(most_pad or taps)
            for after in range(most_pad or taps)
            if size + before + after >= reach and (size + before + after - reach) % step == 0
        ]
        kernel, stride, dilation = [*kernel, taps], [*stride, step if fits else 1], [*dilation, gap]
        pad += b.pick(*fits) if fits else (reach - 1, reach - 1)
    return kernel, {"stride": stride, "pad": pad} | ({"dilation": dilation} if len(dilations) > 1 else {})


def convolution(b, x):
    kernel, attributes = window(b, x, (1, 1, 1, 2, 3), most_pad=3)
    if b.pick(True, False):
        return examples.layer(b, x, (*kernel, x.shape[3], 1), b.depthwise_conv2d, **attributes)
    return examples.layer(b, x, (b.pick(3, 4), *kernel, x.shape[3]), **attributes)


def transposed(b, x):
    kernel, stride = (b.pick(1, 2, 3, 4), b.pick(2, 3)), (b.pick(1, 2, 2), b.pick(1, 2))
    out_pad = [b.pick(0, 0, 1, -(size // 3)) for size in kernel for _ in "ab"]
    return examples.layer(b, x, (3, *kernel, x.shape[3]), b.transpose_conv2d, stride=stride, out_pad=out_pad)


def pool(b, x):
    kernel, attributes = window(b, x)
    return b.pick(b.max_pool2d, b.avg_pool2d)(x, kernel, **attributes)


def resize(b, x):
    scale, offset, border = b.pick(
        ((2, 1), 0, 1), ((4, 2), -1, 1), ((2, 1), 0, 0), ((3, 2), 0, 0), ((2, 1), 1, 0)
    )
    if any(((size - 1) * scale[0] - offset + border) % scale[1] or size < 2 for size in x.shape[1:3]):
        return x
    mode = b.pick("nearest", "bilinear")
    y = b.resize_by(x, scale=scale * 2, offset=[offset] * 2, border=[border] * 2, mode=mode)
    return y if y.dtype == x.dtype else examples.narrowed(b, y, 35)


def skip_connection(b, x):
    y = examples.layer(b, x, (x.shape[3], 3, 3, x.shape[3]), pad=b.pick((1, 1, 1, 1), (2, 0, 0, 2)))
    return b.pick(examples.total, examples.product, lambda b, *both: b.concat(both, b.pick(1, 3, 3)))(b, x, y)


def moved(b, x):
    batch, height, width, channels = x.shape
    return b.pick(
        lambda: b.transpose(x, (0, 2, 1, 3)),
        lambda: b.pad(x, [(0, 0), (b.pick(0, 1, 4), 2), (1, b.pick(0, 3)), (0, 1)], 5),
        lambda: b.slice(x, (0, height // 4, width // 3, 0), (batch, height - height // 3, -1, channels)),
        lambda: b.reverse(x, b.pick(1, 2)),
        lambda: b.tile(x, b.pick((1, 1, 2, 1), (1, 1, 1, 2))),
        lambda: b.reshape(x, (batch, width, height, channels)),
        lambda: b.reshape(b.concat([x, x], 2), (batch, 2 * height, width, channels)),
    )()


def normalised(b, x):
    axis = b.pick(1, 2, 3, 3)
    sums = examples.narrowed(b, b.reduce_sum(examples.widened(b, x), axis), 35)
    return examples.total(b, x, b.pick(sums, b.reduce_max(x, axis), b.random((1, *x.shape[1:]), "i8")))


def attention(b, x):
    rows = b.reshape(x, (-1, *x.shape[2:]))
    scores = examples.narrowed(b, b.matmul(rows, b.transpose(rows, (0, 2, 1))), 39)
    return b.reshape(examples.narrowed(b, b.matmul(scores, rows), 39), x.shape)


def unfused(b, x):
    wide = b.abs(examples.widened(b, x))
    return examples.narrowed(b, b.pick(wide, b.add(wide, wide)), 32)


LAYERS = (
    convolution,
    convolution,
    transposed,
    pool,
    resize,
    skip_connection,
    moved,
    moved,
    normalised,
    attention,
    unfused,
)


def random_network(seed):
    b = Example(seed)
    x = b.input((b.pick(1, 1, 1, 2), b.pick(6, 9, 12), b.pick(6, 8, 11), 3), "i8")
    inputs = [b.rng.integers(-128, 128, x.shape, np.int8)]
    for _ in range(b.pick(1, 2, 3, 4)):
        x = b.pick(*LAYERS)(b, x)
    return b.finish(x if seed % 9 else b.argmax(x, b.pick(1, 3))), inputs, b


def any_int8_graph(seed):
    return *int8_graph(seed), Example(seed)


def cut(module, b):
    """Put the ops behind a random tensor in strips. Returns whether there was such a tensor."""
    with editing(module.operation) as graph:
        nodes = working_ops(graph)
        axes = [axis for axis, size in enumerate(nodes[-1].output.sizes) if size > 1] if nodes else []
        if not axes:
            return False
        first = b.pick(0, 0, *[n + 1 for n, node in enumerate(nodes[:-1]) if node.output.dtype == "i8"])
        members = [nodes[-1]]
        for node in reversed(nodes[first:-1]):
            members[:0] = [node] * any(user in members for user in node.output.users)
        axis = b.pick(*axes, *[axis for axis in axes if axis in (1, 2)] * 2)
        count = min(b.pick(2, 3, 5), nodes[-1].output.sizes[axis])
        outcome = Attempts(graph).attempt(in_strips(members, axis, count), nodes[-1])
    assert isinstance(outcome, Change), outcome
    return True


@pytest.mark.parametrize(("make", "count"), [(random_network, 150), (any_int8_graph, 60)])
def test_strips_give_the_same_bits(make, count):
    for seed in range(count):
        module, inputs, b = make(seed)
        expected = tosa_ir.evaluate(module, inputs)
        if cut(module, b):
            module.operation.verify()
            np.testing.assert_equal(tosa_ir.evaluate(module, inputs), expected, f"seed {seed}")


def image(b, batch=1, dtype="i8"):
    return b.input((batch, 8, 8, 2), dtype)


def plain_layer(b, x, weight=(2, 3, 3, 2), convolve=None, **window):
    return examples.layer(b, x, weight, convolve, zero_points=(0, 0, 0), **window)


def product(b, dtype="i8"):
    return b.matmul(b.input((1, 8, 2), dtype), b.input((1, 2, 2), dtype))


def reshaped_product(b):
    return b.matmul(b.reshape(b.input((1, 8, 1, 2), "i8"), (1, 8, 2)), b.input((1, 2, 2), "i8"))


def wide_sum(b):
    return b.add(b.input((1, 8, 2), "i32"), b.input((1, 1, 2), "i32"))


def rescaled(b, x):
    return examples.narrowed(b, x, 35)


# For a graph: the ops of one of its two strips of rows. "reshape" at the end means that the strip is copied
# into the concat, and "table" that a slice is copied out, both because of what Vela gets wrong.
FORMS = [
    (lambda b: plain_layer(b, image(b)), "slice conv2d rescale"),
    (lambda b: b.clamp(plain_layer(b, image(b)), 0, 9), "slice conv2d rescale clamp"),
    (lambda b: plain_layer(b, image(b), (2, 2, 2, 2), stride=(3, 3)), "slice conv2d rescale"),
    (lambda b: plain_layer(b, image(b), dilation=(2, 2)), "slice conv2d rescale"),
    (lambda b: plain_layer(b, image(b), dilation=(1, 3)), "slice table conv2d rescale"),
    (lambda b: plain_layer(b, image(b), (2, 4, 4, 2), stride=(4, 4)), "slice table conv2d rescale"),
    (lambda b: plain_layer(b, image(b, 2)), "slice table conv2d rescale reshape"),
    (lambda b: b.max_pool2d(image(b, 2, "f32"), 2), "slice max_pool2d"),
    (lambda b: b.max_pool2d(b.clamp(image(b, 2), 0, 9), 2), "slice clamp max_pool2d reshape"),
    (
        lambda b: plain_layer(b, image(b), convolve=b.transpose_conv2d),
        "slice table transpose_conv2d rescale reshape",
    ),
    (lambda b: b.clamp(rescaled(b, product(b)), 0, 9), "slice table matmul rescale clamp reshape"),
    (reshaped_product, "slice reshape table matmul reshape"),
    (lambda b: b.clamp(image(b), 0, 9), "slice clamp"),
    (lambda b: b.table(image(b), np.arange(127, -129, -1)), "slice table"),
    (lambda b: product(b, "f32"), "slice matmul"),
    (lambda b: b.reduce_max(image(b), 3), "slice table reduce_max reshape"),
    (lambda b: b.argmax(image(b), 3), "slice table argmax reshape"),
    (lambda b: examples.product(b, image(b), image(b)), "slice rescale slice rescale mul rescale"),
    (lambda b: rescaled(b, wide_sum(b)), "slice add rescale reshape"),
    # No slice may come between wide sums and their RESCALE.
    (lambda b: rescaled(b, b.input((1, 8, 2), "i32")), "rescale slice reshape"),
    (
        lambda b: rescaled(b, b.resize_by(image(b), (4, 2, 4, 2), (-1, -1), (1, 1))),
        "slice resize rescale slice reshape",
    ),
    # What mixes the rows runs whole.
    (lambda b: b.clamp(b.reverse(image(b), 1), 0, 9), "reverse slice clamp"),
    (lambda b: b.slice(image(b), (0, 2, 1, 0), (1, 6, 4, 2)), "slice"),
]


def strips_of(make):
    """The ops of the graph with its result in two strips, and that graph's last concat."""
    b = Example(0)
    module = b.finish(make(b))
    with editing(module.operation) as graph:
        nodes = working_ops(graph)
        assert isinstance(Attempts(graph).attempt(in_strips(nodes, 1, 2), nodes[-1]), Change)
        nodes = working_ops(graph)
    names = [node.name.removeprefix("tosa.") for node in nodes]
    return names, [value.sizes[1] for value in nodes[len(names) - 1 - names[::-1].index("concat")].inputs]


@pytest.mark.parametrize(("make", "strip"), FORMS, ids=[strip for _, strip in FORMS])
def test_the_form_of_a_strip(make, strip):
    own = strip.removesuffix(" reshape").split()
    joining = ["reshape", "reshape", "concat", "reshape"] if strip.endswith(" reshape") else ["concat"]
    assert strips_of(make)[0] == [*own, *own, *joining]


def test_the_strip_that_vela_runs_first_is_thin_if_it_may_wait_in_a_concat():
    def joined(b, rows=8):
        return b.concat([b.input((1, rows, 8, 1), "i8") for _ in "ab"], 3)

    assert strips_of(joined)[1] == [4, 4]
    assert strips_of(lambda b: b.clamp(joined(b), 0, 9))[1] == [1, 3, 4]
    assert strips_of(lambda b: b.reverse(joined(b), 2))[1] == [4, 3, 1]
    assert strips_of(lambda b: b.clamp(joined(b, 2), 0, 9))[1] == [1, 1]
    # These strips are copied into place, as rows of 8 elements each.
    assert strips_of(lambda b: b.reduce_max(joined(b), 3))[1] == [32, 24, 8]
