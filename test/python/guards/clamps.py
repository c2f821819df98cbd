from guards import fires, stays

CASES = {
    "clamp-of-clamp": [
        stays(lambda b: b.clamp(b.clamp(b.x(3), 1, 2), -3, 0), "a zero could change its sign"),
        stays(lambda b: b.clamp(b.clamp(b.x(3), -0.0, 2), 0, 6), "a zero could change its sign"),
        fires(lambda b: b.clamp(b.clamp(b.x(3), 0, 2), 0, 6), "clamp"),
        fires(lambda b: b.clamp(b.clamp(b.x(3, t="i8"), 1, 2), -3, 0), "clamp"),
    ],
}
