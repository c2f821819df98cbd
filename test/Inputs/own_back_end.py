from tosa_ir import meaning
from tosa_passes import rule


@meaning("cumsum", domain="acme")
def cumsum(x, *, axis):
    return x.cumsum(axis)


@rule("tfl.cumsum")
def cumsum_as_custom(op, rw):
    x = op.inputs[0]
    return rw.custom("cumsum", [x], [(x.shape, x.dtype)], domain="acme", attributes="axis=0")
