"""Elements attributes to NumPy arrays and back: dense, splat, resource and elided, of every element type.

A splat is an array whose strides are all zero, so it takes no memory whatever its shape.
"""

from __future__ import annotations

import math
import re
from typing import cast

import numpy as np

from tosa_ir.bindings import MlirAttribute, MlirType, ir_of
from tosa_ir.raw_bytes import dense_bytes, resource_bytes
from tosa_ir.types import Array, Element, make_type, parse_element, tensor_type

# The bindings' buffer protocol also serves i1, but misreads a splat of it.
_BUFFER_TYPES = frozenset(
    ["f16", "f32", "f64", "index"] + [f"{sign}i{bits}" for sign in ("", "s", "u") for bits in (8, 16, 32, 64)]
)


def resource_name(attribute: MlirAttribute) -> str | None:
    """The name of a `dense_resource`; None for any other attribute."""
    # The bindings give a parsed resource no class of its own, and a failed cast prints the whole attribute.
    if isinstance(attribute, ir_of(attribute).DenseElementsAttr):
        return None
    found = re.match(r'dense_resource<"?(.*?)"?> : ', str(attribute))
    return found[1] if found else None


def is_elided(attribute: MlirAttribute) -> bool:
    """Whether the printer left the data out. Parsing renames later ones to `__elided___1` and so on."""
    name = resource_name(attribute)
    return (
        name is not None and bool(re.fullmatch(r"__elided__(_\d+)*", name)) and not resource_bytes(attribute)
    )


def is_splat(array: Array) -> bool:
    if 0 not in array.strides:
        return array.size == 1
    return all(stride == 0 or size == 1 for size, stride in zip(array.shape, array.strides))


def as_splat(array: Array) -> Array:
    """The array as a splat if all its elements have the same bits, and otherwise as it is."""
    if not array.size or is_splat(array):
        return array
    bits = array.view(f"u{array.itemsize}")
    first = bits.item(0)
    if bits.item(-1) != first or (bits.flat[:64] != first).any() or (bits != first).any():
        return array
    return np.broadcast_to(array[(slice(0, 1),) * array.ndim].copy(), array.shape)


def stored_bytes(array: Array) -> int:
    """What an array takes in a file."""
    return array.itemsize if is_splat(array) else array.nbytes


def compact(array: Array) -> Array:
    """The array with each broadcast dimension cut back to size 1."""
    if 0 not in array.strides:
        return array
    return array[(*[slice(None) if stride else slice(0, 1) for stride in array.strides], ...)]


def read_attribute(attribute: MlirAttribute, element: Element | None = None) -> Array | None:
    """The values, read-only; None if there is no data, or not the amount that the type calls for.

    `element` is the type to see them as, where the op's result differs from the attribute in signedness.
    The array may be a view of the context's memory: copy what must outlive the context.
    """
    described = tensor_type(attribute.type)
    if described is None or described.static_shape is None:
        return None
    shape, stored = described.static_shape, described.element
    dtype = (element or stored).dtype
    if dtype is None or stored.dtype is None or stored.dtype.itemsize != dtype.itemsize:
        return None
    count = math.prod(shape)
    if count >= 2**63 // dtype.itemsize:
        return None
    if isinstance(attribute, ir_of(attribute).DenseElementsAttr):
        if not count:
            return np.empty(shape, dtype)
        if stored.name in _BUFFER_TYPES:
            return np.asarray(attribute).view(dtype).reshape(shape)
        raw = dense_bytes(attribute)
        if attribute.is_splat:
            return np.broadcast_to(decode(raw, element or stored).reshape(()), shape)
        if stored.kind == "b" and len(raw) != count:
            bits = np.unpackbits(np.frombuffer(raw, np.uint8), count=count, bitorder="little")
            return bits.view(bool).reshape(shape)
    elif resource_name(attribute) is not None:
        blob = resource_bytes(attribute)
        if blob is None or len(blob) != described.nbytes():
            return None
        raw = blob
    else:
        return None
    return decode(raw, element or stored).reshape(shape)


def decode(raw: bytes | memoryview | Array, element: Element) -> Array:
    """A flat array from little-endian data in which each element takes a whole number of bytes."""
    dtype = element.dtype
    assert dtype is not None
    data = np.frombuffer(raw, np.uint8)
    if element.kind == "b":
        return (data & 1).view(bool)
    spare_bits = 8 * dtype.itemsize - element.bits
    if not spare_bits:
        return data.view(dtype)
    width = (element.bits + 7) // 8
    wide = np.zeros((len(data) // width, dtype.itemsize), np.uint8)
    wide[:, :width] = data.reshape(-1, width)
    extended: Array = wide.view(dtype).ravel() << spare_bits >> spare_bits
    return extended


def encode(array: Array, element: Element) -> Array:
    """The inverse of `decode`, as an array of bytes."""
    data: Array = np.ascontiguousarray(array).reshape(-1)
    if element.kind != "b" and element.bits < 8 * data.itemsize:
        data = data & data.dtype.type((1 << element.bits) - 1)
        data = data.view(np.uint8).reshape(-1, data.itemsize)[:, : (element.bits + 7) // 8].flatten()
    return data.view(np.uint8)


def storage_type(element_type: MlirType) -> MlirType:
    """The element type of the attribute behind a constant: for a quantised type, its integers."""
    element = parse_element(str(element_type))
    if not element.quantised:
        return element_type
    return ir_of(element_type).Type.parse(element.name, element_type.context)


def make_attribute(array: Array, element_type: MlirType, resource: str | None = None) -> MlirAttribute:
    """An attribute with these values: a resource of that name if one is given, unless they are a splat.

    A resource keeps `array` without a copy, so the caller must not write to it afterwards.
    """
    ir, context = ir_of(element_type), element_type.context
    stored, element, shape = element_type, parse_element(str(element_type)), array.shape
    if element.quantised:
        stored, element = storage_type(element_type), parse_element(element.name)
    if not array.size:
        return ir.Attribute.parse(f"dense<> : {make_type(shape, stored)}", context)
    splat = is_splat(array)
    values = np.asarray(compact(array) if splat else array, element.dtype)
    type = make_type(shape, stored)
    if resource is not None and not splat:
        data = encode(values, element)
        made = ir.DenseResourceElementsAttr.get_from_buffer(
            data, resource, type, values.itemsize, context=context
        )
    elif element.kind != "b":
        made = ir.DenseElementsAttr.get(encode(values, element), type=type, context=context)
    elif splat:
        made = ir.DenseElementsAttr.get_splat(type, ir.BoolAttr.get(bool(values.all()), context))
    else:
        made = ir.DenseElementsAttr.get(np.ascontiguousarray(values), context=context)
    return cast("MlirAttribute", made)


def elided_attribute(shape: tuple[int, ...], element_type: MlirType) -> MlirAttribute:
    stored = make_type(shape, storage_type(element_type))
    return ir_of(stored).Attribute.parse(f"dense_resource<__elided__> : {stored}", stored.context)
