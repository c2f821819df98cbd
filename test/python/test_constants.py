"""Every pass that permutes a constant does so for every element type and storage."""

import numpy as np
import pytest

import tosa_ir
import tosa_passes

# The bytes of an element, and the largest bit pattern that is an ordinary value.
STORAGE = {
    "i1": (1, 1),
    "i4": (1, 15),
    "i8": (1, 255),
    "ui8": (1, 255),
    "i16": (2, 65535),
    "i32": (4, 2**32 - 1),
}
STORAGE |= {"i48": (6, 2**48 - 1), "i64": (8, 2**63 - 1), "f16": (2, 0x7B00), "bf16": (2, 0x7F00)}
STORAGE |= {"f32": (4, 0x7F000000), "f64": (8, 2**62), "f8E4M3FN": (1, 0x7E), "f8E5M2": (1, 0x7B)}
QUANTISED = "!quant.uniform<i8:f32, 0.5:3>"


def constant(bits, element, as_resource):
    """An op that defines %c, and the text that must end the file."""
    stored = "i8" if element == QUANTISED else element
    shape = "x".join(map(str, bits.shape))
    data = "".join(int(value).to_bytes(STORAGE[stored][0], "little").hex() for value in bits.flat)
    values = str(bits.astype(bool).tolist()).lower() if stored == "i1" else f'"0x{data}"'
    values = "dense_resource<blob>" if as_resource else f"dense<{values}>"
    op = f'%c = "tosa.const"() {{values = {values} : tensor<{shape}x{stored}>}} : () -> tensor<{shape}x{element}>'
    alignment = 1 << (STORAGE[stored][0] - 1).bit_length()
    return op, f'{{-# dialect_resources: {{builtin: {{blob: "0x{alignment:02}000000{data}"}}}} #-}}'


@pytest.mark.parametrize(
    "name", ["tosa-reduce-transposes", "tosa-optimize-layout", "tosa-fold-constants", "tosa-optimize"]
)
@pytest.mark.parametrize("as_resource", [False, True])
@pytest.mark.parametrize("element", [*STORAGE, QUANTISED])
def test_a_transposed_constant_is_permuted(element, as_resource, name):
    bits = np.random.default_rng(0).integers(STORAGE.get(element, (1, 255))[1], size=(3, 3, 5), endpoint=True)
    before, after = f"tensor<3x3x5x{element}>", f"tensor<3x5x3x{element}>"

    def module(op, ending, result):
        return tosa_ir.load(
            f"func.func @main() -> {after} {{ {op}\nreturn {result} : {after} }} {ending}".encode()
        )

    op, ending = constant(bits, element, as_resource)
    transpose = f"%t = tosa.transpose %c {{perms = array<i32: 1, 2, 0>}} : ({before}) -> {after}"
    permuted = module(f"{op}\n{transpose}", ending, "%t")
    tosa_passes.run(permuted, name)

    expected = module(*constant(bits.transpose(1, 2, 0), element, as_resource), "%c")
    assert str(permuted).replace("blob_1", "blob") == str(expected)
