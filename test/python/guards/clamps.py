import math

from mlir import ir

from guards import fires, stays


def unsigned_clamps(b):
    tensors = [b.x(3, t="i8")]
    for _ in range(2):
        tensors.append(b.clamp(tensors[-1], 1, 100))
        for name in "min_val", "max_val":
            tensors[-1].value.owner.attributes[name] = ir.Attribute.parse("1 : ui8", tensors[0].value.context)
    return [b.typed(tensor, "3xui8") for tensor in tensors][-1]


CASES = {
    "clamp-of-clamp": [
        fires(lambda b: b.clamp(b.clamp(b.x(3, t="i8"), 1, 5), -3, 4, nan_mode="ignore"), "clamp"),
        stays(lambda b: b.clamp(b.clamp(b.x(3), 1, 2), -3, 0), "a zero could change its sign"),
        stays(lambda b: b.clamp(b.clamp(b.x(3), -0.0, 2), 0, 6), "a zero could change its sign"),
        fires(lambda b: b.clamp(b.clamp(b.x(3), 0, 2), 0, 6), "clamp"),
        fires(lambda b: b.clamp(b.clamp(b.x(3, t="i8"), 1, 2), -3, 0), "clamp"),
        stays(lambda b: unsigned_clamps(b), "the bounds are unsigned"),
        fires(lambda b: b.clamp(b.clamp(b.x(3, t="i8"), 1, 5, nan_mode="ignore"), -3, 4), "clamp"),
    ],
    "bounds-as-clamp": [
        stays(lambda b: b.minimum(b.maximum(b.x(3), 0), b.x(3))),
        stays(lambda b: b.minimum(b.maximum(b.x(3), b.x(3)), 1)),
        stays(lambda b: b.minimum(b.maximum(b.x(3), math.nan), 1)),
        stays(lambda b: b.minimum(b.maximum(b.x(1), [0.5] * 3), 1)),
        stays(lambda b: b.minimum(b.maximum(b.x(3, t="i32"), 0), 1)),
    ],
}
