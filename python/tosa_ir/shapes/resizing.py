"""`tosa.resize`: its result's shape, and the operands that give a wanted one."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from typing import Any

from tosa_ir.shapes.sizes import Operand, Shape, Size, Sizes, broken, check_at_least, check_length, ranked

_MAX_NUMERATOR = 2**11
_MAX_SIZE = 2**14 - 1


def resize(input: Operand, scale: Sizes, offset: Sizes, border: Sizes) -> Shape:
    """`[N, H, W, C]` under the operands of `tosa.resize`."""
    batch, *sizes, channels = ranked("resize", "the input", input, 4)
    for what, values, length in ("the scale", scale, 4), ("the offset", offset, 2), ("the border", border, 2):
        check_length("resize", what, values, length)
    check_at_least("resize", "the scale", scale, 1)
    result: list[Size] = []
    inexact = None
    for name, size, n, d, first, last in zip(
        ("height", "width"), sizes, scale[::2], scale[1::2], offset, border
    ):
        if size is None or n is None or d is None or first is None or last is None:
            result.append(None)
            continue
        span = (size - 1) * n - first + last
        result.append((span // d if span >= 0 else -(-span // d)) + 1)
        # MLIR lets a size of 1 off, as it is only broadcast.
        if span % d and size != 1:
            inexact = f"({name} {size} - 1) * {n} - offset {first} + border {last} must be divisible by {d}"
    if any(size is not None and size < 1 for size in result):
        height, width = ("?" if size is None else size for size in result)
        bound = "non-negative" if any(size is not None and size < 0 for size in result) else "positive"
        rule = f"calculated output height and width must be {bound}, got height = {height}, width = {width}"
        raise broken("resize", rule)
    if inexact:
        raise broken("resize", inexact)
    return (batch, *result, channels)


def plain_size(size: Any) -> Any:
    """A size as an `int` if it is constant, else as a SymPy expression or None."""
    # A torch.SymInt wraps an expression. Converting it with `int` would pin it to its example value.
    size = getattr(getattr(size, "node", None), "expr", size)
    if isinstance(size, numbers.Integral):
        return int(size)
    if size is not None and not getattr(size, "free_symbols", None):
        raise TypeError(f"a size is an integer, None, a SymPy expression or a torch.SymInt, not {size!r}")
    return size


def resize_parameters(
    input_size: Any, output_size: Any, align_corners: bool = False
) -> tuple[int, int, int, int]:
    """`(scale_n, scale_d, offset, border)` for one axis. Sizes may be symbolic, from SymPy or torch."""
    source, target = plain_size(input_size), plain_size(output_size)
    change = f"{'?' if source is None else source} to {'?' if target is None else target}"
    if source is None or target is None:
        raise broken("resize", f"sizes must be known or symbolic, but are {change}")
    if not (isinstance(source, int) and isinstance(target, int)):
        if align_corners:
            raise broken("resize", f"align_corners needs constant sizes, but they are {change}")
        ratio = (target / source).cancel()
        if not ratio.is_Rational:
            raise broken("resize", f"the ratio of the sizes must be constant, but {change} gives {ratio}")
        # The sizes cancel out of the border whenever their ratio is constant, so any two in that ratio do.
        source, target = int(ratio.q), int(ratio.p)
    if min(source, target) < 1:
        raise broken("resize", f"sizes must be at least 1, but are {change}")
    n, d = (target - 1, source - 1) if align_corners and min(source, target) > 1 else (target, source)
    common = math.gcd(n, d)
    n, d = 2 * n // common, 2 * d // common
    offset = 0 if align_corners else d // 2 - n // 2
    return n, d, offset, d * (target - 1) - n * (source - 1) + offset


def resize_parameters_2d(
    input_size: Sequence[Any], output_size: Sequence[Any], align_corners: bool = False
) -> tuple[tuple[int, int, int, int], tuple[int, int], tuple[int, int]]:
    """The `scale`, `offset` and `border` operands that take one (height, width) to another."""
    check_length("resize", "the input size", input_size, 2)
    check_length("resize", "the output size", output_size, 2)
    y, x = (resize_parameters(*sizes, align_corners) for sizes in zip(input_size, output_size))
    return (y[0], y[1], x[0], x[1]), (y[2], x[2]), (y[3], x[3])


def check_resize_ranges(
    sizes: Sizes, scale: Sequence[int], offset: Sequence[int], border: Sequence[int]
) -> None:
    """The specification's limits on a resize. `sizes` are the heights and widths, in and out."""
    ranges = [("a height or width", size, 1, _MAX_SIZE) for size in sizes if size is not None]
    for axis, n, d, first, last in zip("yx", scale[::2], scale[1::2], offset, border):
        ranges += [
            (f"scale_{axis}_n", n, 1, _MAX_NUMERATOR),
            (f"scale_{axis}_d", d, 1, 16 * n - 1),
            (f"offset_{axis}", first, -n, 16 * n - 1),
            (f"border_{axis}", last, -16 * n, n - 1),
        ]
    for what, value, least, most in ranges:
        if not least <= value <= most:
            raise broken("resize", f"{what} must be in the range {least} to {most}, but is {value}")
