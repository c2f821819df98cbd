import functools

import numpy as np

from guards import fires, stays

WHOLE_ROWS = "not those of whole rows"
COLUMNS = np.arange(3, dtype=np.int32)[None]


def rows(b, t="i32"):
    """Two numbers of rows, each repeated for three columns."""
    return b.tile(b.x(2, 1, t=t), [1, 3])


def gather(b, indices, shape=(1, 6, 1)):
    return b.gather(b.x(*shape), b.reshape(indices, [1, -1]))


def reshapes(b, x, count):
    return functools.reduce(lambda y, _: b.reshape(y, y.shape), range(count), x)


def in_parts(b, count):
    terms = [rows(b) * 3, np.tile(COLUMNS, (2, 1)), *[np.zeros((2, 3), np.int32)] * (count - 2)]
    return b.reduce_sum(b.concat([b.reshape(term, [2, 3, 1]) for term in terms], 2), 2)


ROWS = "reshape reshape gather reshape"
CASES = {
    "gather-rows": [
        fires(lambda b: gather(b, 3 * rows(b) + COLUMNS), ROWS),
        fires(lambda b: gather(b, rows(b) * 3 + b.tile(b.constant(COLUMNS), [2, 1])), ROWS),
        fires(lambda b: gather(b, in_parts(b, 4)), ROWS),
        stays(lambda b: gather(b, in_parts(b, 5))),
        stays(lambda b: gather(b, reshapes(b, rows(b) * 3 + COLUMNS, 12))),
        stays(lambda b: gather(b, rows(b) * 3 + COLUMNS, (1, 6, 2))),
        stays(lambda b: gather(b, rows(b) * 3 + COLUMNS, (1, 7, 1)), WHOLE_ROWS),
        stays(lambda b: gather(b, b.constant(COLUMNS))),
        stays(lambda b: gather(b, rows(b) * 3 + b.x(1, 3, t="i32"))),
        stays(lambda b: gather(b, rows(b) * 3 - COLUMNS)),
        stays(lambda b: gather(b, rows(b, "i8") * 3 + COLUMNS)),
        stays(lambda b: gather(b, b.mul(rows(b), 3, shift=1) + COLUMNS)),
        stays(lambda b: gather(b, (first := rows(b)) * first)),
        stays(lambda b: gather(b, (first := rows(b)) * 2 + first + COLUMNS)),
        stays(lambda b: gather(b, rows(b) * 0 + rows(b) * 3 + COLUMNS)),
        stays(lambda b: gather(b, b.tile(b.x(None, 1, t="i32"), [1, 3]) * 3 + COLUMNS)),
        stays(lambda b: gather(b, b.with_numbers(rows(b), 1, [1, -1]) * 3 + COLUMNS)),
        stays(lambda b: gather(b, b.tile(b.x(2, 1, t="i32"), [1, 2**45]))),
    ],
    "gather-in-order": [
        stays(lambda b: b.gather(b.x(1, 4, 2), b.x(1, 2, t="i32"))),
        stays(lambda b: b.gather(b.w(1, 4, 2), [[1, 2]])),
    ],
}
